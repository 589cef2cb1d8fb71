// A wait succeeds only when the wish has arrived. The tests play the controllers, on a real API server.
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { KSERVE_VERSIONS, modelBuilders, STOPPED } from '../cluster/objects.js';
import { runKpark } from '../cluster/running.js';
import { folder } from '../support/cli.js';
import { helmRelease } from '../support/helm-release.js';
import { service, stateFile } from '../support/manifests.js';
import { startApiServer } from './support/api-server.js';
import { createNamespace } from './support/apps.js';

const server = await startApiServer();
afterAll(server.stop);
await server.defineKinds('helm.toolkit.fluxcd.io', { HelmRelease: 'v2' });
await server.defineKinds('serving.kserve.io', KSERVE_VERSIONS);

const STOP_WEB = stateFile([{ name: 'web', state: 'stopped' }]);
const stateFlag = (rules) => ['--state', join(folder({ 'kpark.yaml': stateFile(rules) }), 'kpark.yaml')];
const failure = (text, status = 1) => ({ status, stderr: expect.stringContaining(text) });

describe.each(['status', 'reconcile'])('%s --wait', (command) => {
  const wait = ({ kubeconfig }, args = [], files = {}) =>
    runKpark([command, '--wait', '--timeout', '6s', '--kubeconfig', kubeconfig, ...args], {}, folder(files));

  test.each(['', 'apps/shop/'])('with a name, waits for the state file in "%s"', async (at) => {
    const cluster = await createNamespace(server);
    const app = await cluster.deploy('web', { labels: {} });
    const files = { [`${at}kpark.yaml`]: STOP_WEB, [`${at}web.yaml`]: service('web') };
    expect(await wait(cluster, ['web'], files)).toMatchObject(failure(`"state: stopped" hasn't reached`));
    await cluster.update(app.service(2, { labels: STOPPED }));
    expect(await wait(cluster, ['web'], files)).toMatchObject({ status: 0 });
  });

  test("takes no state file for an app that the folder lacks, and doesn't choose among several", async () => {
    const cluster = await createNamespace(server);
    await cluster.deploy('api', { labels: {} });
    const files = Object.fromEntries(
      ['eu', 'us'].flatMap((at) => [
        [`${at}/kpark.yaml`, STOP_WEB],
        [`${at}/web.yaml`, service('web')],
      ]),
    );
    expect(await wait(cluster, ['api'], files)).toMatchObject({ status: 0 });
    expect(await wait(cluster, ['web'], files)).toMatchObject(failure('with --state', 2));
  });

  test('fails with no app', async () => {
    const cluster = await createNamespace(server);
    expect(await wait(cluster)).toMatchObject(failure('found no app to wait for'));
    await cluster.deploy('web');
    const elsewhere = { 'kpark.yaml': stateFile([], { source: { namespace: 'staging' } }) };
    expect(await wait(cluster, ['-s', 'kpark.yaml'], elsewhere)).toMatchObject(failure('found no app'));
    expect(await wait(cluster, ['-l', 'team=typo'])).toMatchObject(failure('found no app to wait for'));
  });

  test("waits for a model's start, whose rule is gone", async () => {
    const cluster = await createNamespace(server);
    await cluster.deploy('web');
    const annotations = { 'kpark.dev/restore': '{"v":2,"added":["kserve.stop"]}' };
    const labels = { 'kpark.dev/managed-by': 'shop' };
    const { model } = modelBuilders('InferenceService', cluster);
    await cluster.create(model('dismantled', { stop: 'true', labels, annotations }));
    expect(await wait(cluster, stateFlag([]))).toMatchObject(failure(`"state: running" hasn't reached`));
  });

  test("fails in a HelmRelease's own namespace, if that deploys to another", async () => {
    const cluster = await createNamespace(server);
    await cluster.deploy('bystander');
    await cluster.create(helmRelease('shop', { targetNamespace: 'shop' }, { namespace: cluster.namespace }));
    const state = stateFlag([{ kind: 'HelmRelease', name: 'shop', state: 'stopped' }]);
    expect(await wait(cluster, state)).toMatchObject(failure('Use -n shop, or -A'));
    expect(await wait(cluster, stateFlag([]))).toMatchObject({ status: 0 });
  });
});

test.each([[[]], [['llama']]])(
  'status %j waits while a started model loads, with no mark left on it',
  async (names) => {
    const cluster = await createNamespace(server);
    await cluster.deploy('web');
    await cluster.create(modelBuilders('InferenceService', cluster).model('loading'));
    const args = ['status', ...names, '--wait', '--timeout', '6s', '--kubeconfig', cluster.kubeconfig];
    const { status, stderr } = await runKpark([...args, ...stateFlag([])]);
    expect([status, stderr.match(/waiting for .*, which is \w+/g)]).toEqual([
      1,
      [`waiting for InferenceService ${cluster.namespace}/llama, which is deploying`],
    ]);
  },
);
