import type { Instant } from '../state/calendar/time.js';
import { HOUR, type Period } from './period.js';

export const HOURS_IN_WEEK = 7 * 24;

/** An app must run for this long before and after a request, since ticks are late and pods start slowly. */
const MARGIN = HOUR / 2;
const FIRST_MONDAY = Date.UTC(1970, 0, 5);

/** Whole hours since a Monday's midnight, as the clocks of one time zone count them. */
export type WallHour = number;

/** Where the slots of a period lie on the clocks of a time zone. */
export interface WallClock {
  readonly timeZone: string;
  /** By slot, the hour in which its middle lies. */
  readonly hours: readonly WallHour[];
  /** By slot, the hours in which an app must run to serve a request in it. */
  readonly needs: readonly (readonly WallHour[])[];
}

export function wallClockOf({ slots, step }: Period, timeZone: string): WallClock {
  const hourAt = wallHours(timeZone);
  return {
    timeZone,
    hours: slots.map((end) => hourAt(end - step / 2)),
    // These instants are under an hour apart, so no hour between them is left out.
    needs: slots.map((end) => [...new Set([end - step - MARGIN, end, end + MARGIN - 1].map(hourAt))]),
  };
}

/** Days since a Monday. */
export function dayOf(hour: WallHour): number {
  return Math.floor(hour / 24);
}

export function weekdayOf(hour: WallHour): number {
  return dayOf(hour) % 7;
}

function wallHours(timeZone: string): (instant: Instant) => WallHour {
  const parts = { year: 'numeric', month: 'numeric', day: 'numeric', hour: 'numeric' } as const;
  const { format } = new Intl.DateTimeFormat('en-US', { ...parts, hourCycle: 'h23', timeZone });
  return (instant) => {
    const [month = 1, day, year = 0, hour] = format(instant).split(/\D+/).map(Number);
    return (Date.UTC(year, month - 1, day, hour) - FIRST_MONDAY) / HOUR;
  };
}
