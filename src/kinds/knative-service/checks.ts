// What has to hold before a Service may be changed, and what the user should know afterwards.

import { asWarning, type Diagnostic, error, warning } from '../../base/diagnostics/diagnostic.js';
import { CLUSTER_LOCAL, LABEL, SERVING_GROUP } from '../../base/knative/names.js';
import {
  isPrivate,
  isStopped,
  pinsIn,
  SCALE_PATHS,
  TEMPLATE,
  TEMPLATE_NAME,
  TEMPLATE_SPEC,
  TRAFFIC,
  templateName,
  trafficOf,
} from '../../base/knative/service.js';
import { label, nameOf } from '../../base/kube/object.js';
import {
  type Data,
  type DataMap,
  isEmpty,
  isList,
  isMap,
  isSingleValue,
  valueAt,
} from '../../base/values.js';
import type { Manifest } from '../../manifests/manifest.js';
import type { AppDecision, Check } from '../kind.js';
import { recordOf } from '../ledger.js';
import { missingName, shapeErrors } from '../shape.js';
import { ASSIGNMENTS, SERVICE_LEDGER } from './ledger.js';
import { hasScale } from './scale.js';
import { canMerge, olderPinsOf, recordedPins } from './traffic.js';

const VALUE_PATHS = [...ASSIGNMENTS.flatMap(({ paths }) => paths), ...SCALE_PATHS.max];

export function editObstacles(manifest: Manifest): Diagnostic[] {
  const isTarget = (target: Data): boolean => isMap(target) && Object.values(target).every(isSingleValue);
  return [
    ...missingTemplate(manifest),
    ...missingName(manifest),
    ...shapeErrors(manifest, SERVICE_LEDGER.created, 'a map', isMap),
    ...shapeErrors(manifest, VALUE_PATHS, 'a single value', isSingleValue),
    ...shapeErrors(
      manifest,
      [TRAFFIC],
      'a list of targets',
      (traffic) => isList(traffic) && traffic.every(isTarget),
    ),
  ];
}

export function isObsoleteApi({ type }: Manifest): boolean {
  return /\/v1(?:alpha|beta)1$/.test(type.apiVersion ?? '');
}

export const CHECKS: readonly Check<AppDecision>[] = [
  function untouchedWithoutTemplate({ manifest, app }) {
    return app.settings ? [] : missingTemplate(manifest).map((found) => asWarning(found));
  },

  function absentWithPins({ manifest, source, app }) {
    if (app.settings?.state !== 'absent') return [];
    const pins = olderPinsOf(source);
    if (pins.length === 0) return [];
    const cause = `"${app.name}" pins traffic to ${pins.join(', ')}, which removing it would destroy for good`;
    const fix = 'Use "state: stopped", or remove the pins first.';
    return [error('absent-with-pins', cause, fix, manifest.placeOf(TRAFFIC))];
  },

  function unmergeableTraffic({ manifest, source, app }) {
    if (app.settings?.state !== 'stopped' || app.wake === 'anyone' || pinsOf(source).length === 0) return [];
    if (canMerge(trafficOf(source))) return [];
    const cause = `a stop merges the untagged traffic of "${app.name}", but a percent is not a number`;
    return [
      error('bad-service', cause, 'Write numbers, or give each target a tag.', manifest.placeOf(TRAFFIC)),
    ];
  },

  function sealWithoutSpec({ manifest, source, app: { name, settings } }) {
    if (settings?.state !== 'stopped' || settings.wake !== 'never') return [];
    const spec = valueAt(source, TEMPLATE_SPEC);
    if (isMap(spec) && !isEmpty(spec)) return [];
    const cause = `the template of "${name}" has no spec, where the seal sets a timeout`;
    return [error('bad-service', cause, 'Add its containers.', manifest.placeOf(TEMPLATE_SPEC))];
  },

  function scaleOnNamedTemplate({ manifest, source, app: { name, settings } }) {
    // Only a running app is scaled, and nothing may stand in the way of a stop.
    const isScaled = (settings?.state ?? 'running') === 'running' && hasScale(settings?.scale);
    if (!isScaled || templateName(source) === undefined) return [];
    const cause = `"${name}" names its Revision, and Knative refuses a changed template under the same name`;
    const fix = 'Set the scale in the manifest along with a new name, or remove the name.';
    return [error('scale-on-named-template', cause, fix, manifest.placeOf(TEMPLATE_NAME))];
  },

  function flyteStopCleared({ manifest, source, app, result }) {
    if (!result || !isStopped(source) || isStopped(result)) return [];
    const cause = `Flyte stopped "${app.name}" and kept no record, so its earlier scale and visibility are unknown`;
    const fix = 'Set scale and visibility in its rule if the defaults are wrong.';
    return [warning('flyte-stop-cleared', cause, fix, manifest.placeOf(label(LABEL.stopped)))];
  },

  function wakeIgnored({ manifest, source, app: { name, wish, wake } }) {
    if (!wish?.wake || wish.wake === wake || wake !== 'in-cluster') return [];
    const cause = `"wake: ${wish.wake}" does nothing for "${name}", which came stopped, so only the cluster wakes it`;
    const fix =
      wish.wake === 'anyone' && isStopped(source)
        ? `Take ${LABEL.stopped} and ${LABEL.visibility} out of its manifest.`
        : 'Put "state: stopped" in its rule too.';
    return [warning('stop-ignored', cause, fix, manifest.placeOf(label(LABEL.stopped)))];
  },

  function becomesPublic({ manifest: { data, placeOf }, app, result }) {
    if (!result || !isPrivate(data) || isPrivate(result) || app.settings?.visibility === 'public') return [];
    const fix = `To keep it private, put "visibility: ${CLUSTER_LOCAL}" in its rule.`;
    return [warning('becomes-public', `"${app.name}" becomes public`, fix, placeOf(label(LABEL.visibility)))];
  },

  function pinsNotRestored({ manifest: { data, placeOf }, source, app, result }) {
    const record = result && app.settings && recordOf(SERVICE_LEDGER, data);
    const lost = record ? recordedPins(record).filter((pin) => !pinsOf(source).includes(pin)) : [];
    if (lost.length === 0) return [];
    const cause = `the traffic of "${app.name}" was edited while it was stopped, and no longer pins ${lost.join(', ')}`;
    return [warning('pins-not-restored', cause, 'If you still want them, pin them again.', placeOf(TRAFFIC))];
  },
];

function missingTemplate(manifest: Manifest): Diagnostic[] {
  const { type, data, placeOf } = manifest;
  if (isMap(valueAt(data, TEMPLATE))) return [];
  if (isObsoleteApi(manifest)) {
    const cause = `Service "${nameOf(data)}" is in ${type.apiVersion}, an obsolete API that Knative no longer serves`;
    const fix = `Rewrite it for ${SERVING_GROUP}/v1, with a spec.template.`;
    return [error('no-template', cause, fix, placeOf(['apiVersion']))];
  }
  const fix =
    'Add one. If this file is a kustomize patch, render the folder that has the kustomization.yaml.';
  return [error('no-template', `Service "${nameOf(data)}" has no spec.template`, fix, placeOf(TEMPLATE))];
}

function pinsOf(service: DataMap): string[] {
  return pinsIn(trafficOf(service));
}
