import type { AppIdentity, DesiredState, Rule, Wish } from '../types.js';
import { isExact } from './ranking.js';
import { isFirm, matchingRules, resolve } from './wish.js';

/**
 * An app is held if its own rule stops it with a reason and no end, or says `absent`. This is the wish that
 * holds it.
 */
export function holdOf(state: DesiredState, app: AppIdentity): Wish | undefined {
  const wish = resolve(state, matchingRules(state, app).filter(isExact).map(lasting), app.kind);
  return isFirm(wish) && staysDown(wish) ? wish : undefined;
}

/** Whether the wish keeps its app from running, and no schedule will change that. */
export function staysDown({ state = 'running', override, schedule }: Wish): boolean {
  return state !== 'running' && (override !== undefined || schedule === undefined);
}

/** The rule without its timed overrides, which make no hold and end none. A planned start with no end does end one. */
export function lasting(rule: Rule): Rule {
  const overrides = rule.overrides
    .filter(({ until }) => until === undefined)
    .map((each) => (each.state === 'running' ? { ...each, from: undefined } : each));
  return { ...rule, overrides };
}
