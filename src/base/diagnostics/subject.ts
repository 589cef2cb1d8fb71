import { type Data, isList, isMap, type Path, textAt, valueAt } from '../values.js';
import type { ObjectReference, Place } from './diagnostic.js';

/** The object and the field that `path` leads to in a document. In a List, the object is the item. */
export function subjectOf(document: Data, path: Path): Pick<Place, 'object' | 'field'> {
  const item = path[0] === 'items' && path.length > 1 ? valueAt(document, path.slice(0, 2)) : undefined;
  if (isMap(item)) return subjectOf(item, path.slice(2));
  const object = referenceTo(document);
  return { ...(object && { object }), ...(path.length > 0 && { field: fieldName(document, path) }) };
}

export function referenceTo(data: Data): ObjectReference | undefined {
  const kind = textAt(data, ['kind']);
  const namespace = textAt(data, ['metadata', 'namespace']);
  if (kind === undefined) return undefined;
  const apiVersion = textAt(data, ['apiVersion']) ?? '';
  const name = textAt(data, ['metadata', 'name']) ?? '';
  return namespace ? { apiVersion, kind, name, namespace } : { apiVersion, kind, name };
}

function fieldName(object: Data, path: Path): string {
  let name = '';
  let parent: Data | undefined = object;
  for (const step of path) {
    const isIndex: boolean = isList(parent) || typeof step === 'number';
    name += isIndex ? `[${step}]` : `${name && '.'}${step}`;
    parent = valueAt(parent, [isIndex ? Number(step) : step]);
  }
  return name;
}
