import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { KSERVE_VERSIONS, keep, modelBuilders, STOPPED } from '../cluster/objects.js';
import { eventually, runKpark, startKpark } from '../cluster/running.js';
import { folder, kpark } from '../support/cli.js';
import { startApiServer } from './support/api-server.js';
import { createNamespace } from './support/apps.js';
import { refuse, startProxy } from './support/proxy.js';

const server = await startApiServer();
afterAll(server.stop);

const KINDS = Object.keys(KSERVE_VERSIONS);
const STOP = { stop: 'true' };
const argsFor = ({ kubeconfig }, args) => [...args, '--kubeconfig', kubeconfig, '-o', 'json'];

async function run(via, ...args) {
  const result = await runKpark(argsFor(via, args));
  return { ...result, ...(result.stdout && JSON.parse(result.stdout)) };
}

function stateFile(...apps) {
  const state = {
    apiVersion: 'kpark.dev/v1',
    kind: 'DesiredState',
    metadata: { name: 'ml' },
    spec: { apps },
  };
  return join(folder({ 'kpark.yaml': JSON.stringify(state) }), 'kpark.yaml');
}

const stopAll = () => stateFile({ kind: KINDS, name: '*', state: 'stopped' });

test('a cluster without KServe is asked for it only by a rule, and works as before', async () => {
  const cluster = await createNamespace(server);
  await cluster.deploy('web');
  const proxy = await startProxy(server, cluster.namespace);
  const answer = { status: 0, stderr: '', apps: [{ name: 'web', phase: 'stopped' }] };

  expect(await run(proxy, 'status', '-s', stateFile({ name: 'web', state: 'stopped' }))).toMatchObject(
    answer,
  );
  expect(proxy.calls.filter(({ path }) => path.includes('kserve'))).toEqual([]);
  expect(await run(cluster, 'status', '--wait', '-s', stopAll())).toMatchObject(answer);
});

describe('with KServe', () => {
  beforeAll(() => server.defineKinds('serving.kserve.io', KSERVE_VERSIONS));

  test.each(KINDS)('--wait sees the stop of an %s through to its last pod', async (kind) => {
    const cluster = await createNamespace(server);
    const { model, pod } = modelBuilders(kind, cluster);
    await cluster.create(model('ready'));
    await cluster.create(pod());
    const state = stateFile({ kind, name: 'llama', state: 'stopped' });
    const watch = startKpark(argsFor(cluster, ['status', '--watch', '-s', state]));
    const wait = startKpark(argsFor(cluster, ['status', 'llama', '--wait', '-s', state]));
    const sees = (change) =>
      eventually(() => expect(watch.events().at(-1)).toMatchObject({ kind, ...change }));

    await sees({ phase: 'running', applied: false, pods: { ready: 1, total: 1 } });
    const rendered = kpark(['render', '-', '-s', state], { input: JSON.stringify(model('ready')) });
    await cluster.patch(model('ready'), JSON.parse(rendered.stdout));
    await sees({ phase: 'stopping', reason: 'not-observed', applied: true });
    await cluster.patch(model('ready'), { status: model('dismantled').status });
    await sees({ phase: 'stopping', reason: 'pods-remain' });
    expect(wait.output.stdout).toBe('');
    await cluster.remove(pod());
    await sees({ phase: 'stopped', wake: 'never' });

    const { status, stdout } = await wait.ended;
    expect([status, JSON.parse(stdout).apps]).toMatchObject([0, [{ kind, phase: 'stopped' }]]);
  });

  test('--kind chooses among apps of one name, and asks nothing of Knative for a model', async () => {
    const cluster = await createNamespace(server);
    await cluster.deploy('llama');
    for (const kind of KINDS) await cluster.create(modelBuilders(kind, cluster).model('dismantled', STOP));
    await cluster.create(modelBuilders('InferenceGraph', cluster).pod());
    const proxy = await startProxy(server, cluster.namespace);

    expect((await run(cluster, 'status', 'llama')).apps).toMatchObject([{ kind: 'Service' }]);
    expect((await run(proxy, 'status', 'llama', '--kind', KINDS.join())).apps).toMatchObject([
      { kind: 'InferenceGraph', phase: 'stopping' },
      { kind: 'InferenceService', phase: 'stopped' },
      { kind: 'LLMInferenceService', phase: 'stopped' },
    ]);
    expect(proxy.calls.filter(({ path }) => path.includes('knative'))).toEqual([]);
  });

  test("an account that can't see it gets its Services, and an error only if it asks or waits for a model", async () => {
    const cluster = await createNamespace(server);
    await cluster.deploy('web');
    const read = ['list', 'watch'];
    const account = {
      kubeconfig: await cluster.accountWith({
        services: read,
        revisions: read,
        pods: read,
        domainmappings: read,
      }),
    };
    const apps = [{ name: 'web', phase: 'stopped' }];
    const state = stateFile({ kind: 'InferenceService', name: 'llama', state: 'absent' });

    expect(await run(account, 'status')).toMatchObject({ status: 0, stderr: '', apps });
    expect(await run(account, 'status', '--wait', '-s', stateFile())).toMatchObject({
      status: 0,
      stderr: '',
      apps,
    });
    expect(await run(account, 'status', '--wait', '-s', state)).toMatchObject({ status: 1, apps });
    expect(await run(account, 'status', '-s', state)).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('warning[partial-view]: this account may not list InferenceServices'),
      apps,
    });
    expect((await run(account, 'status', 'llama', '-s', state)).apps).toMatchObject([
      { reason: 'partial-view' },
    ]);
    expect(await run(account, 'status', '--kind', 'InferenceService')).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('error[forbidden]'),
    });
  });

  test('reconcile leaves the Knative Service of a model alone', async () => {
    const cluster = await createNamespace(server);
    const { model, owning } = modelBuilders('InferenceService', cluster);
    await cluster.create(model('dismantled', STOP));
    await cluster.deploy('llama-predictor', {
      pods: [1],
      labels: { ...STOPPED, ...keep(0) },
      metadata: owning,
    });
    const state = stateFile(
      { name: '*', state: 'stopped' },
      { kind: 'InferenceService', name: 'llama', state: 'stopped' },
    );

    expect(await run(cluster, 'reconcile', '--wait', '-s', state)).toMatchObject({
      status: 0,
      revisions: [{ reason: 'owned-by-kserve' }, { reason: 'owned-by-kserve' }],
    });
    expect(await cluster.revisionNames()).toHaveLength(2);
  });

  test("a rule's models are found on a cluster without Knative", async () => {
    const cluster = await createNamespace(server);
    await cluster.create(modelBuilders('InferenceService', cluster).model('dismantled', STOP));
    const proxy = await startProxy(
      server,
      cluster.namespace,
      ({ path }, response) => path.includes('knative') && refuse(response, 404),
    );
    expect(await run(proxy, 'status', '--wait', '-s', stopAll())).toMatchObject({
      status: 0,
      apps: [{ phase: 'stopped' }],
    });
  });
});
