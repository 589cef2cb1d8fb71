// The phase of a parent, such as a model. Its pods count too, since its controller's status doesn't wait for them.
import { count } from '../../../base/diagnostics/wording.js';
import type { Cause } from '../../../kinds/live/cause.js';
import type { LiveParent } from '../../fleet/fleet.js';
import type { Assessment } from '../phase.js';
import { underOpenStop } from './running-service.js';
import { leavingPods, UNCONFIRMED } from './stopped-service.js';

export function assessParent(live: LiveParent): Assessment {
  const { state, wake } = live.parent.settings;
  if (state !== 'stopped') return whileRunning(live);
  return wake === 'anyone'
    ? underOpenStop(whileRunning(live), live.pods, live.parent.warmPods)
    : whileStopped(live);
}

function whileStopped({ parent: { lag }, pods }: LiveParent): Assessment {
  if (lag) return { phase: lag.stuck ? 'degraded' : 'stopping', ...lag };
  if (!pods) return { phase: 'stopping', ...UNCONFIRMED };
  const leaving = leavingPods(pods, count(pods.length, 'pod'));
  return leaving
    ? { phase: 'stopping', ...leaving }
    : { phase: 'stopped', reason: 'no-pods', message: 'no pods' };
}

function whileRunning(live: LiveParent): Assessment {
  const { parent, pods } = live;
  if (parent.terminating)
    return { phase: 'deploying', reason: 'being-deleted', message: 'it is being deleted' };
  const serves = pods?.some(({ ready }) => ready) ?? parent.isReady;
  const failure = failingPod(live) ?? parent.failure;
  if (failure) return { phase: serves ? 'degraded' : 'failed', ...failure };
  if (parent.lag) return { phase: parent.lag.stuck ? 'degraded' : 'deploying', ...parent.lag };
  if (parent.hasPods === 'always' && !serves) {
    return { phase: 'deploying', reason: 'model-not-ready', message: 'no pod is ready yet' };
  }
  return parent.hasPods === 'on-demand' && pods?.length === 0
    ? { phase: 'running', reason: 'idle', message: 'scaled to zero until a request comes' }
    : { phase: 'running', reason: 'ready', message: 'ready' };
}

function failingPod({ pods = [] }: LiveParent): Cause | undefined {
  const pod = pods.find(({ problem }) => problem);
  return pod?.problem && { ...pod.problem, message: `${pod.name} ${pod.problem.message}` };
}
