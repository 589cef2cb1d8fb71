// A stop hides a bad release: the stop's Revision has the broken template, and turns Ready all the same.
// So `reconcile` gives the last Revision that worked a shield: Knative's `no-gc` annotation, set by kpark.
import { type LiveApp, revisionNamed } from '../fleet/fleet.js';
import { notTerminating } from '../fleet/identity.js';
import type { Revision } from '../fleet/revision.js';
import { templateNameAfterStart } from './pins.js';
import { isOfStop, latestRoutedFirst, releaseRevisions, runsOnStart } from './releases.js';
import { hasLastWorkingShield, revisionsThatWorked } from './worked.js';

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
  const last = releases.find(({ name }) => name === templateName) ?? newest(tried, byGeneration);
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
  const decisive = tries.find((other) => other === lastWorking) ?? newest(tries, byGeneration);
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

function byGeneration(a: Revision, b: Revision): number {
  return b.generation - a.generation;
}

function newest(
  revisions: readonly Revision[],
  order = revisions.some(({ namedByUser }) => namedByUser) ? latestRoutedFirst : byGeneration,
): Revision | undefined {
  return revisions.toSorted(order)[0];
}
