import { parseSelector, selects } from '../../base/kube/selector.js';
import type { AppIdentity, AppKindName, ParentKindName } from '../../state/types.js';
import type { Fleet } from './fleet.js';
import type { Service } from './service.js';

/** Which apps a command is about. */
export interface Scope {
  /** Undefined for all namespaces. */
  readonly namespace: string | undefined;
  /** Undefined for any name. */
  readonly names?: readonly string[] | undefined;
  readonly selector?: string | undefined;
  /** Undefined for Knative Services alone. `HelmRelease` stands for the Services that one deploys. */
  readonly kinds?: readonly AppKindName[] | undefined;
  /** Whether to read the HelmReleases that deploy its Services. */
  readonly withHelmReleases?: boolean;
  /** Whether to read the parents of every other kind too, as far as the cluster and the account allow. */
  readonly withParents?: boolean;
}

export interface Paging {
  readonly limit?: number | undefined;
  readonly continue?: string | undefined;
}

export function coversKind({ kinds = ['Service'] }: Scope, kind: AppKindName): boolean {
  return kinds.includes(kind);
}

/** The kinds of the rows that `status` gives for the scope. */
export function shownKinds({ kinds = ['Service'] }: Scope): AppKindName[] {
  return kinds.map((kind) => (kind === 'HelmRelease' ? 'Service' : kind));
}

export function readsParents(scope: Scope, kind: ParentKindName): boolean {
  return scope.withParents || coversKind(scope, kind);
}

export function coversServices(scope: Scope): boolean {
  return coversKind(scope, 'Service') || coversKind(scope, 'HelmRelease');
}

/** Tells whether an app has the scope's namespace, names and labels, whatever its kind. */
export function chooserOf({ namespace, names, selector }: Scope): (app: AppIdentity) => boolean {
  const wanted = names && new Set(names);
  const requirements = selector === undefined ? [] : parseSelector(selector);
  return (app) =>
    (namespace === undefined || app.namespace === namespace) &&
    (wanted?.has(app.name) ?? true) &&
    selects(requirements, app.labels);
}

export function narrowToScope(fleet: Fleet, scope: Scope): Fleet {
  const isChosen = chooserOf(scope);
  const isOfChosenKind = ({ helmRelease, stoppedWith }: Service): boolean =>
    helmRelease || stoppedWith !== undefined ? coversServices(scope) : coversKind(scope, 'Service');
  // Under a selector, a Revision without a Service is most likely one of an app that wasn't selected.
  const strays = scope.selector === undefined ? fleet.strays : [];
  return {
    ...fleet,
    apps: fleet.apps.filter(({ service }) => isChosen(service) && isOfChosenKind(service)),
    strays: strays.filter(({ namespace, service }) => isChosen({ namespace, name: service, labels: {} })),
    parents: fleet.parents.filter(({ parent }) => readsParents(scope, parent.kind) && isChosen(parent)),
  };
}
