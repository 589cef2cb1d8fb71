import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { eventually, runKpark, startKpark } from '../cluster/running.js';
import { folder } from '../support/cli.js';
import { startApiServer } from './support/api-server.js';
import { createNamespace } from './support/apps.js';
import { output, run, shipped } from './support/hosts.js';
import { gauge } from './support/prometheus.js';
import { refuse, startProxy } from './support/proxy.js';

const server = await startApiServer();
afterAll(server.stop);

const ALERTS = shipped('reconciler/alerts.yaml');
const argsFor = ({ kubeconfig }, address) => [
  'reconcile',
  '--watch',
  '--kubeconfig',
  kubeconfig,
  '--listen',
  address,
];

async function startReconciler(via) {
  const reconciler = startKpark(argsFor(via, '127.0.0.1:0'));
  const port = await eventually(() => /on port (\d+)/.exec(reconciler.output.stderr)[1]);
  const get = (path) => fetch(`http://127.0.0.1:${port}${path}`);
  return {
    ...reconciler,
    port,
    probes: () => Promise.all(['/livez', '/readyz'].map(async (path) => (await get(path)).status)),
    metrics: async () => (await get('/metrics')).text(),
  };
}

test('the metrics count apps, deletions and failures, and pass promtool', async () => {
  const cluster = await createNamespace(server);
  const slow = await cluster.deploy('slow', { newest: 4, pods: [1] });
  await cluster.deploy('busy', { labels: {} });
  const proxy = await startProxy(
    server,
    cluster.namespace,
    ({ path }, response) => path.endsWith('/slow-2') && refuse(response, 403),
  );
  const reconciler = await startReconciler(proxy);
  const samples = async () =>
    (await reconciler.metrics()).split('\n').filter((line) => !/^#|^$| 0$/.test(line));
  const lasting = ['kpark_watches_up 1', 'kpark_revisions_deleted_total 2', 'kpark_write_failures_total 1'];

  await eventually(async () =>
    expect(await samples()).toEqual([
      'kpark_apps{phase="running"} 1',
      'kpark_apps{phase="stopping"} 1',
      `kpark_unfinished_stop{app_namespace="${cluster.namespace}",app_name="slow"} 1`,
      ...lasting,
    ]),
  );
  output(run('promtool', ['check', 'metrics'], { input: await reconciler.metrics() }));

  await cluster.remove(slow.pod(1));
  await eventually(async () =>
    expect(await samples()).toEqual([
      'kpark_apps{phase="running"} 1',
      'kpark_apps{phase="stopped"} 1',
      ...lasting,
    ]),
  );
  expect(await reconciler.stop()).toMatchObject({ status: 0 });
});

test('the probes fail while one watch is dead, and recover with it', async () => {
  const cluster = await createNamespace(server);
  const down = { lists: true, podWatch: false };
  const proxy = await startProxy(server, cluster.namespace, ({ path, query }, response) => {
    const isDown = query.watch ? down.podWatch && path.endsWith('/pods') : down.lists;
    return isDown && refuse(response, 503);
  });
  const reconciler = await startReconciler(proxy);
  const probesComeTo = (statuses) =>
    eventually(async () => expect(await reconciler.probes()).toEqual(statuses));

  expect(await reconciler.probes()).toEqual([200, 503]);
  down.lists = false;
  await probesComeTo([200, 200]);
  await eventually(() => expect(proxy.openWatches()).toHaveLength(4));

  down.podWatch = true;
  proxy
    .openWatches()
    .find(({ path }) => path.endsWith('/pods'))
    .response.destroy();
  await probesComeTo([503, 503]);
  expect(await reconciler.metrics()).toContain('\nkpark_watches_up 0\n');
  down.podWatch = false;
  await probesComeTo([200, 200]);
});

test('an address that is taken, or is none, gets one message', async () => {
  const cluster = await createNamespace(server);
  const { port } = await startReconciler(cluster);
  for (const [args, pattern] of [
    [argsFor(cluster, `127.0.0.1:${port}`), /^error\[cannot-listen\].*EADDRINUSE/],
    [argsFor(cluster, '127.0.0.1'), /^error\[bad-usage\]/],
    [argsFor(cluster, '127.0.0.1:0').filter((arg) => arg !== '--watch'), /Add --watch/],
  ]) {
    expect(await runKpark(args)).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(pattern) });
  }
});

test('the alerts fire for a stop that hangs and for a blind reconciler, and not for a slow stop', () => {
  const unfinished = (name, pod, values) => ({
    series: `kpark_unfinished_stop{app_namespace="shop",app_name="${name}",pod="${pod}"}`,
    values,
  });
  const firing = (minutes, name, count) => ({
    expr: `count(ALERTS{alertname="${name}",alertstate="firing"}) or vector(0)`,
    eval_time: `${minutes}m`,
    exp_samples: [{ labels: '{}', value: count }],
  });
  const hanging = {
    exp_labels: { severity: 'warning', app_namespace: 'shop', app_name: 'hangs' },
    exp_annotations: {
      summary: "shop/hangs should be stopped, and for 15 minutes it hasn't been",
      description: 'For the cause, run "kpark status hangs -n shop".',
    },
  };
  const tests = [
    {
      interval: '1m',
      input_series: [
        unfinished('hangs', 'old', '1x7 stale'),
        unfinished('hangs', 'new', '_x6 1x30'),
        unfinished('slow', 'old', '1x12 stale'),
        { series: 'kpark_watches_up', values: '1x20 0x20' },
      ],
      alert_rule_test: [
        { eval_time: '14m', alertname: 'KparkStopUnfinished', exp_alerts: [] },
        { eval_time: '16m', alertname: 'KparkStopUnfinished', exp_alerts: [hanging] },
      ],
      promql_expr_test: [firing(30, 'KparkReconcilerBlind', 0), firing(40, 'KparkReconcilerBlind', 1)],
    },
    { interval: '1m', input_series: [], promql_expr_test: [firing(16, 'KparkReconcilerBlind', 1)] },
  ];
  const path = join(folder({ 'test.json': JSON.stringify({ rule_files: [ALERTS], tests }) }), 'test.json');

  expect(output(run('promtool', ['check', 'rules', ALERTS]))).toContain('5 rules found');
  expect(output(run('promtool', ['test', 'rules', path]))).toContain('SUCCESS');
});

test('the alerts fire for a start that keeps failing, and for a tick with no success for an hour', () => {
  const failing = (name, values) => ({ series: `kpark_failed_start{app_name="${name}"}`, values });
  const cronJob = (namespace, successes, name = 'kpark-tick') => [
    { series: `kube_cronjob_created{namespace="${namespace}",cronjob="${name}"}`, values: '0x100' },
    {
      series: `kube_cronjob_status_last_successful_time{namespace="${namespace}",cronjob="${name}"}`,
      values: successes,
    },
  ];
  const firing = (minutes, alert, label, values) => ({
    expr: `count by (${label}) (ALERTS{alertname="${alert}",alertstate="firing"})`,
    eval_time: `${minutes}m`,
    exp_samples: values.map((value) => ({ labels: `{${label}="${value}"}`, value: 1 })),
  });
  const tests = [
    {
      interval: '1m',
      input_series: [
        failing('broken', '1x30'),
        failing('waits-for-a-node', '1x6 stale'),
        ...cronJob('works', '0+60x100'),
        ...cronJob('broke', '0+60x20 1200x80'),
        ...cronJob('never', '_x100'),
        ...cronJob('other', '0x100', 'backup'),
      ],
      promql_expr_test: [
        firing(5, 'KparkStartFailed', 'app_name', []),
        firing(11, 'KparkStartFailed', 'app_name', ['broken']),
        firing(59, 'KparkTickFailing', 'namespace', []),
        firing(62, 'KparkTickFailing', 'namespace', ['never']),
        firing(82, 'KparkTickFailing', 'namespace', ['broke', 'never']),
      ],
    },
  ];
  const path = join(folder({ 'test.json': JSON.stringify({ rule_files: [ALERTS], tests }) }), 'test.json');
  expect(output(run('promtool', ['test', 'rules', path]))).toContain('SUCCESS');
});

test.each([1.18, 1.19])(
  'one request to a sealed app fires an alert, under the names of Knative %s',
  (knative) => {
    const app = (name, sealed, load) => [
      { series: `kpark_sealed{app_namespace="shop",app_name="${name}",pod="a"}`, values: sealed },
      { series: `kpark_sealed{app_namespace="shop",app_name="${name}",pod="b"}`, values: sealed },
      { series: gauge({ knative, namespace: 'shop', name, revision: `${name}-2` }, 'rps').id, values: load },
    ];
    const called = {
      exp_labels: { severity: 'warning', app_namespace: 'shop', app_name: 'called' },
      exp_annotations: {
        summary: 'shop/called is sealed, and in the last 15 minutes a request got 504',
        description: 'Find the caller, or put "wake: in-cluster" in the rule to let it in.',
      },
    };
    const tests = [
      {
        interval: '1m',
        input_series: [
          ...app('called', '1x70', '0x39 0.016 0x30'),
          ...app('quiet', '1x70', '0x70'),
          ...app('busy-until-its-stop', '_x20 1x50', '9x21 0x50'),
          ...app('started', '1x30 stale', '0x30 9x40'),
        ],
        alert_rule_test: Array.from({ length: 60 }, (_, minute) => ({
          eval_time: `${minute}m`,
          alertname: 'KparkSealedAppCalled',
          exp_alerts: minute >= 40 && minute < 55 ? [called] : [],
          // Prometheus 2 and 3 differ on a sample at the very start of a range.
        })).filter(({ eval_time }) => eval_time !== '55m'),
      },
    ];
    const path = join(folder({ 'test.json': JSON.stringify({ rule_files: [ALERTS], tests }) }), 'test.json');
    expect(output(run('promtool', ['test', 'rules', path]))).toContain('SUCCESS');
  },
);
