// What an open stop changes in a Service.

import { warning } from '../../base/diagnostics/diagnostic.js';
import { listOf } from '../../base/diagnostics/wording.js';
import { LABEL } from '../../base/knative/names.js';
import { numberAt, SCALE_PATHS, TEMPLATE_ANNOTATIONS, TRAFFIC } from '../../base/knative/service.js';
import { label } from '../../base/kube/object.js';
import { isPresent, valueAt } from '../../base/values.js';
import type { AppDecision, Check } from '../kind.js';
import { isOpenStop, minimumUnder, noRetention, OPEN_SCOPE } from '../open-stop.js';
import { type Assignment, assignWished } from '../stop-rule.js';
import { CLASS, usesHpa } from './stop-rules.js';
import { olderPinsOf } from './traffic.js';

// With no `initial-scale`, the stop's Revision has to start a pod, so Knative still holds a broken release back.
export const NO_WARM_PODS: Assignment = {
  paths: SCALE_PATHS.min,
  value: '0',
  when: (_, wish) => isOpenStop(wish),
  scope: OPEN_SCOPE,
};

export const NO_RETENTION = noRetention(TEMPLATE_ANNOTATIONS);

export const FEWER_WARM_PODS = assignWished(NO_WARM_PODS, (service, wish) => {
  const own = SCALE_PATHS.min.map((path) => valueAt(service, path)).find(isPresent);
  return `${minimumUnder(wish, wish.scale?.min ?? own ?? 0)}`;
});

// The app still serves, so its rule's `scale.max` still holds.
export const KEEP_MAX_SCALE = assignWished(
  {
    paths: SCALE_PATHS.max,
    value: '',
    when: (_, wish) => isOpenStop(wish) && wish.scale?.max !== undefined,
    scope: OPEN_SCOPE,
  },
  (_, wish) => `${wish.scale?.max}`,
);

export const OPEN_STOP_CHECKS: readonly Check<AppDecision>[] = [
  function pinsKeepPods({ manifest, source, app }) {
    if (!app.settings || !isOpenStop(app.settings)) return [];
    const pins = olderPinsOf(source);
    if (pins.length === 0) return [];
    const cause = `"${app.name}" pins traffic to ${listOf(pins)}, and a pinned Revision keeps its warm pods under "wake: anyone"`;
    const fix = 'Remove the pins, or use another "wake", which moves all traffic to the template.';
    return [warning('pods-stay', cause, fix, manifest.placeOf(TRAFFIC))];
  },

  function hpaKeepsPod({ manifest, source, app, result }) {
    if (!app.settings || !isOpenStop(app.settings) || !usesHpa(source)) return [];
    if (numberAt(result ?? {}, [label(LABEL.keepRevisions)]) === 0) return [];
    const cause = `an HPA keeps a pod of each older Revision of "${app.name}", and "wake: anyone" deletes none`;
    const fix = 'Put "revisions: {keep: 0}" in its rule, so that "kpark reconcile" deletes them.';
    return [warning('pods-stay', cause, fix, manifest.placeOf(CLASS))];
  },
];
