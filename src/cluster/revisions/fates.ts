import { fleetOf, type LiveApp, ownsRevision, type Snapshot } from '../fleet/fleet.js';
import type { Revision } from '../fleet/revision.js';
import { revisionsIn, type Service, whyUnsettled } from '../fleet/service.js';
import { type LastWorking, lastWorkingOf } from './last-working.js';
import { isPinnedForStart } from './pins.js';
import { retention } from './retention.js';
import { minScaleChange } from './room.js';

/** Why a Revision is deleted (the first two) or kept. Reasons are stable, so scripts may match on them. */
export type FateReason =
  | 'superseded'
  | 'holds-pods'
  | 'no-service'
  | 'other-owner'
  | 'owned-by-kserve'
  | 'being-deleted'
  | 'latest'
  | 'in-traffic'
  | 'pinned-for-start'
  | 'last-working'
  | 'no-gc'
  | 'unreadable-record'
  | 'not-settled'
  | 'not-in-reserve'
  | 'wish-not-applied'
  | 'earlier-release'
  | 'within-keep'
  | 'bad-keep-label'
  | 'app-running';

/** What to do with one Revision. */
export interface RevisionFate {
  readonly namespace: string;
  readonly service: string;
  readonly name: string;
  /** The preconditions for any write: the fate holds only for the Revision as it was read. */
  readonly uid: string;
  readonly resourceVersion: string;
  readonly action: 'delete' | 'keep';
  readonly reason: FateReason;
  /** Whether to add `no-gc` to a kept Revision that a start needs, or lift one that kpark added. */
  readonly shield?: 'add' | 'lift';
  /** Whether to lower a kept Revision's `min-scale`, to make room for an open stop or its start, or to put that back. */
  readonly minScale?: 'lower' | 'restore';
}

/**
 * Gives every Revision of a Service an action and a reason. To act on them, read the Revisions
 * before the Services: a Service that was read earlier knows nothing of a Revision made since. And add
 * an app's shields before deleting any of its Revisions, which may be all that shows the need for one.
 */
export function planRevisions(snapshot: Snapshot): RevisionFate[] {
  const { apps, strays } = fleetOf(snapshot);
  return [...apps.flatMap((app) => revisionFates(app)), ...strays.map(strayFate)];
}

export function strayFate(revision: Revision): RevisionFate {
  return fateFor(revision, 'no-service');
}

/** With `wishPending`, Git has a change that the Service lacks, and which may yet need any Revision. */
export function revisionFates(app: LiveApp, wishPending = false): RevisionFate[] {
  const { service, revisions } = app;
  if (service.kserveOwner) return revisions.map((revision) => fateFor(revision, 'owned-by-kserve'));
  const settled = whyUnsettled(service) === undefined;
  const lastWorking = lastWorkingOf(app);
  const protectionOf = protections(service, lastWorking?.revision, settled);
  const retentionOf = retention(
    app,
    revisions.filter((revision) => !protectionOf(revision)),
  );
  const fateOf = (revision: Revision): RevisionFate =>
    fateFor(revision, protectionOf(revision) ?? (wishPending ? 'wish-not-applied' : retentionOf(revision)));

  // The shield is also the record of the failure, so it must be there before the failed Revision goes.
  // A start alone needs no shield, although its new Revision isn't Ready yet either.
  const needsShield = ({ failed, isCertain }: LastWorking): boolean =>
    (service.stopped && isCertain) || (failed !== undefined && fateOf(failed).action === 'delete');

  function shieldOf(revision: Revision): RevisionFate['shield'] {
    if (isPinnedForStart(service, revision)) return revision.noGc ? undefined : 'add';
    if (revision === lastWorking?.revision)
      return !revision.noGc && needsShield(lastWorking) ? 'add' : undefined;
    // Until a start has settled, its pins are still unrouted, and Knative's collector could take them.
    const mayLift = settled && !wishPending && service.record !== 'unreadable';
    return mayLift && revision.noGc === 'kpark' ? 'lift' : undefined;
  }

  return revisions.map((revision) => {
    const fate = fateOf(revision);
    if (!ownsRevision(service, revision) || revision.terminating) return fate;
    const shield = shieldOf(revision);
    const minScale = fate.action === 'keep' && !wishPending ? minScaleChange(app, revision) : undefined;
    return { ...fate, ...(shield && { shield }), ...(minScale && { minScale }) };
  });
}

/** Finds the first reason why a Revision mustn't be deleted, however few are to be kept. */
function protections(
  service: Service,
  lastWorking: Revision | undefined,
  settled: boolean,
): (revision: Revision) => FateReason | undefined {
  const latest = [service.latestCreated, service.latestReady, service.templateName];
  const inTraffic = revisionsIn([...service.wantedTraffic, ...service.traffic]);
  return (revision) => {
    if (!ownsRevision(service, revision)) return 'other-owner';
    if (revision.terminating) return 'being-deleted';
    // Deleting the latest ready Revision makes Knative fall back to the one before it.
    if (latest.includes(revision.name)) return 'latest';
    if (inTraffic.has(revision.name)) return 'in-traffic';
    // Git can't bring a Revision back, so the start would fail for good.
    if (isPinnedForStart(service, revision)) return 'pinned-for-start';
    if (revision === lastWorking) return 'last-working';
    if (revision.noGc) return 'no-gc';
    if (service.record === 'unreadable') return 'unreadable-record';
    // A brand-new Revision is in reserve for a moment, before the Service names it.
    if (!settled) return 'not-settled';
    return revision.inReserve ? undefined : 'not-in-reserve';
  };
}

function fateFor(revision: Revision, reason: FateReason): RevisionFate {
  const { namespace, service, name, uid, resourceVersion } = revision;
  const action = reason === 'superseded' || reason === 'holds-pods' ? 'delete' : 'keep';
  return { namespace, service, name, uid, resourceVersion, action, reason };
}
