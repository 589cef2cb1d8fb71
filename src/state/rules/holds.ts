import type { AppKindName, DesiredState, Rule } from '../types.js';
import { isExact } from './ranking.js';
import { resolve } from './wish.js';

/** Whether an app's own rule stops it with a reason and no end, or says `absent`. `rules` are all that match it. */
export function isHeld(state: DesiredState, rules: readonly Rule[], kind: AppKindName): boolean {
  const wish = resolve(state, rules.filter(isExact).map(inTheEnd), kind);
  const hasNoEnd = wish.override !== undefined || wish.schedule === undefined;
  return wish.state === 'absent' || (wish.state === 'stopped' && wish.reason !== undefined && hasNoEnd);
}

/** A timed override is no hold and ends none. A planned start with no end does end one. */
function inTheEnd(rule: Rule): Rule {
  const { override } = rule;
  if (override?.until !== undefined) return { ...rule, override: undefined };
  return override?.state === 'running' ? { ...rule, override: { state: 'running' } } : rule;
}
