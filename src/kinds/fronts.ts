// An Ingress or a route of the user's own reaches an app despite the cluster-local label. kpark never changes one.

import { SERVING_GROUP } from '../base/knative/names.js';
import { type Address, addressOfHost } from '../base/knative/references.js';
import { isPrivate } from '../base/knative/service.js';
import { isType } from '../base/kube/object.js';
import { type Data, type DataMap, listAt, type Path, textAt, valueAt } from '../base/values.js';
import type { FollowerKind } from './kind.js';

/** Reads the value at some path. `*` in a path stands for each item of a list. */
type Finder = readonly [path: string, read: (value: Data) => Address | undefined];

const byName = (value: Data): Address => ({ name: String(value), namespace: undefined });
const byHost = (value: Data): Address | undefined => addressOfHost(String(value));
// A generated Revision's name is its Service's and a number.
const byRevision = (value: Data): Address => byName(String(value).replace(/-[^-]*$/, ''));
const byBackendRef = (ref: Data): Address | undefined =>
  (textAt(ref, ['kind']) ?? 'Service') === 'Service'
    ? { name: textAt(ref, ['name']) ?? '', namespace: textAt(ref, ['namespace']) }
    : undefined;

// A route of the mesh only steers requests that are inside the cluster already.
const isMeshVirtualService = (route: DataMap): boolean =>
  listAt(route, ['spec', 'gateways']).every((gateway) => gateway === 'mesh');
const isMeshGatewayRoute = (route: DataMap): boolean => {
  const parents = listAt(route, ['spec', 'parentRefs']);
  return parents.length > 0 && parents.every((parent) => textAt(parent, ['kind']) === 'Service');
};

export const FRONTS: readonly FollowerKind[] = [
  front('networking.k8s.io', 'Ingress', () => false, [
    ['spec defaultBackend service name', byName],
    ['spec rules * http paths * backend service name', byName],
    ['metadata annotations nginx.ingress.kubernetes.io/upstream-vhost', byHost],
  ]),
  front(SERVING_GROUP, 'Route', isPrivate, [
    ['spec traffic * configurationName', byName],
    ['spec traffic * revisionName', byRevision],
  ]),
  front('networking.istio.io', 'VirtualService', isMeshVirtualService, [
    ['spec http * rewrite authority', byHost],
    ['spec http * route * destination host', byHost],
  ]),
  front('gateway.networking.k8s.io', 'HTTPRoute', isMeshGatewayRoute, [
    ['spec rules * backendRefs *', byBackendRef],
    ['spec rules * filters * urlRewrite hostname', byHost],
  ]),
  front('gateway.networking.k8s.io', 'GRPCRoute', isMeshGatewayRoute, [
    ['spec rules * backendRefs *', byBackendRef],
  ]),
  front('route.openshift.io', 'Route', () => false, [['spec to', byBackendRef]]),
];

function front(
  group: string,
  kind: string,
  isInternal: (object: DataMap) => boolean,
  finders: readonly Finder[],
): FollowerKind {
  return {
    covers: isType(group, kind),
    mention: group,
    role: 'front',
    destinationsOf: (object) =>
      (isInternal(object) ? [] : finders).flatMap(([pattern, read]) =>
        pathsOf(object, pattern).flatMap((path) => {
          const value = valueAt(object, path);
          const address = value !== undefined && read(value);
          return address ? { ...address, path } : [];
        }),
      ),
  };
}

function pathsOf(object: DataMap, pattern: string): Path[] {
  const below = (path: Path, step: string): Path[] =>
    step === '*' ? listAt(object, path).map((_, index) => [...path, index]) : [[...path, step]];
  return pattern.split(' ').reduce<Path[]>((paths, step) => paths.flatMap((path) => below(path, step)), [[]]);
}
