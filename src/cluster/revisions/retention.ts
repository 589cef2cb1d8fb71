// Which Revisions stay to roll back to: by default, or as `revisions.keep` says.
import { LABEL } from '../../base/knative/names.js';
import { groupBy, textAt } from '../../base/values.js';
import { type LiveApp, revisionNamed } from '../fleet/fleet.js';
import { notTerminating } from '../fleet/identity.js';
import type { Revision } from '../fleet/revision.js';
import { revisionsThatWorked } from './last-working.js';
import { latestRoutedFirst, mayBeOfStop, releaseOf, releaseRevisions, runsOnStart } from './releases.js';

type KeepReason = 'app-running' | 'earlier-release' | 'within-keep' | 'bad-keep-label';
type Revisions = ReadonlySet<Revision>;

/** Gives the fate of each Revision that nothing protects. */
export function retention(
  app: LiveApp,
  unprotected: readonly Revision[],
): (revision: Revision) => KeepReason | 'holds-pods' | 'superseded' {
  const podOwners = new Set(notTerminating(app.pods).map(({ revision }) => revision));
  const withPods = new Set(unprotected.filter(({ name }) => app.service.stopped && podOwners.has(name)));
  const [kept, reason] = keptOf(app, new Set(unprotected), withPods);
  return (revision) =>
    kept.includes(revision) ? reason : withPods.has(revision) ? 'holds-pods' : 'superseded';
}

function keptOf(app: LiveApp, unprotected: Revisions, withPods: Revisions): [Revision[], KeepReason] {
  const { labels, stopped } = app.service;
  if (unprotected.size === 0) return [[], 'app-running'];
  if (labels[LABEL.keepRevisions] === undefined)
    return stopped ? [earlierReleases(app), 'earlier-release'] : [[...unprotected], 'app-running'];
  const limit = textAt(labels, [LABEL.keepRevisions]) ?? '';
  if (/^\d+$/.test(limit)) return [withinKeep(app, unprotected, withPods, Number(limit)), 'within-keep'];
  const withoutPods = [...unprotected].filter((each) => !withPods.has(each));
  return [[...withinKeep(app, unprotected, withPods, Infinity), ...withoutPods], 'bad-keep-label'];
}

/** One Revision of each release that a start won't make again. Pods are ignored, so two reconcilers choose alike. */
function earlierReleases(app: LiveApp): Revision[] {
  const stop = revisionNamed(app, app.service.latestCreated);
  return firstOfEachRelease(bestFirst(app)).filter((revision) => !stop || !runsOnStart(stop, revision));
}

function withinKeep(app: LiveApp, unprotected: Revisions, withPods: Revisions, limit: number): Revision[] {
  if (limit === 0) return [];
  const worked = revisionsThatWorked(app);
  const ranked = bestFirst(app);

  // Revisions with pods are left out, so that their pods go. One comes back if its release would be lost without it.
  const leftOut = new Set(withPods);
  for (;;) {
    const candidates = ranked.filter((revision) => !leftOut.has(revision));
    // Repeats come last. A protected Revision stands for its release too.
    const kept = [...new Set([...firstOfEachRelease(candidates), ...candidates])]
      .filter((revision) => unprotected.has(revision))
      .slice(0, limit);
    const staying = [...kept, ...candidates.filter((revision) => !unprotected.has(revision))];
    const safe = new Set(staying.filter((revision) => worked.has(revision)).map(releaseOf));
    // Knative takes the last pod of any other class within the autoscaling window, but an HPA never does.
    const needed = ranked.find(
      (revision) =>
        leftOut.has(revision) && worked.has(revision) && !revision.hpa && !safe.has(releaseOf(revision)),
    );
    if (!needed) return kept;
    leftOut.delete(needed);
  }
}

/** The Revisions of the app's releases: those that ran, then the others, each the most recently routed first. */
function bestFirst(app: LiveApp): Revision[] {
  // A release that shipped during a stop by Flyte turned Ready without ever running.
  const ran = new Set(
    [...revisionsThatWorked(app)].filter((revision) => !mayBeOfStop(app.service, revision)),
  );
  return notTerminating(releaseRevisions(app)).sort(
    (a, b) => Number(ran.has(b)) - Number(ran.has(a)) || latestRoutedFirst(a, b),
  );
}

function firstOfEachRelease(ranked: readonly Revision[]): Revision[] {
  return [...groupBy(ranked, releaseOf).values()].map(([first]) => first);
}
