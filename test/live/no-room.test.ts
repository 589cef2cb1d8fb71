// This test needs Kubernetes' quota controller, and Knative 1.21.
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { get, kubectl, namespace, run } from './cluster.js';
import { answersFrom, privateHost } from './gateway.js';
import { appNamed, GOOD } from './releases.js';

const MIN_SCALE = 'autoscaling.knative.dev/min-scale';
const inTime = (check) => vi.waitFor(check, { timeout: 180_000, interval: 1000 });

beforeAll(async () => {
  await kubectl(['create', 'namespace', namespace]);
  await kubectl(['create', 'quota', 'one-pod', '--hard', 'pods=1']);
});
afterAll(() => kubectl(['delete', 'namespace', namespace, '--wait=false']));

test('under a quota of one pod, "wake: anyone" ends with no pod, and the start works', {
  timeout: 600_000,
}, async () => {
  const app = appNamed('gpu', { wake: 'anyone' }, { 'autoscaling.knative.dev/window': '10s' });
  const scaleOfFirst = async () => {
    const { annotations } = (await get('revision', app.numbered(1))).metadata;
    return Object.entries(annotations).filter(([key]) => /min-?scale/i.test(key));
  };
  await app.sync('running', GOOD, 1);

  await app.apply('stopped', GOOD);
  await inTime(async () =>
    expect(await app.status()).toMatchObject({ phase: 'degraded', reason: 'no-room' }),
  );
  const { revisions } = await run('reconcile', app.name, '--wait');
  expect(revisions).toMatchObject([{ action: 'kept', minScale: 'lowered' }, { action: 'kept' }]);
  await inTime(async () =>
    expect(await app.status()).toMatchObject({ phase: 'stopped', pods: { total: 0 } }),
  );

  await app.sync('running', GOOD, 3);
  expect((await run('reconcile', app.name)).revisions[0]).toMatchObject({ minScale: 'restored' });
  expect(await scaleOfFirst()).toEqual([[MIN_SCALE, '1']]);
  expect((await run('status', app.name, '--wait')).apps).toMatchObject([
    { phase: 'running', pods: { ready: 1 } },
  ]);
  await answersFrom(privateHost(app.name), app.numbered(3));
});
