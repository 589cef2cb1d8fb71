import { parseSelector, selects } from '../../base/kube/selector.js';
import type { DataMap } from '../../base/values.js';
import { HELM_RELEASE_KIND } from '../../kinds/helm-release/live.js';
import type { AppKindName, ParentKindName } from '../../state/types.js';
import type { Fleet } from './fleet.js';
import type { Named } from './identity.js';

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

export function readsParents(scope: Scope, kind: ParentKindName): boolean {
  return scope.withParents || coversKind(scope, kind);
}

export function coversServices(scope: Scope): boolean {
  return coversKind(scope, 'Service') || coversKind(scope, HELM_RELEASE_KIND);
}

export function narrowToScope(fleet: Fleet, scope: Scope): Fleet {
  const { namespace, names, selector } = scope;
  const wanted = names && new Set(names);
  const requirements = selector === undefined ? [] : parseSelector(selector);
  const isNamed = (app: Named): boolean =>
    (namespace === undefined || app.namespace === namespace) && (wanted?.has(app.name) ?? true);
  const isChosen = (app: Named & { labels: DataMap }): boolean =>
    isNamed(app) && selects(requirements, app.labels);
  return {
    apps: fleet.apps.filter(({ service }) => {
      const isOfHelmRelease = service.helmRelease !== undefined || service.stoppedWith !== undefined;
      return (
        isChosen(service) && (coversKind(scope, 'Service') || (isOfHelmRelease && coversServices(scope)))
      );
    }),
    // Under a selector, a Revision without a Service is most likely one of an app that wasn't selected.
    strays: fleet.strays.filter(
      (stray) => selector === undefined && isNamed({ ...stray, name: stray.service }),
    ),
    parents: fleet.parents.filter(({ parent }) => readsParents(scope, parent.kind) && isChosen(parent)),
    helmReleases: fleet.helmReleases,
    forbidden: fleet.forbidden,
  };
}
