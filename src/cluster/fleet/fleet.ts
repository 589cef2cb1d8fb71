import { namesOfService } from '../../base/knative/references.js';
import { qualifiedName } from '../../base/kube/object.js';
import { groupBy, isMap } from '../../base/values.js';
import type { LiveHelmRelease } from '../../kinds/helm-release/live.js';
import type { AppKindName } from '../../state/types.js';
import { byName } from './identity.js';
import { type DomainMapping, type LiveObject, liveObjectsIn, type Parent } from './live-objects.js';
import type { Pod } from './pod.js';
import type { Revision } from './revision.js';
import type { Service } from './service.js';

/** A kind that the account may be unable to list, without that failing the command. */
export type OptionalKind = 'Pod' | 'DomainMapping';
export type UnseenKind = OptionalKind | AppKindName;

/** What a cluster held. The output of `kubectl get ksvc,revisions,pods,domainmappings -o json` is one. */
export interface Snapshot {
  /** Kubernetes objects. Those of other kinds are ignored. */
  readonly items: readonly unknown[];
  /** Kinds that couldn't be listed, as opposed to being empty. No app is called stopped without them. */
  readonly unseen?: readonly OptionalKind[];
}

/** A Service, with all that belongs to it. */
export interface LiveApp {
  readonly service: Service;
  readonly revisions: readonly Revision[];
  readonly pods: readonly Pod[];
  readonly mappings: readonly DomainMapping[];
  /** The HelmRelease that deploys it, if that was read. */
  readonly helmRelease?: LiveHelmRelease | undefined;
  readonly unseen: readonly OptionalKind[];
}

/** A parent, with its pods. They are undefined if they couldn't be listed. */
export interface LiveParent {
  readonly parent: Parent;
  readonly pods: readonly Pod[] | undefined;
}

export interface Fleet {
  /** In order of namespace and name. */
  readonly apps: readonly LiveApp[];
  /** Revisions whose Service wasn't seen. */
  readonly strays: readonly Revision[];
  readonly parents: readonly LiveParent[];
  /** All that were read, whatever the scope. */
  readonly helmReleases: readonly LiveHelmRelease[];
  /** The parents' kinds that the account may not list. */
  readonly forbidden: readonly AppKindName[];
}

export function fleetOf({ items, unseen = [] }: Snapshot): Fleet {
  const objects = items.filter(isMap).flatMap(liveObjectsIn);
  const podsLeftOut =
    !objects.some((object) => object.kind === 'Pod' && object.ownerKind === 'Service') &&
    objects.some((object) => object.kind === 'Revision' && object.readyReplicas > 0);
  return assembleFleet(objects, podsLeftOut ? [...unseen, 'Pod'] : unseen);
}

/** Of two objects of the same kind and name, the later counts. */
export function assembleFleet(objects: readonly LiveObject[], unlisted: readonly UnseenKind[]): Fleet {
  const families = groupBy(objects, familyOf);
  const membersOf = (key: string): LiveObject[] => {
    const distinct = new Map(families.get(key)?.map((member) => [`${member.kind}/${member.name}`, member]));
    return [...distinct.values()].sort(byName);
  };
  const releases = objects.filter((object) => 'targetNamespace' in object);
  const helmReleases = new Map(releases.map((release) => [qualifiedName(release), release]));
  const unseen = (['Pod', 'DomainMapping'] as const).filter((kind) => unlisted.includes(kind));

  const apps: LiveApp[] = [];
  const strays: Revision[] = [];
  const parents: LiveParent[] = [];
  for (const members of [...families.keys()].map(membersOf)) {
    const service = members.find((member) => member.kind === 'Service');
    const parent = members.find((member) => 'settings' in member);
    const revisions = members.filter((member) => member.kind === 'Revision');
    const pods = members.filter((member) => member.kind === 'Pod');
    if (service) {
      const mappings = addressKeysOf(service)
        .flatMap(membersOf)
        .filter((member) => member.kind === 'DomainMapping');
      const helmRelease = service.helmRelease && helmReleases.get(qualifiedName(service.helmRelease));
      apps.push({ service, revisions, pods, mappings, helmRelease, unseen });
    } else if (parent) parents.push({ parent, pods: unseen.includes('Pod') ? undefined : pods });
    else strays.push(...revisions);
  }
  return {
    apps: apps.sort((a, b) => byName(a.service, b.service)),
    strays: strays.sort(byName),
    parents,
    helmReleases: [...helmReleases.values()],
    forbidden: unlisted.filter((kind) => kind !== 'Pod' && kind !== 'DomainMapping'),
  };
}

/** The fleet's apps, of every kind. */
export function servicesAndParents({ apps, parents }: Fleet): (Service | Parent)[] {
  return [...apps.map(({ service }) => service), ...parents.map(({ parent }) => parent)];
}

export function revisionNamed({ revisions }: LiveApp, name: string | undefined): Revision | undefined {
  return revisions.find((revision) => revision.name === name);
}

// A Service that is removed and created again has the same name, and other Revisions.
export function ownsRevision(service: Service, revision: Revision): boolean {
  return service.uid !== '' && revision.serviceUid === service.uid;
}

/** The key of the app that an object is, or belongs to. */
function familyOf(object: LiveObject): string {
  const { kind, namespace, name } = object;
  if (kind === 'Pod') return `${object.ownerKind}/${namespace}/${object.owner}`;
  return 'service' in object ? `Service/${namespace}/${object.service}` : `${kind}/${namespace}/${name}`;
}

function addressKeysOf({ namespace, name, wantedTraffic }: Service): string[] {
  const tags = wantedTraffic.flatMap(({ tag }) => tag || []);
  return namesOfService(name, tags).map((address) => `Service/${namespace}/${address}`);
}
