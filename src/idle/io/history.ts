import pMap from 'p-map';
import { type Diagnostic, fail, warning } from '../../base/diagnostics/diagnostic.js';
import { listOf } from '../../base/diagnostics/wording.js';
import { qualifiedName } from '../../base/kube/object.js';
import { textAt } from '../../base/values.js';
import type { Instant } from '../../state/calendar/time.js';
import type { Candidate } from '../candidate.js';
import { DAY, type Period } from '../period.js';
import { blankUsage, type History, revisionIn, type Usage } from '../usage.js';
import type { Prometheus, Series } from './prometheus.js';
import {
  type AppLabels,
  calledQuery,
  type Focus,
  NAMINGS,
  originsQuery,
  type Query,
  queriesFor,
  RECONCILER,
  stopQueries,
} from './queries.js';

const QUERIES_AT_ONCE = 4;
const COARSE_POINTS = 50;

type SlotReader = (slot: number, value: number) => void;

type Range = Record<'start' | 'end' | 'step', string>;

/** Asks for a day at a time, which keeps each query far below Prometheus' limits on points and samples. */
export async function readHistory(
  prometheus: Prometheus,
  apps: readonly Candidate[],
  focus: Focus,
  period: Period,
): Promise<History> {
  const usages = new Map(apps.map((app) => [qualifiedName(app), blankUsage(period)]));
  const scrapes = new Array<number>(period.slots.length).fill(0);
  const ending = new AbortController();

  const takeScrapes: SlotReader = (slot, count) => (scrapes[slot] = Math.max(scrapes[slot] ?? 0, count));

  function record({ measure }: Query, naming: AppLabels, { labels, points }: Series): void {
    const label = (name = ''): string => textAt(labels, [name]) ?? '';
    const usage = usages.get(
      qualifiedName({ namespace: label(naming.namespace), name: label(naming.service) }),
    );
    const part = label(measure === 'freed' ? 'resource' : naming.revision);
    const read = measure === 'scrapes' ? takeScrapes : usage && usageReader(measure, usage, part);
    if (!read) return;
    for (const [time, value] of points) read(slotAt(time * 1000, period, prometheus), Number(value));
  }

  async function readDaily(naming: AppLabels, queries: readonly Query[]): Promise<void> {
    const requests = daysOf(period).flatMap((day) => queries.map((query) => [query, day] as const));
    const read = async ([query, day]: readonly [Query, Range]): Promise<void> => {
      const answer = await prometheus.queryRange({ query: query.expression, ...day }, ending.signal);
      for (const series of answer) record(query, naming, series);
    };
    await pMap(requests, read, { concurrency: QUERIES_AT_ONCE }).catch((thrown: unknown) => {
      // After one failure the other queries are of no use.
      ending.abort();
      throw thrown;
    });
  }

  for (const naming of NAMINGS) await readDaily(naming, queriesFor(naming, focus, period.step));
  await readDaily(RECONCILER, stopQueries(focus, period.step));
  if ([...usages.values()].some(({ freed }) => freed.size > 0))
    for (const naming of NAMINGS) await readDaily(naming, [calledQuery(naming, focus, period.step)]);

  const origins = { query: originsQuery(focus), ...coarseRange(period) };
  const diagnostics =
    focus.selector === undefined ? clusterWarnings(await prometheus.queryRange(origins, ending.signal)) : [];
  return { period, usages, scrapeInterval: usualInterval(scrapes, period), diagnostics };
}

/** `part` is the Revision or the resource that the series is about. */
function usageReader(measure: Exclude<Query['measure'], 'scrapes'>, usage: Usage, part: string): SlotReader {
  const { requested, sampled, calledWhileStopped, pods, freed } = usage;
  if (measure === 'load') return (slot) => (requested[slot] = 1);
  if (measure === 'sampled') return (slot) => (sampled[slot] = 1);
  if (measure === 'called') return (slot) => (calledWhileStopped[slot] = 1);
  if (measure === 'stopped' || measure === 'freed') {
    const resource = measure === 'stopped' ? 'minutes' : part;
    const amounts = freed.get(resource) ?? new Float64Array(pods.length);
    freed.set(resource, amounts);
    return (slot, amount) => (amounts[slot] = amount);
  }
  const { watched, hadPods } = revisionIn(usage, part);
  if (measure === 'watched') return (slot, minutes) => (watched[slot] = (watched[slot] ?? 0) + minutes);
  return (slot, count) => {
    if (!(count > 0)) return;
    pods[slot] = (pods[slot] ?? 0) + count;
    hadPods[slot] = 1;
  };
}

/** The whole period, at a few of its slots. */
function coarseRange({ slots, step }: Period): Range {
  const stride = Math.ceil(slots.length / COARSE_POINTS) * step;
  return rangeOf(slots[0] ?? 0, slots.at(-1) ?? 0, stride);
}

function daysOf({ slots, step }: Period): Range[] {
  const lastSlot = slots.at(-1) ?? 0;
  return slots
    .filter((_, slot) => (slot * step) % DAY === 0)
    .map((start) => rangeOf(start, Math.min(start + DAY - step, lastSlot), step));
}

function rangeOf(start: Instant, end: Instant, step: number): Range {
  return { start: String(start / 1000), end: String(end / 1000), step: String(step / 1000) };
}

function slotAt(time: Instant, { slots, step }: Period, { name }: Prometheus): number {
  const slot = (time - (slots[0] ?? 0)) / step;
  if (slots[slot] === time) return slot;
  const fix = 'Ask Prometheus itself, and not a cache that moves the times.';
  return fail('prometheus-failed', `${name} answered for other times than were asked for`, fix);
}

/** The median, since restarts and the period's ends leave some slots with fewer samples. */
function usualInterval(scrapesBySlot: readonly number[], { step }: Period): number | undefined {
  const counts = scrapesBySlot.filter(Boolean).sort((a, b) => a - b);
  const median = counts[counts.length >> 1];
  return median && step / median;
}

/** No name is standard: there are `cluster`, `k8s_cluster_name`, `cluster_id` and others. */
const CLUSTER_LABEL = /cluster/i;

/** Two values of a cluster label mean two clusters only if both report at once, since a cluster can be renamed. */
function clusterWarnings(origins: readonly Series[]): Diagnostic[] {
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
