// A real Prometheus scrapes the reconciler and Knative's autoscaler, while apps are stopped and called.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { eventually } from '../cluster/running.js';
import { startScraping } from '../e2e/support/prometheus.js';
import { get, image, kubectl, namespace, render, run, start } from './cluster.js';
import { privateHost, request } from './gateway.js';

const { KPARK_LIVE_AUTOSCALER: autoscaler } = process.env;
if (!autoscaler) throw new Error('Set KPARK_LIVE_AUTOSCALER: see docs/development/tested.md.');

const [MINUTE, HOUR] = [60_000, 3_600_000];
const PODS = 3;
const WAKES = { sealed: 'never', woken: 'in-cluster', open: 'anyone', quiet: 'never', started: 'never' };
const NAMES = Object.keys(WAKES);

beforeAll(() => kubectl(['create', 'namespace', namespace]));
afterAll(() => kubectl(['delete', 'namespace', namespace, '--wait=false']));

const call = async (name) => (await request(privateHost(name))).status;

async function sync(name, state) {
  const template = {
    metadata: {
      annotations: {
        'autoscaling.knative.dev/min-scale': `${PODS}`,
        'autoscaling.knative.dev/window': '20s',
      },
    },
    spec: { containers: [{ image, resources: { requests: { cpu: '500m' } } }] },
  };
  const service = {
    apiVersion: 'serving.knative.dev/v1',
    kind: 'Service',
    metadata: { name },
    spec: { template },
  };
  await kubectl(
    ['apply', '--server-side', '-f', '-'],
    render([service], { name, state, wake: WAKES[name] }).manifests,
  );
}

/** Adds up, by app, the hours for which the API has no pod of it, until the result is asked for. */
function countHoursWithoutPods() {
  const hours = Object.fromEntries(NAMES.map((name) => [name, 0]));
  let isCounting = true;
  const counting = (async () => {
    for (let last = Date.now(); isCounting; await sleep(3000)) {
      const withPods = (await get('pods')).items.map(
        ({ metadata }) => metadata.labels['serving.knative.dev/service'],
      );
      const now = Date.now();
      for (const name of NAMES.filter((each) => !withPods.includes(each))) hours[name] += (now - last) / HOUR;
      last = now;
    }
    return hours;
  })();
  const finish = () => {
    isCounting = false;
    return counting;
  };
  onTestFinished(finish);
  return finish;
}

test('the hours saved are those without pods, and one request shows as a call', {
  timeout: 15 * MINUTE,
}, async () => {
  const reconciler = start('reconcile', '--watch', '--listen', '127.0.0.1:0');
  const port = await eventually(() => /on port (\d+)/.exec(reconciler.output.stderr)[1]);
  const prometheus = await startScraping([`127.0.0.1:${port}`, autoscaler]);
  onTestFinished(prometheus.stop);

  for (const name of NAMES) await sync(name, 'running');
  await run('status', '--wait');
  const hoursWithoutPods = countHoursWithoutPods();
  for (const name of NAMES) {
    // Neither this request nor the one after the start is a call to a stopped app.
    expect(await call(name)).toBe(200);
    await sync(name, 'stopped');
  }

  await sleep(4 * MINUTE);
  expect([await call('sealed'), await call('woken'), await call('open')]).toEqual([504, 200, 200]);
  await sync('started', 'running');
  await run('status', 'started', '--wait');
  expect(await call('started')).toBe(200);
  await sleep(2 * MINUTE);

  const { apps } = await run('idle', '--prometheus', prometheus.url, '--since', '1h', '--price', 'cpu=100');
  const counted = await hoursWithoutPods();
  const stops = Object.fromEntries(apps.map(({ name, whileStopped }) => [name, whileStopped]));
  expect(stops).toMatchObject({
    sealed: { called: true },
    woken: { called: true },
    open: { called: true },
    quiet: { called: false },
    started: { called: false },
  });
  for (const [name, { podHours, saved }] of Object.entries(stops)) {
    // The gauge is read once a minute, so each stop can be a minute off.
    const stopsMade = WAKES[name] === 'never' ? 1 : 2;
    expect(Math.abs(podHours / PODS - counted[name]), name).toBeLessThan((1.3 * stopsMade * MINUTE) / HOUR);
    expect(Math.abs(saved - podHours * 0.5 * 100), name).toBeLessThan(0.3);
  }
});
