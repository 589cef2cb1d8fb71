// What an open stop changes in a Service.

import { warning } from '../../base/diagnostics/diagnostic.js';
import { listOf } from '../../base/diagnostics/wording.js';
import { LABEL } from '../../base/knative/names.js';
import {
  numberAt,
  pinsIn,
  SCALE_PATHS,
  TEMPLATE_ANNOTATIONS,
  TRAFFIC,
  templateName,
  trafficOf,
} from '../../base/knative/service.js';
import { label } from '../../base/kube/object.js';
import { textAt } from '../../base/values.js';
import type { AppDecision, Check } from '../kind.js';
import { isOpenStop, noRetention, OPEN_SCOPE } from '../open-stop.js';
import { type Assignment, assign, type StopRule } from '../stop-rule.js';
import { CLASS, usesHpa } from './stop-rules.js';

// With no `initial-scale`, the stop's Revision has to start a pod, so Knative still holds a broken release back.
export const NO_WARM_PODS: Assignment = {
  paths: SCALE_PATHS.min,
  value: '0',
  when: (_, wish) => isOpenStop(wish),
  scope: OPEN_SCOPE,
};

export const NO_RETENTION = noRetention(TEMPLATE_ANNOTATIONS);

const NEW_MAX_SCALE = `${OPEN_SCOPE}.new-max-scale`;
const maxScale = (value: string): StopRule => assign({ paths: SCALE_PATHS.max, value, scope: OPEN_SCOPE });

// The app still serves, so its rule's `scale.max` still holds.
export const KEEP_MAX_SCALE: StopRule = {
  slots: [...maxScale('').slots, NEW_MAX_SCALE],
  when: (_, wish) => isOpenStop(wish) && wish.scale?.max !== undefined,
  apply(service, wish) {
    const value = `${wish.scale?.max}`;
    const step = maxScale(value).apply(service, wish);
    return { ...step, was: { ...step.was, [NEW_MAX_SCALE]: value } };
  },
  undo: (service, record) => maxScale(textAt(record.was, [NEW_MAX_SCALE]) ?? '').undo(service, record),
};

export const OPEN_STOP_CHECKS: readonly Check<AppDecision>[] = [
  function pinsKeepPods({ manifest, source, app }) {
    if (!app.settings || !isOpenStop(app.settings)) return [];
    const pins = pinsIn(trafficOf(source)).filter((pin) => pin !== templateName(source));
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
