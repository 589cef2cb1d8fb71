import { withRules } from '../rules/ranking.js';
import { inForce, matchingRules, resolve } from '../rules/wish.js';
import type { AppIdentity, AppState, DesiredState, Override, Rule } from '../types.js';
import { begun, ruleAt, timesOf } from './due.js';
import { nextFlip } from './schedule.js';
import { formatTime, type Instant, NEVER } from './time.js';

/** A next change, as reports show it. */
export interface Upcoming {
  readonly state: AppState;
  readonly at: string;
  /** Whether it only waits for a tick. */
  readonly due: boolean;
}

/** The state as a tick at that time would leave it. Findings still point at today's file. */
export function stateAt(state: DesiredState, at: Instant): DesiredState {
  const ticked = state.rules.map((rule) => ruleAt(rule, at));
  return withRules(state, ticked);
}

/** What `tick` will next do to an app. A change that is already due is at `now`. */
export function upcomingFor(
  state: DesiredState,
  app: AppIdentity & { unruled: AppState },
  now: Instant,
): Upcoming | null {
  const rules = matchingRules(state, app);
  const present = resolve(state, rules, app.kind).state ?? app.unruled;
  const boundaries = rules.flatMap(timesOf);

  // Each round passes the beginning or end of an override, or a flip of the schedule, which ends the search.
  for (let at = now; at !== NEVER; ) {
    const ticked = rules.map((rule) => ruleAt(rule, at));
    const { state: then = app.unruled, override, schedule } = resolve(state, ticked, app.kind);
    if (then !== present) return { state: then, at: formatTime(at), due: at === now };
    const flip = schedule && !override ? nextFlip(schedule, at) : NEVER;
    at = Math.min(flip, ...boundaries.filter((time) => time > at));
  }
  return null;
}

export function describeUpcoming({ state, at, due }: Upcoming): string {
  return `${state} at ${due ? 'the next tick' : at}`;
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
  const onlyAt: (index: number) => Passage = (index) => (all) => all.slice(index, index + 1).map(begun);
  const alone = [...Array(longest - 1).keys()].map(onlyAt);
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
