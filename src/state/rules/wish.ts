import { fail } from '../../base/diagnostics/diagnostic.js';
import type {
  AppIdentity,
  AppKindName,
  AppState,
  DesiredState,
  Override,
  Rule,
  Settings,
  Wish,
} from '../types.js';
import { globMatcher, isGlob } from './glob.js';
import { DEFAULT_KIND, takesField } from './kinds.js';
import { isExact } from './ranking.js';

/** The reason that marks a start as meant, for `validate`. It is kpark's own, and so protects nothing. */
export const STARTED_BY_HAND = 'Started with kpark start';

/** Resolves the rules for one app. Undefined if none matches. */
export function wishFor(state: DesiredState, app: AppIdentity): Wish | undefined {
  const rules = matchingRules(state, app);
  return rules.length === 0 ? undefined : resolve(state, rules, app.kind);
}

/**
 * `rules` come weakest first. An override beats every rule's state, but a pattern's doesn't count for an app
 * whose own rules say `absent`, or give a reason for its state.
 */
export function resolve(state: DesiredState, rules: readonly Rule[], kind: AppKindName = DEFAULT_KIND): Wish {
  const patternsYield =
    rules.some((rule) => !isExact(rule) && rule.overrides.length > 0) &&
    isFirm(merge(state, rules.filter(isExact), kind, inForce));
  return merge(state, rules, kind, (rule) => (patternsYield && !isExact(rule) ? [] : inForce(rule)));
}

/** Whether the wish says `absent`, or decides the state for a reason that a user gave. */
export function isFirm({ state, schedule, reason }: Wish): boolean {
  return state === 'absent' || (Boolean(reason) && reason !== STARTED_BY_HAND && Boolean(state ?? schedule));
}

/** A field that means nothing for the kind is passed over. */
function merge(
  { defaults }: DesiredState,
  rules: readonly Rule[],
  kind: AppKindName,
  overridesOf: (rule: Rule) => readonly Override[],
): Wish {
  const overriding = rules.findLast((rule) => overridesOf(rule).length > 0);
  const override = overriding && overridesOf(overriding).at(-1);
  const stating = rules.findLast((rule) => rule.state);
  const state = override?.state ?? stating?.state;

  // An app that only a host's parameter starts has no rule, so the defaults' limit on Revisions is not for it.
  const isOnlyForcedToRun = state === 'running' && rules.every((rule) => rule.isForced);
  const ofRules = rules.flatMap((rule): Settings[] => [rule, ...overridesOf(rule)]);
  const layers: readonly Settings[] = isOnlyForcedToRun ? ofRules : [defaults, ...ofRules];
  const values = <Field extends keyof Settings>(field: Field): Settings[Field][] =>
    takesField(kind, field) ? layers.map((layer) => layer[field]) : [];

  return {
    rules,
    decidedBy: overriding ?? stating,
    state,
    override,
    // A schedule counts only where its rule's `state` would win.
    schedule: rules.findLast((rule) => rule.state ?? rule.schedule)?.schedule,
    reason: overriding ? reasonFor(state, overriding) : stating ? stating.reason : last(values('reason')),
    visibility: last(values('visibility')),
    domainMappings: last(values('domainMappings')),
    wake: last(values('wake')),
    warm: warmIn(layers),
    events: last(values('events')),
    revisions: { keep: last(values('revisions').map((revisions) => revisions?.keep)) },
    scale: {
      min: last(values('scale').map((scale) => scale?.min)),
      max: last(values('scale').map((scale) => scale?.max)),
      initial: last(values('scale').map((scale) => scale?.initial)),
    },
  };
}

/** An exact rule that keeps its app running against a pattern, and doesn't say why. `validate` warns of it. */
export function unexplainedException({ rules }: Wish): { own: Rule; pattern: Rule } | undefined {
  const own = rules.findLast(({ state }) => state);
  const pattern = rules.findLast((rule) => rule.state && !isExact(rule));
  if (!own || !isExact(own) || own.state !== 'running' || own.schedule || own.reason) return undefined;
  return pattern && (pattern.state !== 'running' || pattern.schedule) ? { own, pattern } : undefined;
}

/** Weakest first. */
export function matchingRules(state: DesiredState, app: AppIdentity): Rule[] {
  const candidates = [...state.patterns, ...(state.named.get(app.name) ?? [])];
  return candidates.filter((rule) => rule.matches(app) && inNamespace(rule, app));
}

/** An override with `from` is only planned, until a tick removes that field. */
export function inForce({ overrides }: Rule): Override[] {
  return overrides.filter(({ from }) => from === undefined);
}

/** A reason counts only if it can't have been given for another state, or for a schedule. */
function reasonFor(decided: AppState | undefined, rule: Rule): string | undefined {
  const layers = [...(rule.schedule ? [] : [rule]), ...inForce(rule)];
  return last(layers.filter(({ state = decided }) => state === decided).map(({ reason }) => reason));
}

/** A later `wake` that replaces `anyone` cancels `warm` too. A `warm` that never had `anyone` stays, to be refused. */
function warmIn(layers: readonly Settings[]): number | undefined {
  const wakes = layers.map(({ wake }) => wake);
  const withWarm = layers.findLast(({ warm }) => warm !== undefined);
  const wasOpenStop = withWarm?.wake ? withWarm.wake === 'anyone' : wakes.includes('anyone');
  return wasOpenStop && last(wakes) !== 'anyone' ? undefined : withWarm?.warm;
}

function last<T>(values: readonly (T | undefined)[]): T | undefined {
  return values.findLast((value) => value !== undefined);
}

function inNamespace({ namespace, place }: Rule, app: AppIdentity): boolean {
  if (namespace === undefined || namespace === '*') return true;
  if (app.namespace === undefined) {
    const cause = `this rule is for the namespace "${namespace}", but the manifest of "${app.name}" names none`;
    const fix = 'Say where it is deployed with -n NAMESPACE, or take the namespace off the rule.';
    fail('unknown-namespace', cause, fix, place);
  }
  return isGlob(namespace) ? globMatcher(namespace)(app.namespace) : namespace === app.namespace;
}
