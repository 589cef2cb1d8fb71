import { withDetail } from '../../base/diagnostics/wording.js';
import { AUTOSCALING_PREFIX, LABEL } from '../../base/knative/names.js';
import { ANNOTATIONS } from '../../base/kube/object.js';
import { podRequests, type ResourceRequests } from '../../base/kube/resource-requests.js';
import { type Data, type DataMap, listAt, mapAt, textAt, valueAt } from '../../base/values.js';
import type { Cause } from '../../kinds/live/cause.js';
import { conditionOf, createdAt, labelOf, type PodLabels } from '../../kinds/live/facts.js';
import type { Instant } from '../../state/calendar/time.js';
import type { AppKindName } from '../../state/types.js';
import { type Identity, liveIdentityOf } from './identity.js';

export const KNATIVE_POD_LABELS: PodLabels = { name: LABEL.service };

const CANNOT_PULL: Cause = { reason: 'image-pull', message: "can't pull its image", stuck: true };
const CANNOT_CREATE: Cause = { reason: 'container-config', message: "can't start a container", stuck: true };

/** By the kubelet's reason for a waiting container. */
const WAITING = new Map<string | undefined, Cause>([
  ['ErrImagePull', { ...CANNOT_PULL, stuck: false }],
  ['ImagePullBackOff', CANNOT_PULL],
  ['ErrImageNeverPull', CANNOT_PULL],
  ['InvalidImageName', CANNOT_PULL],
  ['CreateContainerConfigError', CANNOT_CREATE],
  ['CreateContainerError', CANNOT_CREATE],
  ['RunContainerError', CANNOT_CREATE],
]);

/** A model's pod on Knative has two owners, the model and its Service, and is read once for each. */
export interface Pod extends Identity {
  readonly kind: 'Pod';
  readonly ownerKind: AppKindName;
  readonly owner: string;
  /** Empty for a pod that Knative didn't make. */
  readonly revision: string;
  /** Knative before 1.21 ignores a change to a Revision's scale. Only those versions copy the scale to the pods. */
  readonly hasFixedScale: boolean;
  readonly ready: boolean;
  readonly problem: Cause | undefined;
  readonly created: Instant | undefined;
  readonly resources: ResourceRequests;
}

/** Undefined unless the pod has the labels by which an app of this kind marks its own. */
export function readPod(object: DataMap, ownerKind: AppKindName, labels: PodLabels): Pod | undefined {
  const owner = labelOf(object, labels.name);
  const hasOthers = Object.entries(labels.also ?? {}).every(([key, value]) => labelOf(object, key) === value);
  const phase = textAt(object, ['status', 'phase']);
  // An evicted pod runs nothing, but its object can stay for days.
  if (!owner || !hasOthers || phase === 'Failed' || phase === 'Succeeded') return undefined;

  const identity = liveIdentityOf(object);
  const ready = conditionOf(object, 'Ready');
  const created = createdAt(object);
  const problem = identity.terminating ? undefined : podProblem(mapAt(object, ['status']));
  return {
    kind: 'Pod',
    ...identity,
    ownerKind,
    owner,
    revision: labelOf(object, LABEL.revision) ?? '',
    hasFixedScale: Object.keys(mapAt(object, ANNOTATIONS)).some((key) => key.startsWith(AUTOSCALING_PREFIX)),
    ready: !identity.terminating && ready.status === 'True',
    problem: problem && { ...problem, since: ready.since ?? created },
    created,
    resources: podRequests(object.spec),
  };
}

/** What keeps a pod from running, given its `status`. The message goes after the Revision's name. */
function podProblem(status: DataMap): Cause | undefined {
  const containers = [...listAt(status, ['initContainerStatuses']), ...listAt(status, ['containerStatuses'])];
  return containers.map(containerProblem).find(Boolean) ?? schedulingProblem(status);
}

function containerProblem(container: Data): Cause | undefined {
  const waiting = textAt(container, ['state', 'waiting', 'reason']);
  const known = WAITING.get(waiting);
  if (!known) return crash(container, waiting === 'CrashLoopBackOff');
  const detail = [waiting, textAt(container, ['state', 'waiting', 'message'])].filter(Boolean).join(': ');
  return { ...known, message: withDetail(known.message, detail) };
}

// A termination message is left out, since it can hold the container's log.
function crash(container: Data, backingOff: boolean): Cause | undefined {
  const end = valueAt(container, [backingOff ? 'lastState' : 'state', 'terminated']);
  const name = `container ${textAt(container, ['name'])}`;
  const exitCode = valueAt(end, ['exitCode']);
  // Between two back-offs, a crashing container shows as terminated.
  const stuck = backingOff || (Boolean(exitCode) && Number(valueAt(container, ['restartCount'])) > 0);

  if (textAt(end, ['reason']) === 'OOMKilled') {
    return { reason: 'out-of-memory', message: `runs out of memory (OOMKilled: ${name})`, stuck };
  }
  if (!stuck) return undefined;
  const detail = exitCode === undefined ? name : `${name} exited with ${exitCode}`;
  return { reason: 'crash-loop', message: `keeps crashing (CrashLoopBackOff: ${detail})`, stuck };
}

// Not stuck, since a cluster autoscaler may be adding a node.
function schedulingProblem(status: DataMap): Cause | undefined {
  const refusal = listAt(status, ['conditions']).find((each) => textAt(each, ['reason']) === 'Unschedulable');
  if (refusal === undefined) return undefined;
  return { reason: 'unschedulable', message: withDetail('is unschedulable', textAt(refusal, ['message'])) };
}
