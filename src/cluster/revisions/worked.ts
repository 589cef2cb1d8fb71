// Ready doesn't prove that a Revision worked. Once it is replaced, its `min-scale` stops counting, and with
// an initial scale of 0 it then turns Ready without a pod. That 0 may be the cluster's, which kpark doesn't
// read. So the order of events decides, chiefly whether it turned Ready before its successor was created.
import { type LiveApp, ownsRevision } from '../fleet/fleet.js';
import type { Revision } from '../fleet/revision.js';
import { isPinnedForStart } from './pins.js';

/** The Service's own Revisions that came up, or that turned Ready because they ask for no pod. */
export function revisionsThatWorked(app: LiveApp): ReadonlySet<Revision> {
  const own = app.revisions
    .filter((revision) => ownsRevision(app.service, revision))
    .sort((a, b) => a.generation - b.generation);
  const worked = new Set<Revision>();
  let olderLeftAt = -Infinity;
  let followsShield = false;
  for (const [index, revision] of own.entries()) {
    // Where the Revisions that would tell are gone, an older one's shield records that this one had failed.
    const isShielded = hasLastWorkingShield(app, revision);
    if (didWork(revision, own[index + 1], olderLeftAt) ?? (isShielded || !followsShield))
      worked.add(revision);
    olderLeftAt = Math.max(olderLeftAt, revision.inReserve ? revision.lastActive : Infinity);
    followsShield ||= isShielded;
  }
  return worked;
}

export function hasLastWorkingShield({ service }: LiveApp, revision: Revision): boolean {
  return revision.noGc === 'kpark' && !isPinnedForStart(service, revision);
}

/** `olderLeftAt` is when the last older Revision left the traffic. Undefined if the cluster no longer shows it. */
function didWork(revision: Revision, next: Revision | undefined, olderLeftAt: number): boolean | undefined {
  const { ready, readyReplicas, inReserve, lastActive, initialScale, generation } = revision;
  if (ready.status !== 'True') return false;
  if (readyReplicas > 0 || ready.since === undefined || !mayTurnReadyOnceReplaced(revision)) return true;
  if (initialScale === 0 && inReserve && ready.since >= lastActive) return false;
  if (next?.created === undefined) return inReserve ? undefined : true;
  if (ready.since < next.created) return next.generation === generation + 1 ? true : undefined;
  // Had it come up before it was replaced, it would have taken the older one's traffic by then.
  return olderLeftAt >= next.created ? false : undefined;
}

function mayTurnReadyOnceReplaced({ initialScale = 0, minScale, startsEmpty }: Revision): boolean {
  return initialScale === 0 && minScale !== 0 && !startsEmpty;
}
