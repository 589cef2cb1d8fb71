import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { builders, STOPPED } from '../cluster/objects.js';
import { eventually, runKpark, startKpark } from '../cluster/running.js';
import { startApiServer } from './support/api-server.js';
import { createNamespace } from './support/apps.js';
import { faultsOn, refuse, startProxy } from './support/proxy.js';

const server = await startApiServer();
afterAll(server.stop);

const statusArgs = ({ kubeconfig }, args) => ['status', '--kubeconfig', kubeconfig, '-o', 'json', ...args];
const startStatus = (via, ...args) => startKpark(statusArgs(via, args));

async function status(via, ...args) {
  const result = await runKpark(statusArgs(via, args));
  return { ...result, ...(result.stdout && JSON.parse(result.stdout)) };
}

const namesOf = ({ apps }) => apps.map(({ name }) => name);
const isServiceList = ({ path, query }) => path.endsWith('/services') && !query.watch;

test('apps are chosen by namespace, name and label', async () => {
  const [here, there] = [await createNamespace(server), await createNamespace(server)];
  await here.deploy('api', { labels: { team: 'red' }, pods: [2] });
  await here.deploy('web', { pods: [1] });
  await there.deploy('web');

  expect((await status(here)).apps).toMatchObject([
    { name: 'api', phase: 'running', pods: { ready: 1, total: 1 } },
    { name: 'web', phase: 'stopping', reason: 'pods-remain' },
  ]);
  expect((await status(here, '-n', there.namespace)).apps).toMatchObject([{ name: 'web', phase: 'stopped' }]);
  expect(namesOf(await status(here, 'web', '-A'))).toEqual(['web', 'web']);
  expect(namesOf(await status(here, 'web', 'api'))).toEqual(['api', 'web']);
  expect(namesOf(await status(here, '-l', 'team in (red, blue)'))).toEqual(['api']);
  expect(await status(here, 'web', 'wbe')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('error[unknown-app]: no Service "wbe"'),
  });
});

describe('paging', () => {
  const names = Array.from({ length: 520 }, (_, index) => `app-${String(index).padStart(3, '0')}`);
  const large = {};
  beforeAll(async () => {
    Object.assign(large, await createNamespace(server));
    for (const name of names) await large.create(builders({ name, namespace: large.namespace }).service(1));
  });

  test('lists are paged, with requests per kind', async () => {
    const proxy = await startProxy(server, large.namespace);
    expect(namesOf(await status(proxy))).toEqual(names);
    const kinds = proxy.calls.map(({ path }) => path.split('/').at(-1));
    expect(kinds.sort()).toEqual(['domainmappings', 'pods', 'revisions', 'services', 'services']);
  });

  test('--limit and --continue walk the list', async () => {
    const pages = [await status(large, '--limit', '250')];
    while (pages.at(-1).continue)
      pages.push(await status(large, '--limit', '250', '--continue', pages.at(-1).continue));
    expect(pages.map(({ apps }) => apps.length)).toEqual([250, 250, 20]);
    expect(pages.flatMap(namesOf)).toEqual(names);
  });

  const expireOnce = () =>
    faultsOn(
      ({ query }) => query.continue,
      (response) => refuse(response, 410),
    );

  test('an expired token starts the list over', async () => {
    const proxy = await startProxy(server, large.namespace, expireOnce());
    expect(namesOf(await status(proxy))).toEqual(names);
    expect(proxy.calls.filter(isServiceList).map(({ query }) => 'continue' in query)).toEqual([
      false,
      true,
      false,
      true,
    ]);
  });

  test("the user's expired token gives the first page, with a warning", async () => {
    const proxy = await startProxy(server, large.namespace, expireOnce());
    const first = await status(proxy, '--limit', '2');
    const again = await status(proxy, '--limit', '2', '--continue', first.continue);
    expect(again).toMatchObject({
      apps: first.apps,
      stderr: expect.stringContaining('warning[list-restarted]'),
    });
  });
});

test.each([
  ['seconds', () => '1'],
  ['a date', () => new Date(Date.now() + 2100).toUTCString()],
])('429, 500 and cut connections are retried, and a Retry-After in %s is obeyed', async (_, retryAfter) => {
  const cluster = await createNamespace(server);
  await cluster.deploy('web');
  const faults = faultsOn(
    isServiceList,
    (response) => refuse(response, 429, { 'retry-after': retryAfter() }),
    (response) => refuse(response, 500),
    (response) => Boolean(response.destroy()),
    (response) => {
      response.write('{"items":[', () => response.destroy());
      return true;
    },
  );
  const proxy = await startProxy(server, cluster.namespace, faults);
  expect(await status(proxy)).toMatchObject({ status: 0, apps: [{ name: 'web', phase: 'stopped' }] });
  const [throttled, second, ...rest] = proxy.calls.filter(isServiceList);
  expect(second.time - throttled.time).toBeGreaterThanOrEqual(990);
  expect(rest).toHaveLength(3);
});

describe('--watch', () => {
  test('prints the current state, each change and a fallback, and ends cleanly', async () => {
    const cluster = await createNamespace(server);
    const app = await cluster.deploy('web', { labels: {} });
    const watch = startStatus(cluster, '--watch');
    const sees = (change) => eventually(() => expect(watch.events().at(-1)).toMatchObject(change));

    await sees({ event: 'current', phase: 'running' });
    await cluster.create(app.pod(2));
    await sees({ event: 'changed', pods: { ready: 1, total: 1 } });
    await cluster.update(app.service(1, { labels: STOPPED, status: { latestCreatedRevisionName: 'web-3' } }));
    await sees({ event: 'fallback', message: expect.stringContaining('fell back from web-2 to web-1') });
    await cluster.remove(app.service(1));
    await sees({ event: 'removed', phase: 'missing' });
    expect(await watch.stop()).toMatchObject({ status: 0, stderr: '' });
  });

  const errorEvent = (code) => `${JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code } })}\n`;

  test.each([
    ['is cut', (response) => response.destroy(), 1],
    ['is cut within an event', (response) => response.write('{"type":"ADD', () => response.destroy()), 1],
    ['sends nonsense', (response) => response.write('<html>\n'), 1],
    ['expires', (response) => response.write(errorEvent(410)), 2],
    ['is ahead of a restored cluster', (response) => response.write(errorEvent(504)), 2],
  ])('misses nothing when a watch %s', async (_, breakWatch, podLists) => {
    const cluster = await createNamespace(server);
    const app = await cluster.deploy('web', { pods: [1] });
    const isPods = ({ path }) => path.endsWith('/pods');
    const deafWatch = faultsOn(
      (call) => isPods(call) && call.query.watch,
      async (response) => {
        await cluster.remove(app.pod(1));
        breakWatch(response);
        return true;
      },
    );
    const proxy = await startProxy(server, cluster.namespace, deafWatch);
    const watch = startStatus(proxy, '--watch');
    await eventually(() => expect(watch.events().map(({ phase }) => phase)).toEqual(['stopping', 'stopped']));
    expect(proxy.calls.filter((call) => isPods(call) && !call.query.watch)).toHaveLength(podLists);
  });
});

describe('--wait', () => {
  test('ends when the last pod has gone', async () => {
    const cluster = await createNamespace(server);
    const app = await cluster.deploy('web', { pods: [1] });
    const proxy = await startProxy(server, cluster.namespace);
    const waiting = status(proxy, '--wait');
    await eventually(() => expect(proxy.openWatches()).toHaveLength(4));
    await cluster.remove(app.pod(1));
    expect(await waiting).toMatchObject({ status: 0, stderr: '', apps: [{ phase: 'stopped' }] });
  });

  test("isn't fooled by a watch that lags", async () => {
    const cluster = await createNamespace(server);
    const app = await cluster.deploy('web', { status: { observedGeneration: 0 } });
    const proxy = await startProxy(server, cluster.namespace, async ({ path, query }) => {
      if (!path.endsWith('/pods') || !query.watch) return false;
      await cluster.create(app.pod(1));
      await cluster.update(app.service(2, { labels: STOPPED }));
      return true;
    });
    expect(await status(proxy, '--wait', '--timeout', '5s')).toMatchObject({ status: 1 });
  });

  test('says on a timeout what it was waiting for', async () => {
    const cluster = await createNamespace(server);
    await cluster.deploy('web', { pods: [1] });
    const { status: exit, stderr } = await status(cluster, '--wait', '--timeout', '3s');
    expect(exit).toBe(1);
    expect(stderr).toMatch(/timed out after 3s waiting for .*\/web, which is stopping: 1 pod of web-1 left/);
  });

  test("gives up on what can't mend itself", async () => {
    const cluster = await createNamespace(server);
    await cluster.create((await cluster.deploy('web')).mapping('web.example.org'));
    const { status: exit, stderr } = await status(cluster, '--wait', '--timeout', '0');
    expect(exit).toBe(1);
    expect(stderr).toMatch(/error\[gave-up\].*still public at web.example.org/);
  });
});

describe('a restricted account', () => {
  test("without pods, status says so and doesn't claim stopped", async () => {
    const cluster = await createNamespace(server);
    await cluster.deploy('web');
    const kubeconfig = await cluster.accountWith({
      services: ['list'],
      revisions: ['list'],
      domainmappings: ['list'],
    });
    expect((await status({ kubeconfig })).apps).toMatchObject([
      { phase: 'stopping', pods: null, message: expect.stringContaining("couldn't see Pods") },
    ]);
  });

  test.each([
    ['list', ['-A']],
    ['watch', ['--watch']],
  ])('a forbidden %s gets one message', async (verb, args) => {
    const cluster = await createNamespace(server);
    const kubeconfig = await cluster.accountWith({ services: ['list'], revisions: ['list'] });
    const { status: exit, stderr } = await status({ kubeconfig }, ...args);
    expect(exit).toBe(2);
    expect(stderr).toMatch(new RegExp(`^error\\[forbidden\\]: .*cannot ${verb} resource.*\\n  fix: .*\\n$`));
  });
});
