import { fail } from '../../base/diagnostics/diagnostic.js';
import type { Scope } from '../../cluster/fleet/scope.js';
import { MINUTE } from '../period.js';

/** More names than this would make too long a URL, so the answers are narrowed after reading. */
const MOST_NAMES = 20;
/** Of a Revision with more pods than this, the autoscaler asks only a sample for their load. */
const MOST_PODS_ALL_ASKED = 4;

const MATCHER = String.raw`\s*[a-zA-Z_]\w*\s*(?:=~?|![=~])\s*(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')\s*`;
const MATCHERS = new RegExp(`^${MATCHER}(?:,${MATCHER})*$`);

/** Which series are asked for. */
export interface Focus extends Pick<Scope, 'namespace' | 'names'> {
  /** The user's own label matchers. */
  readonly selector?: string | undefined;
}

/** The labels that name an app. */
export interface AppLabels {
  readonly namespace: string;
  readonly service: string;
  readonly revision?: string;
}

const FREED = 'kpark_freed';
export const RECONCILER: AppLabels = { namespace: 'app_namespace', service: 'app_name' };

/** What the autoscaler's gauges and their labels are called. */
export interface Naming extends AppLabels {
  /** A Revision has one of these, by its scaling metric. */
  readonly loads: readonly string[];
  readonly pods: string;
  /** While this is below 0, requests pass through the activator, which reports each one. */
  readonly spareCapacity: string;
  readonly revision: string;
  readonly configuration: string;
}

/** Both namings are always asked for, since Knative may have been upgraded within the period. */
export const NAMINGS: readonly Naming[] = [
  // Up to Knative 1.18.
  {
    loads: ['autoscaler_stable_request_concurrency', 'autoscaler_stable_requests_per_second'],
    pods: 'autoscaler_actual_pods',
    spareCapacity: 'autoscaler_excess_burst_capacity',
    namespace: 'namespace_name',
    service: 'service_name',
    revision: 'revision_name',
    configuration: 'configuration_name',
  },
  {
    loads: ['kn_revision_concurrency_stable', 'kn_revision_rps_stable_per_second'],
    pods: 'kn_revision_pods_count',
    spareCapacity: 'kn_revision_capacity_excess',
    namespace: 'k8s_namespace_name',
    service: 'kn_service_name',
    revision: 'kn_revision_name',
    configuration: 'kn_configuration_name',
  },
];

/** A query gives one number for each slot. It takes in every sample of the slot, so that no request is missed. */
export interface Query {
  readonly measure: 'load' | 'pods' | 'sampled' | 'watched' | 'scrapes' | 'stopped' | 'freed' | 'called';
  readonly expression: string;
}

export function queriesFor(naming: Naming, focus: Focus, step: number): Query[] {
  const matchers = matchersFor(naming, focus);
  const loads = naming.loads.map((metric) => metric + matchers);
  const pods = naming.pods + matchers;
  const app = `${naming.namespace}, ${naming.service}`;
  const revision = `${app}, ${naming.revision}`;
  const slot = `${step / 1000}s`;
  // A restarted autoscaler, or a second Prometheus, reports the same pods under other labels.
  const meanPods = `max by (${revision}) (avg_over_time(${pods}[${slot}]))`;
  const behindActivator = `max by (${revision}) (max_over_time(${naming.spareCapacity}${matchers}[${slot}])) < 0`;

  // Without pods there may be no load gauge, but a request would have started a pod.
  const watchedMinute = [
    ...loads.map((load) => `count by (${revision}) (count_over_time(${load}[1m]))`),
    `max by (${revision}) (max_over_time(${pods}[1m])) == 0`,
  ].join(' or ');
  return [
    ...loads.flatMap((load): Query[] => [
      { measure: 'load', expression: `count by (${app}) (max_over_time(${load}[${slot}]) != 0)` },
      { measure: 'scrapes', expression: `max(count_over_time(${load}[${slot}]))` },
    ]),
    { measure: 'pods', expression: meanPods },
    { measure: 'sampled', expression: `${meanPods} > ${MOST_PODS_ALL_ASKED} unless ${behindActivator}` },
    { measure: 'watched', expression: `count_over_time((${watchedMinute})[${minutesOfSlot(step)}])` },
  ];
}

/** A minute counts as stopped if the reconciler's gauge was there at its end. Several reconcilers count once. */
export function stopQueries(focus: Focus, step: number): Query[] {
  const perMinute = (gauge: string, labels: string): string =>
    `(max by (${labels}) (${stillThere(gauge)}))[${minutesOfSlot(step)}]`;
  const app = `${RECONCILER.namespace}, ${RECONCILER.service}`;
  const freed = FREED + matchersFor(RECONCILER, focus);
  return [
    { measure: 'stopped', expression: `count_over_time(${perMinute(stoppedGauge(focus), app)})` },
    { measure: 'freed', expression: `sum_over_time(${perMinute(freed, `${app}, resource`)})` },
  ];
}

/** Finds the load of a Revision that, shortly before, had no pod while its app was stopped. */
export function calledQuery(naming: Naming, focus: Focus, step: number): Query {
  const { namespace, service, revision } = naming;
  const app = `${namespace}, ${service}`;
  const relabelled = (series: string): string =>
    `label_replace(label_replace(${series}, "${namespace}", "$1", "${RECONCILER.namespace}", "(.*)"), "${service}", "$1", "${RECONCILER.service}", "(.*)")`;
  const matchers = matchersFor(naming, focus);
  const loaded = naming.loads.map((load) => `max_over_time(${load}${matchers}[1m]) > 0`).join(' or ');
  // The load is a minute's average, so a minute of it holds the requests of two.
  const wasStopped = relabelled(`max_over_time(${stoppedGauge(focus)}[1m] offset 2m)`);
  // The pod count is taken further back, since a start's new Revision may be seen before the reconciler sees the start.
  const wasEmpty = `${naming.pods}${matchers} offset 210s == 0`;
  const called = `(${loaded}) and on (${app}) ${wasStopped} and on (${app}, ${revision}) ${wasEmpty}`;
  const expression = `count_over_time((count by (${app}) (${called}))[${minutesOfSlot(step)}])`;
  return { measure: 'called', expression };
}

/** Gives the labels that say where the pod gauge was scraped. */
export function originsQuery(focus: Focus): string {
  return NAMINGS.map((naming) => {
    const ofApp = [naming.namespace, naming.service, naming.revision, naming.configuration];
    return `count without (${ofApp.join(', ')}) (${naming.pods}${matchersFor(naming, focus)})`;
  }).join(' or ');
}

function stoppedGauge(focus: Focus): string {
  return FREED + matchersFor(RECONCILER, focus, 'resource="pods"');
}

// Where nothing marks a series as stale, Prometheus would repeat its last sample for five minutes.
function stillThere(gauge: string): string {
  return `(${gauge} and max_over_time(${gauge}[1m]))`;
}

// Prometheus 2 includes both ends of a range, which would count a minute twice.
function minutesOfSlot(step: number): string {
  return `${(step - 1000) / 1000}s:${MINUTE / 1000}s`;
}

/** Label matchers without their braces. Anything else is refused, since it would become part of each query. */
export function readSelector(text: string): string {
  const matchers = text.trim().replace(/^\{(.*)\}$/s, '$1');
  if (MATCHERS.test(matchers)) return matchers;
  const fix = `Write it like 'cluster="live"' or 'cluster="live",region=~"eu-.*"', with both kinds of quotes.`;
  return fail('bad-usage', `--prometheus-selector ${text} isn't a list of label matchers`, fix);
}

function matchersFor(labels: AppLabels, { namespace, names, selector }: Focus, more?: string): string {
  const anyName = names?.map((name) => name.replace(/[^\w-]/g, '\\$&')).join('|');
  const matchers = [
    namespace !== undefined && `${labels.namespace}=${JSON.stringify(namespace)}`,
    names && names.length <= MOST_NAMES && `${labels.service}=~${JSON.stringify(anyName)}`,
    more,
    selector,
  ];
  return `{${matchers.filter(Boolean).join(',')}}`;
}
