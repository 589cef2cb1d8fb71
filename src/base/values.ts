/** A manifest's content, as JSON would hold it. Values are never changed in place. */
export type Data = null | boolean | number | string | DataList | DataMap;
export type DataList = readonly Data[];
export interface DataMap {
  readonly [key: string]: Data;
}
export type Path = readonly (string | number)[];
/** A path through maps alone. */
export type KeyPath = readonly string[];

export function isList(data: unknown): data is DataList {
  return Array.isArray(data);
}

export function isMap(data: unknown): data is DataMap {
  return typeof data === 'object' && data !== null && !Array.isArray(data);
}

export function valueAt(data: Data | undefined, path: Path): Data | undefined {
  let value = data;
  for (let depth = 0; depth < path.length && value !== undefined; depth++) {
    const step = path[depth] ?? '';
    if (typeof step === 'number') value = isList(value) ? value[step] : undefined;
    else value = isMap(value) && Object.hasOwn(value, step) ? value[step] : undefined;
  }
  return value;
}

export function textAt(data: Data | undefined, path: Path): string | undefined {
  const value = valueAt(data, path);
  return typeof value === 'string' ? value : undefined;
}

export function mapAt(data: Data | undefined, path: Path): DataMap {
  const value = valueAt(data, path);
  return isMap(value) ? value : {};
}

export function listAt(data: Data | undefined, path: Path): DataList {
  const value = valueAt(data, path);
  return isList(value) ? value : [];
}

/** A copy with `value` at `path`, or without that key if `value` is undefined. Missing maps are created. */
export function withValue(map: DataMap, path: KeyPath, value: Data | undefined): DataMap {
  return path.length === 0 || valueAt(map, path) === value ? map : copyWith(map, path, 0, value);
}

function copyWith(map: DataMap, path: KeyPath, depth: number, value: Data | undefined): DataMap {
  const key = path[depth] ?? '';
  const child = depth + 1 < path.length ? copyWith(mapAt(map, [key]), path, depth + 1, value) : value;
  // A spread would give each copy a hidden class of its own, which costs more than the copy.
  const copy: Record<string, Data> = {};
  for (const other of Object.keys(map)) {
    // Settings are copied too, and one that is unset must stay so.
    const kept = other === key ? child : map[other];
    if (kept !== undefined) define(copy, other, kept);
  }
  if (child !== undefined) define(copy, key, child);
  return copy;
}

/** Sets a key of a map that is still being built. */
export function define(map: Record<string, Data>, key: string, value: Data): void {
  // Assigning to this key would set the prototype.
  if (key !== '__proto__') map[key] = value;
  else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Deep equality, whatever the order of keys. */
export function sameData(a: Data | undefined, b: Data | undefined): boolean {
  if (Object.is(a, b)) return true;
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, i) => sameData(item, b[i]));
  if (!isMap(a) || !isMap(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((k) => Object.hasOwn(b, k) && sameData(a[k], b[k]))
  );
}

/** Whether the value at `path` reads as `text`, quoted or not. */
export function holds(map: DataMap, path: Path, text: Data | undefined): boolean {
  const value = valueAt(map, path);
  return value !== undefined && String(value) === String(text);
}

/** Null, or a map or list with nothing in it. */
export function isEmpty(value: Data): boolean {
  return value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}

export function isSingleValue(value: Data): value is Exclude<Data, object> {
  return value === null || typeof value !== 'object';
}

/** A map of single values. */
export function isFlat(data: Data): data is DataMap {
  return isMap(data) && Object.values(data).every(isSingleValue);
}

/** For `filter`. */
export function isPresent<T>(value: T | undefined): value is T {
  return value !== undefined;
}

/** `Map.groupBy`, which Node.js 20 lacks. */
export function groupBy<Item, Key>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
