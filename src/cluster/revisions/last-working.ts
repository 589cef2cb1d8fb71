// A stop hides a bad release: the stop's Revision has the broken template, and turns Ready all the same.
// So `reconcile` gives the last Revision that worked a shield: Knative's `no-gc` annotation, set by kpark.
import { type LiveApp, ownsRevision, revisionNamed } from '../fleet/fleet.js';
import { notTerminating } from '../fleet/identity.js';
import type { Revision } from '../fleet/revision.js';
import { isPinnedForStart, templateNameAfterStart } from './pins.js';
import { isOfStop, latestRoutedFirst, newestFirst, releaseRevisions, runsOnStart } from './releases.js';

export interface LastWorking {
  readonly revision: Revision;
  /** The newer Revision that never came up. Once that is deleted, only the shield tells of it. */
  readonly failed: Revision | undefined;
  /** False if it never came up either, or if a release that is gone by now may have mended the failure. */
  readonly isCertain: boolean;
}

/** The Revision to go back to, from a stop that came during a bad release until a start has worked. */
export function lastWorkingOf(app: LiveApp): LastWorking | undefined {
  if (!isStoppedOrStarting(app)) return undefined;
  const releases = releaseRevisions(app);
  const worked = revisionsThatWorked(app);
  const cameUp = (revision: Revision): boolean => worked.has(revision);
  // A Revision that turned Ready without a pod hasn't been tried. One that failed has.
  const tried = releases.filter((revision) => !revision.startsEmpty || !cameUp(revision));
  const isShielded = (revision: Revision): boolean => hasLastWorkingShield(app, revision);

  const revision =
    newest(notTerminating(tried).filter(cameUp)) ??
    newest(notTerminating(releases).filter(cameUp)) ??
    newest(notTerminating(releases).filter(isShielded));
  if (!revision) return undefined;

  const templateName = templateNameAfterStart(app.service);
  const last = releases.find(({ name }) => name === templateName) ?? newest(tried, newestFirst);
  const failed = last && last !== revision && !cameUp(last) ? last : undefined;
  // A shield may be left from a pin, which can name a Revision that never worked.
  if (isShielded(revision)) return { revision, failed, isCertain: cameUp(revision) };
  return failed && { revision, failed, isCertain: wasLastToBeTried(app, failed) };
}

/** Whether a start will run the release that worked last, or another that worked when it was last tried. */
export function isTemplateProven(app: LiveApp): boolean {
  const stop = revisionNamed(app, app.service.latestCreated);
  const tries = releaseRevisions(app).filter(
    (other) => stop && !other.startsEmpty && runsOnStart(stop, other),
  );
  const lastWorking = lastWorkingOf(app)?.revision;
  const decisive = tries.find((other) => other === lastWorking) ?? newest(tries, newestFirst);
  return decisive !== undefined && revisionsThatWorked(app).has(decisive);
}

function wasLastToBeTried(app: LiveApp, failed: Revision): boolean {
  const latest = revisionNamed(app, app.service.latestCreated);
  if (!latest || runsOnStart(latest, failed)) return true;
  const since = app.revisions.filter(({ generation }) => generation > failed.generation);
  return since.length >= latest.generation - failed.generation;
}

// Until a start's Revision is Ready, the latest ready one is still the stop's.
function isStoppedOrStarting(app: LiveApp): boolean {
  const latestReady = revisionNamed(app, app.service.latestReady);
  return app.service.stopped || (latestReady !== undefined && isOfStop(app, latestReady));
}

function newest(
  revisions: readonly Revision[],
  order = revisions.some(({ namedByUser }) => namedByUser) ? latestRoutedFirst : newestFirst,
): Revision | undefined {
  return revisions.toSorted(order)[0];
}

/**
 * The Service's own Revisions that came up, or that turned Ready because they ask for no pod.
 * Ready doesn't prove that a Revision worked. Once it is replaced, its `min-scale` stops counting, and with
 * an initial scale of 0 it then turns Ready without a pod. That 0 may be the cluster's, which kpark doesn't
 * read. So the order of events decides, chiefly whether it turned Ready before its successor was created.
 */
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

function hasLastWorkingShield({ service }: LiveApp, revision: Revision): boolean {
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
