import type { Named } from '../../base/kube/object.js';
import { type Data, type KeyPath, listAt, mapAt, textAt, valueAt } from '../../base/values.js';

export interface Identity extends Named {
  readonly uid: string;
  readonly resourceVersion: string;
  readonly terminating: boolean;
}

export function liveIdentityOf(object: Data): Identity {
  const metadata = mapAt(object, ['metadata']);
  return {
    namespace: textAt(metadata, ['namespace']) ?? 'default',
    name: textAt(metadata, ['name']) ?? '',
    uid: textAt(metadata, ['uid']) ?? '',
    resourceVersion: textAt(metadata, ['resourceVersion']) ?? '',
    terminating: Boolean(metadata.deletionTimestamp),
  };
}

/** The field managers that have set this field of a live object. */
export function managersOf(object: Data, path: KeyPath): string[] {
  const field = ['fieldsV1', ...path.map((key) => `f:${key}`)];
  return listAt(object, ['metadata', 'managedFields'])
    .filter((entry) => valueAt(entry, field) !== undefined)
    .map((entry) => textAt(entry, ['manager']) ?? '');
}

export function byName(a: Named, b: Named): number {
  const [left, right] = a.namespace === b.namespace ? [a.name, b.name] : [a.namespace, b.namespace];
  return left < right ? -1 : Number(left > right);
}

export function namesOf(objects: readonly Named[]): string[] {
  return objects.map(({ name }) => name);
}

export function notTerminating<T extends Identity>(objects: readonly T[]): T[] {
  return objects.filter(({ terminating }) => !terminating);
}
