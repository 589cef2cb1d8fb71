// The content of the `kpark.dev/restore` annotation. Its format is in docs/development/formats.md.
import { parseJson } from '../base/json.js';
import {
  type Data,
  type DataMap,
  isEmpty,
  isFlat,
  isList,
  isMap,
  type KeyPath,
  withValue,
} from '../base/values.js';

export interface RestoreRecord {
  readonly version: 1 | 2;
  /** Overwritten values, by slot. */
  readonly was: DataMap;
  /** The slots of keys that the source lacked. Version 1 has no such list, and writes them as null in `was`. */
  readonly added: readonly string[];
  /** Maps that the source had, but empty, and that must not go when kpark's keys do. */
  readonly empty: DataMap;
  /** What a running app's `scale` wrote. A stop's values follow from its slots, so it has none. */
  readonly wrote?: DataMap | undefined;
}

/** `reconcile` reads these fields on the cluster, so their placeholders stay unescaped for Flux to fill in. */
const NAME_FIELDS = new Set(['name', 'revisionName', 'configurationName', 'tag']);

/** A value's name in the record: its key without the prefix, after the scope of its rule. */
export function slotOf(path: KeyPath, scope?: string): string {
  const key = path.at(-1) ?? '';
  return (scope ? `${scope}.` : '') + key.slice(key.indexOf('/') + 1);
}

export function formatRecord({ was, added, empty, wrote = {} }: Omit<RestoreRecord, 'version'>): string {
  const version = versionFor(was, added);
  const parts =
    version === 1
      ? { was: added.reduce((all, slot) => withValue(all, [slot], null), was), empty, wrote }
      : { was, added, empty, wrote };
  const fields = Object.entries(parts)
    .filter(([, part]) => !isEmpty(part))
    .map(([name, part]) => `,"${name}":${toJson(part)}`);
  return `{"v":${version}${fields.join('')}}`;
}

/** Undefined if the record is damaged, or is of a version that this kpark doesn't know. */
export function parseRecord(text: Data): RestoreRecord | undefined {
  const record = typeof text === 'string' ? parseJson(text) : undefined;
  if (!isMap(record)) return undefined;
  const { v, was = {}, added = [], empty = {}, wrote, ...unknown } = record;
  if (!isEmpty(unknown) || !isMap(was) || !isList(added) || !isMap(empty)) return undefined;

  const { traffic = [], ...values } = was;
  const isSound =
    isFlat(values) &&
    isList(traffic) &&
    traffic.every(isFlat) &&
    Object.values(empty).every(isEmpty) &&
    added.every((slot) => typeof slot === 'string');
  if (!isSound) return undefined;
  const version = versionFor(was, added);
  if (v !== version || (version === 1 && record.added !== undefined)) return undefined;
  if (wrote === undefined) return { version, was, added, empty };
  return isFlat(wrote) ? { version, was, added, empty, wrote } : undefined;
}

// A kpark that knows only version 1 would drop a slot with a scope, so it has to refuse such a record.
function versionFor(was: DataMap, added: readonly string[]): RestoreRecord['version'] {
  return [...Object.keys(was), ...added].some((slot) => slot.includes('.')) ? 2 : 1;
}

// Flux fills in `${VAR}` inside any string, and a quote in the value would end this JSON's.
function toJson(data: Data, field = ''): string {
  if (isList(data)) return `[${data.map((item) => toJson(item)).join(',')}]`;
  if (isMap(data)) {
    const keys = Object.keys(data).sort();
    return `{${keys.map((key) => `${JSON.stringify(key)}:${toJson(data[key] ?? null, key)}`).join(',')}}`;
  }
  const json = JSON.stringify(data);
  return NAME_FIELDS.has(field) ? json : json.replaceAll('${', '\\u0024{');
}
