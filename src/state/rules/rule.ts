import { fail } from '../../base/diagnostics/diagnostic.js';
import { qualifiedName } from '../../base/kube/object.js';
import { parseSelector, selects } from '../../base/kube/selector.js';
import { checkOverride, checkSchedule } from '../calendar/check.js';
import type { AppIdentity, AppState, Override, PlaceOf, Rule, RuleFields } from '../types.js';
import { globMatcher, isGlob } from './glob.js';
import { checkFieldsOfKinds, DEFAULT_KIND, kindsOf } from './kinds.js';

// Flux or envsubst fills these in after kpark has run, so the manifest holds the same text as the rule.
const PLACEHOLDER = /\$\{[^}]+\}|\$\([^)]+\)|\$\w+/g;
const WILDCARD = /[*?]|\[[!^]?[a-z\d.-]+\]/g;
const LABEL = /^[a-z\d](?:[a-z\d-]*[a-z\d])?$/;
const LONGEST_LABEL = 63;

/** Checks what the schema can't, and prepares the rule for matching. */
export function buildRule(written: RuleFields, index: number, placeOf: PlaceOf): Rule {
  const { override = [], ...fields } = written;
  const { kind, state, schedule, scale } = fields;
  const rule: Rule = {
    index,
    place: placeOf(),
    placeOf,
    matches: matcher(fields, placeOf),
    overrides: [override].flat().map((each) => ({ ...each, state: readState(each.state) })),
    ...fields,
    ...(state && { state: readState(state) }),
    ...(schedule && { schedule: { ...schedule, timeZone: schedule.timeZone ?? 'UTC' } }),
  };
  checkNames(fields, placeOf);
  checkFieldsOfKinds(fields, placeOf);
  if (scale?.min !== undefined && scale.max !== undefined && scale.min > scale.max) {
    fail('bad-scale', 'scale.min is above scale.max', 'Lower min, or raise max.', placeOf('scale'));
  }
  for (const [position, each] of rule.overrides.entries()) {
    const placeIn: PlaceOf = (...path) =>
      placeOf('override', ...(Array.isArray(override) ? [position] : []), ...path);
    checkOverride(each, placeIn);
    checkFieldsOfKinds({ ...each, kind }, placeIn);
  }
  if (rule.schedule) checkSchedule(rule.schedule, (...path) => placeOf('schedule', ...path));
  if (rule.schedule && rule.state === 'absent') {
    const fix = 'To have the app deleted, remove the schedule, or use "override: {state: absent}".';
    fail('bad-schedule', 'the next tick would overwrite "absent"', fix, placeOf('state'));
  }
  return rule;
}

/** A rule as people refer to it. */
export function describeRule({ kind, name, selector, namespace }: RuleFields): string {
  const kinds = kindsOf({ kind }).join(' or ');
  const prefix = kinds === DEFAULT_KIND ? '' : `${kinds} `;
  const chosen = [name, selector].filter((part) => part !== undefined).join(' with ');
  if (namespace === undefined) return prefix + chosen;
  return prefix + (selector === undefined ? `${namespace}/${chosen}` : `${chosen} in ${namespace}`);
}

export function describeOverride({ state, from, until }: Override): string {
  return [state, from && `from ${from}`, until && `until ${until}`].filter(Boolean).join(' ');
}

// Flyte's "active" and "started" mean running.
function readState(word: string): AppState {
  const state = word.toLowerCase();
  return state === 'stopped' || state === 'absent' ? state : 'running';
}

function matcher({ kind, name, selector }: RuleFields, placeOf: PlaceOf): Rule['matches'] {
  if (name === undefined && selector === undefined) {
    const fix = 'Add one; name: "*" matches every app.';
    fail('bad-state', 'the rule has no name and no selector', fix, placeOf());
  }
  const matchesName =
    name === undefined || !isGlob(name) ? (other: string) => (name ?? other) === other : globMatcher(name);
  const requirements = selector === undefined ? [] : parseSelector(selector, placeOf('selector'));
  const kinds = kindsOf({ kind });
  return (app) =>
    kinds.includes(app.kind ?? DEFAULT_KIND) && matchesName(app.name) && selects(requirements, app.labels);
}

/** Refuses a name or a namespace that nothing can have, since its rule would silently match nothing. */
function checkNames(rule: RuleFields, placeOf: PlaceOf): void {
  const { name, namespace } = rule;
  const mayHaveDots = kindsOf(rule).some((kind) => kind !== 'Service');
  const fix = `Use at most ${LONGEST_LABEL} lower-case letters, digits and inner "-", or a glob with *, ? and [a-z]. A rule takes one "name" and one "namespace".`;
  if (name !== undefined && !(mayHaveDots ? name.split('.') : [name]).every(canBeLabel)) {
    fail('bad-state', `no app can be called "${name}"`, fix, placeOf('name'));
  }
  if (namespace !== undefined && !canBeLabel(namespace)) {
    fail('bad-state', `no namespace can be called "${namespace}"`, fix, placeOf('namespace'));
  }
}

function canBeLabel(text: string): boolean {
  const example = text.replace(PLACEHOLDER, '*');
  const shortest = example.replaceAll('*', '').replace(WILDCARD, 'x');
  return shortest.length <= LONGEST_LABEL && LABEL.test(example.replace(WILDCARD, 'x'));
}

/** What tells one app from every other. */
export function appKey(app: Pick<AppIdentity, 'kind' | 'namespace' | 'name'>): string {
  return `${app.kind ?? DEFAULT_KIND} ${qualifiedName(app)}`;
}
