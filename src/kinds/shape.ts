import { type Diagnostic, error } from '../base/diagnostics/diagnostic.js';
import { nameOf } from '../base/kube/object.js';
import { type Data, isFlat, isList, isMap, isSingleValue, type KeyPath, valueAt } from '../base/values.js';
import type { Manifest } from '../manifests/objects.js';

const SHAPES = {
  'a map': isMap,
  'a list': isList,
  'a single value': isSingleValue,
  'a list of targets': (traffic: Data): boolean => isList(traffic) && traffic.every(isFlat),
};

type Field = readonly [expected: keyof typeof SHAPES, paths: readonly KeyPath[]];

/** An error if the object has no name, and for each field that kpark has to edit and that holds something unexpected. */
export function shapeErrors({ type, data, placeOf }: Manifest, ...fields: readonly Field[]): Diagnostic[] {
  const errors: Diagnostic[] = [];
  if (!nameOf(data) && !valueAt(data, ['metadata', 'generateName'])) {
    const cause = `the ${type.kind} has no name`;
    errors.push(error('bad-service', cause, 'Add metadata.name.', placeOf(['metadata'])));
  }
  for (const [expected, paths] of fields) {
    for (const path of paths) {
      const value = valueAt(data, path) ?? null;
      if (value === null || SHAPES[expected](value)) continue;
      const cause = `${path.at(-1)} of "${nameOf(data)}" is not ${expected}`;
      errors.push(error('bad-service', cause, 'Correct it.', placeOf(path)));
    }
  }
  return errors;
}
