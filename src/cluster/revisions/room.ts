// An open stop's Revision has to start a pod before it gets the traffic. With no room for that pod, the serving
// Revision would keep its own for good, so `reconcile` lowers that Revision's `min-scale`. A start has to get all
// of its pods beside the stop's warm ones, so there `reconcile` lowers the new Revision's, until those have gone.
import { type LiveApp, revisionNamed } from '../fleet/fleet.js';
import type { Revision } from '../fleet/revision.js';
import { hasAnyStop, revisionsIn, routedRevisions } from '../fleet/service.js';

/** Knative's reasons for a Revision whose pod a quota refuses, or that no node takes. */
const NO_ROOM = ['FailedCreate', 'Unschedulable'];

export interface Shortage {
  /** What Kubernetes says of it. */
  readonly detail: string;
  /** The Revision that serves until the stop's is ready. */
  readonly holder: Revision;
  /** Why a lower `min-scale` wouldn't free its pods. */
  readonly obstacle: string | undefined;
}

export function shortageOf(app: LiveApp): Shortage | undefined {
  const { service, revisions } = app;
  const detail = service.hasOpenStop && whyNoRoom(app);
  const [routed, pinned] = [routedRevisions(service), revisionsIn(service.wantedTraffic)];
  const holder = revisions.find(
    ({ name, minScale }) => routed.has(name) && !pinned.has(name) && minScale !== 0,
  );
  return detail && holder ? { detail, holder, obstacle: obstacleTo(app, holder) } : undefined;
}

export function minScaleChange(app: LiveApp, revision: Revision): 'lower' | 'restore' | undefined {
  const warm = warmPodsBeside(app, revision);
  if (revision.lowered) return hasAnyStop(app.service) || warm > 0 ? undefined : 'restore';
  const canMakeRoom =
    warm > 0 ? (revision.minScale ?? 0) > warm && whyNoRoom(app) : shortageOf(app)?.holder === revision;
  return canMakeRoom && !obstacleTo(app, revision) ? 'lower' : undefined;
}

export function loweredMinScale(app: LiveApp, revision: Revision): number {
  const { hasOpenStop, warm } = app.service;
  const { minScale = 0 } = revision;
  if (!hasOpenStop) return minScale - warmPodsBeside(app, revision);
  // The serving Revision keeps the stop's warm pods, as far as that leaves room for as many of the stop's own.
  return Math.max(0, Math.min(warm, minScale - warm));
}

/** For a start's Revision, the stop's warm pods that go only once it has taken the traffic. For any other, 0. */
function warmPodsBeside({ service, revisions }: LiveApp, revision: Revision): number {
  if (hasAnyStop(service) || revision.name !== service.latestCreated) return 0;
  const pinned = revisionsIn(service.wantedTraffic);
  const stop = revisions.find(
    ({ name, mark, hpa, readyReplicas }) =>
      mark === 'open-stop' && readyReplicas > 0 && !hpa && !pinned.has(name),
  );
  return stop?.minScale ?? 0;
}

/** What Kubernetes says, if the newest Revision isn't ready for lack of room. */
function whyNoRoom(app: LiveApp): string | undefined {
  const newest = app.service.observed && revisionNamed(app, app.service.latestCreated);
  if (!newest || newest.ready.status === 'True') return undefined;
  const pending = app.pods.find(
    ({ revision, problem }) => revision === newest.name && problem?.reason === 'unschedulable',
  );
  return NO_ROOM.includes(newest.ready.reason ?? '') ? newest.ready.detail : pending?.problem?.message;
}

function obstacleTo({ pods }: LiveApp, { name, hpa }: Revision): string | undefined {
  const isFixed = pods.some(({ revision, hasFixedScale }) => revision === name && hasFixedScale);
  return hpa ? 'under an HPA' : isFixed ? 'before Knative 1.21' : undefined;
}
