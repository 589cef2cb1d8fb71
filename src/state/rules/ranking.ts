// Which rules are exact and which are patterns, and how they are looked up.
import { type Diagnostic, error } from '../../base/diagnostics/diagnostic.js';
import { groupBy } from '../../base/values.js';
import type { DesiredState, Rule, RuleFields } from '../types.js';
import { isGlob } from './glob.js';
import { kindsOf } from './kinds.js';

/** Whether the rule names one app. Any other is a pattern, and weaker. */
export function isExact<R extends RuleFields>(rule: R): rule is R & { readonly name: string } {
  return rule.name !== undefined && !isGlob(rule.name) && !isGlob(rule.namespace ?? '');
}

export function withRules(state: DesiredState, rules: readonly Rule[]): DesiredState {
  return { ...state, ...indexRules(rules) };
}

export function indexRules(
  rules: readonly Rule[],
): Pick<DesiredState, 'rules' | 'patterns' | 'exact' | 'named'> {
  const exact = rules.filter(isExact);
  const keyOf = ({ kind, namespace = '', name }: Rule): string => `${kindsOf({ kind })}/${namespace}/${name}`;
  const weakestFirst = exact.toSorted((a, b) => strength(a) - strength(b));
  return {
    rules,
    patterns: rules.filter((rule) => !isExact(rule)),
    exact: [...new Map(exact.map((rule) => [keyOf(rule), rule])).values()],
    named: groupBy(weakestFirst, ({ name }) => name),
  };
}

function strength({ isForced, namespace }: Rule): number {
  return (isForced ? 2 : 0) + (namespace === undefined ? 0 : 1);
}

export function duplicateRules(rules: readonly Rule[]): Diagnostic[] {
  const seen = new Map<string, Rule>();
  const errors: Diagnostic[] = [];
  for (const rule of rules.filter(({ name }) => name !== undefined)) {
    const keys = kindsOf(rule).map((kind) =>
      JSON.stringify([kind, rule.name, rule.namespace, isExact(rule) || rule.selector]),
    );
    const first = keys.map((key) => seen.get(key)).find((other) => other !== undefined);
    if (first) {
      const cause = `the rule on line ${first.place.line} also names "${rule.name}"`;
      errors.push(error('duplicate-rule', cause, 'Merge the two rules.', rule.place));
    } else for (const key of keys) seen.set(key, rule);
  }
  return errors;
}
