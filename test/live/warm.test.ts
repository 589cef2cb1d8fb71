// The second test needs Kubernetes' quota controller, and Knative 1.21.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { output } from '../e2e/support/hosts.js';
import { kpark } from '../support/cli.js';
import { get, image, kubectl, namespace, render, run } from './cluster.js';
import { answersFrom, request } from './gateway.js';

const MIN_SCALE = 'autoscaling.knative.dev/min-scale';
const WARM = { state: 'stopped', wake: 'anyone', warm: 1 };
const ONE_POD = { phase: 'stopped', reason: 'warm-pods', warm: 1, pods: { ready: 1, total: 1 } };

beforeAll(() => kubectl(['create', 'namespace', namespace]));
afterAll(() => kubectl(['delete', 'namespace', namespace, '--wait=false']));

const statusOf = async (name) => (await run('status', name)).apps[0];
const comesTo = (name, expected) =>
  vi.waitFor(async () => expect(await statusOf(name)).toMatchObject(expected), {
    timeout: 180_000,
    interval: 1000,
  });

async function sync(name, rule) {
  const annotations = { [MIN_SCALE]: '5', 'autoscaling.knative.dev/window': '10s' };
  const service = {
    apiVersion: 'serving.knative.dev/v1',
    kind: 'Service',
    metadata: { name },
    spec: { template: { metadata: { annotations }, spec: { containers: [{ image }] } } },
  };
  const rendered = render([service], { name, ...rule });
  await kubectl(['apply', '--server-side', '-f', '-'], rendered.manifests);
  return rendered;
}

/** Calls the app until `work` is done, and gives each status that it got. */
async function answersDuring(name, work) {
  const { url, latestRevision } = await statusOf(name);
  const { host } = new URL(url);
  await answersFrom(host, latestRevision);
  const statuses = new Set();
  const done = work().then(() => true);
  do statuses.add((await request(host)).status);
  while (!(await Promise.race([done, sleep(200, false)])));
  return [...statuses];
}

test('an app with five warm pods keeps one, serves throughout, and starts again to the byte', {
  timeout: 600_000,
}, async () => {
  const running = await sync('web', { state: 'running' });
  await comesTo('web', { phase: 'running', pods: { ready: 5 } });
  const { spec } = await get('ksvc', 'web');

  const statuses = await answersDuring('web', async () => {
    const stopped = await sync('web', WARM);
    await run('status', 'web', '--wait', '--state', stopped.stateFile);
    await comesTo('web', ONE_POD);
    const started = output(
      kpark(['render', '-', '-s', running.stateFile, '-n', namespace], { input: stopped.manifests }),
    );
    expect(started).toBe(running.manifests);
    await kubectl(['apply', '--server-side', '-f', '-'], started);
    await comesTo('web', { desired: 'running', phase: 'running', pods: { ready: 5, total: 5 } });
  });

  expect(statuses).toEqual([200]);
  expect((await get('ksvc', 'web')).spec).toEqual(spec);
  await kubectl(['delete', 'ksvc', 'web', '--cascade=foreground']);
});

test('with no room for a sixth pod, the serving Revision keeps one until the stop has its own, and the start gets all five', {
  timeout: 600_000,
}, async () => {
  await kubectl(['create', 'quota', 'five-pods', '--hard', 'pods=5']);
  await sync('full', { state: 'running' });
  await comesTo('full', { phase: 'running', pods: { ready: 5 } });
  const minScale = async (name = 'full-00001') =>
    (await get('revision', name)).metadata.annotations[MIN_SCALE];

  const statuses = await answersDuring('full', async () => {
    await sync('full', WARM);
    await comesTo('full', { reason: 'no-room' });
    await run('reconcile', 'full', '--wait');
    expect(await minScale()).toBe('1');
    await comesTo('full', ONE_POD);
  });
  expect(statuses).toEqual([200]);

  const duringStart = await answersDuring('full', async () => {
    await sync('full', { state: 'running' });
    await comesTo('full', {
      phase: 'degraded',
      message: expect.stringContaining('lets full-00003 take over'),
    });
    await run('reconcile', 'full');
    expect([await minScale(), await minScale('full-00003')]).toEqual(['5', '4']);
    await comesTo('full', { phase: 'running', pods: { ready: 4, total: 4 } });
    await run('reconcile', 'full');
    await comesTo('full', { phase: 'running', pods: { ready: 5, total: 5 } });
  });
  expect(duringStart).toEqual([200]);
});
