// Knative refuses a stopped Service unless the cluster allows an initial scale of zero.

import { type Diagnostic, warning } from '../base/diagnostics/diagnostic.js';
import { CONFIG_AUTOSCALER, OPERATOR_GROUP, readFlag, SETTING } from '../base/knative/names.js';
import { isType } from '../base/kube/object.js';
import { type DataMap, type KeyPath, textAt, valueAt, withValue } from '../base/values.js';
import type { FollowerDecision, FollowerKind, Kind } from './kind.js';

const HOLDERS: readonly Kind[] = [
  { covers: isType('', 'ConfigMap'), mention: CONFIG_AUTOSCALER, onlyNamed: CONFIG_AUTOSCALER },
  { covers: isType(OPERATOR_GROUP, 'KnativeServing'), mention: OPERATOR_GROUP },
];

export const AUTOSCALER_SETTINGS = HOLDERS.map(
  (holder): FollowerKind => ({
    ...holder,
    couldAffectRender: () => true,
    follow: ({ manifest: { data }, state }) =>
      state.autoscaler === 'external' ? data : allowZeroInitialScale(data),
    advice: [scaleToZeroDisabled, flagTurnedOff],
  }),
);

/** Where a `config-autoscaler` or a `KnativeServing` keeps the settings. */
export function settingsPath(object: DataMap): KeyPath {
  if (object.kind === 'ConfigMap') return ['data'];
  // The operator takes either key, and where both exist only the long one. The API server drops a null.
  const long = ['spec', 'config', CONFIG_AUTOSCALER];
  return (valueAt(object, long) ?? null) === null ? ['spec', 'config', 'autoscaler'] : long;
}

export function allowZeroInitialScale(object: DataMap): DataMap {
  const path = [...settingsPath(object), SETTING.allowZeroInitialScale];
  return readFlag(textAt(object, path)) ? object : withValue(object, path, 'true');
}

function scaleToZeroDisabled({ manifest, result = {} }: FollowerDecision): Diagnostic[] {
  const path = [...settingsPath(result), SETTING.enableScaleToZero];
  if (readFlag(valueAt(result, path)) !== false) return [];
  const cause = `with ${SETTING.enableScaleToZero} off, a stopped app keeps a pod`;
  const fix =
    'Set it to "true". "state: absent" leaves no pod either, but deletes the app and its Revisions.';
  return [warning('scale-to-zero-disabled', cause, fix, manifest.placeOf(path))];
}

function flagTurnedOff({ manifest, result = {} }: FollowerDecision): Diagnostic[] {
  const path = [...settingsPath(result), SETTING.allowZeroInitialScale];
  if (readFlag(valueAt(result, path)) !== false) return [];
  const cause = `applying this turns ${SETTING.allowZeroInitialScale} off, and Knative then refuses every stop but one with wake: anyone`;
  const fix = 'Set it to "true", or take "autoscaler: external" out of the state file.';
  return [warning('autoscaler-flag-missing', cause, fix, manifest.placeOf(path))];
}
