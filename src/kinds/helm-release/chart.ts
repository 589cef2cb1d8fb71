// What kpark knows of a release's chart: the objects that decide whether a stop keeps its promises.
import { SERVING_GROUP } from '../../base/knative/names.js';
import { isType, nameOf, namespaceOf, qualifiedName, typeOf } from '../../base/kube/object.js';
import { type DataMap, textAt } from '../../base/values.js';

/** By `chartKeyOf` each release whose chart could be read. */
export type Charts = Readonly<Record<string, readonly DataMap[]>>;

export function chartKeyOf(release: DataMap): string {
  return qualifiedName({ name: nameOf(release), namespace: namespaceOf(release) });
}

export function chartOf(release: DataMap, charts: Charts): readonly DataMap[] | undefined {
  return Object.hasOwn(charts, chartKeyOf(release)) ? charts[chartKeyOf(release)] : undefined;
}

export function servicesIn(chart: readonly DataMap[]): DataMap[] {
  return chart.filter((object) => isType(SERVING_GROUP, 'Service')(typeOf(object)));
}

/** Where one of the chart's objects is deployed. Undefined for the namespace of the release itself. */
export function namespaceIn(release: DataMap, object: DataMap = {}): string | undefined {
  return namespaceOf(object) ?? textAt(release, ['spec', 'targetNamespace']);
}
