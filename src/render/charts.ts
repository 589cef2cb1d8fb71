// The checks on callers cover the objects of a HelmRelease's chart too, though no rule can change those.
import { TRAFFIC } from '../base/knative/service.js';
import { typeOf } from '../base/kube/object.js';
import { type Data, type DataMap, isList, isMap, type Path, withValue } from '../base/values.js';
import { ALL_FOLLOWER_KINDS } from '../kinds/all.js';
import { namespaceIn } from '../kinds/helm-release/chart.js';
import type { AppDecision, FollowerKind } from '../kinds/kind.js';
import { KNATIVE_SERVICE } from '../kinds/knative-service/kind.js';
import { TARGET } from '../kinds/knative-service/seal.js';
import { type Found, type Inventory, sortInto } from './scan.js';

const NAMESPACE = ['metadata', 'namespace'];
const IDENTITY = [['apiVersion'], ['kind'], ['metadata', 'name'], NAMESPACE];

/** A built chart's Services and callers, with only the fields that a decision reads. A marker keeps these. */
export function outlineOf({ apps, followers }: Inventory): DataMap[] {
  const services = apps.filter(({ kind }) => kind === KNATIVE_SERVICE);
  return [
    ...services.map(({ manifest }) => withOnly(manifest.data, [...IDENTITY, TRAFFIC, TARGET])),
    ...followers.flatMap(({ kind, manifest: { data } }) => {
      const paths = (kind.destinationsOf?.(data) ?? []).map(({ path }) => path);
      // Without its gateways, a VirtualService would pass for one of the mesh.
      return paths.length > 0 ? [withOnly(data, [...IDENTITY, ...paths, ['spec', 'gateways']])] : [];
    }),
  ].filter(isMap);
}

function withOnly(data: Data, paths: readonly Path[]): Data {
  if (paths.some((path) => path.length === 0)) return data;
  const kept = ([step, value]: readonly [string | number, Data]): [string | number, Data][] => {
    const below = paths.filter(([first]) => first === step).map((path) => path.slice(1));
    return below.length > 0 ? [[step, withOnly(value, below)]] : [];
  };
  if (isList(data)) return [...data.entries()].flatMap(kept).map(([, item]) => item);
  return isMap(data) ? Object.fromEntries(Object.entries(data).flatMap(kept)) : data;
}

/** A finding about a chart's object points at the HelmRelease. The object is dropped when the HelmRelease is. */
export function followersInChart({ chart = [], source, app, result }: AppDecision): Found<FollowerKind>[] {
  const manifests = chart.map((object) => ({
    type: typeOf(object),
    data: withValue(object, NAMESPACE, namespaceIn(source, object) ?? app.namespace),
    place: app.place,
    placeOf: () => app.place,
  }));
  return sortInto(ALL_FOLLOWER_KINDS, manifests).map(({ kind: { ledger, follow, ...kind }, manifest }) => ({
    kind: result ? kind : { ...kind, follow: () => undefined },
    manifest,
  }));
}
