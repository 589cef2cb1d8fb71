// The phase of a Knative Service that is meant to run.
import { count, listOf, withDetail } from '../../../base/diagnostics/wording.js';
import { type Cause, stuck } from '../../../kinds/live/cause.js';
import type { LiveApp } from '../../fleet/fleet.js';
import { namesOf, notTerminating } from '../../fleet/identity.js';
import type { Pod } from '../../fleet/pod.js';
import { routedRevisions, type Service, servingRevisions, whyUnsettled } from '../../fleet/service.js';
import { type Shortage, shortageOf } from '../../revisions/room.js';
import type { Assessment } from '../phase.js';

type Suspects = ReadonlySet<string | undefined>;

export function assessRunning(app: LiveApp): Assessment {
  const failure = failureOf(app);
  if (failure) return { phase: canServe(app) ? 'degraded' : 'failed', ...failure };
  const unsettled = whyUnsettled(app.service);
  if (unsettled) return { phase: 'deploying', ...unsettled };
  if (app.pods.length === 0 && !app.unseen.includes('Pod'))
    return { phase: 'running', reason: 'idle', message: 'scaled to zero until a request comes' };
  const routed = routedRevisions(app.service);
  const isWaking = notTerminating(app.pods).some(({ revision }) => routed.has(revision)) && !canServe(app);
  return { phase: 'running', reason: 'ready', message: isWaking ? 'no pod is ready yet' : 'ready' };
}

/** The app serves as a running one does, so a pod is no fault. */
export function assessOpenStop(app: LiveApp): Assessment {
  const shortage = shortageOf(app);
  if (shortage) return withoutRoom(app, shortage);
  const { warm } = app.service;
  const pods = app.unseen.includes('Pod') ? undefined : app.pods;
  const assessment = underOpenStop(assessRunning(app), pods, warm);
  const routed = routedRevisions(app.service);
  const holders = app.revisions.filter(
    ({ name, hpa, minScale = 0 }) =>
      (hpa || (minScale > warm && routed.has(name))) && app.pods.some(({ revision }) => revision === name),
  );
  if (assessment.phase !== 'running' || holders.length === 0) return assessment;
  return { ...assessment, message: `${listOf(namesOf(holders))} won't scale to zero, under a pin or an HPA` };
}

/** An app that runs as it should is `stopped` once it is down to the `warm` pods that its open stop leaves. */
export function underOpenStop(
  running: Assessment,
  pods: readonly Pod[] | undefined,
  warm: number,
): Assessment {
  if (running.reason === 'idle') return { ...running, phase: 'stopped', reason: 'no-pods' };
  if (running.phase !== 'running' || !pods) return running;
  if (warm === 0) return { ...running, message: 'awake, until it has had no request for a while' };
  return pods.length > warm
    ? { ...running, message: `above its ${count(warm, 'warm pod')}, until the load falls` }
    : { phase: 'stopped', reason: 'warm-pods', message: `keeps ${count(warm, 'warm pod')}` };
}

function withoutRoom({ service }: LiveApp, { detail, holder, obstacle }: Shortage): Assessment {
  const cause = withDetail(`${service.latestCreated} has no room for a pod`, detail);
  const wayOut = obstacle
    ? `${holder.name} can't make room ${obstacle}: free some, or stop it with "--wake in-cluster", which starts no pod`
    : holder.lowered
      ? `${holder.name} makes room once it is idle`
      : `"kpark reconcile" lets ${holder.name} make room`;
  const phase = holder.lowered && !obstacle ? 'stopping' : 'degraded';
  // A cluster autoscaler may be adding a node, so this is never stuck.
  return { phase, reason: 'no-room', message: `${cause}; ${wayOut}`, culprit: service.latestCreated };
}

export function serviceFailure({ name, observed, ready, scaled, stopped }: Service): Cause | undefined {
  if (observed && ready.status === 'False') {
    return stuck('service-failed', withDetail('the Service failed', ready.detail));
  }
  return !stopped && scaled.status === 'False' ? cannotScale(name, scaled) : undefined;
}

function failureOf(app: LiveApp): Omit<Assessment, 'phase'> | undefined {
  const { service } = app;
  // Until Knative has seen the spec, any failure is the previous spec's.
  if (!service.observed) return undefined;
  const serving = whyUnsettled(service) ? [] : servingRevisions(service);
  const suspects = new Set([service.latestCreated, ...serving]);
  return podFailure(app, suspects) ?? revisionFailure(app, suspects) ?? serviceFailure(service);
}

// A Revision that can't wake from zero stays Ready, so only its pods show the failure.
function podFailure({ pods }: LiveApp, suspects: Suspects): Omit<Assessment, 'phase'> | undefined {
  const { problem, revision } = pods.find((pod) => pod.problem && suspects.has(pod.revision)) ?? {};
  return problem && { ...problem, message: `${revision} ${problem.message}`, culprit: revision };
}

function revisionFailure({ revisions }: LiveApp, suspects: Suspects): Cause | undefined {
  for (const { name, ready, scaled } of revisions.filter((revision) => suspects.has(revision.name))) {
    if (ready.status === 'False') {
      const message = withDetail(`${name} failed`, ready.detail);
      return { reason: 'revision-failed', message, stuck: true, since: ready.since };
    }
    if (scaled.status === 'False') return cannotScale(name, scaled);
  }
  return undefined;
}

function cannotScale(name: string, { detail, since }: Service['scaled']): Cause {
  return { reason: 'scaling-failed', message: withDetail(`${name} can't scale`, detail), since };
}

function canServe({ service, pods, revisions, unseen }: LiveApp): boolean {
  const routed = routedRevisions(service);
  return unseen.includes('Pod')
    ? revisions.some(({ name, readyReplicas }) => readyReplicas > 0 && routed.has(name))
    : pods.some(({ revision, ready }) => ready && routed.has(revision));
}
