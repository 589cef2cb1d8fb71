import { attempt, type Diagnostic, Failure, type Place } from '../base/diagnostics/diagnostic.js';
import { referenceTo } from '../base/diagnostics/subject.js';
import { type TypeMeta, typeOf } from '../base/kube/object.js';
import { memoized } from '../base/memo.js';
import type { Data } from '../base/values.js';
import { type Document, isBlank, locator, splitDocuments, type TextFile } from '../yaml/document.js';
import { type Parsed, parseDocument } from '../yaml/parse/parse.js';
import { peekType } from '../yaml/parse/peek.js';
import { findTemplateAction, refuseHelm } from './helm-template.js';
import { type Interest, isComplete, itemsOf, type Located, type Manifest, objectsIn } from './objects.js';
import { refuseHiddenObjects, refuseOldLineBreak, type Wants } from './refusals.js';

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

/** A Kubernetes object, or a List of them. */
interface Classified {
  readonly type: TypeMeta;
  /** Undefined if kpark has no reason to read it. */
  readonly parsed?: Parsed | Failure | undefined;
  readonly wants: Wants;
}

const TYPE_FIELD = /apiVersion|kind/i;
const API_VERSION = /(?<![\w.$-])apiVersion["']?[ \t]*:/i;
const ESCAPED_LETTER = /\\(?:x|u00|U000000)([2-7][\da-fA-F])|\\\r?\n[ \t]*/g;

/**
 * Finds out what a document is, parsing it only if it is wanted or can't be told otherwise.
 * Undefined for comments, and for data that is no Kubernetes object.
 */
function classify(document: Document, interest: Interest): Classified | undefined {
  const { text } = document;
  const words = unescaped(text);
  if (!TYPE_FIELD.test(words)) return undefined;
  refuseOldLineBreak(document);
  if (isBlank(text)) return undefined;
  // An answer may take a search of the whole document, and a List asks for each of its items.
  const wantsKindOf = memoized((apiVersion?: string) =>
    memoized((kind?: string) => interest.wants({ apiVersion, kind }, words)),
  );
  const wants: Wants = ({ apiVersion, kind }) => wantsKindOf(apiVersion)(kind);
  const peeked = peekType(words);
  const action = findTemplateAction(text);
  if (action === undefined && isComplete(peeked) && !wants(peeked)) return { type: peeked, wants };

  const parsed = attempt(() => parseDocument(document));
  if (!(parsed instanceof Failure)) {
    refuseHiddenObjects(parsed, wants);
    const type = typeOf(parsed.data);
    return isComplete(type) ? { type, wants, parsed: wants(type) ? parsed : undefined } : undefined;
  }
  if (action !== undefined && API_VERSION.test(text)) refuseHelm(locator(document)(action));
  if (isComplete(peeked)) return { type: peeked, wants, parsed: wants(peeked) ? parsed : undefined };
  // This may be a manifest with a typo, and leaving a manifest out would get its object pruned.
  if (API_VERSION.test(words) || peeked.kind) throw parsed;
  return undefined;
}

/** The text with its escapes spelled out, so that none can hide a word from a search. */
function unescaped(text: string): string {
  if (!text.includes('\\')) return text;
  return text.replace(ESCAPED_LETTER, (_, code?: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : '',
  );
}
