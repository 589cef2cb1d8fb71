import { withRules } from '../rules/ranking.js';
import { inForce, matchingRules, resolve } from '../rules/wish.js';
import type { AppIdentity, AppState, DesiredState, Override, Rule } from '../types.js';
import { begun, ruleAt, timesOf } from './due.js';
import { nextFlip } from './schedule.js';
import { formatTime, type Instant } from './time.js';

export interface NextChange {
  readonly state: AppState;
  readonly at: Instant;
}

/** The state as a tick at that time would leave it. Findings still point at today's file. */
export function stateAt(state: DesiredState, at: Instant): DesiredState {
  return withRules(
    state,
    state.rules.map((rule) => ruleAt(rule, at)),
  );
}

/** What `tick` will next do to an app. A change that is already due is at `now`. */
export function nextChange(
  state: DesiredState,
  app: AppIdentity,
  unruled: AppState,
  now: Instant,
): NextChange | undefined {
  const rules = matchingRules(state, app);
  const present = resolve(state, rules, app.kind).state ?? unruled;
  const boundaries = rules.flatMap(timesOf);

  // Each round passes the beginning or end of an override, or a flip of the schedule, which ends the search.
  for (let at = now; Number.isFinite(at); ) {
    const instant = at;
    const ticked = rules.map((rule) => ruleAt(rule, instant));
    const { state: then = unruled, override, schedule } = resolve(state, ticked, app.kind);
    if (then !== present) return { state: then, at };
    const flip = schedule && !override ? nextFlip(schedule, at) : undefined;
    at = Math.min(flip ?? Number.POSITIVE_INFINITY, ...boundaries.filter((time) => time > instant));
  }
  return undefined;
}

/** What the passing of time can make of one rule's overrides. */
type Passage = (overrides: readonly Override[]) => readonly Override[];

const PASSAGES: readonly Passage[] = [
  (all) => all,
  (all) => all.filter(({ until }) => !until),
  (all) => all.map(begun),
  (all) => all.filter(({ from, until }) => from || !until).map(begun),
];

/**
 * The few states that ticks can bring, without the present one: every schedule running or stopped, with the
 * timed overrides lifted or not, the planned ones begun or not, and each of a list on top. It reads no clock.
 */
export function futureStates(state: DesiredState): DesiredState[] {
  const longest = state.rules.reduce((most, { overrides }) => Math.max(most, overrides.length), 1);
  const alone = Array.from(
    { length: longest - 1 },
    (_, index): Passage =>
      (all) =>
        all.slice(index, index + 1).map(begun),
  );
  const futures = (['running', 'stopped'] as const).flatMap((flipped) =>
    [...PASSAGES, ...alone].map((pass) =>
      state.rules.map((rule) => ({
        ...rule,
        state: rule.schedule ? flipped : rule.state,
        overrides: pass(rule.overrides),
      })),
    ),
  );
  const distinct = new Map(futures.map((rules) => [fingerprint(rules), rules]));
  distinct.delete(fingerprint(state.rules));
  return [...distinct.values()].map((rules) => withRules(state, rules));
}

function fingerprint(rules: readonly Rule[]): string {
  return JSON.stringify(rules.map((rule) => [rule.state, inForce(rule)]));
}

/** A next change, as reports show it. */
export interface Upcoming {
  readonly state: AppState;
  readonly at: string;
  /** Whether it only waits for a tick. */
  readonly due: boolean;
}

export function upcomingFor(
  state: DesiredState,
  app: AppIdentity & { unruled: AppState },
  now: Instant,
): Upcoming | null {
  const next = nextChange(state, app, app.unruled, now);
  return next ? { state: next.state, at: formatTime(next.at), due: next.at === now } : null;
}

export function describeUpcoming({ state, at, due }: Upcoming): string {
  return `${state} at ${due ? 'the next tick' : at}`;
}
