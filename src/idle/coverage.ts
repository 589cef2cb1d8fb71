// Finds the minutes in which a request to an app would have been seen. An old Revision goes on reporting zero
// load, so only the samples of a Revision that was serving count. Most old Revisions are deleted by now, so
// which one was serving is worked out from the samples.
import { routedRevisions } from '../cluster/fleet/service.js';
import type { Candidate } from './candidate.js';
import { MINUTE, type Period } from './period.js';
import type { RevisionUsage, Usage } from './usage.js';

/** Pods that stay this long after the last request are held by a `min-scale`, and go only with the traffic. */
const LONGEST_SCALE_DOWN = 15 * MINUTE;

interface SeenRevision extends RevisionUsage {
  /** The 3 of `web-00003`. NaN for a Revision that the user named. */
  readonly number: number;
  readonly isRouted: boolean;
  readonly firstSlot: number;
}

/** Slots, both included. A Revision may have come or gone in the middle of either. */
type Span = readonly [first: number, last: number];

const NEVER: Span = [-1, -1];

/** By slot, the minutes that have samples of each Revision that was serving. */
export function watchedMinutes(app: Candidate, usage: Usage, period: Period): Uint8Array {
  const { slots, step } = period;
  const revisions = inOrderOfAge(app, usage);
  const ofAny = new Uint8Array(slots.length);
  const ofEach = new Uint8Array(slots.length).fill(step / MINUTE);

  for (const [index, revision] of revisions.entries()) {
    const { watched, hadPods, isRouted, firstSlot } = revision;
    const asNewest = spanAsNewest(revision, revisions[index + 1], app, usage, period);
    const withPods: Span = [hadPods.indexOf(1), hadPods.lastIndexOf(1)];
    const spans = [asNewest, isRouted ? ([firstSlot, Infinity] as const) : withPods];
    for (const [slot, minutes] of watched.entries()) {
      if (hadPods[slot] || (slot >= asNewest[0] && slot <= asNewest[1])) {
        ofAny[slot] = Math.min(step / MINUTE, (ofAny[slot] ?? 0) + minutes);
      }
      if (spans.some(([first, last]) => slot > first && slot < last)) {
        ofEach[slot] = Math.min(ofEach[slot] ?? 0, minutes);
      }
    }
  }
  return ofAny.map((minutes, slot) => Math.min(minutes, ofEach[slot] ?? 0));
}

/** While a Revision is known to be the newest, its zeros mean that the app had scaled to zero or was stopped. */
function spanAsNewest(
  revision: SeenRevision,
  next: SeenRevision | undefined,
  { ready }: Candidate,
  usage: Usage,
  period: Period,
): Span {
  const { firstSlot, number, isRouted } = revision;
  if (!next && isRouted) return [firstSlot, Infinity];
  if (Number.isNaN(number) || keptPodsWithoutRequests(revision, usage, period)) return NEVER;
  if (!next) return [firstSlot, Infinity];
  // A Revision in between that left no sample, as one of the HPA class does, took over at an unknown time.
  if (next.number !== number + 1) return NEVER;
  // Since the Service turned Ready, its traffic has been where it is now.
  const settledAt = ready.status === 'True' ? (ready.since ?? Infinity) : Infinity;
  const settled = period.slots.findIndex((end) => end >= settledAt);
  return [firstSlot, settled < 0 || isRouted ? next.firstSlot : Math.min(next.firstSlot, settled)];
}

function keptPodsWithoutRequests({ hadPods }: SeenRevision, { requested }: Usage, { step }: Period): boolean {
  const last = hadPods.lastIndexOf(1);
  const quietSince = Math.max(requested.lastIndexOf(1, last), hadPods.lastIndexOf(0, last) + 1);
  return last >= 0 && (last - quietSince) * step > LONGEST_SCALE_DOWN;
}

function inOrderOfAge(app: Candidate, { revisions }: Usage): SeenRevision[] {
  const routed = routedRevisions(app);
  const seen = [...revisions].map(([name, revision]) => ({
    ...revision,
    number: Number(/-(\d+)$/.exec(name)?.[1]),
    isRouted: routed.has(name),
    firstSlot: revision.watched.findIndex(Boolean),
  }));
  const areNumbered = seen.every(({ number }) => number >= 0);
  return seen
    .filter(({ firstSlot }) => firstSlot >= 0)
    .sort((a, b) =>
      areNumbered
        ? a.number - b.number
        : a.firstSlot - b.firstSlot || Number(a.isRouted) - Number(b.isRouted),
    );
}
