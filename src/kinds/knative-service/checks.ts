// What has to hold before a Service may be changed, and what the user should know afterwards.

import { asWarning, type Diagnostic, error, warning } from '../../base/diagnostics/diagnostic.js';
import { listOf } from '../../base/diagnostics/wording.js';
import {
  CLUSTER_LOCAL,
  KPA_CLASS,
  LABEL,
  SERVING_GROUP,
  SETTING,
  SPELLINGS,
} from '../../base/knative/names.js';
import {
  isPrivate,
  isStopped,
  numberAt,
  PATH,
  templateAnnotation,
  templateName,
} from '../../base/knative/service.js';
import { annotation, nameOf } from '../../base/kube/object.js';
import { type DataMap, isEmpty, isMap, isPresent, textAt, valueAt } from '../../base/values.js';
import type { Manifest } from '../../manifests/objects.js';
import { readDuration } from '../../state/calendar/time.js';
import type { AppDecision, Check } from '../kind.js';
import { recordOf } from '../ledger.js';
import { isOpenStop } from '../open-stop.js';
import { shapeErrors } from '../shape.js';
import { hasScale, scaleOf } from './scale.js';
import { SERVICE_LEDGER, usesHpa, VALUE_PATHS, wakeOf } from './stop-rules.js';
import { canUnpin, olderPinsOf, pinsOf, recordedPins } from './traffic.js';

const ALGORITHM = SPELLINGS.algorithm.map(templateAnnotation);
const KPA_ALGORITHM = /^(?:|linear|weighted-exponential|weightedExponential|.*\$.*)$/;

export function editObstacles(manifest: Manifest): Diagnostic[] {
  return [
    ...missingTemplate(manifest),
    ...shapeErrors(
      manifest,
      ['a map', SERVICE_LEDGER.created],
      ['a single value', VALUE_PATHS],
      ['a list of targets', [PATH.traffic]],
    ),
  ];
}

export const CHECKS: readonly Check<AppDecision>[] = [
  function untouchedWithoutTemplate({ manifest, app }) {
    return app.settings ? [] : missingTemplate(manifest).map((found) => asWarning(found));
  },

  function absentWithPins({ manifest, source, app }) {
    const pins = app.settings?.state === 'absent' ? olderPinsOf(source) : [];
    if (pins.length === 0) return [];
    const cause = `"${app.name}" pins traffic to ${pins.join(', ')}, which removing it would destroy for good`;
    const fix = 'Use "state: stopped", or remove the pins first.';
    return [error('absent-with-pins', cause, fix, manifest.placeOf(PATH.traffic))];
  },

  function unmergeableTraffic({ manifest, source, app }) {
    if (app.settings?.state !== 'stopped' || app.wake === 'anyone' || canUnpin(source)) return [];
    const cause = `a stop merges the untagged traffic of "${app.name}", but a percent is not a number`;
    const fix = 'Write numbers, or give each target a tag.';
    return [error('bad-service', cause, fix, manifest.placeOf(PATH.traffic))];
  },

  function sealWithoutSpec({ manifest, source, app: { name, settings } }) {
    if (settings?.state !== 'stopped' || settings.wake !== 'never') return [];
    const spec = valueAt(source, PATH.templateSpec);
    if (isMap(spec) && !isEmpty(spec)) return [];
    const cause = `the template of "${name}" has no spec, where the seal sets a timeout`;
    return [error('bad-service', cause, 'Add its containers.', manifest.placeOf(PATH.templateSpec))];
  },

  function scaleOnNamedTemplate({ manifest, source, app: { name, settings } }) {
    // Only a running app is scaled, and nothing may stand in the way of a stop.
    const isScaled = (settings?.state ?? 'running') === 'running' && hasScale(settings?.scale);
    if (!isScaled || templateName(source) === undefined) return [];
    const cause = `"${name}" names its Revision, and Knative refuses a changed template under the same name`;
    const fix = 'Set the scale in the manifest along with a new name, or remove the name.';
    return [error('scale-on-named-template', cause, fix, manifest.placeOf(PATH.templateName))];
  },

  function flyteStopCleared({ manifest, source, app, result }) {
    if (!result || !isStopped(source) || isStopped(result)) return [];
    const cause = `Flyte stopped "${app.name}" and kept no record, so its earlier scale and visibility are unknown`;
    const fix = 'Set scale and visibility in its rule if the defaults are wrong.';
    return [warning('flyte-stop-cleared', cause, fix, manifest.placeOf(PATH.stopped))];
  },

  function wakeIgnored({ manifest, source, app: { name, wish, wake } }) {
    if (!wish?.wake || wish.wake === wake || wake !== 'in-cluster') return [];
    const cause = `"wake: ${wish.wake}" does nothing for "${name}", which came stopped, so only the cluster wakes it`;
    const fix =
      wish.wake === 'anyone' && isStopped(source)
        ? `Take ${LABEL.stopped} and ${LABEL.visibility} out of its manifest.`
        : 'Put "state: stopped" in its rule too.';
    return [warning('stop-ignored', cause, fix, manifest.placeOf(PATH.stopped))];
  },

  function becomesPublic({ manifest: { data, placeOf }, app, result }) {
    if (!result || !isPrivate(data) || isPrivate(result) || app.settings?.visibility === 'public') return [];
    const fix = `To keep it private, put "visibility: ${CLUSTER_LOCAL}" in its rule.`;
    return [warning('becomes-public', `"${app.name}" becomes public`, fix, placeOf(PATH.visibility))];
  },

  function pinsNotRestored({ manifest: { data, placeOf }, source, app, result }) {
    const record = result && app.settings && recordOf(SERVICE_LEDGER, data);
    const lost = record ? recordedPins(record).filter((pin) => !pinsOf(source).includes(pin)) : [];
    if (lost.length === 0) return [];
    const cause = `the traffic of "${app.name}" was edited while it was stopped, and no longer pins ${lost.join(', ')}`;
    const fix = 'If you still want them, pin them again.';
    return [warning('pins-not-restored', cause, fix, placeOf(PATH.traffic))];
  },

  function pinsKeepPods({ manifest, source, app }) {
    const pins = isOpenStop(app.settings) ? olderPinsOf(source) : [];
    if (pins.length === 0) return [];
    const cause = `"${app.name}" pins traffic to ${listOf(pins)}, and a pinned Revision keeps its warm pods under "wake: anyone"`;
    const fix = 'Remove the pins, or use another "wake", which moves all traffic to the template.';
    return [warning('pods-stay', cause, fix, manifest.placeOf(PATH.traffic))];
  },

  function hpaKeepsPod({ manifest, source, app, result }) {
    if (!isOpenStop(app.settings) || !usesHpa(source)) return [];
    if (numberAt(result ?? {}, [PATH.keepRevisions]) === 0) return [];
    const cause = `an HPA keeps a pod of each older Revision of "${app.name}", and "wake: anyone" deletes none`;
    const fix = 'Put "revisions: {keep: 0}" in its rule, so that "kpark reconcile" deletes them.';
    return [warning('pods-stay', cause, fix, manifest.placeOf(PATH.class))];
  },

  // Of the rules of Knative's webhook, kpark's edits could break the order of scales and the algorithm. Its other rules for
  // annotations are about one value alone, and kpark writes only values that they admit.
  function scaleOutOfOrder({ app, result, autoscaler }) {
    if (!result || isStopped(result) || !hasScale(app.settings?.scale)) return [];
    const place = app.wish?.rules.findLast(({ scale }) => scale)?.place ?? app.place;
    return Array.from(scaleConflicts(result, autoscaler), ([what, fix]) =>
      error('bad-scale', `"${app.name}" would have ${what}`, fix, place),
    );
  },

  // Knative looks at the algorithm only where the class is spelled out as the KPA's.
  function algorithmUnknownToKpa({ manifest, source, app, result }) {
    if (textAt(result, PATH.class) !== KPA_CLASS || textAt(source, PATH.class) === KPA_CLASS) return [];
    const path = ALGORITHM.find((spelling) => textAt(source, spelling) !== undefined);
    if (!path || KPA_ALGORITHM.test(textAt(source, path) ?? '')) return [];
    const cause = `the stop gives "${app.name}" Knative's own autoscaler, which refuses this algorithm`;
    const fix = 'Use "linear" or "weighted-exponential", or remove the annotation.';
    return [error('bad-service', cause, fix, manifest.placeOf(path))];
  },
];

function* scaleConflicts(service: DataMap, autoscaler: DataMap): Generator<[what: string, fix: string]> {
  // To Knative, a maximum or a limit of 0 means none.
  const { min = 0, max = 0 } = scaleOf(service);
  const activation = numberAt(service, [PATH.activationScale]);
  const limit = numberAt(autoscaler, [[SETTING.maxScaleLimit]]) ?? 0;
  if (max > 0 && min > max)
    yield [`min-scale ${min} above max-scale ${max}`, 'Set both scale.min and scale.max.'];
  if (isPresent(activation) && min > activation) {
    const fix = "Lower scale.min, or raise the manifest's activation-scale.";
    yield [`min-scale ${min} above activation-scale ${activation}`, fix];
  }
  if (isPresent(activation) && max > 0 && max < activation) {
    const fix = "Raise scale.max, or lower the manifest's activation-scale.";
    yield [`max-scale ${max} below activation-scale ${activation}`, fix];
  }
  if (limit > 0 && max > limit) {
    const fix = 'Lower scale.max, or raise the limit.';
    yield [`max-scale ${max} above the ${SETTING.maxScaleLimit} of ${limit} that the input sets`, fix];
  }
}

function missingTemplate({ data, placeOf }: Manifest): Diagnostic[] {
  if (isMap(valueAt(data, PATH.template))) return [];
  const cause = `Service "${nameOf(data)}" has no spec.template`;
  const fix = `Add one, in ${SERVING_GROUP}/v1. If this file is a kustomize patch, render the folder that has the kustomization.yaml.`;
  return [error('no-template', cause, fix, placeOf(PATH.template))];
}

/** A rollout of "0s" falls back to the cluster's, so this is the least that a Service can ask for. */
const SHORTEST_ROLLOUT = 1000;

/** What a stop costs, because of a setting in the Service's own manifest. */
export function caveatsOf(source: DataMap, stopped: DataMap): string[] {
  if (!isStopped(stopped)) return [];
  const caveats: string[] = [];
  if (usesHpa(source) && numberAt(stopped, [PATH.keepRevisions]))
    caveats.push(
      'An HPA never gives up its last pod, so reconcile deletes the release that was serving, whatever revisions.keep says',
    );
  const duration = SPELLINGS.rolloutDuration.map((key) => textAt(source, annotation(key))).find(isPresent);
  if (wakeOf(stopped) === 'never' && (readDuration(duration ?? '') ?? 0) > SHORTEST_ROLLOUT)
    caveats.push(
      `After a start, callers go on getting 504 through its rollout-duration of ${duration}, unless you make that "1s"`,
    );
  return caveats;
}
