import { type Diagnostic, error, warning } from '../base/diagnostics/diagnostic.js';
import { nearest } from '../base/diagnostics/nearest.js';
import { qualifiedName } from '../base/kube/object.js';
import { appKindNamed } from '../kinds/all.js';
import type { App } from '../kinds/app.js';
import { kindsOf } from '../state/rules/kinds.js';
import { describeRule } from '../state/rules/rule.js';
import type { DesiredState, Rule } from '../state/types.js';

// Each suggestion compares every name, so an obsolete state file would take quadratic time.
const MOST_SUGGESTIONS = 20;

/** A target that shares its state file can't tell whether a rule matches nothing. */
export function forTarget(state: DesiredState, sharesStateFile = false): DesiredState {
  return sharesStateFile ? { ...state, unmatched: 'ignore' } : state;
}

export function unmatchedRules(state: DesiredState, apps: readonly App[]): Diagnostic[] {
  const checked = state.exact.filter(({ isForced }) => isForced || state.unmatched !== 'ignore');
  if (checked.length === 0) return [];
  // Rules are compared by index, since each target that links to the state file parses its own copy.
  const matched = new Set(apps.flatMap(({ wish }) => wish?.rules ?? []).map(({ index }) => index));
  // A host shows no warnings, so a parameter that matches nothing is an error. An `absent` rule never is:
  // its app is gone from rendered output, and that output has to render again.
  const isFatal = ({ isForced, overrides, state: stated }: Rule): boolean =>
    isForced || (state.unmatched === 'error' && (overrides.at(-1)?.state ?? stated) !== 'absent');
  return checked
    .filter((rule) => !matched.has(rule.index))
    .map((rule, index) => {
      const hint = index < MOST_SUGGESTIONS ? suggestFor(rule, apps) : undefined;
      const nouns = kindsOf(rule).map((kind) => appKindNamed(kind).noun);
      const cause = `no ${nouns.join(' or ')} matches "${describeRule({ ...rule, kind: undefined })}"`;
      const remove = `remove ${rule.isForced ? 'it from the parameters' : 'the rule'}`;
      const fix = hint ? `${hint} Otherwise ${remove}.` : `Correct the name, or ${remove}.`;
      return (isFatal(rule) ? error : warning)('unmatched-rule', cause, fix, rule.place);
    });
}

function suggestFor(rule: Rule, apps: readonly App[]): string | undefined {
  const isOfKind = ({ kind }: App): boolean => kindsOf(rule).includes(kind);
  const namesake = apps.find((app) => app.name === rule.name && !isOfKind(app));
  if (namesake)
    return `For the ${namesake.kind} of that name, ${rule.isForced ? 'write a rule with' : 'add'} "kind: ${namesake.kind}".`;
  const candidates = apps.filter(isOfKind);
  const guess = nearest(rule.name ?? '', new Set(candidates.map(({ name }) => name)));
  const app = candidates.find(({ name }) => name === guess);
  return app && `Did you mean "${guess === rule.name ? qualifiedName(app) : guess}"?`;
}
