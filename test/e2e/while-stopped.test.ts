// What stops saved and who called, and whose series they are, as a real Prometheus works it out.
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { STOPPED } from '../cluster/objects.js';
import { runKpark } from '../cluster/running.js';
import { DAY, HOUR, MINUTE, service } from '../idle/apps.js';
import { folder } from '../support/cli.js';
import { blockOf } from '../support/pages.js';
import { gauge, startPrometheus } from './support/prometheus.js';

const now = Date.now();
const PERIOD = { from: now - 1.1 * DAY, to: now, interval: 30_000 };
const THIS_MINUTE = now - (now % MINUTE);
const [STOP, START] = [THIS_MINUTE - 20 * HOUR, THIS_MINUTE - 8 * HOUR];
const CALL = STOP + 5 * HOUR;
const during = (from, length) => (time) => time >= from && time < from + length;
const night = during(STOP, START - STOP);
const EACH_POD = { pods: 1, cpu: 0.5, memory: 2 ** 30, gpu: 1 };

/** Revision 1 runs until the stop, 2 is the stop's, and 3 the start's. Callers are busy right up to both. */
const APPS = {
  quiet: {},
  sealed: { load: during(CALL, MINUTE), metric: 'rps' },
  woken: {
    load: during(CALL, MINUTE),
    isStopped: (time) => night(time) && !during(CALL - 20_000, HOUR)(time),
  },
  'still-stopped': { isStopped: (time) => time >= STOP },
  unscraped: { isScraped: false },
  'never-stopped': { isStopped: () => false },
};

function seriesOf(
  knative,
  namespace,
  name,
  { load = () => false, metric = 'concurrency', isStopped = night, isScraped = true },
) {
  const revision = (number, kind, lives, pods, hasLoad) => {
    const of = { knative, namespace, name, revision: `${name}-${number}` };
    return [
      gauge(of, 'pods', (time) => (lives(time) ? pods : undefined)),
      gauge(of, kind, (time) => (lives(time) ? Number(hasLoad(time)) : undefined)),
    ];
  };
  const ofAutoscaler = [
    ...revision(
      1,
      'concurrency',
      (time) => time < STOP + 20_000,
      2,
      () => true,
    ),
    ...revision(2, metric, (time) => time >= STOP, 0, load),
    ...revision(
      3,
      'concurrency',
      (time) => time >= START && !isStopped(time),
      2,
      () => true,
    ),
  ];
  const ofReconcilers = ['a', 'b'].flatMap((pod) =>
    Object.entries(EACH_POD).map(([resource, amount]) => ({
      id: `kpark_freed{app_namespace="${namespace}",app_name="${name}",resource="${resource}",pod="${pod}"}`,
      valueAt: (time) => (isStopped(time) ? 2 * amount : undefined),
    })),
  );
  return [...(isScraped ? ofAutoscaler : []), ...ofReconcilers];
}

const edited = (series, from, to) => series.map((each) => ({ ...each, id: each.id.replace(from, to) }));
const inCluster = (cluster, app) =>
  edited(seriesOf(1.19, 'twice', 'web', app), '{', `{k8s_cluster_name="${cluster}",`);

const prometheus = await startPrometheus(
  [
    ...Object.entries(APPS).flatMap((app) => [
      ...seriesOf(1.18, 'old', ...app),
      ...seriesOf(1.19, 'new', ...app),
    ]),
    ...inCluster('live', APPS['never-stopped']),
    ...inCluster('staging', APPS.sealed),
  ],
  PERIOD,
);
afterAll(prometheus.stop);

function idle({ url }, namespace, names, ...flags) {
  const items = names.map((name) =>
    service(name, { namespace, revision: 3, labels: name === 'still-stopped' ? STOPPED : {} }),
  );
  const list = join(folder({ 'apps.json': JSON.stringify({ items }) }), 'apps.json');
  return runKpark(['idle', '--from', list, '-n', namespace, '--prometheus', url, '--since', '1d', ...flags]);
}

const appsOf = ({ stdout }) => Object.fromEntries(JSON.parse(stdout).apps.map((app) => [app.name, app]));

test.each(['old', 'new'])(
  'each stop has its hours, its worth and its callers, under the %s names',
  async (namespace) => {
    const result = await idle(
      prometheus,
      namespace,
      Object.keys(APPS),
      '--price',
      'cpu=2,memory=1,gpu=3',
      '-o',
      'json',
    );
    const stopped = (hours, called) => ({
      hours: expect.closeTo(hours, 1),
      podHours: expect.closeTo(2 * hours, 0.6),
      saved: expect.closeTo(10 * hours, 0),
      called,
    });
    expect(result.stderr).toBe('');
    expect(appsOf(result)).toMatchObject({
      quiet: { whileStopped: stopped(12, false) },
      sealed: { whileStopped: stopped(12, true) },
      woken: { whileStopped: stopped(11, true) },
      'still-stopped': { whileStopped: stopped(20, false) },
      unscraped: { whileStopped: stopped(12, null) },
      'never-stopped': { whileStopped: null },
    });
  },
);

/** From here on, times are in seconds after the stop. */
const [CALL_AT, START_AT, RECONCILER_LAG] = [300, 900, 10];
const FATES = {
  quiet: {},
  sealed: { isCalled: true },
  woken: { isCalled: true, wakes: true },
  // Up to Knative 1.18, the gauges of a deleted Revision keep their last values for ten minutes.
  frozen: { firstRevisionEnds: 600 },
};

/** The stop comes `stop` seconds into a minute, and the autoscaler is scraped `lead` seconds before the reconciler. */
function seriesAround({ name, stop, lead, isCalled, wakes, firstRevisionEnds = 20 }, interval) {
  const scraped = (early, valueAt) => (time) =>
    (Math.floor(time / 5000) * 5 + early) % interval === 0
      ? valueAt((time - THIS_MINUTE + 30 * MINUTE) / 1000 - stop)
      : undefined;
  const serving = (age) => age >= START_AT + 5;
  const revisions = [
    { lives: (age) => age < firstRevisionEnds, pods: () => 2, concurrency: () => 1 },
    {
      lives: (age) => age >= 0,
      pods: (age) => wakes && age >= CALL_AT,
      concurrency: (age) => isCalled && during(CALL_AT, 60)(age),
    },
    { lives: (age) => age >= START_AT, pods: serving, concurrency: serving },
  ];
  const ofAutoscaler = revisions.flatMap(({ lives, ...gauges }, index) =>
    Object.entries(gauges).map(([kind, valueAt]) =>
      gauge(
        { knative: 1.18, namespace: 'shop', name, revision: `${name}-${index + 1}` },
        kind,
        scraped(lead, (age) => (lives(age) ? Number(valueAt(age) ?? 0) : undefined)),
      ),
    ),
  );
  const isStopped = during(0, wakes ? CALL_AT : START_AT + RECONCILER_LAG);
  const id = `kpark_freed{app_namespace="shop",app_name="${name}",resource="pods"}`;
  return [...ofAutoscaler, { id, valueAt: scraped(0, (age) => (isStopped(age) ? 2 : undefined)) }];
}

test.each([15, 30, 60])(
  'scraped every %d s, only a call counts, whenever the stop and the start fall',
  async (interval) => {
    const stops = Array.from({ length: 12 }, (_, index) => 5 * index);
    const apps = Object.entries(FATES).flatMap(([fate, story]) =>
      stops.flatMap((stop) =>
        [0, 10, 25, 50].map((lead) => ({ name: `${fate}-${stop}-${lead}`, stop, lead, ...story })),
      ),
    );
    const series = apps.flatMap((app) => seriesAround(app, interval));
    const swept = await startPrometheus(series, { from: THIS_MINUTE - 40 * MINUTE, to: now, interval: 5000 });
    onTestFinished(swept.stop);

    const names = apps.map(({ name }) => name);
    const found = appsOf(await idle(swept, 'shop', names, '-o', 'json'));
    const misjudged = apps.filter(
      ({ name, isCalled = false }) => found[name].whileStopped.called !== isCalled,
    );
    expect(misjudged).toEqual([]);
  },
);

test('the table gives stops a part of their own', async () => {
  const { stdout } = await idle(prometheus, 'new', ['sealed', 'still-stopped', 'never-stopped']);
  const [table, stops] = stdout.split('\n\n');
  expect(table).not.toContain('still-stopped');
  expect(stops.split('\n').map((line) => line.trim().split(/ {2,}/))).toEqual([
    ['While stopped:'],
    ['NAME', 'HOURS', 'POD-H FREED', 'CALLED'],
    ['still-stopped', '20', '40', 'no'],
    ['sealed', '12', '24', 'yes'],
  ]);
});

test("the manual's query adds up core-hours and GPU-hours by namespace", async () => {
  const query = blockOf('docs/reconciler.md', 'sum_over_time');
  const { data } = await (
    await fetch(`${prometheus.url}/api/v1/query?${new URLSearchParams({ query })}`)
  ).json();
  const ofNew = data.result.filter(({ metric }) => metric.app_namespace === 'new');
  const hours = 12 + 12 + 11 + 20 + 12;
  // Nothing marks these series as stale, so each stop seems to last five minutes longer.
  expect(
    Object.fromEntries(ofNew.map(({ metric, value }) => [metric.resource, Number(value[1]) / hours])),
  ).toEqual({
    cpu: expect.closeTo(1, 1),
    gpu: expect.closeTo(2, 1),
  });
});

test('two clusters are a warning, until a selector chooses one', async () => {
  const ask = (...flags) => idle(prometheus, 'twice', ['web'], '-o', 'json', ...flags);
  const { status, stderr } = await ask();
  expect([status, stderr]).toEqual([0, expect.stringContaining('warning[several-clusters]')]);

  const advised = await ask('--prometheus-selector', /--prometheus-selector '(.*)'/.exec(stderr)[1]);
  expect([advised.stderr, appsOf(advised).web.whileStopped.called]).toEqual(['', true]);
  expect(
    appsOf(await ask('--prometheus-selector', '{k8s_cluster_name=~"li.e"}')).web.whileStopped,
  ).toBeNull();
  expect(appsOf(await ask('--prometheus-selector', 'cluster="live"')).web).toMatchObject({
    verdict: 'unknown',
    message: expect.stringContaining('--prometheus-selector'),
  });
});

test.each([
  ['a prefix', 1.18, /^autoscaler/, 'knative_dev_serving_autoscaler'],
  ['its own namespace', 1.19, 'k8s_namespace_name="shop"', 'k8s_namespace_name="knative-serving"'],
])('a collector that gives the series %s leaves the app unknown', async (_, knative, from, to) => {
  const series = edited(seriesOf(knative, 'shop', 'web', APPS['never-stopped']), from, to);
  const collected = await startPrometheus(series, { ...PERIOD, from: now - 2 * HOUR });
  onTestFinished(collected.stop);
  expect(appsOf(await idle(collected, 'shop', ['web'], '-o', 'json')).web).toMatchObject({
    verdict: 'unknown',
    message: expect.stringContaining('names and labels unchanged'),
  });
});
