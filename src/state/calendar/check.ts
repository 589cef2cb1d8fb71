// What the schema can't check of a rule's schedule and override.

import { fail } from '../../base/diagnostics/diagnostic.js';
import { memoized } from '../../base/memo.js';
import type { Override, PlaceOf, Schedule } from '../types.js';
import { cronFault } from './cron.js';
import { datesOf, expressionsOf } from './schedule.js';
import { isDate, parseTime } from './time.js';

const SHORT_IANA_NAME = /^(?:UTC|UCT|GMT|[CEMW]ET|[EHM]ST|PRC|RO[CK])$/i;

export function checkSchedule(schedule: Schedule, placeOf: PlaceOf): void {
  const { start, stop, skip = [], timeZone } = schedule;
  const checkEach = (field: 'start' | 'stop' | 'skip', faultOf: typeof cronFault, fix: string): void => {
    for (const [index, text] of expressionsOf(schedule[field]).entries()) {
      const fault = faultOf(text);
      const path = typeof schedule[field] === 'string' ? [field] : [field, index];
      if (fault) fail('bad-schedule', `"${text}" ${fault}`, fix, placeOf(...path));
    }
  };

  if (!isTimeZone(timeZone)) {
    const fix = 'Use an IANA name, such as Europe/Berlin or UTC.';
    fail('bad-schedule', `"${timeZone}" is not a time zone`, fix, placeOf('timeZone'));
  }
  for (const field of ['start', 'stop'] as const) {
    checkEach(field, cronFault, 'Write minute, hour, day, month and weekday, such as "0 8 * * 1-5".');
  }
  checkEach('skip', skipFault, 'Write it like 2026-12-25 or 2026-12-28..2027-01-01.');
  if (skip.length > 0 && start === undefined) {
    const cause = 'skip holds back starts, and this schedule has none';
    fail('bad-schedule', cause, 'Add a start, or remove skip.', placeOf('skip'));
  }
  if (skip.length === 0 && expressionsOf(stop).every((each) => expressionsOf(start).includes(each))) {
    fail('bad-schedule', 'start and stop are the same, so it never stops', 'Change one.', placeOf('stop'));
  }
}

export function checkOverride({ from, until }: Override, placeOf: PlaceOf): void {
  const begins = from === undefined ? Number.NEGATIVE_INFINITY : parseTime(from, placeOf('from'));
  if (until !== undefined && parseTime(until, placeOf('until')) <= begins) {
    fail('bad-time', 'the override ends before it begins', 'Put "until" after "from".', placeOf('until'));
  }
}

/** What is wrong with an entry of `skip`, as the rest of a sentence about it. */
function skipFault(entry: string): string | undefined {
  const dates = datesOf(entry);
  if (dates.length > 2 || !dates.every(isDate)) return 'is neither a date nor a range of dates';
  const [first = '', last = first] = dates;
  if (first < '2000' || last >= '3000') return 'is not within the years 2000 to 2999';
  return last < first ? 'ends before it begins' : undefined;
}

const isTimeZone = memoized((timeZone: string): boolean => {
  // Node.js takes abbreviations too, and reads BST as Bangladesh's.
  if (timeZone.length === 3 && !SHORT_IANA_NAME.test(timeZone)) return false;
  try {
    // Newer versions of Node.js also take an offset, which knows nothing of clock changes.
    return /^[A-Za-z]/.test(timeZone) && Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
});
