// Each edit that a stop makes to a Knative Service, and the ledger that lists them.

import { ANNOTATION, CLUSTER_LOCAL, HPA_CLASS, KPA_CLASS, SPELLINGS } from '../../base/knative/names.js';
import { PATH, SCALE_PATHS, templateAnnotation } from '../../base/knative/service.js';
import { annotation, LABELS } from '../../base/kube/object.js';
import { type DataMap, holds, isPresent, textAt, valueAt } from '../../base/values.js';
import type { Wake } from '../../state/types.js';
import type { WakeObstacle } from '../kind.js';
import type { Ledger } from '../ledger.js';
import { isOpenStop, minimumUnder, noRetention, OPEN_SCOPE, unlessOpen } from '../open-stop.js';
import { slotOf } from '../record.js';
import { type Assignment, assign } from '../stop-rule.js';
import { RENAME_TEMPLATE } from './stopped-name.js';
import { UNPIN_TRAFFIC } from './traffic.js';

const ROLLOUT_DURATION = SPELLINGS.rolloutDuration.map(annotation);

/** What every stop sets, except an open one. */
export const EVERY_STOP: readonly Assignment[] = [
  // Flyte's mark, so that both tools agree on what is stopped.
  { paths: [PATH.stopped], value: 'true' },
  // No request from outside can wake the app.
  { paths: [PATH.visibility], value: CLUSTER_LOCAL },
  // Knative keeps no warm pod.
  { paths: SCALE_PATHS.min, value: '0' },
  // The Revision that the stop makes turns ready without starting one.
  { paths: SCALE_PATHS.initial, value: '0' },
];

export const AWAY_FROM_HPA: readonly Assignment[] = [
  // An HPA never goes below one pod.
  { paths: [PATH.class], value: KPA_CLASS, when: usesHpa },
  // Knative refuses the HPA's metrics on its own autoscaler.
  {
    paths: [PATH.metric],
    value: 'concurrency',
    when: (service) => usesHpa(service) && hasHpaMetric(service),
  },
];

// Old pods serve for the whole rollout, and "0s" would fall back to the cluster's duration.
const NO_GRADUAL_ROLLOUT: Assignment = {
  paths: ROLLOUT_DURATION,
  value: '1s',
  when: (service) => ROLLOUT_DURATION.some((path) => (valueAt(service, path) ?? null) !== null),
};

// The autoscaler wants load / target pods, and with an infinite target that is none at any load.
const NO_PODS: readonly Assignment[] = [
  // Another autoscaler would read the target in its own way.
  { paths: [PATH.class], value: KPA_CLASS },
  // `containerConcurrency` would cap a concurrency target.
  { paths: [PATH.metric], value: 'rps' },
  // Any finite value, however large, wakes a pod.
  { paths: [PATH.target], value: 'Inf' },
];

/** The seal is a stop that no request wakes. */
export const SEAL: readonly Assignment[] = [
  ...NO_PODS,
  // With any other capacity, the autoscaler multiplies zero by infinity, and the Revision never turns ready.
  { paths: SPELLINGS.burstCapacity.map(templateAnnotation), value: '0' },
  // Callers would wait for the whole timeout, which is five minutes by default.
  { paths: [[...PATH.templateSpec, 'timeoutSeconds']], value: 1 },
].map((assignment) => ({ ...assignment, when: (_, { wake }) => wake === 'never', scope: 'seal' }));

// With no `initial-scale`, an open stop's Revision has to start a pod, so Knative still holds a broken release back.
export const FEWER_WARM_PODS: Assignment = {
  paths: SCALE_PATHS.min,
  value: '0',
  valueFor(service, wish) {
    const own = SCALE_PATHS.min.map((path) => valueAt(service, path)).find(isPresent);
    return `${minimumUnder(wish, wish.scale?.min ?? own ?? 0)}`;
  },
  when: (_, wish) => isOpenStop(wish),
  scope: OPEN_SCOPE,
};

export const NO_RETENTION = noRetention(PATH.templateAnnotations);

// Under an open stop the app still serves, so its rule's `scale.max` still holds.
const KEEP_MAX_SCALE: Assignment = {
  paths: SCALE_PATHS.max,
  value: '',
  valueFor: (_, wish) => `${wish.scale?.max}`,
  when: (_, wish) => isOpenStop(wish) && wish.scale?.max !== undefined,
  scope: OPEN_SCOPE,
};

/** Where a stop or a rule's `scale` writes a single value. */
export const VALUE_PATHS = [...EVERY_STOP, ...AWAY_FROM_HPA, NO_GRADUAL_ROLLOUT, ...SEAL]
  .flatMap(({ paths }) => paths)
  .concat(SCALE_PATHS.max);

export const SERVICE_LEDGER: Ledger = {
  rules: [
    ...EVERY_STOP.map(assign).map(unlessOpen),
    ...[FEWER_WARM_PODS, NO_RETENTION, KEEP_MAX_SCALE, ...AWAY_FROM_HPA].map(assign),
    unlessOpen(assign(NO_GRADUAL_ROLLOUT)),
    ...SEAL.map(assign),
    unlessOpen(UNPIN_TRAFFIC),
    RENAME_TEMPLATE,
  ],
  // Not on the Service itself: under server-side apply, taking it off again can drop Knative's own annotations.
  recordAt: templateAnnotation(ANNOTATION.restore),
  created: [LABELS, PATH.templateAnnotations, PATH.templateMetadata],
  extraSlots: SCALE_PATHS.max.map((path) => slotOf(path)),
};

/** Which requests wake a Service that has the label of a stop. It looks only at the template's annotations. */
export function wakeOf(service: DataMap): Wake {
  const isSealed = NO_PODS.every(({ paths: [path = []], value }) => holds(service, path, value));
  return isSealed ? 'never' : 'in-cluster';
}

/** A source may set the seal's infinite target itself. No request then starts a pod beyond its `min-scale`. */
export function infiniteTarget(service: DataMap): WakeObstacle | undefined {
  if (!holds(service, PATH.target, 'Inf')) return undefined;
  return { cause: 'an infinite target', fix: 'Or give it a finite one.', path: PATH.target };
}

// With no class, an HPA's metric such as `cpu` is valid only where HPA is the cluster's default class.
export function usesHpa(service: DataMap): boolean {
  const autoscaler = textAt(service, PATH.class);
  return autoscaler === undefined ? hasHpaMetric(service) : autoscaler === HPA_CLASS;
}

function hasHpaMetric(service: DataMap): boolean {
  const metric = textAt(service, PATH.metric);
  return metric !== undefined && metric !== 'concurrency' && metric !== 'rps';
}
