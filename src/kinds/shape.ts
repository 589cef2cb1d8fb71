import { type Diagnostic, error } from '../base/diagnostics/diagnostic.js';
import { nameOf } from '../base/kube/object.js';
import { type Data, isFlat, isList, isMap, isSingleValue, type KeyPath, valueAt } from '../base/values.js';
import type { Manifest } from '../manifests/manifest.js';

const SHAPES = {
  'a map': isMap,
  'a list': isList,
  'a single value': isSingleValue,
  'a list of targets': (traffic: Data): boolean => isList(traffic) && traffic.every(isFlat),
};

type Field = readonly [expected: keyof typeof SHAPES, paths: readonly KeyPath[]];

/** An error if the object has no name, and for each field that kpark has to edit and that holds something unexpected. */
export function shapeErrors({ type, data, placeOf }: Manifest, ...fields: readonly Field[]): Diagnostic[] {
  const errors = fields.flatMap(([expected, paths]) =>
    paths.flatMap((path) => {
      const value = valueAt(data, path) ?? null;
      if (value === null || SHAPES[expected](value)) return [];
      const cause = `${path.at(-1)} of "${nameOf(data)}" is not ${expected}`;
      return error('bad-service', cause, 'Correct it.', placeOf(path));
    }),
  );
  if (nameOf(data) || valueAt(data, ['metadata', 'generateName'])) return errors;
  const cause = `the ${type.kind} has no name`;
  return [error('bad-service', cause, 'Add metadata.name.', placeOf(['metadata'])), ...errors];
}
