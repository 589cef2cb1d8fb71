import { type Diagnostic, error, Failure, warning } from '../../base/diagnostics/diagnostic.js';
import type { Named } from '../../base/kube/object.js';
import type { DataMap } from '../../base/values.js';
import { PARENT_KINDS } from '../../kinds/all.js';
import { HELM_RELEASE_LABEL } from '../../kinds/helm-release/live.js';
import { isOwnedBy } from '../../kinds/ownership.js';
import { globMatcher } from '../../state/rules/glob.js';
import { kindsOf } from '../../state/rules/kinds.js';
import type { AppKindName, DesiredState } from '../../state/types.js';
import { type Fleet, servicesAndParents } from '../fleet/fleet.js';
import { namesOf } from '../fleet/identity.js';
import { coversKind, type Scope, shownKinds } from '../fleet/scope.js';
import type { DeclaredApp } from './declared-apps.js';

/** What a command asks of the cluster. */
export interface Question {
  readonly scope: Scope;
  readonly state?: DesiredState | undefined;
  /** The user chose the scope's kinds. Otherwise a parent is listed only if a rule is about it. */
  readonly kindsAreChosen?: boolean;
  /** If it is about these apps alone, each with a state file of its own. */
  readonly declared?: readonly DeclaredApp[];
}

interface Reachable extends Named {
  readonly manifest: DataMap;
  readonly helmRelease?: Named | undefined;
}

/**
 * Without `chosen` kinds, it is about Knative Services, and about the parents' kinds that a rule names.
 * A wait for a state file is about every parent, since a start leaves neither a rule nor a mark.
 */
export function withKinds(
  { scope, state }: Question,
  chosen: readonly AppKindName[] | undefined,
  isWait = false,
): Question {
  const ruled = (state?.rules ?? [])
    .flatMap(kindsOf)
    .filter((kind) => PARENT_KINDS.some(({ name }) => name === kind));
  const kinds = chosen ?? ['Service', ...new Set(ruled)];
  const withParents = isWait && state !== undefined && !chosen;
  return {
    scope: { ...scope, kinds, withHelmReleases: state !== undefined, withParents },
    state,
    kindsAreChosen: chosen !== undefined,
  };
}

/**
 * A state file with a `spec.source.namespace` is about that namespace. Other teams' apps, and the same app in
 * another environment, may well match its rules, which no render ever applies to them.
 */
function reachesNamespace({ source, rules }: DesiredState, namespace: string): boolean {
  if (source.namespace === undefined || source.namespace === namespace) return true;
  return rules.some((rule) => rule.namespace !== undefined && globMatcher(rule.namespace)(namespace));
}

/** The state file, or undefined if this live app is in a namespace that the file isn't about. */
export function stateFor(app: Reachable, state: DesiredState | undefined): DesiredState | undefined {
  if (!state || isOwnedBy(state, app.manifest)) return state;
  const objects = app.helmRelease ? [app, app.helmRelease] : [app];
  return objects.some(({ namespace }) => reachesNamespace(state, namespace)) ? state : undefined;
}

export function otherNamespaceWarnings({ namespace }: Scope, state: DesiredState | undefined): Diagnostic[] {
  if (!state || namespace === undefined || reachesNamespace(state, namespace)) return [];
  const own = state.source.namespace;
  const message = `the state file is for the namespace "${own}", so in "${namespace}" it counts only for apps that it has marked`;
  return [warning('other-namespace', message, `Add -n ${own}, or -A.`)];
}

/** Fails if the user named an app that won't appear, or chose a kind that the account may not list. */
export function requireAnswerable(fleet: Fleet, question: Question): void {
  requireChosenKinds(fleet, question);
  const present = new Set(namesOf(servicesAndParents(fleet)));
  const absent = (question.scope.names ?? []).filter((name) => !present.has(name));
  const mistakes = absent.flatMap((name) => mistakeIn(name, question) ?? []);
  if (mistakes.length > 0) throw new Failure(mistakes);
}

export function requireChosenKinds(fleet: Fleet, { kindsAreChosen }: Question): void {
  if (kindsAreChosen && fleet.forbidden.length > 0) throw new Failure(forbiddenKindErrors(fleet));
}

export function forbiddenKindErrors({ forbidden }: Fleet): Diagnostic[] {
  return PARENT_KINDS.filter(({ name }) => forbidden.includes(name)).map(({ name, live: { api } }) => {
    const fix = `Allow list and watch on ${api.plural}.${api.group}.`;
    return error('forbidden', `this account may not list ${name}s`, fix);
  });
}

/** A warning for each kind that a rule names, and that the account can't see. */
export function forbiddenKindWarnings(fleet: Fleet): Diagnostic[] {
  return forbiddenKindErrors(fleet).map(({ message, hint }) =>
    warning('partial-view', `${message}, so they are left out`, hint),
  );
}

/** The kinds that the rules give to this exact name, if the scope has an object of none of them. */
export function kindsOutOfScope(name: string, { scope, state }: Question): AppKindName[] {
  const kinds = (state?.named.get(name) ?? []).flatMap(kindsOf);
  return kinds.some((kind) => kind !== 'HelmRelease' && coversKind(scope, kind)) ? [] : kinds;
}

function mistakeIn(name: string, question: Question): Diagnostic | undefined {
  const { scope, state } = question;
  const [kind] = kindsOutOfScope(name, question);
  if (kind) {
    const hint =
      kind === 'HelmRelease'
        ? `Choose its Services with "-l ${HELM_RELEASE_LABEL.name}=${name}".`
        : `Ask for it with "kpark status ${name} --kind ${kind}".`;
    return error('unknown-app', `the state file's "${name}" is of the kind ${kind}`, hint);
  }
  // A state file may be about to bring it.
  if (state && (scope.namespace === undefined || reachesNamespace(state, scope.namespace))) return undefined;
  const what = shownKinds(scope).join(' or ');
  const where = scope.namespace === undefined ? 'any namespace' : `the namespace "${scope.namespace}"`;
  const hint =
    'Check the name and -n, or list the apps with "kpark status -A". Add --kind for those of KServe.';
  return error('unknown-app', `no ${what} "${name}" is in ${where}`, hint);
}
