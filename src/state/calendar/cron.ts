// croner finds the firings. It reads steps and stars unlike a Kubernetes CronJob, so it is given plain lists.
import { Cron } from 'croner';
import { memoized } from '../../base/memo.js';
import { type Instant, NEVER } from './time.js';

interface Field {
  readonly min: number;
  readonly max: number;
  readonly names?: readonly string[];
}

const MONTH: Field = { min: 1, max: 12, names: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') };
const WEEKDAY: Field = { min: 0, max: 6, names: 'sun mon tue wed thu fri sat'.split(' ') };
const FIELDS: readonly Field[] = [
  { min: 0, max: 59 },
  { min: 0, max: 23 },
  { min: 1, max: 31 },
  MONTH,
  WEEKDAY,
];
const WEEK = 7;

const EVERY = /^[*?](?:\/1)?$/;
const RANGE = /^(?:[*?]|(\d+|[a-z]{3})(?:-(\d+|[a-z]{3}))?)(?:\/(\d+))?$/;

const SECOND = 1000;
// A fixed date keeps the check off the clock. Five fields have no year, so any date will do.
const ANY_DATE = Date.UTC(2024, 0, 1);

// Many apps share a schedule, and parsing an expression takes longer than searching it.
const cronsIn = memoized((timezone: string) =>
  memoized((expression: string) => new Cron(asPlainLists(expression), { timezone })),
);
// A tick asks about the same moment for each of those apps.
const latestAnswers = new Map<Cron, { at: Instant; firing: Instant }>();

/** The last firing at or before `at`, or minus infinity. */
export function lastFiring(expression: string, timeZone: string, at: Instant): Instant {
  const cron = cronsIn(timeZone)(expression);
  const known = latestAnswers.get(cron);
  if (known?.at === at) return known.firing;
  // croner looks strictly before the second that it is given.
  const [date] = cron.previousRuns(1, new Date((Math.floor(at / SECOND) + 1) * SECOND));
  const firing = date?.getTime() ?? Number.NEGATIVE_INFINITY;
  latestAnswers.set(cron, { at, firing });
  return firing;
}

/** The first firing after `at`, or infinity. */
export function nextFiring(expression: string, timeZone: string, at: Instant): Instant {
  return cronsIn(timeZone)(expression).nextRun(new Date(at))?.getTime() ?? NEVER;
}

/** What is wrong with an expression, as the rest of a sentence about it. */
export const cronFault = memoized((expression: string): string | undefined => {
  if (/^(?:CRON_)?TZ=/.test(expression)) return 'names a zone, which belongs in "timeZone"';
  if (expression.startsWith('@every')) return 'has no fixed times';
  if (!/^(?:@\w+|\S+(?:\s+\S+){4})$/.test(expression)) return 'does not have five fields';
  // croner would take text with a colon for a date.
  if (expression.includes(':')) return 'is not a cron expression';
  try {
    const cron = new Cron(asPlainLists(expression), { utcOffset: 0 });
    return cron.nextRun(new Date(ANY_DATE)) ? undefined : 'never fires';
  } catch (thrown) {
    return `is not a cron expression (${(thrown as Error).message.replace('CronPattern: ', '')})`;
  }
});

function asPlainLists(expression: string): string {
  if (expression.startsWith('@')) return expression;
  const texts = expression.toLowerCase().split(/\s+/);
  return FIELDS.map((field, index) => {
    const parts = (texts[index] ?? '').split(',').filter((part) => part !== '');
    // Where the day or the weekday is a star, both must match. Otherwise either may.
    if (parts.some((part) => EVERY.test(part)) && parts.every((part) => valuesOf(part, field))) return '*';
    return parts.map((part) => valuesOf(part, field)?.join(',') ?? part).join(',');
  }).join(' ');
}

/** Undefined for what is left to croner: its own extensions, such as `L`, and mistakes. */
function valuesOf(part: string, field: Field): number[] | undefined {
  const match = RANGE.exec(part);
  if (!match) return undefined;
  const [, from, to, step] = match;
  const first = from === undefined ? field.min : numberOf(from, field);
  const isOpenEnded = from === undefined || (to === undefined && step !== undefined);
  const end = isOpenEnded ? Math.max(first, field.max) : numberOf(to ?? from, field);
  const highest = field === WEEKDAY ? WEEK : field.max;
  const last = field === WEEKDAY && end < first ? end + WEEK : end;
  const stride = Number(step ?? 1);
  if (!(field.min <= first && first <= last && Math.max(first, end) <= highest && stride > 0))
    return undefined;
  const length = Math.floor((last - first) / stride) + 1;
  const values = Array.from({ length }, (_, n) => first + n * stride);
  return field === WEEKDAY ? values.map((day) => day % WEEK) : values;
}

function numberOf(word: string, { min, names = [] }: Field): number {
  return names.includes(word) ? min + names.indexOf(word) : Number(word);
}
