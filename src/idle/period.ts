import type { Instant } from '../state/calendar/time.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const WEEK = 7 * DAY;

/** The newest samples may still be on their way to Prometheus. */
const INGESTION_LAG = 30_000;

/** The time that is judged, cut into slots. Slots end on round times, so the first and last reach outside it. */
export interface Period {
  readonly start: Instant;
  readonly end: Instant;
  /** In milliseconds. */
  readonly length: number;
  /** The length of a slot: a whole number of minutes. */
  readonly step: number;
  /** When each slot ends. */
  readonly slots: readonly Instant[];
  /** By slot, how many of its hours lie within the period. */
  readonly slotHours: readonly number[];
  /** By slot, how many of its minutes should have a sample by now. */
  readonly dueMinutes: readonly number[];
}

export function periodOf(length: number, end: Instant): Period {
  const start = end - length;
  const step = length > 6 * HOUR ? 10 * MINUTE : MINUTE;
  const first = Math.floor(start / step) + 1;
  const slots = Array.from({ length: Math.ceil(end / step) - first + 1 }, (_, slot) => (first + slot) * step);
  const slotHours = slots.map((last) => (Math.min(last, end) - Math.max(last - step, start)) / HOUR);
  const minuteOf = (instant: Instant): number => Math.floor(instant / MINUTE);
  const dueMinutes = slots.map((last) =>
    Math.max(0, minuteOf(Math.min(last, end - INGESTION_LAG)) - minuteOf(Math.max(last - step, start))),
  );
  return { start, end, length, step, slots, slotHours, dueMinutes };
}

/** Such as 7d, 1d12h or 90s, as `--since` takes it. It rounds down, to its largest `units`. */
export function formatLength(length: number, units = 2): string {
  const parts = Object.entries({
    d: length / DAY,
    h: (length % DAY) / HOUR,
    m: (length % HOUR) / MINUTE,
    s: (length % MINUTE) / 1000,
  });
  const largest = parts.findIndex(([, amount]) => amount >= 1);
  const shown = parts.slice(largest, largest + units).filter(([, amount]) => amount >= 1);
  return shown.map(([unit, amount]) => `${Math.floor(amount)}${unit}`).join('') || '0s';
}
