// From the requests that were seen to the hours of the week in which an app should run.

import { groupBy } from '../base/values.js';
import { type Period, WEEK } from './period.js';
import { dayOf, HOURS_IN_WEEK, type WallClock, type WallHour, weekdayOf } from './wall-clock.js';

/** Each stop and each start makes a Revision, which a shorter rest isn't worth. */
const SHORTEST_REST_HOURS = 4;
const LEAST_RECURRING_SHARE = 0.8;
const WORKDAYS = [0, 1, 2, 3, 4];

/** Whether the app runs, for each hour from Monday's midnight. */
export type Timetable = readonly boolean[];

/** A timetable that serves every request. Undefined unless they follow a pattern. */
export function timetableFor(requested: Uint8Array, period: Period, clock: WallClock): Timetable | undefined {
  const needed = new Set(clock.needs.filter((_, slot) => requested[slot]).flat());
  const used = [...new Set(clock.hours.filter((_, slot) => requested[slot]))];
  const [firstDay, lastDay] = [dayOf(clock.hours[0] ?? 0), dayOf(clock.hours.at(-1) ?? 0)];
  const days = Array.from({ length: lastDay - firstDay + 1 }, (_, index) => firstDay + index);

  /** The other days that needed the app at the same time of day. */
  const sameTimeOnOtherDays = (hour: WallHour): number[] =>
    days.filter((day) => day !== dayOf(hour) && needed.has(day * 24 + (hour % 24)));
  const holdsForMost = (test: (hour: WallHour) => boolean): boolean =>
    used.filter(test).length >= used.length * LEAST_RECURRING_SHARE;
  const isWeekly = holdsForMost((hour) =>
    sameTimeOnOtherDays(hour).some((day) => (day - dayOf(hour)) % 7 === 0),
  );
  const isDaily = holdsForMost((hour) => sameTimeOnOtherDays(hour).length >= 2);
  if (!isWeekly && !isDaily) return undefined;

  // A day counts as quiet only after two weeks of a weekly pattern. Until then, all workdays are treated alike.
  const usedDays = used.map(weekdayOf);
  const isConfirmed = isWeekly && period.length >= 2 * WEEK;
  const alikeDays = isConfirmed
    ? WORKDAYS.filter((day) => usedDays.includes(day))
    : [...WORKDAYS, ...usedDays];
  return withoutShortRests(spread([...needed], new Set(alikeDays)));
}

/** The app runs in each hour that needed it. An hour that one of `alikeDays` needed counts for all of them. */
function spread(needed: readonly WallHour[], alikeDays: ReadonlySet<number>): Timetable {
  const isAlike = (hour: WallHour): boolean => alikeDays.has(weekdayOf(hour));
  const hoursOfWeek = new Set(needed.map((hour) => hour % HOURS_IN_WEEK));
  const sharedTimes = new Set(needed.filter(isAlike).map((hour) => hour % 24));
  return Array.from(
    { length: HOURS_IN_WEEK },
    (_, hour) => hoursOfWeek.has(hour) || (isAlike(hour) && sharedTimes.has(hour % 24)),
  );
}

function withoutShortRests(timetable: Timetable): Timetable {
  const distanceToRunning = (hour: number, direction: number): number => {
    let distance = 0;
    while (distance <= SHORTEST_REST_HOURS && !runsAt(timetable, hour + direction * distance)) distance++;
    return distance;
  };
  return timetable.map(
    (_, hour) => distanceToRunning(hour, -1) + distanceToRunning(hour, 1) <= SHORTEST_REST_HOURS,
  );
}

export function runsAt(timetable: Timetable, hour: WallHour): boolean {
  return timetable.at(hour % HOURS_IN_WEEK) === true;
}

/** A rule's `schedule`, as it is written in a state file. */
export type ProposedSchedule = {
  readonly start: string | readonly string[];
  readonly stop: string | readonly string[];
  readonly timeZone: string;
};

export function scheduleOf(timetable: Timetable, timeZone: string): ProposedSchedule {
  const flips = [...timetable.keys()].filter(
    (hour) => runsAt(timetable, hour) !== runsAt(timetable, hour - 1),
  );
  return {
    start: expressionsFor(flips.filter((hour) => runsAt(timetable, hour))),
    stop: expressionsFor(flips.filter((hour) => !runsAt(timetable, hour))),
    timeZone,
  };
}

/** Times of day that fire on the same weekdays share an expression. */
function expressionsFor(hoursOfWeek: readonly number[]): string | string[] {
  const daysAt = (time: number): string =>
    weekdayField(hoursOfWeek.filter((hour) => hour % 24 === time).map(dayOf));
  const timesByDays = groupBy(new Set(hoursOfWeek.map((hour) => hour % 24)), daysAt);
  const expressions = [...timesByDays].map(([days, times]) => `0 ${listField(times)} * * ${days}`);
  return expressions.length > 1 ? expressions : expressions.join('');
}

/** Cron counts from Sunday. */
function weekdayField(daysFromMonday: readonly number[]): string {
  return daysFromMonday.length === 7 ? '*' : listField(daysFromMonday.map((day) => (day + 1) % 7));
}

/** Such as 0,2-5. */
function listField(numbers: readonly number[]): string {
  const sorted = numbers.toSorted((a, b) => a - b);
  const firsts = sorted.filter((number) => !sorted.includes(number - 1));
  const lasts = sorted.filter((number) => !sorted.includes(number + 1));
  return firsts
    .map((first, index) => (first === lasts[index] ? first : `${first}-${lasts[index]}`))
    .join(',');
}
