// What a marker keeps of an output file, so that a switch can have the file again as it was before any rule.
import { attempt, Failure, fail } from '../base/diagnostics/diagnostic.js';
import { isListType, type TypeMeta, typeOf } from '../base/kube/object.js';
import { sameData } from '../base/values.js';
import { ALL_APP_KINDS, ALL_FOLLOWER_KINDS } from '../kinds/all.js';
import { describeObject, objectsOfDocument } from '../manifests/names.js';
import { isComplete } from '../manifests/objects.js';
import { type Inventory, mayHold } from '../render/scan.js';
import { isStateType } from '../state/file/parse.js';
import { type Document, splitDocuments, type TextFile } from '../yaml/document.js';
import { parseDocument } from '../yaml/parse/parse.js';
import { peekType } from '../yaml/parse/peek.js';

/**
 * One entry for each document: its lines, or only its object's name if no rule can change that object.
 * So a Secret is in the output file alone.
 */
export type Unpatched = readonly (readonly string[] | string)[];

const CHANGEABLE_KINDS = [...ALL_APP_KINDS, ...ALL_FOLLOWER_KINDS.filter(({ follow }) => follow)];

/** By the path of each input that holds an object that a rule can change or drop. */
export function unpatchedFiles({ files, apps, followers }: Inventory): Map<string, Unpatched> {
  const changeable = [...apps, ...followers.filter(({ kind }) => kind.follow)];
  const paths = new Set(changeable.map(({ manifest }) => manifest.place.file));
  const entryOf = (document: Document): Unpatched[number] =>
    isBystander(document) ? nameOf(document) : document.text.split('\n');
  return new Map(
    files
      .filter(({ path }) => paths.has(path))
      .map(({ path, documents }) => [path, documents.map(({ document }) => entryOf(document))]),
  );
}

/** `present` is the output file as it is now. Its text is empty if a rule has left the whole file out. */
export function unpatch(present: TextFile, unpatched: Unpatched): TextFile {
  const bystanders = splitDocuments(present).filter(isBystander);
  const expected = unpatched.filter((entry) => typeof entry === 'string');
  if (!sameData(bystanders.map(nameOf), expected)) refuseEditedFile(present.path);
  const withLineEnds = lineEndsAsIn(present.text);
  const texts = unpatched.map((entry) =>
    typeof entry === 'string' ? bystanders.shift()?.text : withLineEnds(entry.join('\n')),
  );
  return { path: present.path, text: texts.join('') };
}

export function refuseEditedFile(file: string): never {
  const cause = 'this file holds other objects than its last render wrote, so its folder is left as it is';
  return fail('render-needed', cause, 'Render it again, or restore it from Git.', { file });
}

/** Whether no rule can change a document. A List never counts: once its DomainMapping is dropped, it would look harmless. */
function isBystander(document: Document): boolean {
  const type = typeIn(document);
  if (!isComplete(type) || isListType(type) || isStateType(type)) return false;
  return !CHANGEABLE_KINDS.some(mayHold(type, document.text));
}

function typeIn(document: Document): TypeMeta {
  const peeked = peekType(document.text);
  if (isComplete(peeked)) return peeked;
  const parsed = attempt(() => parseDocument(document));
  return parsed instanceof Failure ? {} : typeOf(parsed.data);
}

function nameOf(document: Document): string {
  return objectsOfDocument(document).map(describeObject).join();
}

/** Git may check the output file out with other line ends than the render wrote, but can't reach into the marker's strings. */
function lineEndsAsIn(present: string): (text: string) => string {
  const [first, ...others] = new Set(present.match(/\r?\n/g));
  return (text) => (first && others.length === 0 ? text.replace(/\r?\n/g, first) : text);
}
