import { fail, type Place } from '../../base/diagnostics/diagnostic.js';

/** Milliseconds since 1970. */
export type Instant = number;
/** The time of what doesn't come. */
export const NEVER: Instant = Number.POSITIVE_INFINITY;

const TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)$/;
const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const DURATION_PART = /(\d+(?:\.\d+)?)(ms|[dhms])/g;
const LONGEST_DURATION = 99_999 * 86_400_000;

/** A time without a zone is refused, since it would mean different things on different machines. */
export function parseTime(text: string, place?: Place): Instant {
  const [, day = '', time, zone] = TIME.exec(text.toUpperCase()) ?? [];
  const instant = Date.parse(`${day}T${time}${zone}`);
  if (Number.isNaN(instant) || !isDate(day)) {
    const fix = 'Write it like 2027-01-04T21:00:00Z or 2027-01-04T22:00+01:00.';
    fail('bad-time', `"${text}" is not a date and time with a zone`, fix, place);
  }
  return instant;
}

/** Whether the text is a day of the calendar, like 2027-01-04. */
export function isDate(text: string): boolean {
  const midnight = Date.parse(`${text}T00:00Z`);
  // Date.parse reads 30 February as 2 March.
  return !Number.isNaN(midnight) && formatTime(midnight).startsWith(`${text}T`);
}

export function formatTime(instant: Instant): string {
  return new Date(instant).toISOString().replace(/\.\d+Z$/, 'Z');
}

/** As an override holds it: no time stands for never. */
export function timeOf(instant: Instant | undefined): string | undefined {
  return instant === undefined || !Number.isFinite(instant) ? undefined : formatTime(instant);
}

/** In milliseconds. Undefined unless the text is like 90s or 1h30m. */
export function readDuration(text: string): number | undefined {
  if (text === '' || text.replace(DURATION_PART, '') !== '') return undefined;
  return [...text.matchAll(DURATION_PART)].reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0),
    0,
  );
}

export function parseDuration(text: string): number {
  const duration = readDuration(text) ?? 0;
  // An override's end is written in whole seconds, with a year of four digits.
  if (duration >= 1000 && duration <= LONGEST_DURATION) return duration;
  return fail('bad-time', `"${text}" is not a length of time`, 'Write it like 90m, 2h or 1d12h.');
}
