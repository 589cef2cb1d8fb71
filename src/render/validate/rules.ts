// Warnings about rules that don't do what they seem to.

import { attempt, type Diagnostic, Failure, warning } from '../../base/diagnostics/diagnostic.js';
import { nearest } from '../../base/diagnostics/nearest.js';
import type { App } from '../../kinds/app.js';
import type { Check } from '../../kinds/kind.js';
import { isModelKind } from '../../kinds/kserve/model.js';
import { globMatcher } from '../../state/rules/glob.js';
import { DEFAULT_KIND, hasSettings } from '../../state/rules/kinds.js';
import { isExact, withRules } from '../../state/rules/ranking.js';
import { buildRule, describeRule } from '../../state/rules/rule.js';
import { unexplainedException, wishFor } from '../../state/rules/wish.js';
import type { DesiredState, Rule } from '../../state/types.js';
import type { Decided } from '../decide.js';

export const RULE_ADVICE: readonly Check<Decided>[] = [
  shadowedStops,
  hiddenSchedules,
  kindsLeftRunning,
  nearMisses,
];

/** When Git merges two new rules that end in the same lines, one of them can be left with only its name. */
export function emptyRules({ state }: Decided): Diagnostic[] {
  // A pattern may be there just to give its apps the default limit on Revisions.
  const bringsDefaults = (rule: Rule): boolean => !isExact(rule) && state.defaults.revisions !== undefined;
  return state.rules
    .filter((rule) => rule.index >= 0 && !bringsDefaults(rule) && !hasSettings(rule))
    .map((rule) => {
      const cause = `this rule chooses "${describeRule(rule)}", but says nothing of it, as after a merge that lost its state`;
      const fix = 'Run its stop or start again, or remove it. If it is meant, give it a reason.';
      return warning('empty-rule', cause, fix, rule.place);
    });
}

/** An app's own `state: running` beats a pattern's stop. With a reason, that is taken as meant. */
function shadowedStops({ apps }: Decided): Diagnostic[] {
  return apps.flatMap(({ name, wish }) => {
    const { own, pattern } = (wish && unexplainedException(wish)) ?? {};
    if (!own || !pattern) return [];
    const cause = `this rule keeps "${name}" running, although "${describeRule(pattern)}" on line ${pattern.place.line} would stop it`;
    const fix = 'If that is meant, give the rule a reason. If not, remove its state.';
    return warning('shadowed-stop', cause, fix, own.place);
  });
}

/** Schedules don't add up: of two patterns that have one, only the later counts. */
function hiddenSchedules({ apps }: Decided): Diagnostic[] {
  const reported = new Set<string>();
  return apps.flatMap(({ name, wish }) => {
    const [hidden, winner] = wish?.rules.filter((rule) => rule.schedule).slice(-2) ?? [];
    const pair = `${hidden?.index} ${winner?.index}`;
    if (!hidden || !winner || isExact(winner) || winner.reason || reported.has(pair)) return [];
    reported.add(pair);
    const cause = `for "${name}", this schedule hides the one on line ${hidden.place.line}`;
    const fix =
      'To have both, list their times under one "start" and one "stop". If it is meant, give this rule a reason.';
    return warning('hidden-schedule', cause, fix, winner.place);
  });
}

/** A model holds GPUs too, and a rule without `kind` passes it by. */
function kindsLeftRunning({ state, apps }: Decided): Diagnostic[] {
  const models = apps.filter((app) => app.state === 'running' && !app.wish && isModelKind(app.kind));
  return state.patterns
    .filter((rule) => rule.kind === undefined && stops(rule))
    .flatMap((rule) => {
      const inNamespace = globMatcher(rule.namespace ?? '*');
      const model = models.find(
        (app) => rule.matches({ ...app, kind: DEFAULT_KIND }) && inNamespace(app.namespace ?? ''),
      );
      if (!model) return [];
      const cause = `this rule also fits the ${model.kind} "${model.name}", but without a kind it leaves that running`;
      const fix = `Add "kind: [${DEFAULT_KIND}, ${model.kind}]" to stop both, or "kind: ${DEFAULT_KIND}".`;
      return warning('kind-left-running', cause, fix, rule.place);
    });
}

function stops({ state = 'running', schedule, overrides }: Rule): boolean {
  return state !== 'running' || schedule !== undefined || overrides.some((each) => each.state !== 'running');
}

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

// A pattern may rightly match nothing, as previews come and go. One that a small change would make match
// is more likely a typo.
function nearMisses({ state, apps }: Decided): Diagnostic[] {
  if (state.unmatched === 'ignore') return [];
  const matched = new Set(apps.flatMap(({ wish }) => wish?.rules ?? []));
  return state.patterns
    .filter((rule) => !matched.has(rule))
    .slice(0, MOST_RULES)
    .flatMap((rule) => {
      const meant = variantsOf(rule, apps).find((variant) => matchesAny(variant, state, apps));
      if (!meant) return [];
      const fix = `Did you mean "${describeRule(meant)}"? If not, say "unmatched: ignore".`;
      const cause = `"${describeRule(rule)}" matches nothing, but nearly does`;
      return warning('near-miss', cause, fix, rule.place);
    });
}

/** The rule with one word at a time changed to the nearest that an app has. */
function variantsOf(rule: Rule, apps: readonly App[]): Rule[] {
  return (['selector', 'namespace', 'name'] as const).flatMap((field) => {
    const text = rule[field] ?? '';
    return [...text.matchAll(WORD)].flatMap(({ 0: word, index }) => {
      const guess = nearest(word, new Set(apps.flatMap((app) => CANDIDATES[field](app, word))));
      if (guess === undefined || withoutDigits(guess) === withoutDigits(word)) return [];
      return { ...rule, [field]: text.slice(0, index) + guess + text.slice(index + word.length) };
    });
  });
}

function matchesAny(rule: Rule, state: DesiredState, apps: readonly App[]): boolean {
  const { kind, name, selector, namespace, index, place } = rule;
  const found = attempt(() => {
    const alone = withRules(state, [buildRule({ kind, name, selector, namespace }, index, () => place)]);
    return apps.some((app) => wishFor(alone, app));
  });
  return !(found instanceof Failure) && found;
}
