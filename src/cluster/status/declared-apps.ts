// `status -R`: the apps that a repository declares, each with the state file of its own target.

import { type Diagnostic, error, Failure, fail } from '../../base/diagnostics/diagnostic.js';
import { type Named, qualifiedName } from '../../base/kube/object.js';
import { groupBy } from '../../base/values.js';
import { type App, isShownUnasked } from '../../kinds/app.js';
import type { Decided } from '../../render/decide.js';
import { type Upcoming, upcomingFor } from '../../state/calendar/forecast.js';
import type { Instant } from '../../state/calendar/time.js';
import { appKey } from '../../state/rules/rule.js';
import type { AppKindName, DesiredState } from '../../state/types.js';
import type { Fleet } from '../fleet/fleet.js';
import { chooserOf, type Scope } from '../fleet/scope.js';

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
  const isChosen = chooserOf(asked);
  const isOfChosenKind = (app: App): boolean =>
    asked.kinds?.includes(app.kind) ?? (isShownUnasked(app) || asked.names !== undefined);
  const declared = targets.flatMap(({ name: target, decided, hasStateFile }) => {
    // The manifests say which apps the file is for, wherever they are.
    const state = hasStateFile ? { ...decided.state, source: {} } : undefined;
    return decided.apps.flatMap((own) => {
      const app = { ...own, namespace: own.namespace ?? defaultNamespace };
      const next = upcomingFor(decided.state, own, now);
      return isOfChosenKind(app) && isChosen(app) ? { app, target, state, next } : [];
    });
  });

  refuseAppsOfTwoTargets(declared);
  const unknown = asked.names?.find((name) => !declared.some(({ app }) => app.name === name));
  if (unknown) fail('unknown-app', `no target has an app "${unknown}"`, '"kpark list -R" shows the apps.');

  const kinds = new Set<AppKindName>(['Service', ...declared.map(({ app }) => app.kind)]);
  // A HelmRelease may deploy into another namespace than its own.
  const namespaces = new Set(
    declared.map(({ app }) => (app.kind === 'HelmRelease' ? undefined : app.namespace)),
  );
  const [namespace] = namespaces.size > 1 ? [] : namespaces.size === 1 ? namespaces : [defaultNamespace];
  const scope = { namespace, kinds: [...kinds], withHelmReleases: kinds.has('HelmRelease') };
  return { declared, scope };
}

/** Narrows the fleet to one declared app. For a HelmRelease, that includes the Services that it deploys. */
export function partFinder(fleet: Fleet): (app: App) => Fleet {
  const byOwnName = groupBy(fleet.apps, ({ service }) => service.name);
  const byHelmRelease = groupBy(fleet.apps, ({ service }) => service.helmRelease?.name);
  const none: Fleet = { ...fleet, apps: [], parents: [], helmReleases: [] };
  return ({ kind, name, namespace }) => {
    const isIt = (live: Named | undefined): boolean =>
      live?.name === name && (namespace ?? live.namespace) === live.namespace;
    if (kind === 'Service')
      return { ...none, apps: byOwnName.get(name)?.filter(({ service }) => isIt(service)) ?? [] };
    if (kind !== 'HelmRelease')
      return { ...none, parents: fleet.parents.filter(({ parent }) => parent.kind === kind && isIt(parent)) };
    const apps = byHelmRelease.get(name)?.filter(({ service }) => isIt(service.helmRelease)) ?? [];
    return { ...none, apps, helmReleases: fleet.helmReleases.filter(isIt) };
  };
}

// Two targets with the same app are most often for two clusters, and `status` reads only one.
function refuseAppsOfTwoTargets(declared: readonly DeclaredApp[]): void {
  const errors: Diagnostic[] = [];
  for (const copies of groupBy(declared, ({ app }) => appKey(app)).values()) {
    const paths = [...new Set(copies.map(({ target }) => `--path ${target}`))];
    const cause = `"${qualifiedName(copies[0].app)}" is in ${paths.length} targets`;
    const fix = `Choose this cluster's: ${paths.join(', or ')}`;
    if (paths.length > 1 && !errors.some(({ hint }) => hint === fix))
      errors.push(error('several-targets', cause, fix));
  }
  if (errors.length > 0) throw new Failure(errors);
}
