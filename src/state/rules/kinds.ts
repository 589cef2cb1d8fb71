import { fail, type Place } from '../../base/diagnostics/diagnostic.js';
import type { AppKindName, Rule, RuleFields, Settings, StopSettings, Wake } from '../types.js';

type Field = keyof Settings | 'override';

/** The kind of a rule or an app that names none: a Knative Service. */
export const DEFAULT_KIND: AppKindName = 'Service';

const COMMON: readonly Field[] = ['state', 'reason', 'schedule', 'override', 'wake', 'warm', 'events'];
const FIELDS: Readonly<Record<AppKindName, readonly Field[]>> = {
  Service: [...COMMON, 'revisions', 'visibility', 'scale', 'domainMappings'],
  InferenceService: COMMON,
  InferenceGraph: COMMON,
  LLMInferenceService: COMMON,
  HelmRelease: [...COMMON, 'revisions', 'domainMappings'],
};

/** The kinds of app that a rule matches. */
export function kindsOf({ kind = DEFAULT_KIND }: Pick<RuleFields, 'kind'>): readonly AppKindName[] {
  return typeof kind === 'string' ? [kind] : kind;
}

/** The shortest way to write these kinds in a rule. */
export function kindField(kinds: readonly AppKindName[]): RuleFields['kind'] {
  return kinds.length === 1 ? kinds[0] : kinds;
}

export function takesField(kind: AppKindName, field: Field): boolean {
  return FIELDS[kind].includes(field);
}

export function hasSettings(rule: Rule): boolean {
  return FIELDS.Service.some((field) =>
    field === 'override' ? rule.overrides.length > 0 : rule[field] !== undefined,
  );
}

/** What `wake` comes to for these kinds. A model has no stop that only the cluster can wake. */
function wakeFor(kinds: readonly AppKindName[], wake: Wake | undefined): Wake | undefined {
  const hasPrivateStop = kinds.includes('Service') || kinds.includes('HelmRelease');
  return wake === 'in-cluster' && !hasPrivateStop ? 'never' : wake;
}

/** The fields that mean nothing for any of these kinds. */
function unusedFields(kinds: readonly AppKindName[]): Field[] {
  return FIELDS.Service.filter((field) => !kinds.some((kind) => takesField(kind, field)));
}

/** What these kinds make of the settings of a stop. Each field that they don't take, of a stop or not, is undefined. */
export function settingsFor(kinds: readonly AppKindName[], given: StopSettings): StopSettings {
  const { domainMappings, wake, warm, events } = given;
  const unused = Object.fromEntries(unusedFields(kinds).map((field) => [field, undefined]));
  return { domainMappings, wake: wakeFor(kinds, wake), warm, events, ...unused };
}

/** Refuses a field that means nothing for any of the rule's kinds. */
export function checkFieldsOfKinds(rule: RuleFields, placeOf: (field: Field) => Place): void {
  const kinds = kindsOf(rule);
  const refuse = (written: string, field: Field, fix: string): never =>
    fail('bad-state', `"${written}" means nothing for the kind ${kinds.join(' or ')}`, fix, placeOf(field));
  if (wakeFor(kinds, rule.wake) !== rule.wake)
    refuse(`wake: ${rule.wake}`, 'wake', 'Write "anyone" or "never".');
  const useless = unusedFields(kinds).find((field) => rule[field] !== undefined);
  if (useless === undefined) return;
  const taken = new Set(kinds.flatMap((kind) => FIELDS[kind]));
  refuse(useless, useless, `Remove it. This rule can have: ${[...taken].join(', ')}.`);
}
