import {
  ANNOTATION,
  CLUSTER_LOCAL,
  HPA_CLASS,
  KPA_CLASS,
  LABEL,
  SPELLINGS,
} from '../../base/knative/names.js';
import { SCALE_PATHS, templateAnnotation } from '../../base/knative/service.js';
import { annotation, label } from '../../base/kube/object.js';
import { type DataMap, textAt, valueAt } from '../../base/values.js';
import type { Assignment } from '../stop-rule.js';

export const CLASS = templateAnnotation(ANNOTATION.class);
export const METRIC = templateAnnotation(ANNOTATION.metric);
const ROLLOUT_DURATION = SPELLINGS.rolloutDuration.map(annotation);

/** What every stop sets, except an open one. */
export const EVERY_STOP: readonly Assignment[] = [
  // Flyte's mark, so that both tools agree on what is stopped.
  { paths: [label(LABEL.stopped)], value: 'true' },
  // No request from outside can wake the app.
  { paths: [label(LABEL.visibility)], value: CLUSTER_LOCAL },
  // Knative keeps no warm pod.
  { paths: SCALE_PATHS.min, value: '0' },
  // The Revision that the stop makes turns ready without starting one.
  { paths: SCALE_PATHS.initial, value: '0' },
];

export const AWAY_FROM_HPA: readonly Assignment[] = [
  // An HPA never goes below one pod.
  { paths: [CLASS], value: KPA_CLASS, when: usesHpa },
  // Knative refuses the HPA's metrics on its own autoscaler.
  { paths: [METRIC], value: 'concurrency', when: (service) => usesHpa(service) && hasHpaMetric(service) },
];

// Old pods serve for the whole rollout, and "0s" would fall back to the cluster's duration.
export const NO_GRADUAL_ROLLOUT: Assignment = {
  paths: ROLLOUT_DURATION,
  value: '1s',
  when: (service) => ROLLOUT_DURATION.some((path) => (valueAt(service, path) ?? null) !== null),
};

// With no class, an HPA's metric such as `cpu` is valid only where HPA is the cluster's default class.
export function usesHpa(service: DataMap): boolean {
  const autoscaler = textAt(service, CLASS);
  return autoscaler === undefined ? hasHpaMetric(service) : autoscaler === HPA_CLASS;
}

function hasHpaMetric(service: DataMap): boolean {
  const metric = textAt(service, METRIC);
  return metric !== undefined && metric !== 'concurrency' && metric !== 'rps';
}
