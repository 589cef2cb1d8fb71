// The ways in which a request could have gone unseen. Any of them makes an app's verdict `unknown`.

import { HPA_CLASS } from '../base/knative/names.js';
import { routedRevisions } from '../cluster/fleet/service.js';
import { formatTime } from '../state/calendar/time.js';
import type { Candidate } from './candidate.js';
import { formatLength, MINUTE, type Period } from './period.js';
import type { History, Usage } from './usage.js';

/** A restart of the autoscaler or of Prometheus leaves a hole, and few weeks pass without one. */
const LONGEST_HOLE_MINUTES = 5;
const MOST_UNWATCHED_SHARE = 0.005;

export interface Explanation {
  readonly message: string;
  readonly fix?: string;
}

const NO_GAUGE: Explanation = {
  message: "no load gauge of Knative's autoscaler was found for it",
  fix: 'Have Prometheus scrape each autoscaler pod, with names and labels unchanged, and check any --prometheus-selector. From Knative 1.19, also set metrics-protocol in config-observability. Up to 1.20, an app without pods may have no gauges.',
};

export interface Evidence extends History {
  readonly app: Candidate;
  readonly usage: Usage;
  /** By slot, the minutes in which a request would have been seen. */
  readonly watched: Uint8Array;
}

/** The first blind spot that applies. */
export function findBlindSpot(evidence: Evidence): Explanation | undefined {
  const { app, usage, period, scrapeInterval } = evidence;
  if (app.otherClass !== undefined) {
    const name = app.otherClass === HPA_CLASS ? 'the HPA class' : `the class ${app.otherClass}`;
    const fix = "Use the KPA class, or judge by the app's own metrics.";
    return { message: `${name} reports no load`, fix };
  }
  if (scrapeInterval === undefined) return NO_GAUGE;
  if (app.created !== undefined && app.created > period.start) {
    const message = `created only ${formatLength(Math.max(0, period.end - app.created), 1)} ago`;
    return { message, fix: 'Wait, or give a shorter --since.' };
  }

  const neededInterval = Math.min(app.window, MINUTE);
  if (scrapeInterval > neededInterval) {
    const message = `scraped about every ${formatLength(scrapeInterval)}, so a request can fall between two samples`;
    const fix = `Have Prometheus scrape the autoscaler every ${formatLength(neededInterval)} or more often.`;
    return { message, fix };
  }
  if (![...usage.revisions.values()].some(({ watched }) => watched.some(Boolean))) return NO_GAUGE;

  const unscraped = [...routedRevisions(app)].find((name) => !usage.revisions.has(name));
  if (unscraped !== undefined) {
    const message = `no data for the Revision ${unscraped}, which takes traffic`;
    const fix = 'If it is new, try again in a minute. If it has the HPA class, it reports no load.';
    return { message, fix };
  }
  return findGap(evidence);
}

/** In milliseconds. */
export function unwatchedTime(evidence: Evidence): number {
  return unwatchedMinutes(evidence).reduce((sum, minutes) => sum + minutes * MINUTE, 0);
}

function unwatchedMinutes({ watched, period }: Evidence): number[] {
  return period.dueMinutes.map((due, slot) => Math.max(0, due - (watched[slot] ?? 0)));
}

/** The last hole that is too long, or else all the short ones, if they are too many. */
function findGap(evidence: Evidence): Explanation | undefined {
  const { period } = evidence;
  // By slot, the minutes that are missing in it and in the unbroken run of such slots before it.
  const holes: number[] = [];
  for (const minutes of unwatchedMinutes(evidence))
    holes.push(minutes > 0 ? minutes + (holes.at(-1) ?? 0) : 0);

  const last = holes.findLastIndex((minutes) => minutes > LONGEST_HOLE_MINUTES);
  if (last >= 0) return describeGap(`no data for ${formatLength((holes[last] ?? 0) * MINUTE)}`, last, period);
  const unwatched = unwatchedTime(evidence);
  if (unwatched <= period.length * MOST_UNWATCHED_SHARE) return undefined;
  return describeGap(`no data for ${formatLength(unwatched)} in all`, holes.findLastIndex(Boolean), period);
}

function describeGap(what: string, lastSlot: number, { slots, end }: Period): Explanation {
  const gapEnd = slots[lastSlot] ?? end;
  if (end - gapEnd < 2 * MINUTE) {
    const fix =
      'Check that Prometheus still scrapes the autoscaler. Up to Knative 1.18, an app without pods may have no gauges.';
    return { message: `${what}, up to now`, fix };
  }
  return {
    message: `${what}, up to ${formatTime(gapEnd)}`,
    fix: `Wait until the gap has left the period, or judge the time after it with --since ${formatLength(end - gapEnd)}.`,
  };
}
