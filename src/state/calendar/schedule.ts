import { CronDate } from 'croner';
import { memoized } from '../../base/memo.js';
import type { Schedule } from '../types.js';
import { lastFiring, nextFiring } from './cron.js';
import { type Instant, NEVER } from './time.js';

/** From the first instant of a day up to the first of a later one. */
interface DateRange {
  readonly from: Instant;
  readonly to: Instant;
}

// A stop that fires together with a start has no effect. After this many in a row, assume that all do.
const MOST_COINCIDENCES = 1000;
const DAY = 86_400_000;

/** The state of whichever expression fired last. If a start and a stop fired at once, the app runs. */
export function scheduledState(schedule: Schedule, now: Instant): 'running' | 'stopped' {
  return lastStop(schedule, now) > lastStart(schedule, now) ? 'stopped' : 'running';
}

/** When the schedule next leaves the state that it has at `now`. */
export function nextFlip(schedule: Schedule, now: Instant): Instant {
  if (scheduledState(schedule, now) === 'stopped') return nextStart(schedule, now);
  let stop = nextStop(schedule, now);
  for (let tries = 0; stop !== NEVER && tries < MOST_COINCIDENCES; tries++) {
    if (lastStart(schedule, stop) < stop) return stop;
    stop = nextStop(schedule, stop);
  }
  return NEVER;
}

/** When the schedule entered the state that it has at `now`. Without a start, that is its last stop. */
export function lastFlip(schedule: Schedule, now: Instant): Instant {
  const firings = [lastStart(schedule, now), lastStop(schedule, now)];
  const [earlier, later] = [Math.min(...firings), Math.max(...firings)];
  if (earlier === later || !Number.isFinite(earlier)) return later;
  return scheduledState(schedule, earlier) === scheduledState(schedule, now)
    ? earlier
    : nextFlip(schedule, earlier);
}

export function nextStop({ stop, timeZone }: Schedule, now: Instant): Instant {
  return Math.min(...expressionsOf(stop).map((each) => nextFiring(each, timeZone, now)));
}

export function expressionsOf(field: Schedule['start']): readonly string[] {
  return typeof field === 'string' ? [field] : (field ?? []);
}

/** Of an entry of `skip`. */
export function datesOf(entry: string): string[] {
  return entry.split('..').map((date) => date.trim());
}

function lastStop({ stop, timeZone }: Schedule, now: Instant): Instant {
  return Math.max(...expressionsOf(stop).map((each) => lastFiring(each, timeZone, now)));
}

function lastStart(schedule: Schedule, now: Instant): Instant {
  const { start, timeZone } = schedule;
  for (let before = now; ; ) {
    const firing = Math.max(...expressionsOf(start).map((each) => lastFiring(each, timeZone, before)));
    const skipped = skippedAround(schedule, firing);
    if (!skipped) return firing;
    before = skipped.from - 1;
  }
}

function nextStart(schedule: Schedule, now: Instant): Instant {
  const { start, timeZone } = schedule;
  for (let after = now; ; ) {
    const firing = Math.min(...expressionsOf(start).map((each) => nextFiring(each, timeZone, after)));
    const skipped = skippedAround(schedule, firing);
    if (!skipped) return firing;
    after = skipped.to - 1;
  }
}

function skippedAround(schedule: Schedule, at: Instant): DateRange | undefined {
  return skippedRanges(schedule).find(({ from, to }) => from <= at && at < to);
}

const skippedRanges = memoized(({ skip = [], timeZone }: Schedule): DateRange[] => {
  const midnightOf = (date = ''): Instant => new CronDate(`${date}T00:00:00`, timeZone).getTime();
  return skip.map(datesOf).map(([first = '', last = first]) => {
    const dayAfter = new Date(Date.parse(last) + DAY).toISOString().split('T')[0];
    return { from: midnightOf(first), to: midnightOf(dayAfter) };
  });
});
