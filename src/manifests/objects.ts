// A document holds one object, or a List of them, and a List may hold Lists.

import type { Place } from '../base/diagnostics/diagnostic.js';
import { isListType, nameOf, namespaceOf, type TypeMeta, typeOf } from '../base/kube/object.js';
import { type Data, type DataMap, isList, isMap, type Path, withValue } from '../base/values.js';

/** A Kubernetes object of the input: a whole document, or an item of a List. */
export interface Manifest {
  readonly type: TypeMeta;
  readonly data: DataMap;
  /** Where it begins. */
  readonly place: Place;
  /** Where one of its fields is. This reads the document again, so ask only for a finding. */
  readonly placeOf: (path: Path) => Place;
}

/** What the caller has to know of the input. The rest passes through unread. */
export interface Interest {
  /** Whether to read an object of this type, or a List of this type. `text` is the whole document. */
  readonly wants: (type: TypeMeta, text: string) => boolean;
  /** Whether a document of this type stays out of the output. */
  readonly leavesOut: (type: TypeMeta) => boolean;
}

export interface Located {
  /** As Kubernetes gets it. */
  readonly data: DataMap;
  /** As its document has it. That differs only for an item that takes its type from its List. */
  readonly written: DataMap;
  readonly path: Path;
}

export function isComplete({ apiVersion, kind }: TypeMeta): boolean {
  return Boolean(apiVersion && kind);
}

export function identityOf(item: Data): string {
  return isMap(item) ? JSON.stringify([item.apiVersion, item.kind, namespaceOf(item), nameOf(item)]) : '';
}

export function itemsOf(data: Data | undefined): readonly Data[] | undefined {
  return isMap(data) && isList(data.items) && isListType(typeOf(data)) ? data.items : undefined;
}

export function objectsIn(data: Data, path: Path = [], list?: DataMap): Located[] {
  if (!isMap(data)) return [];
  const items = itemsOf(data);
  if (!items) return [{ data: list ? asItemOf(list, data) : data, written: data, path }];
  return items.flatMap((item, index) => objectsIn(item, [...path, 'items', index], data));
}

/** The API leaves the type out of the items of a ServiceList, and kubectl fills it in. */
export function asItemOf(list: DataMap, item: DataMap): DataMap {
  if (item.kind || item.apiVersion) return item;
  const { apiVersion = '', kind = '' } = typeOf(list);
  const type = { apiVersion, kind: kind.replace(/List$/, '') };
  return isComplete(type) ? { ...item, ...type } : item;
}

/** An edited object as its document should hold it. */
export function asWritten(edited: DataMap, { data, written }: Located): DataMap {
  if (data === written) return edited;
  return withValue(withValue(edited, ['apiVersion'], written.apiVersion), ['kind'], written.kind);
}
