// What is left out of the output gets pruned, so a document that may hide an object is refused.

import { fail } from '../base/diagnostics/diagnostic.js';
import { isListType, type TypeMeta, typeOf } from '../base/kube/object.js';
import { type Data, type DataMap, isList, isMap, textAt, valueAt } from '../base/values.js';
import { contentStart, type Document, locator } from '../yaml/document.js';
import type { Parsed } from '../yaml/parse/parse.js';
import { mergedKeys, toData } from '../yaml/parse/to-data.js';
import { type Entry, isCollection, MERGE_KEY, type Node } from '../yaml/tree.js';
import { isComplete, itemsOf } from './objects.js';

const TYPE_KEY = /^\s*(?:apiVersion|kind)\s*(?::|$)/i;
const FIELD_AFTER_OLD_BREAK = /[\r\x85\u2028\u2029](?:apiVersion|kind):/;

export type Wants = (type: TypeMeta) => boolean;

export function refuseHiddenObjects(parsed: Parsed, wants: Wants): void {
  refuseJoinedObjects(parsed, wants);
  if (isComplete(typeOf(parsed.data))) {
    refuseItemsOutsideList(parsed, wants);
    refuseMergedKind(parsed);
  } else refuseIncompleteManifest(parsed);
}

/** For a document without a type: passes only if it is plainly other data. */
function refuseIncompleteManifest({ data, document, placeOf }: Parsed): void {
  if (holdsObjects(data) || (holdsObjects(valueAt(data, ['items'])) && !textAt(data, ['kind']))) {
    const cause = 'these objects are in a bare list, which Kubernetes does not take';
    const fix = 'Write them as documents with "---" between, or as the "items" of a "kind: List".';
    fail('incomplete-manifest', cause, fix, placeOf([]));
  }
  const typeKey =
    isMap(data) && !isKindJustAKey(data) ? Object.keys(data).find((key) => TYPE_KEY.test(key)) : undefined;
  const isRunOn =
    typeof data === 'string' && /^apiVersion:/i.test(document.text.slice(contentStart(document.text)));
  if ((typeKey === undefined && !isRunOn) || /(?:^|[\\/])Chart\.yaml$/.test(document.path)) return;

  const missing = ['apiVersion', 'kind'].filter((key) => !valueAt(data, [key])).join(' and no ');
  const cause = missing ? `the document has no ${missing}` : "the document's apiVersion or kind is not text";
  const fix = 'Check the spelling, letter case and indentation.';
  fail('incomplete-manifest', cause, fix, placeOf(typeKey === undefined ? [] : [typeKey]));
}

/** Whether "kind" is an ordinary key of other data, as in a table of word counts. Its value is then no text. */
function isKindJustAKey(data: DataMap): boolean {
  const keys = Object.keys(data).filter((key) => TYPE_KEY.test(key));
  const hasKind = keys.some((key) => key.trim().toLowerCase() === 'kind');
  const mayBeType = (key: string): boolean => data[key] === null || typeof data[key] === 'string';
  return hasKind && !isMap(data.metadata) && !keys.some(mayBeType);
}

function holdsObjects(data: Data | undefined): boolean {
  return (
    isList(data) && data.some((item) => holdsObjects(item) || (isComplete(typeOf(item)) && isNamed(item)))
  );
}

// A list of references, such as a policy's targets, has types too.
function isNamed(object: Data): boolean {
  return isMap(valueAt(object, ['metadata'])) || itemsOf(object) !== undefined;
}

/** kubectl takes any object with `items` for a List, and kustomize only one whose kind says so. */
function refuseItemsOutsideList({ data, placeOf }: Parsed, wants: Wants): void {
  const items = valueAt(data, ['items']);
  if (!isList(items) || isListType(typeOf(data)) || !items.some((item) => wants(typeOf(item)))) return;
  const cause = 'the document has objects under "items", but is no List';
  fail('incomplete-manifest', cause, 'Write "apiVersion: v1" and "kind: List".', placeOf(['items']));
}

/** For kubectl a merge key overwrites the keys before it, and so can make an object of another kind. */
function refuseMergedKind({ root, data, document }: Parsed): void {
  const kind = textAt(data, ['kind']);
  const written = entriesAt(root, 'kind').at(-1)?.start ?? Number.POSITIVE_INFINITY;
  const merge = entriesAt(root, MERGE_KEY).find(
    ({ start, value }) => start > written && (mergedKeys(toData(value)).kind ?? kind) !== kind,
  );
  if (!merge) return;
  const cause = 'this merge key gives the object another kind for kubectl than for kustomize';
  fail('bad-yaml', cause, 'Move it above "kind".', locator(document)(merge.start));
}

/** Kubernetes ends a line, and so a comment, at characters that YAML now takes for text. */
export function refuseOldLineBreak(document: Document): void {
  const offset = document.text.search(FIELD_AFTER_OLD_BREAK);
  if (offset === -1) return;
  const cause = 'a line break here is neither LF nor CRLF';
  fail('bad-encoding', cause, 'Save the file with LF or CRLF line ends.', locator(document)(offset));
}

/** Of two objects with no `---` or dash between them, only the last of each key counts, and the first vanishes. */
export function refuseJoinedObjects({ root, document }: Parsed, wants: Wants): void {
  const check = (node: Node, fix: string): void => {
    const kinds = entriesAt(node, 'kind');
    const versions = kinds.length > 1 ? entriesAt(node, 'apiVersion').map(textOf) : [];
    const isWanted = (kind: Entry): boolean =>
      versions.some((apiVersion) => wants({ apiVersion, kind: textOf(kind) }));
    if (kinds[1] && kinds.some(isWanted))
      fail('bad-yaml', 'the document has a second kind', fix, locator(document)(kinds[1].start));

    // An item that is held as data has no repeated key.
    const items = entriesAt(node, 'items').at(-1)?.value;
    const listed = items?.kind === 'list' ? items.entries.filter((item) => item.data === undefined) : [];
    for (const item of listed) check(item.value, 'Begin the second object with a dash.');
  };
  check(root, 'Put a "---" line between the two objects.');
}

function entriesAt(node: Node, name: string): Entry[] {
  return isCollection(node) ? node.entries.filter(({ key }) => key === name) : [];
}

function textOf({ value }: Entry): string | undefined {
  const node = value.kind === 'alias' ? value.target : value;
  return node.kind === 'scalar' ? String(node.value) : undefined;
}
