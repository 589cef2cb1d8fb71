import { mayShareNamespace, nameOf, namespaceOf } from '../base/kube/object.js';
import { groupBy } from '../base/values.js';
import { type App, type Caller, isCalledPrivate } from '../kinds/app.js';
import { isSink } from '../kinds/event-senders.js';
import type {
  AppDecision,
  FollowerDecision,
  FollowerKind,
  Link,
  PrivateDestination,
  PublicDestination,
  Surroundings,
} from '../kinds/kind.js';
import { isManaged } from '../kinds/ledger.js';
import { hostOf, publicUrlFinder } from '../kinds/public-urls.js';
import { DEFAULT_KIND } from '../state/rules/kinds.js';
import type { Found } from './scan.js';

/** A follower may stand anywhere in the input, before its app or in another file. */
export function decideFollowers(
  followers: readonly Found<FollowerKind>[],
  appDecisions: readonly AppDecision[],
  surroundings: Surroundings,
): FollowerDecision[] {
  if (followers.length === 0) return [];
  const apps = appDecisions.map(({ app }) => app);
  const appsAt = appFinder(apps);
  const decide = ({ kind, manifest }: Found<FollowerKind>, publicLinks: PublicLinks): FollowerDecision => {
    const from = namespaceOf(manifest.data) ?? surroundings.namespace;
    const links = (kind.destinationsOf?.(manifest.data) ?? []).flatMap((destination) =>
      'url' in destination
        ? publicLinks(destination, from)
        : appsAt(destination, from).map((app): Link => ({ app, path: destination.path })),
    );
    const follower = { manifest, links, ...surroundings };
    return { kind, result: kind.follow ? kind.follow(follower) : manifest.data, ...follower };
  };

  // DomainMappings come first, since other followers may reach an app through one.
  const mappings = new Map(
    followers.filter(({ kind }) => kind.role === 'domain').map((found) => [found, decide(found, () => [])]),
  );
  const publicLinks = publicLinkFinder([...mappings.values()], apps, surroundings.state.urlTemplate);
  return followers.map((found) => mappings.get(found) ?? decide(found, publicLinks));
}

type PublicLinks = (destination: PublicDestination, from: string | undefined) => Link[];

function publicLinkFinder(
  mappings: readonly FollowerDecision[],
  apps: readonly App[],
  urlTemplate: string | undefined,
): PublicLinks {
  const byDomain = groupBy(mappings, ({ manifest }) => hostOf(nameOf(manifest.data)));
  let appsAtUrl: ((url: string) => App[]) | undefined;
  return ({ url, ref, path }, from) => {
    const namespace = ref && (ref.namespace ?? from);
    const mapped = (byDomain.get(hostOf(url)) ?? []).filter(({ manifest }) =>
      mayShareNamespace(namespace, namespaceOf(manifest.data)),
    );
    if (ref || mapped.length > 0)
      return mapped.flatMap(({ links, result }) =>
        links.map(({ app }) => ({ app, path, isCutOff: !result })),
      );
    appsAtUrl ??= publicUrlFinder(apps, urlTemplate);
    const losesUrl = (app: App): boolean => app.wake === 'in-cluster' || isCalledPrivate(app);
    return appsAtUrl(url).map((app) => ({ app, path, isCutOff: losesUrl(app) }));
  };
}

/** Adds to each app what leads to it. */
export function withCallers(
  apps: readonly AppDecision[],
  followers: readonly FollowerDecision[],
): AppDecision[] {
  const byApp = groupBy(followers.flatMap(asCallers), ({ app }) => app);
  return apps.map((decision) => {
    const callers = byApp.get(decision.app)?.map(({ caller }) => caller);
    return callers ? { ...decision, app: { ...decision.app, callers } } : decision;
  });
}

function asCallers(decision: FollowerDecision): { app: App; caller: Caller }[] {
  const { role, ledger, follow } = decision.kind;
  const { type, data, place, placeOf } = decision.manifest;
  if (!role) return [];
  return [...groupBy(decision.links, ({ app }) => app)].map(([app, links]) => ({
    app,
    caller: {
      kind: type.kind ?? '',
      name: nameOf(data),
      place,
      placeOfLink: () => placeOf(links[0].path),
      role,
      fate: fateOf(decision),
      isCutOff: links.some(({ isCutOff }) => isCutOff),
      canPause:
        ledger !== undefined && app.state !== 'running' && app.wake !== 'anyone' && links.some(isSink),
      canDrop: role === 'domain' && follow !== undefined,
    },
  }));
}

function fateOf({ kind: { ledger }, result }: FollowerDecision): Caller['fate'] {
  if (!result) return 'dropped';
  return ledger && isManaged(ledger, result) ? 'paused' : 'kept';
}

function appFinder(
  apps: readonly App[],
): (destination: PrivateDestination, from: string | undefined) => App[] {
  const byName = groupBy(
    apps.flatMap((app) => app.addresses.map(({ name, namespace }) => ({ app, name, namespace }))),
    ({ name }) => name,
  );
  return ({ name, namespace: stated, kind, isDoubtful }, from) => {
    const named = (byName.get(name) ?? []).filter(({ app }) => kind === undefined || app.kind === kind);
    const namespace = stated ?? from;
    const certain = named.filter((each) => each.namespace === namespace);
    const possible = named.filter((each) => each.namespace === undefined || namespace === undefined);
    const found = (certain.length > 0 || isDoubtful ? certain : possible).map(({ app }) => app);
    // Where a Knative Service has the name, a reference that names no other kind means that Service.
    const services = found.filter((app) => app.kind === DEFAULT_KIND);
    return services.length > 0 ? services : found;
  };
}
