// Whether the autoscaler's series come from more than one cluster.
import { type Diagnostic, warning } from '../../base/diagnostics/diagnostic.js';
import { listOf } from '../../base/diagnostics/wording.js';
import { textAt } from '../../base/values.js';
import type { Series } from './prometheus.js';

/** No name is standard: there are `cluster`, `k8s_cluster_name`, `cluster_id` and others. */
const CLUSTER_LABEL = /cluster/i;

/** Two values of a cluster label mean two clusters only if both report at once, since a cluster can be renamed. */
export function clusterWarnings(origins: readonly Series[]): Diagnostic[] {
  const names = new Set(origins.flatMap(({ labels }) => Object.keys(labels)));
  for (const name of [...names].filter((each) => CLUSTER_LABEL.test(each))) {
    const valuesByTime = new Map<number, Set<string>>();
    for (const { labels, points } of origins) {
      for (const [time] of points)
        valuesByTime.set(time, (valuesByTime.get(time) ?? new Set()).add(textAt(labels, [name]) ?? ''));
    }
    // As a label changes, the old series linger for one more point.
    const [, values] = [...valuesByTime.values()].filter(({ size }) => size > 1);
    if (!values) continue;
    const matchers = [...values].sort().map((value) => `${name}=${JSON.stringify(value)}`);
    const cause = `Prometheus holds several clusters (${listOf(matchers)}), and apps with the same namespace and name are taken as one`;
    const fix = `Choose this cluster's series, as in --prometheus-selector '${matchers.at(-1)}'.`;
    return [warning('several-clusters', cause, fix)];
  }
  return [];
}
