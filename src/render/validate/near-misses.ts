// A pattern may rightly match nothing, as previews come and go. One that a small change would make match
// is more likely a typo.

import { attempt, type Diagnostic, Failure, warning } from '../../base/diagnostics/diagnostic.js';
import { nearest } from '../../base/diagnostics/nearest.js';
import { isPresent } from '../../base/values.js';
import type { App } from '../../kinds/app.js';
import { withRules } from '../../state/rules/ranking.js';
import { buildRule, describeRule } from '../../state/rules/rule.js';
import { wishFor } from '../../state/rules/wish.js';
import type { DesiredState, Rule } from '../../state/types.js';
import type { Decided } from '../decide.js';

/** Shorter words are too much alike, and names that differ only in digits are meant to differ. */
const WORD = /[\w./-]{4,}/g;
const withoutDigits = (word: string): string => word.replace(/\d/g, '');
// Each guess compares every word, so an obsolete state file would take quadratic time.
const MOST_RULES = 20;

/** For each field of a rule, the words of an app that a word of that field may be a typo of. */
const CANDIDATES = {
  selector: ({ labels }: App) => Object.entries(labels).flat().map(String),
  namespace: ({ namespace = '' }: App) => [namespace],
  name: ({ name }: App, word: string) => [-1, 0, 1].map((more) => name.slice(0, word.length + more)),
} as const;

export function nearMisses({ state, apps }: Decided): Diagnostic[] {
  if (state.unmatched === 'ignore') return [];
  const matched = new Set(apps.flatMap(({ wish }) => wish?.rules ?? []));
  return state.patterns
    .filter((rule) => !matched.has(rule))
    .slice(0, MOST_RULES)
    .map((rule) => {
      const meant = variantsOf(rule, apps).find((variant) => matchesAny(variant, state, apps));
      const cause = `"${describeRule(rule)}" matches nothing, but nearly does`;
      const fix = meant && `Did you mean "${describeRule(meant)}"? If not, say "unmatched: ignore".`;
      return fix ? warning('near-miss', cause, fix, rule.place) : undefined;
    })
    .filter(isPresent);
}

/** The rule with one word at a time changed to the nearest that an app has. */
function variantsOf(rule: Rule, apps: readonly App[]): Rule[] {
  return (['selector', 'namespace', 'name'] as const).flatMap((field) => {
    const text = rule[field] ?? '';
    return [...text.matchAll(WORD)]
      .map(({ 0: word, index }) => {
        const guess = nearest(word, new Set(apps.flatMap((app) => CANDIDATES[field](app, word))));
        if (guess === undefined || withoutDigits(guess) === withoutDigits(word)) return undefined;
        return { ...rule, [field]: text.slice(0, index) + guess + text.slice(index + word.length) };
      })
      .filter(isPresent);
  });
}

function matchesAny(
  { kind, name, selector, namespace, index, place }: Rule,
  state: DesiredState,
  apps: readonly App[],
): boolean {
  const found = attempt(() => {
    const alone = withRules(state, [buildRule({ kind, name, selector, namespace }, index, () => place)]);
    return apps.some((app) => wishFor(alone, app));
  });
  return !(found instanceof Failure) && found;
}
