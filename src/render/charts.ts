// What kpark knows of a HelmRelease's chart: the objects that decide whether a stop keeps its promises. The checks on
// callers cover those too, though no rule can change them.

import { PATH } from '../base/knative/service.js';
import { nameOf, namespaceOf, qualifiedName, typeOf } from '../base/kube/object.js';
import { type Data, type DataMap, isList, isMap, type Path, textAt, withValue } from '../base/values.js';
import { ALL_FOLLOWER_KINDS } from '../kinds/all.js';
import type { AppDecision, FollowerKind } from '../kinds/kind.js';
import { KNATIVE_SERVICE } from '../kinds/knative-service/kind.js';
import { type Found, type Inventory, sortInto } from './scan.js';

/** The objects of each chart that could be read, by the `chartKeyOf` of its HelmRelease. */
export type Charts = Readonly<Record<string, readonly DataMap[]>>;

const NAMESPACE = ['metadata', 'namespace'];
const IDENTITY = [['apiVersion'], ['kind'], ['metadata', 'name'], NAMESPACE];

export function chartKeyOf(helmRelease: DataMap): string {
  return qualifiedName({ name: nameOf(helmRelease), namespace: namespaceOf(helmRelease) });
}

export function chartOf(helmRelease: DataMap, charts: Charts): readonly DataMap[] | undefined {
  return Object.hasOwn(charts, chartKeyOf(helmRelease)) ? charts[chartKeyOf(helmRelease)] : undefined;
}

/** Where one of the chart's objects is deployed. Undefined for the HelmRelease's own namespace. */
export function namespaceIn(helmRelease: DataMap, object: DataMap = {}): string | undefined {
  return namespaceOf(object) ?? textAt(helmRelease, ['spec', 'targetNamespace']);
}

/** A built chart's Services and callers, with only the fields that a decision reads. A marker keeps these. */
export function outlineOf({ apps, followers }: Inventory): DataMap[] {
  const services = apps.filter(({ kind }) => kind === KNATIVE_SERVICE);
  return [
    ...services.map(({ manifest }) => withOnly(manifest.data, [...IDENTITY, PATH.traffic, PATH.target])),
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
