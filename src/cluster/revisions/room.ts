// An open stop's Revision has to start a pod before it gets the traffic. With no room for that pod, the serving
// Revision would keep its own for good, so `reconcile` lowers that Revision's `min-scale`.
import { type LiveApp, revisionNamed } from '../fleet/fleet.js';
import type { Revision } from '../fleet/revision.js';
import { revisionsIn, routedRevisions } from '../fleet/routing.js';
import type { Service } from '../fleet/service.js';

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
  const { service, revisions, pods } = app;
  const stop = service.hasOpenStop && service.observed && revisionNamed(app, service.latestCreated);
  if (!stop || stop.ready.status === 'True') return undefined;
  const pending = pods.find(
    ({ revision, problem }) => revision === stop.name && problem?.reason === 'unschedulable',
  );
  const detail = NO_ROOM.includes(stop.ready.reason ?? '') ? stop.ready.detail : pending?.problem?.message;
  const [routed, pinned] = [routedRevisions(service), revisionsIn(service.wantedTraffic)];
  const holder = revisions.find(
    ({ name, minScale }) => routed.has(name) && !pinned.has(name) && minScale !== 0,
  );
  if (!detail || !holder) return undefined;
  const isFixed = pods.some(({ revision, hasFixedScale }) => revision === holder.name && hasFixedScale);
  const obstacle = holder.hpa ? 'under an HPA' : isFixed ? 'before Knative 1.21' : undefined;
  return { detail, holder, obstacle };
}

export function minScaleChange(app: LiveApp, revision: Revision): 'lower' | 'restore' | undefined {
  if (revision.lowered) return app.service.hasOpenStop || app.service.stopped ? undefined : 'restore';
  const shortage = shortageOf(app);
  return shortage?.holder === revision && !shortage.obstacle ? 'lower' : undefined;
}

/** The serving Revision keeps the stop's warm pods, as far as that leaves room for as many of the stop's own. */
export function loweredMinScale({ warm }: Service, { minScale = 0 }: Revision): number {
  return Math.max(0, Math.min(warm, minScale - warm));
}
