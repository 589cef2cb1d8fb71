import { attempt, Failure } from '../base/diagnostics/diagnostic.js';
import { type TypeMeta, typeOf } from '../base/kube/object.js';
import { memoized } from '../base/memo.js';
import { type Document, isBlank, locator } from '../yaml/document.js';
import { type Parsed, parseDocument } from '../yaml/parse/parse.js';
import { peekType } from '../yaml/parse/peek.js';
import { findTemplateAction, refuseHelm } from './helm-template.js';
import type { Interest } from './manifest.js';
import { isComplete } from './objects.js';
import { refuseHiddenObjects, refuseOldLineBreak, type Wants } from './refusals.js';

/** A Kubernetes object, or a List of them. */
export interface Classified {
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
export function classify(document: Document, interest: Interest): Classified | undefined {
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
