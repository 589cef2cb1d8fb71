// The ways in which a request could have gone unseen. Any of them makes an app's verdict `unknown`.

import { HPA_CLASS } from '../base/knative/names.js';
import { formatTime } from '../state/calendar/time.js';
import type { Candidate } from './candidate.js';
import { formatLength, lengthOf, MINUTE, type Period } from './period.js';
import type { Explanation, History, Usage } from './usage.js';

/** A restart of the autoscaler or of Prometheus leaves a hole, and few weeks pass without one. */
const LONGEST_HOLE_MINUTES = 5;
const MOST_UNWATCHED_SHARE = 0.005;

export interface Evidence extends History {
  readonly app: Candidate;
  readonly usage: Usage;
  /** By slot, the minutes in which a request would have been seen. */
  readonly watched: Uint8Array;
  /** By slot, the minutes that should have a sample. */
  readonly dueMinutes: readonly number[];
}

/** Neighbouring slots that lack samples. */
interface Hole {
  last: number;
  minutes: number;
}

const BLIND_SPOTS: Record<string, (evidence: Evidence) => Explanation | undefined> = {
  otherAutoscaler({ app: { otherClass } }) {
    if (otherClass === undefined) return undefined;
    return {
      message: `${otherClass === HPA_CLASS ? 'the HPA class' : `the class ${otherClass}`} reports no load`,
      fix: "Use the KPA class, or judge by the app's own metrics.",
    };
  },

  unfound: ({ whyNoSamples }) => whyNoSamples,

  metricsOff({ scrapeInterval }) {
    if (scrapeInterval !== undefined) return undefined;
    return {
      message: "no load gauge of Knative's autoscaler was found",
      fix: 'Have Prometheus scrape the autoscaler. From Knative 1.19, also set metrics-protocol in config-observability.',
    };
  },

  young({ app: { created }, period }) {
    if (created === undefined || created <= period.start) return undefined;
    return {
      message: `created only ${formatLength(Math.max(0, period.end - created), 1)} ago`,
      fix: 'Wait, or give a shorter --since.',
    };
  },

  rareScrapes({ app, scrapeInterval = 0 }) {
    const needed = Math.min(app.window, MINUTE);
    if (scrapeInterval <= needed) return undefined;
    return {
      message: `scraped about every ${formatLength(scrapeInterval)}, so a request can fall between two samples`,
      fix: `Have Prometheus scrape the autoscaler every ${formatLength(needed)} or more often.`,
    };
  },

  neverSeen({ usage }) {
    if ([...usage.revisions.values()].some(({ watched }) => watched.some(Boolean))) return undefined;
    return {
      message: 'no load gauge of this app was found',
      fix: 'Check that Prometheus scrapes each autoscaler pod of this cluster. Up to Knative 1.20, an app without pods may have no gauges.',
    };
  },

  unscrapedRevision({ app, usage }) {
    const revision = app.routedRevisions.find((name) => !usage.revisions.has(name));
    if (revision === undefined) return undefined;
    return {
      message: `no data for the Revision ${revision}, which takes traffic`,
      fix: 'If it is new, try again in a minute. If it has the HPA class, it reports no load.',
    };
  },

  gaps(evidence) {
    const { period, usage } = evidence;
    const holes = holesOf(unwatchedMinutes(evidence));
    const gap = holes.findLast(({ minutes }) => minutes > LONGEST_HOLE_MINUTES);
    if (gap) {
      const isPartial = [...usage.revisions.values()].some(
        ({ watched }) => (watched[gap.last] ?? 0) > (evidence.watched[gap.last] ?? 0),
      );
      const whose = isPartial ? ' from a Revision that may have been serving' : '';
      return describeGap(`no data for ${formatLength(gap.minutes * MINUTE)}${whose}`, gap.last, period);
    }
    const unwatched = unwatchedTime(evidence);
    if (unwatched <= lengthOf(period) * MOST_UNWATCHED_SHARE) return undefined;
    return describeGap(`no data for ${formatLength(unwatched)} in all`, holes.at(-1)?.last ?? 0, period);
  },
};

/** The first blind spot that applies. `cause` is its key in BLIND_SPOTS. */
export function findBlindSpot(evidence: Evidence): (Explanation & { readonly cause: string }) | undefined {
  for (const [cause, check] of Object.entries(BLIND_SPOTS)) {
    const explanation = check(evidence);
    if (explanation) return { cause, ...explanation };
  }
  return undefined;
}

/** In milliseconds. */
export function unwatchedTime(evidence: Evidence): number {
  return unwatchedMinutes(evidence).reduce((sum, minutes) => sum + minutes * MINUTE, 0);
}

function unwatchedMinutes({ watched, dueMinutes }: Evidence): number[] {
  return dueMinutes.map((due, slot) => Math.max(0, due - (watched[slot] ?? 0)));
}

function holesOf(missingMinutes: readonly number[]): Hole[] {
  const holes: Hole[] = [];
  missingMinutes.forEach((minutes, slot) => {
    if (minutes === 0) return;
    const open = holes.at(-1);
    if (open?.last === slot - 1) Object.assign(open, { last: slot, minutes: open.minutes + minutes });
    else holes.push({ last: slot, minutes });
  });
  return holes;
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
