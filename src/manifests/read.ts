import { attempt, type Diagnostic, Failure, type Place } from '../base/diagnostics/diagnostic.js';
import { referenceTo } from '../base/diagnostics/subject.js';
import { type TypeMeta, typeOf } from '../base/kube/object.js';
import type { Data } from '../base/values.js';
import { type Document, splitDocuments, type TextFile } from '../yaml/document.js';
import { type Parsed, parseDocument } from '../yaml/parse/parse.js';
import { classify } from './classify.js';
import type { Interest, Manifest } from './manifest.js';
import { itemsOf, type Located, objectsIn } from './objects.js';

/** A document, with what it takes to write it again. */
export interface InputDocument {
  readonly document: Document;
  /** `other` is comments, or data that is no Kubernetes object. */
  readonly content: 'manifests' | 'left-out' | 'other';
  /** The wanted objects. */
  readonly objects?: readonly { readonly located: Located; readonly manifest: Manifest }[];
  readonly parse?: () => Parsed;
}

export interface InputFile {
  readonly path: string;
  readonly documents: readonly InputDocument[];
}

/** A wanted document that Kubernetes may take, though kpark can't read it. */
export interface Unreadable {
  readonly type: TypeMeta;
  readonly text: string;
  readonly failure: Failure;
}

export interface Reading {
  /** The files that hold manifests. */
  readonly files: readonly InputFile[];
  readonly manifests: readonly Manifest[];
  readonly unreadable: readonly Unreadable[];
  /** Every error, so that one run reports them all. */
  readonly diagnostics: readonly Diagnostic[];
}

export function readManifests(inputs: readonly TextFile[], interest: Interest): Reading {
  const unreadable: Unreadable[] = [];
  const diagnostics: Diagnostic[] = [];
  const parserFor = reparser();

  const readDocument = (document: Document): InputDocument => {
    const classified = classify(document, interest);
    if (!classified) return { document, content: 'other' };
    const { type, parsed, wants } = classified;
    if (!parsed) return { document, content: interest.leavesOut(type) ? 'left-out' : 'manifests' };
    if (parsed instanceof Failure) {
      unreadable.push({ type, text: document.text, failure: parsed });
      return { document, content: 'manifests' };
    }
    const parse = parserFor(parsed);
    const objects = objectsIn(parsed.data)
      .filter(({ data }) => wants(typeOf(data)))
      .map((located) => ({ located, manifest: manifestOf(located, parsed.placeOf, parse) }));
    return { document, content: 'manifests', objects, parse };
  };
  const collectingErrors = <T>(work: () => T, otherwise: T): T => {
    const result = attempt(work);
    if (!(result instanceof Failure)) return result;
    diagnostics.push(...result.diagnostics);
    return otherwise;
  };

  const files = inputs
    .map((file) => ({
      path: file.path,
      documents: collectingErrors(() => splitDocuments(file), []).map((document) =>
        collectingErrors<InputDocument>(() => readDocument(document), { document, content: 'other' }),
      ),
    }))
    .filter(({ documents }) => documents.some(({ content }) => content === 'manifests'));
  const manifests = files
    .flatMap(({ documents }) => documents)
    .flatMap(({ objects = [] }) => objects.map(({ manifest }) => manifest));
  return { files, manifests, unreadable, diagnostics };
}

function manifestOf(located: Located, placeNow: Parsed['placeOf'], parse: () => Parsed): Manifest {
  const { data, written, path } = located;
  const withObject = (place: Place): Place =>
    data === written ? place : { ...place, object: referenceTo(data) };
  return {
    type: typeOf(data),
    data,
    place: withObject(placeNow(path)),
    placeOf: (field) => withObject(parse().placeOf([...path, ...field])),
  };
}

/**
 * Gives each document a function that parses it again, so that its tree needn't be kept: trees would take
 * most of the memory. A List's tree is kept, since it holds its items only as data.
 */
function reparser(): (parsed: Parsed) => () => Parsed {
  // The last tree is reused, since one document may have thousands of findings.
  let last: Parsed | undefined;
  const again = (document: Document, data: Data) => (): Parsed => {
    if (last?.document !== document) last = parseDocument(document, data);
    return last;
  };
  const kept = (parsed: Parsed) => (): Parsed => parsed;
  return (parsed) => (itemsOf(parsed.data) ? kept(parsed) : again(parsed.document, parsed.data));
}
