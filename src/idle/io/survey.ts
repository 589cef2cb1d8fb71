// What the labels of the autoscaler's series say about the Prometheus that holds them.
import { type Diagnostic, warning } from '../../base/diagnostics/diagnostic.js';
import { listOf } from '../../base/diagnostics/wording.js';
import { SERVING_NAMESPACE } from '../../base/knative/names.js';
import { textAt } from '../../base/values.js';
import type { Explanation } from '../usage.js';
import type { Series } from './prometheus.js';
import { NAMINGS } from './queries.js';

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

/** Why no app has a sample. `lookalikes` are the series whose name resembles that of the pod gauge. */
export function whyNoSamples(lookalikes: readonly Series[], selector?: string): Explanation | undefined {
  if (lookalikes.length === 0) {
    if (selector === undefined) return undefined;
    return {
      message: "no gauge of Knative's autoscaler matches --prometheus-selector",
      fix: "Check its labels. A Prometheus doesn't put its own external_labels on what it answers itself.",
    };
  }
  const known = lookalikes.flatMap(({ labels }) =>
    NAMINGS.filter(({ pods }) => pods === labels.__name__).map((naming) => ({ naming, labels })),
  );
  const [first] = known;
  if (!first) {
    return {
      message: `a collector has renamed the autoscaler's gauges, such as to ${lookalikes[0]?.labels.__name__}`,
      fix: "Have Prometheus scrape the autoscaler itself. Or keep Knative's names: give the collector's exporter no namespace, and let dots become underscores.",
    };
  }
  const namesAnApp = known.some(
    ({ naming, labels }) => (labels[naming.namespace] ?? SERVING_NAMESPACE) !== SERVING_NAMESPACE,
  );
  if (namesAnApp) return undefined;
  return {
    message: `a collector has overwritten ${first.naming.namespace} on the autoscaler's gauges`,
    fix: "Turn resource_to_telemetry_conversion off in the collector's exporter, or have Prometheus scrape the autoscaler itself.",
  };
}
