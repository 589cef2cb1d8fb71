// An app's course is what its rules make of it from now on, as their overrides begin and end.
import { resolve } from '../rules/wish.js';
import type { AppKindName, AppState, DesiredState, Rule, Schedule, Wish } from '../types.js';
import { overridesAt, timesOf } from './due.js';
import { type Instant, NEVER } from './time.js';

/** A stretch of time in which no override begins or ends. */
export interface Stretch {
  /** The first stretch is the state file as it is, and has minus infinity. */
  readonly from: Instant;
  readonly until: Instant;
  readonly wish: Wish;
  /** Under a schedule, this is only what the last tick wrote. */
  readonly state: AppState;
  /** Undefined while an override beats the schedule. */
  readonly schedule: Schedule | undefined;
}

/** `rules` are the app's, weakest first. What is overdue happens at `now`. A stretch also begins at each of `cuts`. */
export function courseOf(
  state: DesiredState,
  rules: readonly Rule[],
  { kind, unruled }: { readonly kind: AppKindName; readonly unruled: AppState },
  now: Instant,
  cuts: readonly Instant[] = [],
): Stretch[] {
  const times = [...rules.flatMap(timesOf), ...cuts].map((time) => Math.max(time, now));
  const beginnings = [Number.NEGATIVE_INFINITY, ...new Set(times.sort((a, b) => a - b))];
  return beginnings.map((from, index) => {
    // A course doesn't follow the flips of a schedule.
    const ticked = rules.map((rule) => ({ ...rule, overrides: overridesAt(rule, from) }));
    const wish = resolve(state, ticked, kind);
    return {
      from,
      until: beginnings[index + 1] ?? NEVER,
      wish,
      state: wish.state ?? unruled,
      schedule: wish.override ? undefined : wish.schedule,
    };
  });
}
