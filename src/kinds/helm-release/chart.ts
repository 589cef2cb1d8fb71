// What kpark knows of a HelmRelease's chart: the objects that decide whether a stop keeps its promises.
import { SERVING_GROUP } from '../../base/knative/names.js';
import { isType, nameOf, namespaceOf, qualifiedName, typeOf } from '../../base/kube/object.js';
import { type DataMap, textAt } from '../../base/values.js';

/** The objects of each chart that could be read, by the `chartKeyOf` of its HelmRelease. */
export type Charts = Readonly<Record<string, readonly DataMap[]>>;

export function chartKeyOf(helmRelease: DataMap): string {
  return qualifiedName({ name: nameOf(helmRelease), namespace: namespaceOf(helmRelease) });
}

export function chartOf(helmRelease: DataMap, charts: Charts): readonly DataMap[] | undefined {
  return Object.hasOwn(charts, chartKeyOf(helmRelease)) ? charts[chartKeyOf(helmRelease)] : undefined;
}

export function servicesIn(chart: readonly DataMap[]): DataMap[] {
  return chart.filter((object) => isType(SERVING_GROUP, 'Service')(typeOf(object)));
}

/** Where one of the chart's objects is deployed. Undefined for the HelmRelease's own namespace. */
export function namespaceIn(helmRelease: DataMap, object: DataMap = {}): string | undefined {
  return namespaceOf(object) ?? textAt(helmRelease, ['spec', 'targetNamespace']);
}
