import { attempt, Failure } from '../base/diagnostics/diagnostic.js';
import { type Data, type DataMap, isMap, type Path, textAt, valueAt } from '../base/values.js';
import { type Document, type TextFile, withoutInnerBom } from '../yaml/document.js';
import { rewrite } from '../yaml/edit/rewrite.js';
import { asWritten, identityOf, itemsOf, type Manifest } from './objects.js';
import type { InputDocument, InputFile } from './read.js';

/** What an object becomes. */
export interface Edit {
  /** Undefined to remove it. */
  readonly data: DataMap | undefined;
  /** Whether a later edit will restore what this one overwrites at `path`. */
  readonly comesBack: (path: Path) => boolean;
}

/** A document, before and after. `after` is empty if it was removed. */
export interface Piece {
  readonly before: Document;
  readonly after: string;
}

export interface RenderedFile extends TextFile {
  readonly pieces: readonly Piece[];
  /** Whether it has manifests left. */
  readonly isEmitted: boolean;
}

/** Makes the edits, each document's at once, or throws a Failure with all that can't be made. */
export function writeManifests(
  files: readonly InputFile[],
  edits: ReadonlyMap<Manifest, Edit>,
): RenderedFile[] {
  const failures: Failure[] = [];
  const written = files.map(({ path, documents }) => {
    const pieces = withoutStrandedBom(
      documents.map((input): Piece => {
        const after = attempt(() => writeDocument(input, edits));
        if (after instanceof Failure) failures.push(after);
        return { before: input.document, after: after instanceof Failure ? '' : after };
      }),
    );
    const isEmitted = pieces.some(({ after }, i) => after !== '' && documents[i]?.content === 'manifests');
    return { path, pieces, text: pieces.map(({ after }) => after).join(''), isEmitted };
  });
  if (failures.length > 0) throw new Failure(failures.flatMap(({ diagnostics }) => diagnostics));
  return written;
}

function writeDocument(input: InputDocument, edits: ReadonlyMap<Manifest, Edit>): string {
  const { document, content, objects = [], parse } = input;
  if (content === 'left-out') return '';
  const edited = objects.filter(({ manifest }) => edits.has(manifest));
  if (!parse || edited.length === 0) return document.text;

  const results = new Map<Data, DataMap | undefined>();
  const editOf = new Map<Data | undefined, Edit | undefined>();
  for (const { located, manifest } of edited) {
    const edit = edits.get(manifest);
    const result = edit?.data && asWritten(edit.data, located);
    results.set(located.written, result);
    editOf.set(result, edit);
  }
  const parsed = parse();
  const target = replaced(parsed.data, results);
  if (target === undefined) return '';

  const comesBack = (path: Path): boolean => {
    let depth = 0;
    while (path[depth] === 'items') depth += 2;
    return editOf.get(valueAt(target, path.slice(0, depth)))?.comesBack(path.slice(depth)) ?? false;
  };
  return rewrite(parsed, target, { identify, comesBack });
}

function replaced(data: Data, results: ReadonlyMap<Data, DataMap | undefined>): Data | undefined {
  if (results.has(data)) return results.get(data);
  const items = itemsOf(data);
  if (!items || !isMap(data)) return data;
  return {
    ...data,
    items: items.map((item) => replaced(item, results)).filter((item) => item !== undefined),
  };
}

// After a removal a byte order mark could follow the file's first line, where kubectl takes it for text.
function withoutStrandedBom(pieces: readonly Piece[]): readonly Piece[] {
  if (pieces.every(({ after }) => after !== '')) return pieces;
  return pieces.map(({ before, after }) => ({ before, after: withoutInnerBom(after) }));
}

/** A List's item goes by its identity, a traffic target by its tag, and any other by its position. */
function identify(item: Data): string {
  const isObject = isMap(item) && (item.kind !== undefined || isMap(item.metadata));
  return isObject ? identityOf(item) : (textAt(item, ['tag']) ?? '');
}
