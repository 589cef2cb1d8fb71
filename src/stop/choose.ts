// Which apps of the input a choice means. It renders nothing, since the present rules may be what fails.
import { fail } from '../base/diagnostics/diagnostic.js';
import { nearest } from '../base/diagnostics/nearest.js';
import { listOf } from '../base/diagnostics/wording.js';
import { namespaceOf, qualifiedName } from '../base/kube/object.js';
import { appKindNamed, installsChart } from '../kinds/all.js';
import type { App } from '../kinds/app.js';
import { standingOf } from '../kinds/ownership.js';
import type { Inventory } from '../render/scan.js';
import { globMatcher } from '../state/rules/glob.js';
import { DEFAULT_KIND, kindField, kindsOf } from '../state/rules/kinds.js';
import { isExact, withRules } from '../state/rules/ranking.js';
import { appKey, buildRule, describeRule } from '../state/rules/rule.js';
import { APP_KINDS, type AppKindName, type DesiredState, type Rule } from '../state/types.js';
import type { Choice } from './order.js';

/** An app of the input, before any rule. */
export interface FoundApp extends Pick<App, 'kind' | 'name' | 'namespace' | 'labels' | 'unruled'> {
  /** Whether the source itself names the namespace, so that it is the same wherever that is rendered. */
  readonly namesNamespace: boolean;
}

/** What one target holds. Each is decided apart, as it is rendered. */
export interface Manifests {
  readonly inventory: Inventory;
  /** Of manifests that name none. It comes from outside the source, so another host may give another. */
  readonly namespace?: string | undefined;
  /** Of the Helm release that the manifests are. It comes from outside too. */
  readonly helmNamespace?: string | undefined;
  readonly sharesStateFile?: boolean;
}

/** A glob or a selector, as the one rule that it becomes. */
export interface Pattern {
  readonly fields: Pick<Rule, 'kind' | 'name' | 'selector' | 'namespace'>;
  readonly apps: readonly FoundApp[];
  /** Apps that fit, but for their kind. */
  readonly passedOver: readonly FoundApp[];
}

export interface Chosen {
  /** All the apps of the input. */
  readonly candidates: readonly FoundApp[];
  readonly named: readonly FoundApp[];
  readonly patterns: readonly Pattern[];
  /** Apps that a name or a pattern fits, but for their kind. */
  readonly passedOver: readonly FoundApp[];
}

/** One of a choice's names, with its selector and namespace. */
interface Term extends Pick<Rule, 'name' | 'selector' | 'namespace'> {
  readonly isQualified: boolean;
}

const WHERE_TO_LOOK = '"kpark list -R" shows the apps; --path says where the manifests are.';

export function appsFoundIn(target: Manifests, state: DesiredState): FoundApp[] {
  const { inventory, namespace, helmNamespace } = target;
  const noRules = withRules(state, []);
  return inventory.apps.map(({ kind, manifest: { data } }) => {
    const { identity, unruled } = standingOf(kind, data, noRules, namespace);
    const namesNamespace = ![undefined, helmNamespace].includes(namespaceOf(data));
    return { ...identity, kind: kind.name, unruled, namesNamespace };
  });
}

/** Fails unless each name means one app, and each pattern at least one. */
export function choose(choice: Choice, candidates: readonly FoundApp[]): Chosen {
  const { kinds } = choice;
  const terms = termsOf(choice);
  const named = terms.filter(isExact).flatMap((term) => findNamed(term, kinds, candidates));
  const names = new Set(kinds ? [] : named.map(qualifiedName));
  const namesakes = candidates.filter((app) => names.has(qualifiedName(app)) && !named.includes(app));
  const patterns = terms.filter((term) => !isExact(term)).map((term) => findPattern(term, kinds, candidates));
  return {
    candidates,
    named: [...new Map(named.map((app) => [appKey(app), app])).values()],
    patterns,
    passedOver: [...new Set([...namesakes, ...patterns.flatMap(({ passedOver }) => passedOver)])],
  };
}

/** Tells whether any part of the choice could mean an app, for a search through several targets. */
export function chooses(choice: Choice): Rule['matches'] {
  const tests = termsOf(choice).map((term) =>
    matcher(term, choice.kinds ?? (isExact(term) ? APP_KINDS : [DEFAULT_KIND])),
  );
  return (app) => tests.some((matches) => matches(app));
}

function termsOf({ names, selector, namespace }: Choice): Term[] {
  if (names.length === 0) return [{ selector, namespace, isQualified: false }];
  return names.map((given) => {
    const slash = given.indexOf('/');
    const isQualified = slash !== -1;
    const name = given.slice(slash + 1);
    return { name, selector, namespace: isQualified ? given.slice(0, slash) : namespace, isQualified };
  });
}

function matcher(term: Term, kinds: readonly AppKindName[]): Rule['matches'] {
  const { name, selector, namespace = '*' } = term;
  // A pattern must make a valid rule. A mistyped name is better told by the nearest one.
  const { matches } = buildRule({ kind: kinds, name: isExact(term) ? '*' : name, selector }, -1, () => ({}));
  const [hasName, inNamespace] = [globMatcher(name ?? '*'), globMatcher(namespace)];
  return (app) => matches(app) && hasName(app.name) && inNamespace(app.namespace ?? '');
}

/** Several only if `kinds` asks for several. */
function findNamed(term: Term, kinds: Choice['kinds'], candidates: readonly FoundApp[]): FoundApp[] {
  const { name, namespace } = term;
  const found = candidates
    .filter((app) => app.name === name && (kinds?.includes(app.kind) ?? true))
    .filter((app) => namespace === undefined || app.namespace === namespace);
  if (found.length === 0) {
    const cause = `no ${nounFor(kinds, candidates)} is called "${describeRule(term)}"`;
    fail('unknown-app', cause, fixForName(term, candidates));
  }
  const fullNames = new Set(found.map(qualifiedName));
  if (fullNames.size > 1) {
    const cause = `"${name}" could be ${[...fullNames].join(' or ')}`;
    fail('unknown-namespace', cause, 'Write NAMESPACE/NAME, or pass -n.');
  }
  const foundKinds = [...new Set(found.map(({ kind }) => kind))];
  // As in a rule, no kind means a Service where there is one.
  if (!kinds && foundKinds.includes(DEFAULT_KIND)) return found.filter(({ kind }) => kind === DEFAULT_KIND);
  if (!kinds && foundKinds.length > 1) {
    const cause = `"${name}" could be the ${foundKinds.join(' or the ')}`;
    fail('ambiguous-kind', cause, `Add ${kindFlags(foundKinds).join(' or ')}.`);
  }
  return found;
}

function fixForName({ name = '', namespace }: Term, candidates: readonly FoundApp[]): string {
  const namesakes = candidates.filter((app) => app.name === name);
  const here = namesakes.find((app) => namespace === undefined || app.namespace === namespace);
  if (here) return `For the ${here.kind} of that name, pass --kind ${here.kind}.`;
  if (namesakes.some((app) => app.namespace === undefined)) {
    return `Its manifest names no namespace. Write "${name}", or add -n ${namespace}.`;
  }
  const guess = namesakes[0]
    ? qualifiedName(namesakes[0])
    : nearest(name, new Set(candidates.map((app) => app.name)));
  return guess === undefined ? WHERE_TO_LOOK : `Did you mean "${guess}"?`;
}

function findPattern(term: Term, kinds: Choice['kinds'], candidates: readonly FoundApp[]): Pattern {
  const fitting = candidates.filter(matcher(term, APP_KINDS));
  const isOfKind = ({ kind }: FoundApp): boolean => kindsOf({ kind: kinds }).includes(kind);
  const [apps, others] = [fitting.filter(isOfKind), fitting.filter((app) => !isOfKind(app))];
  if (apps.length === 0) {
    const cause = `no ${nounFor(kinds ?? [DEFAULT_KIND], candidates)} matches "${describeRule(term)}"`;
    const flags = listOf(kindFlags(others.map(({ kind }) => kind)));
    fail('unknown-app', cause, flags ? `Apps of another kind do: pass ${flags}.` : WHERE_TO_LOOK);
  }

  // A rule with a namespace would need -n ever after, if the manifests name none.
  const needsNamespace =
    term.isQualified ||
    apps.every((app) => app.namesNamespace) ||
    candidates.some((app) => app.namespace !== term.namespace);
  // Most charts hold no Knative Service, so they are not worth a word.
  const passedOver = kinds ? [] : others.filter((app) => !installsChart(app));
  // Spelling the default out tells `validate` that the other kinds are meant to stay.
  const stated = kinds ?? (passedOver.length > 0 ? [DEFAULT_KIND] : undefined);
  const fields = {
    kind: stated && kindField(stated),
    name: term.name,
    selector: term.selector,
    namespace: needsNamespace ? term.namespace : undefined,
  };
  return { fields, apps, passedOver };
}

function nounFor(kinds: Choice['kinds'], candidates: readonly FoundApp[]): string {
  if (kinds) return kinds.map((kind) => appKindNamed(kind).noun).join(' or ');
  return candidates.every(({ kind }) => kind === DEFAULT_KIND) ? appKindNamed(DEFAULT_KIND).noun : 'app';
}

export function kindFlags(kinds: readonly AppKindName[]): string[] {
  return [...new Set(kinds)].map((kind) => `--kind ${kind}`);
}
