import { type Data, type DataMap, type KeyPath, mapAt, textAt, valueAt } from '../values.js';

/** The two fields that say what an object is. */
export interface TypeMeta {
  readonly apiVersion?: string | undefined;
  readonly kind?: string | undefined;
}

export interface Named {
  readonly namespace: string;
  readonly name: string;
}

export const LABELS = ['metadata', 'labels'] as const;
export const ANNOTATIONS = ['metadata', 'annotations'] as const;

export const label = (key: string): KeyPath => [...LABELS, key];
export const annotation = (key: string): KeyPath => [...ANNOTATIONS, key];

export function typeOf(object: Data | undefined): TypeMeta {
  return { apiVersion: textAt(object, ['apiVersion']), kind: textAt(object, ['kind']) };
}

export function groupOf({ apiVersion = '' }: TypeMeta): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** Recognises a type in any of its versions. */
export function isType(group: string, kind: string): (type: TypeMeta) => boolean {
  return (type) => type.kind === kind && groupOf(type) === group;
}

export function isListType({ kind }: TypeMeta): boolean {
  return kind?.endsWith('List') === true;
}

export function nameOf(object: DataMap): string {
  return scalarText(object, ['metadata', 'name']) ?? '';
}

export function namespaceOf(object: DataMap): string | undefined {
  return scalarText(object, ['metadata', 'namespace']);
}

/** A namespace that is unknown may be any. */
export function mayShareNamespace(one: string | undefined, other: string | undefined): boolean {
  return !one || !other || one === other;
}

export function labelsOf(object: DataMap): DataMap {
  return mapAt(object, LABELS);
}

export function qualifiedName({ name, namespace }: { name: string; namespace?: string | undefined }): string {
  return namespace === undefined ? name : `${namespace}/${name}`;
}

function scalarText(object: DataMap, path: KeyPath): string | undefined {
  const value = valueAt(object, path);
  return value === undefined || typeof value === 'object' ? undefined : String(value) || undefined;
}
