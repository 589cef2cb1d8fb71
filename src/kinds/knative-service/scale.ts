// A running app's `scale`.

import { numberAt, SCALE_PATHS } from '../../base/knative/service.js';
import { type DataMap, valueAt, withValue } from '../../base/values.js';
import type { Scale } from '../../state/types.js';
import { withRecord } from '../ledger.js';
import { type RestoreRecord, slotOf } from '../record.js';
import { putBack, spellingsIn, valuesAt } from '../stop-rule.js';
import { SERVICE_LEDGER } from './stop-rules.js';

const BOUNDS = ['min', 'max', 'initial'] as const;

export function hasScale(scale: Scale = {}): boolean {
  return BOUNDS.some((bound) => scale[bound] !== undefined);
}

export function scaleOf(service: DataMap): Scale {
  const [min, max, initial] = BOUNDS.map((bound) => numberAt(service, SCALE_PATHS[bound]));
  return { min, max, initial };
}

export function withScale(source: DataMap, scale: Scale = {}): DataMap {
  const changes = BOUNDS.filter((bound) => scale[bound] !== undefined)
    .flatMap((bound) =>
      spellingsIn(source, SCALE_PATHS[bound]).map((path) => ({ path, value: `${scale[bound]}` })),
    )
    .filter(({ path, value }) => valueAt(source, path) !== value);
  if (changes.length === 0) return source;
  const object = changes.reduce((service, { path, value }) => withValue(service, path, value), source);
  const paths = changes.map(({ path }) => path);
  const [was, wrote] = [valuesAt(source, paths), valuesAt(object, paths)];
  return withRecord(SERVICE_LEDGER, source, { object, was, wrote });
}

export function withoutScale(service: DataMap, { was, wrote = {} }: RestoreRecord): DataMap {
  return Object.values(SCALE_PATHS).reduce((result, paths) => {
    const overwritten = paths.map((path) => {
      const by = wrote[slotOf(path)];
      return by === undefined ? undefined : { by, original: was[slotOf(path)] };
    });
    return putBack(result, paths, overwritten);
  }, service);
}
