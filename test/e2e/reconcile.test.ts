import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { keep, latest, NO_GC, NOT_READY, pin, restoring, STOPPED } from '../cluster/objects.js';
import { eventually, startKpark } from '../cluster/running.js';
import { folder } from '../support/cli.js';
import { startApiServer } from './support/api-server.js';
import { createNamespace } from './support/apps.js';
import { faultsOn, refuse, startProxy } from './support/proxy.js';

const server = await startApiServer();
afterAll(server.stop);

const startReconcile = ({ kubeconfig }, ...args) =>
  startKpark(['reconcile', '--kubeconfig', kubeconfig, '-o', 'json', ...args]);

/** `fates` gives each Revision's action and reason, by name. */
async function reconcile(via, ...args) {
  const result = await startReconcile(via, ...args).ended;
  const { revisions = [] } = JSON.parse(result.stdout || '{}');
  const fates = Object.fromEntries(
    revisions.map(({ name, action, reason }) => [name, `${action} ${reason}`]),
  );
  return { ...result, revisions, fates };
}

const isDelete = ({ method }) => method === 'DELETE';
const READ = ['list', 'watch'];
const pinFirst = { spec: { traffic: [pin('web-1')] }, labels: STOPPED };

test('stale Revisions go, nothing else is written, and a dry run writes nothing', async () => {
  const cluster = await createNamespace(server);
  await cluster.deploy('web', { newest: 3, pods: [2] });
  await cluster.deploy('api', { labels: {} });
  const proxy = await startProxy(server, cluster.namespace);
  const writes = () =>
    proxy.calls
      .filter(({ method }) => method !== 'GET')
      .map(({ method, path }) => `${method} ${path.split('/').slice(-2).join('/')}`);

  expect((await reconcile(proxy, '--dry-run')).fates['web-1']).toBe('would-delete superseded');
  expect(writes()).toEqual([]);
  expect((await reconcile(proxy)).fates).toEqual({
    'api-1': 'kept app-running',
    'api-2': 'kept latest',
    'web-1': 'deleted superseded',
    'web-2': 'deleted holds-pods',
    'web-3': 'kept latest',
  });
  expect(writes().sort()).toEqual(['DELETE revisions/web-1', 'DELETE revisions/web-2']);
  expect(await cluster.revisionNames()).toEqual(['api-1', 'api-2', 'web-3']);
});

test('an app outside the selector is left alone', async () => {
  const cluster = await createNamespace(server);
  await cluster.deploy('web', { labels: { ...STOPPED, team: 'red' } });
  await cluster.deploy('api');
  expect(Object.keys((await reconcile(cluster, '-l', 'team=red')).fates)).toEqual(['web-1', 'web-2']);
  expect(await cluster.revisionNames()).toEqual(['api-1', 'api-2', 'web-2']);
});

describe('a change that lands while kpark is at work', () => {
  async function race(matches, change) {
    const cluster = await createNamespace(server);
    const app = await cluster.deploy('web');
    const interfere = faultsOn(matches, (response) => change(cluster, app, response));
    const proxy = await startProxy(server, cluster.namespace, interfere);
    const result = await reconcile(proxy);
    const deletes = proxy.calls.filter(isDelete).map(({ status }) => status);
    return { ...result, deletes, left: await cluster.revisionNames() };
  }

  test('a new Revision, in reserve before its Service names it, is kept', async () => {
    const result = await race(
      ({ path }) => path.endsWith('/revisions'),
      async (cluster, app) => {
        await cluster.patch(app.service(2), { spec: { template: { spec: { timeoutSeconds: 9 } } } });
        await cluster.create(app.revision(3));
      },
    );
    expect(result).toMatchObject({ status: 0, deletes: [], fates: { 'web-3': 'kept not-settled' } });
  });

  test('a release that pins the Revision after the plan was made saves it', async () => {
    const result = await race(
      ({ query }) => query.fieldSelector,
      (cluster, app) => cluster.update(app.service(2, pinFirst)),
    );
    expect(result).toMatchObject({ status: 0, deletes: [], fates: { 'web-1': 'kept in-traffic' } });
  });

  test('so does one that lands during a backoff', async () => {
    const result = await race(isDelete, async (cluster, app, response) => {
      await cluster.update(app.service(2, pinFirst));
      return refuse(response, 429);
    });
    expect(result).toMatchObject({
      status: 0,
      left: ['web-1', 'web-2'],
      fates: { 'web-1': 'kept in-traffic' },
    });
  });

  test('a Revision that changes at the last moment fails its precondition', async () => {
    const result = await race(isDelete, (cluster, app) =>
      cluster.patch(app.revision(1), { metadata: { annotations: NO_GC } }),
    );
    expect(result).toMatchObject({ status: 0, deletes: [409], fates: { 'web-1': 'kept no-gc' } });
  });

  test('so does another of the same name', async () => {
    const result = await race(isDelete, async (cluster, app) => {
      await cluster.remove(app.revision(1));
      await cluster.create(app.revision(1, { routing: 'pending' }));
    });
    expect(result).toMatchObject({ status: 0, deletes: [409], left: ['web-1', 'web-2'] });
  });

  test('after a harmless conflict, it is deleted all the same', async () => {
    const result = await race(isDelete, (cluster, app) =>
      cluster.patch(app.revision(1), { status: { actualReplicas: 0 } }),
    );
    expect(result).toMatchObject({ status: 0, deletes: [409, 200], left: ['web-2'] });
  });

  test('a 404 is success', async () => {
    const result = await race(isDelete, (cluster, app) => cluster.remove(app.revision(1)));
    expect(result).toMatchObject({ status: 0, deletes: [404], fates: { 'web-1': 'deleted superseded' } });
  });
});

test.each([403, 500])("a lasting %i doesn't stop the rest, and shows in the exit status", async (code) => {
  const cluster = await createNamespace(server);
  await cluster.deploy('web', { newest: 4 });
  const proxy = await startProxy(
    server,
    cluster.namespace,
    ({ path }, response) => path.endsWith('/web-2') && refuse(response, code),
  );
  const { status, fates, stderr } = await reconcile(proxy);
  expect([status, fates['web-2']]).toEqual([2, 'failed superseded']);
  expect(stderr).toMatch(/failed on .*\/web-2: .*injected/);
  expect(await cluster.revisionNames()).toEqual(['web-2', 'web-4']);
});

test('killed in mid-run, and then run twice at once, it keeps just what it should', async () => {
  const cluster = await createNamespace(server);
  await cluster.deploy('web', { newest: 30, labels: { ...STOPPED, ...keep(2) } });
  const proxy = await startProxy(server, cluster.namespace, () => proxy.calls.filter(isDelete).length > 5);
  const doomed = startReconcile(proxy);
  await eventually(() => expect(proxy.calls.filter(isDelete).length).toBeGreaterThan(5));
  await doomed.stop('SIGKILL');

  const runs = await Promise.all([reconcile(cluster), reconcile(cluster)]);
  expect(runs.map(({ status }) => status)).toEqual([0, 0]);
  expect(await cluster.revisionNames()).toEqual(['web-28', 'web-29', 'web-30']);
});

test("pins are shielded while stopped, and only kpark's own marks are lifted", async () => {
  const cluster = await createNamespace(server);
  const traffic = [pin('web-1', 50), pin('web-2', 50)];
  const app = await cluster.deploy('web', { newest: 3, template: restoring({ traffic }) });
  await cluster.patch(app.revision(2), { metadata: { annotations: NO_GC } });
  const annotations = async (number) => (await cluster.get(app.revision(number))).metadata.annotations ?? {};
  const shields = ({ revisions }) => revisions.map(({ shield }) => shield);

  expect(shields(await reconcile(cluster))).toEqual(['added', undefined, undefined]);
  expect(await annotations(1)).toEqual(NO_GC);
  expect(shields(await reconcile(cluster))).toEqual([undefined, undefined, undefined]);

  await cluster.update(app.service(3, { spec: { traffic }, status: { traffic } }));
  expect(shields(await reconcile(cluster))).toEqual(['lifted', undefined, undefined]);
  expect([await annotations(1), await annotations(2)]).toEqual([{}, NO_GC]);
});

describe('a stop during a bad release', () => {
  async function badRelease() {
    const cluster = await createNamespace(server);
    const app = await cluster.deploy('web', { newest: 4, pods: [3] });
    await cluster.patch(app.revision(3), { status: NOT_READY });
    await cluster.patch(app.revision(4), { metadata: restoring({}) });
    return cluster;
  }

  test('deletes only once the shield is written, and then the broken Revision first', async () => {
    const cluster = await badRelease();
    const slowShield = faultsOn(
      ({ method }) => method === 'PATCH',
      (response) => refuse(response, 429, { 'retry-after': '1' }),
    );
    const proxy = await startProxy(server, cluster.namespace, slowShield);
    await reconcile(proxy);
    const writes = proxy.calls.filter(({ method }) => method !== 'GET');
    expect(writes.map(({ method, path }) => `${method} ${path.split('/').at(-1)}`)).toEqual([
      'PATCH web-2',
      'PATCH web-2',
      'DELETE web-3',
      'DELETE web-1',
    ]);
    expect((await reconcile(cluster)).fates).toEqual({
      'web-2': 'kept last-working',
      'web-4': 'kept latest',
    });
  });

  test("deletes nothing of that app if the shield can't be written", async () => {
    const cluster = await badRelease();
    await cluster.deploy('api');
    const kubeconfig = await cluster.accountWith({
      services: READ,
      revisions: [...READ, 'delete'],
      pods: READ,
    });
    expect(await reconcile({ kubeconfig }, '--wait', '--timeout', '0')).toMatchObject({
      status: 2,
      fates: {
        'api-1': 'deleted superseded',
        'web-1': 'kept shield-failed',
        'web-2': 'failed last-working',
        'web-3': 'kept shield-failed',
      },
      stderr: expect.stringContaining('cannot patch resource "revisions"'),
    });
  });
});

describe('--wait', () => {
  test('waits for the stop to settle, deletes, and waits for the pods', async () => {
    const cluster = await createNamespace(server);
    const rollingOut = { traffic: [latest('web-1', 1), latest('web-2', 99)] };
    const app = await cluster.deploy('web', { pods: [1], status: rollingOut });
    await cluster.deploy('deploying', { newest: 1, labels: {}, status: { observedGeneration: 0 } });
    const proxy = await startProxy(server, cluster.namespace);
    const run = startReconcile(proxy, '--wait');

    await eventually(() => expect(proxy.openWatches()).toHaveLength(4));
    expect(proxy.calls.filter(isDelete)).toEqual([]);
    await cluster.update(app.service(2, { labels: STOPPED }));
    await eventually(async () => expect(await cluster.revisionNames()).not.toContain('web-1'));
    expect(run.output.stdout).toBe('');
    await cluster.remove(app.pod(1));

    const { status, stdout } = await run.ended;
    expect(status).toBe(0);
    expect(JSON.parse(stdout).revisions).toMatchObject([
      { action: 'kept' },
      { name: 'web-1', action: 'deleted' },
      { action: 'kept' },
    ]);
  });

  test('with --state, first waits for the wish to reach the cluster', async () => {
    const cluster = await createNamespace(server);
    const app = await cluster.deploy('web', { labels: keep(0) });
    const spec = { apps: [{ name: 'web', state: 'stopped' }] };
    const state = { apiVersion: 'kpark.dev/v1', kind: 'DesiredState', metadata: { name: 'shop' }, spec };
    const path = join(folder({ 'kpark.yaml': JSON.stringify(state) }), 'kpark.yaml');
    const proxy = await startProxy(server, cluster.namespace);
    const run = reconcile(proxy, '--wait', '--state', path);

    // Three of them are for the pods of KServe's kinds.
    await eventually(() => expect(proxy.openWatches()).toHaveLength(7));
    expect(proxy.calls.filter(isDelete)).toEqual([]);
    await cluster.update(app.service(2, { labels: STOPPED }));
    expect(await run).toMatchObject({ status: 0, fates: { 'web-1': 'deleted superseded' } });
  });

  test('on a timeout, it still says what it deleted', async () => {
    const cluster = await createNamespace(server);
    await cluster.deploy('web', { pods: [1] });
    expect(await reconcile(cluster, '--wait', '--timeout', '4s')).toMatchObject({
      status: 1,
      fates: { 'web-1': 'deleted holds-pods' },
      stderr: expect.stringContaining('1 pod of web-1 left'),
    });
  });

  test("an account that may not delete fails, and isn't kept waiting", async () => {
    const cluster = await createNamespace(server);
    await cluster.deploy('web', { pods: [1] });
    const kubeconfig = await cluster.accountWith({ services: READ, revisions: READ, pods: READ });
    expect(await reconcile({ kubeconfig }, '--wait', '--timeout', '0')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('cannot delete resource "revisions"'),
    });
  });
});

describe('--watch', () => {
  test('keeps deleting with the least permissions, and ends cleanly on SIGTERM', async () => {
    const cluster = await createNamespace(server);
    const kubeconfig = await cluster.accountWith({
      services: READ,
      revisions: [...READ, 'delete'],
      pods: READ,
    });
    await cluster.deploy('early');
    const later = await cluster.deploy('later', { labels: {} });
    const watch = startReconcile({ kubeconfig }, '--watch');
    const deleted = () => watch.events().map(({ name, action }) => `${action} ${name}`);

    await eventually(() => expect(deleted()).toEqual(['deleted early-1']));
    await cluster.update(later.service(2, { labels: STOPPED }));
    await eventually(() => expect(deleted()).toEqual(['deleted early-1', 'deleted later-1']));
    expect(await watch.stop()).toMatchObject({ status: 0 });
  });

  test("doesn't act on a Service whose watch lags", async () => {
    const cluster = await createNamespace(server);
    const app = await cluster.deploy('web', { newest: 1 });
    const proxy = await startProxy(
      server,
      cluster.namespace,
      ({ path, query }) => path.endsWith('/services') && 'watch' in query,
    );
    const watch = startReconcile(proxy, '--watch');
    await eventually(() => expect(proxy.openWatches()).toHaveLength(3));

    await cluster.patch(app.service(1), { spec: { template: { spec: { timeoutSeconds: 9 } } } });
    await cluster.create(app.revision(2));
    await eventually(() =>
      expect(proxy.calls.filter(({ query }) => query.fieldSelector).length).toBeGreaterThan(1),
    );
    expect(await watch.stop()).toMatchObject({ status: 0, stdout: '' });
    expect(await cluster.revisionNames()).toEqual(['web-1', 'web-2']);
  });

  test('with --dry-run, it only tells', async () => {
    const cluster = await createNamespace(server);
    await cluster.deploy('web');
    const watch = startReconcile(cluster, '--watch', '--dry-run');
    await eventually(() => expect(watch.events()).toMatchObject([{ name: 'web-1', action: 'would-delete' }]));
    await watch.stop();
    expect(await cluster.revisionNames()).toEqual(['web-1', 'web-2']);
  });
});
