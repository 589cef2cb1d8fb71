// What `status --watch` tells: how each app has changed since it was last seen.
import { type LiveApp, revisionNamed } from '../fleet/fleet.js';
import type { Revision } from '../fleet/revision.js';
import type { Phase } from './phase.js';
import { describeApp, type Report } from './report.js';

export interface AppChange extends Report {
  readonly event: 'current' | 'added' | 'changed' | 'fallback' | 'removed';
  readonly formerPhase: Phase | undefined;
}

interface Sighting {
  readonly status: Report['status'];
  /** The Revision that traffic last followed. It is remembered here, since its deletion causes a fallback. */
  readonly followed: Revision | undefined;
}

/** What a watch has said so far, by app. */
export type Sightings = ReadonlyMap<string, Sighting>;

export function changesSince(
  before: Sightings | undefined,
  reports: readonly Report[],
): { changes: AppChange[]; sightings: Sightings } {
  const sightings = new Map<string, Sighting>();
  const changes: AppChange[] = [];
  for (const report of reports) {
    const { app, status } = report;
    const last = before?.get(describeApp(status));
    const followed = app && (followedRevision(app) ?? last?.followed);
    sightings.set(describeApp(status), { status, followed });

    const change = { ...report, formerPhase: last?.status.phase };
    if (!last) changes.push({ ...change, event: before ? 'added' : 'current' });
    else if (app && followed && last.followed && isFallback(app, last.followed, followed)) {
      const message = `fell back from ${last.followed.name} to ${followed.name}; ${status.message}`;
      changes.push({ ...change, event: 'fallback', status: { ...status, message } });
    } else if (JSON.stringify(status) !== JSON.stringify(last.status)) {
      changes.push({ ...change, event: 'changed' });
    }
  }
  for (const [key, { status }] of before ?? []) {
    if (sightings.has(key)) continue;
    const removed = { ...status, ...REMOVED };
    changes.push({ event: 'removed', status: removed, outlook: 'pending', formerPhase: status.phase });
  }
  return { changes, sightings };
}

/** An app that leaves one of the phases counts once more, or it would seem to be there still. */
export function touchesPhases({ status, formerPhase }: AppChange, phases: readonly Phase[]): boolean {
  return phases.some((phase) => phase === status.phase || phase === formerPhase);
}

const REMOVED = {
  phase: 'missing',
  reason: 'not-found',
  message: 'deleted, or no longer selected',
  url: null,
  pods: null,
  traffic: [],
} as const;

// A pin is someone's choice. Only a target that follows the latest Revision can fall back.
function followedRevision(app: LiveApp): Revision | undefined {
  return revisionNamed(app, app.service.traffic.findLast(({ followsLatest }) => followsLatest)?.revision);
}

// Going back to a named Revision is no fallback: its generation is old, but it is the latest created.
function isFallback({ service }: LiveApp, from: Revision, to: Revision): boolean {
  return (
    from.serviceUid === to.serviceUid && to.generation < from.generation && to.name !== service.latestCreated
  );
}
