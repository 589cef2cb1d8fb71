// The seal is a stop that no request wakes. The autoscaler wants load / target pods, and with an
// infinite target that is none at any load.

import { ANNOTATION, KPA_CLASS, SPELLINGS } from '../../base/knative/names.js';
import { TEMPLATE_SPEC, templateAnnotation } from '../../base/knative/service.js';
import { type DataMap, holds } from '../../base/values.js';
import type { Settings, Wake } from '../../state/types.js';
import type { WakeObstacle } from '../kind.js';
import type { Assignment } from '../stop-rule.js';
import { CLASS, METRIC } from './stop-rules.js';

export const TARGET = templateAnnotation(ANNOTATION.target);

const NO_PODS: readonly Assignment[] = [
  // Another autoscaler would read the target in its own way.
  { paths: [CLASS], value: KPA_CLASS },
  // `containerConcurrency` would cap a concurrency target.
  { paths: [METRIC], value: 'rps' },
  // Any finite value, however large, wakes a pod.
  { paths: [TARGET], value: 'Inf' },
];

const when = (_: DataMap, { wake }: Settings): boolean => wake === 'never';

export const SEAL: readonly Assignment[] = [
  ...NO_PODS,
  // With any other capacity, the autoscaler multiplies zero by infinity, and the Revision never turns ready.
  { paths: SPELLINGS.burstCapacity.map(templateAnnotation), value: '0' },
  // Callers would wait for the whole timeout, which is five minutes by default.
  { paths: [[...TEMPLATE_SPEC, 'timeoutSeconds']], value: 1 },
].map((assignment) => ({ ...assignment, when, scope: 'seal' }));

/** Which requests wake a Service that has the label of a stop. It looks only at the template's annotations. */
export function wakeOf(service: DataMap): Wake {
  const isSealed = NO_PODS.every(({ paths: [path = []], value }) => holds(service, path, value));
  return isSealed ? 'never' : 'in-cluster';
}

/** A source may set the seal's infinite target itself. No request then starts a pod beyond its `min-scale`. */
export function infiniteTarget(service: DataMap): WakeObstacle | undefined {
  if (!holds(service, TARGET, 'Inf')) return undefined;
  return { cause: 'an infinite target', fix: 'Or give it a finite one.', path: TARGET };
}
