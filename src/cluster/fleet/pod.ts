import { AUTOSCALING_PREFIX, LABEL } from '../../base/knative/names.js';
import { ANNOTATIONS } from '../../base/kube/object.js';
import { podRequests, type ResourceRequests } from '../../base/kube/resource-requests.js';
import { type DataMap, mapAt, textAt } from '../../base/values.js';
import type { Cause } from '../../kinds/live/cause.js';
import { conditionOf, createdAt, labelOf } from '../../kinds/live/fields.js';
import type { Instant } from '../../state/calendar/time.js';
import { type Identity, liveIdentityOf } from './identity.js';
import { podProblem } from './pod-problem.js';

/** What kpark reads of a pod, whatever kind of app it belongs to. */
export interface PodFacts extends Identity {
  readonly ready: boolean;
  readonly problem: Cause | undefined;
  readonly created: Instant | undefined;
  readonly resources: ResourceRequests;
}

/** A pod of a Knative Revision. */
export interface Pod extends PodFacts {
  readonly kind: 'Pod';
  readonly service: string;
  readonly revision: string;
  /** Knative before 1.21 ignores a change to a Revision's scale. Only those versions copy the scale to the pods. */
  readonly hasFixedScale: boolean;
}

export function readPod(object: DataMap): Pod | undefined {
  const service = labelOf(object, LABEL.service);
  if (service === undefined) return undefined;
  const facts = podFactsOf(object);
  const revision = labelOf(object, LABEL.revision) ?? '';
  const keys = Object.keys(mapAt(object, ANNOTATIONS));
  const hasFixedScale = keys.some((key) => key.startsWith(AUTOSCALING_PREFIX));
  return facts && { kind: 'Pod', ...facts, service, revision, hasFixedScale };
}

export function podFactsOf(object: DataMap): PodFacts | undefined {
  const phase = textAt(object, ['status', 'phase']);
  // An evicted pod runs nothing, but its object can stay for days.
  if (phase === 'Failed' || phase === 'Succeeded') return undefined;
  const identity = liveIdentityOf(object);
  const ready = conditionOf(object, 'Ready');
  const created = createdAt(object);
  const problem = identity.terminating ? undefined : podProblem(mapAt(object, ['status']));
  return {
    ...identity,
    ready: !identity.terminating && ready.status === 'True',
    problem: problem && { ...problem, since: ready.since ?? created },
    created,
    resources: podRequests(object.spec),
  };
}
