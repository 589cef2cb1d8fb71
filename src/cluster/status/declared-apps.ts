// `status -R`: the apps that a repository declares, each with the state file of its own target.

import { error, Failure, fail } from '../../base/diagnostics/diagnostic.js';
import { qualifiedName } from '../../base/kube/object.js';
import { parseSelector, selects } from '../../base/kube/selector.js';
import { groupBy } from '../../base/values.js';
import { type App, isShownUnasked } from '../../kinds/app.js';
import { HELM_RELEASE_KIND } from '../../kinds/helm-release/live.js';
import type { Decided } from '../../render/decide.js';
import { type Upcoming, upcomingFor } from '../../state/calendar/forecast.js';
import type { Instant } from '../../state/calendar/time.js';
import { appKey } from '../../state/rules/rule.js';
import type { AppKindName, DesiredState } from '../../state/types.js';
import type { Fleet } from '../fleet/fleet.js';
import type { Named } from '../fleet/identity.js';
import type { Scope } from '../fleet/scope.js';

export interface DeclaredApp {
  /** Its namespace is undefined only if nothing tells it. An app of its name in any will then do. */
  readonly app: App;
  readonly target: string;
  /** Undefined if its target has no state file. */
  readonly state: DesiredState | undefined;
  readonly next: Upcoming | null;
}

export interface DeclaringTarget {
  readonly name: string;
  readonly decided: Decided;
  readonly hasStateFile: boolean;
}

/** The apps that `asked` chooses, and the smallest scope that holds them. Fails if an app is in two targets. */
export function declaredApps(
  targets: readonly DeclaringTarget[],
  asked: Scope,
  defaultNamespace: string | undefined,
  now: Instant,
): { declared: DeclaredApp[]; scope: Scope } {
  const requirements = asked.selector === undefined ? [] : parseSelector(asked.selector);
  const isAskedFor = (app: App): boolean =>
    (asked.kinds?.includes(app.kind) ?? (isShownUnasked(app) || asked.names !== undefined)) &&
    (asked.namespace === undefined || app.namespace === asked.namespace) &&
    (asked.names?.includes(app.name) ?? true) &&
    selects(requirements, app.labels);
  const declared = targets.flatMap(({ name: target, decided, hasStateFile }) => {
    // The manifests say which apps the file is for, wherever they are.
    const state = hasStateFile ? { ...decided.state, source: {} } : undefined;
    return decided.apps
      .map((app) => ({
        app: { ...app, namespace: app.namespace ?? defaultNamespace },
        next: upcomingFor(decided.state, app, now),
      }))
      .filter(({ app }) => isAskedFor(app))
      .map((each): DeclaredApp => ({ ...each, target, state }));
  });

  refuseAppsOfTwoTargets(declared);
  const unknown = asked.names?.find((name) => !declared.some(({ app }) => app.name === name));
  if (unknown) fail('unknown-app', `no target has an app "${unknown}"`, '"kpark list -R" shows the apps.');

  const kinds = new Set<AppKindName>(['Service', ...declared.map(({ app }) => app.kind)]);
  // A HelmRelease may deploy into another namespace than its own.
  const namespaces = new Set(
    declared.map(({ app }) => (app.kind === HELM_RELEASE_KIND ? undefined : app.namespace)),
  );
  const [namespace] = namespaces.size > 1 ? [] : namespaces.size === 1 ? namespaces : [defaultNamespace];
  return {
    declared,
    scope: { namespace, kinds: [...kinds], withHelmReleases: kinds.has(HELM_RELEASE_KIND) },
  };
}

/** Narrows the fleet to one declared app. For a HelmRelease, that includes the Services that it deploys. */
export function partFinder(fleet: Fleet): (declared: DeclaredApp) => Fleet {
  const apps = groupBy(fleet.apps, ({ service }) => service.name);
  const ofHelmReleases = groupBy(fleet.apps, ({ service }) => service.helmRelease?.name);
  return ({ app: { kind, name, namespace } }) => {
    const isIt = (live: Named | undefined): boolean =>
      live?.name === name && (namespace ?? live.namespace) === live.namespace;
    const services = kind === 'Service' ? apps.get(name)?.filter(({ service }) => isIt(service)) : undefined;
    const deployed =
      kind === HELM_RELEASE_KIND
        ? ofHelmReleases.get(name)?.filter(({ service }) => isIt(service.helmRelease))
        : undefined;
    return {
      ...fleet,
      apps: services ?? deployed ?? [],
      parents: fleet.parents.filter(({ parent }) => parent.kind === kind && isIt(parent)),
      helmReleases: kind === HELM_RELEASE_KIND ? fleet.helmReleases.filter(isIt) : [],
    };
  };
}

// Two targets with the same app are most often for two clusters, and `status` reads only one.
function refuseAppsOfTwoTargets(declared: readonly DeclaredApp[]): void {
  const repeated = [...groupBy(declared, ({ app }) => appKey(app)).values()]
    .map(([first, ...others]) => ({
      app: first.app,
      targets: [...new Set([first, ...others].map(({ target }) => target))],
    }))
    .filter(({ targets }) => targets.length > 1);
  const errors = [...groupBy(repeated, ({ targets }) => targets.join('\0')).values()].map(
    ([{ app, targets }]) =>
      error(
        'several-targets',
        `"${qualifiedName(app)}" is in ${targets.length} targets`,
        `Choose this cluster's: ${targets.map((target) => `--path ${target}`).join(', or ')}`,
      ),
  );
  if (errors.length > 0) throw new Failure(errors);
}
