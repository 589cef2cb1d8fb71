import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { eventually, startKpark } from '../cluster/running.js';
import { folder, kpark } from '../support/cli.js';
import { stateFile } from '../support/manifests.js';
import { startApiServer } from './support/api-server.js';
import { createNamespace } from './support/apps.js';
import { defineKnativeServing } from './support/operator.js';

const FLAG = 'allow-zero-initial-scale';
const ON = { [FLAG]: 'true' };
const OWN = { 'max-scale': '10', 'stable-window': '120s' };

const server = await startApiServer({ knative: false });
afterAll(server.stop);

const run = (program, args, input = '') =>
  execFileSync(program, args, {
    input,
    encoding: 'utf8',
    env: { PATH: process.env.PATH, HOME: folder(), KUBECONFIG: server.kubeconfig },
  });
const kubectl = (args, input = '') => run('kubectl', args, input);
const runPrintedCommand = (...flags) => run('sh', ['-c', kpark(['setup', 'autoscaler', ...flags]).stdout]);
const apply = (manifest, ...flags) => kubectl(['apply', ...flags, '-f', '-'], manifest);
const setup = (...flags) =>
  kpark(['setup', 'autoscaler', '--apply', ...flags], { env: { KUBECONFIG: server.kubeconfig } });
const render = (manifest) =>
  kpark(['render'], {
    cwd: folder({ 'knative.yaml': manifest, 'kpark.yaml': stateFile([], { autoscaler: 'patch' }) }),
  }).stdout;

const failure = (pattern) => ({ status: 2, stdout: '', stderr: expect.stringMatching(pattern) });

function install(path, manifest, ...flags) {
  apply(manifest, ...flags);
  onTestFinished(() => server.request('DELETE', path));
  return { manifest, read: () => server.request('GET', path) };
}

const METADATA = { labels: { team: 'platform' }, annotations: { 'example.com/ticket': 'OPS-1' } };

function installConfigMap({ namespace = 'knative-serving', data = OWN, flags = [] } = {}) {
  const metadata = { name: 'config-autoscaler', namespace, ...METADATA };
  const manifest = stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data });
  return install(`/api/v1/namespaces/${namespace}/configmaps/config-autoscaler`, manifest, ...flags);
}

async function expectFlagBesideTheRest({ read }) {
  const { data, metadata } = await read();
  expect(data).toEqual({ ...OWN, ...ON });
  expect(metadata).toMatchObject(METADATA);
}

beforeAll(() => server.request('POST', '/api/v1/namespaces', { metadata: { name: 'knative-serving' } }));

describe.each([
  ['kubectl apply', []],
  ['kubectl apply --server-side', ['--server-side']],
])('a config-autoscaler that was installed by %s', (_, flags) => {
  test('keeps its keys and labels through --apply, and the flag through the next install', async () => {
    const configMap = installConfigMap({ flags });
    expect(setup()).toEqual({
      status: 0,
      stdout: `ConfigMap knative-serving/config-autoscaler: set data.${FLAG} to "true"\n`,
      stderr: '',
    });
    await expectFlagBesideTheRest(configMap);

    apply(configMap.manifest.replace('labels:', 'labels:\n    release: next'), ...flags);
    await expectFlagBesideTheRest(configMap);
  });

  test('keeps them through the printed command, and the flag through the next install', async () => {
    const configMap = installConfigMap({ flags });
    runPrintedCommand();
    await expectFlagBesideTheRest(configMap);

    apply(configMap.manifest.replace('labels:', 'labels:\n    release: next'), ...flags);
    await expectFlagBesideTheRest(configMap);
  });

  test('keeps them when its source is rendered, at each install', async () => {
    const configMap = installConfigMap({ flags });
    for (const release of ['this', 'next']) {
      apply(render(configMap.manifest.replace('labels:', `labels:\n    release: ${release}`)), ...flags);
      await expectFlagBesideTheRest(configMap);
    }
  });
});

test('the printed command takes another namespace', async () => {
  const { namespace } = await createNamespace(server);
  const configMap = installConfigMap({ namespace });
  runPrintedCommand('--knative-namespace', namespace);
  await expectFlagBesideTheRest(configMap);
});

test('a dry run and a second run write nothing', async () => {
  const { read } = installConfigMap();
  const before = await read();
  expect(setup('--dry-run').stdout).toContain('would set');
  expect(await read()).toEqual(before);

  setup();
  const after = await read();
  expect(setup()).toMatchObject({ status: 0, stdout: expect.stringContaining('already on') });
  expect(await read()).toEqual(after);
});

test('a flag that its source turns off is set, with a warning that comes true', async () => {
  const { manifest, read } = installConfigMap({ data: { [FLAG]: 'false' } });
  expect(setup()).toMatchObject({ status: 0, stderr: expect.stringContaining('warning[flag-was-off]') });
  expect((await read()).data).toEqual(ON);
  apply(manifest);
  expect((await read()).data).toEqual({ [FLAG]: 'false' });
});

test('nothing is created, and Knative may be in another namespace', async () => {
  const { namespace } = await createNamespace(server);
  const configMap = installConfigMap({ namespace });
  expect(setup()).toEqual(failure(/knative-missing.*\n.*--knative-namespace/));
  expect(kubectl(['get', 'configmaps', '-n', 'knative-serving', '-o', 'name'])).toBe('');

  expect(setup('--knative-namespace', namespace).status).toBe(0);
  await expectFlagBesideTheRest(configMap);
});

test('an account without the right is told which it needs', async () => {
  const kubeconfig = await (await createNamespace(server)).accountWith({ pods: ['list'] });
  expect(setup('--kubeconfig', kubeconfig)).toEqual(
    failure(/forbidden.*cannot get resource "configmaps".*\n.*has that right/),
  );
});

describe('under the Knative Operator', () => {
  const group = 'operator.knative.dev';
  /** No operator runs here, so a wait for it times out. */
  const BRIEFLY = ['--timeout', '5s'];
  const CONFIG_MAP = '/api/v1/namespaces/knative-serving/configmaps/config-autoscaler';

  beforeAll(() => defineKnativeServing(server));

  function installServing(spec, { name = 'prod', namespace = 'knative-serving' } = {}) {
    const metadata = { name, namespace, ...METADATA };
    const manifest = stringify({ apiVersion: `${group}/v1beta1`, kind: 'KnativeServing', metadata, spec });
    return install(`/apis/${group}/v1beta1/namespaces/${namespace}/knativeservings/${name}`, manifest);
  }

  describe.each([
    ['no settings', {}, 'autoscaler'],
    ['the short key', { autoscaler: OWN, network: { 'ingress-class': 'kourier' } }, 'autoscaler'],
    ['the long key', { 'config-autoscaler': OWN }, 'config-autoscaler'],
    ['both keys', { autoscaler: OWN, 'config-autoscaler': {} }, 'config-autoscaler'],
  ])('a KnativeServing with a name of its own and %s', (_, config, key) => {
    const spec = { version: '1.23', config };
    const flagged = { ...spec, config: { ...config, [key]: { ...config[key], ...ON } } };

    test('gets the flag where it counts from --apply, and keeps it', async () => {
      const [serving, configMap] = [installServing(spec), installConfigMap()];
      expect(setup(...BRIEFLY).stdout).toBe(
        `KnativeServing knative-serving/prod: set spec.config.${key}.${FLAG} to "true"\n`,
      );
      apply(serving.manifest.replace('labels:', 'labels:\n    release: next'));
      const { items } = await server.request('GET', `/apis/${group}/v1beta1/knativeservings`);
      expect(items.map((item) => item.spec)).toEqual([flagged]);
      expect(items[0].metadata).toMatchObject(METADATA);
      expect((await configMap.read()).data).toEqual(OWN);
    });

    test('gets it there from render too', async () => {
      const { manifest, read } = installServing(spec);
      apply(render(manifest));
      expect((await read()).spec).toEqual(flagged);
    });
  });

  test('--apply ends once the flag is in the ConfigMap', async () => {
    installServing({});
    installConfigMap();
    const command = startKpark(['setup', 'autoscaler', '--apply'], { KUBECONFIG: server.kubeconfig });
    await eventually(() => expect(command.output.stderr).toContain('Operator'));
    expect(await Promise.race([command.ended, sleep(1500, 'waiting')])).toBe('waiting');
    await server.request('PATCH', CONFIG_MAP, { data: ON });
    expect((await command.ended).status).toBe(0);
  });

  test("--apply names an operator that is stuck, also on a second run, and a dry run doesn't wait", async () => {
    installServing({});
    installConfigMap();
    const conditions = [{ type: 'Ready', status: 'False', reason: 'Error', message: 'no such version' }];
    const path = `/apis/${group}/v1beta1/namespaces/knative-serving/knativeservings/prod`;
    await server.request('PATCH', path, { status: { conditions } });
    expect(setup('--dry-run')).toMatchObject({ status: 0, stderr: '' });
    for (const _ of [1, 2]) {
      expect(setup(...BRIEFLY)).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(/error\[timeout\].*knative-serving\/prod.*no such version/),
      });
    }
  });

  test('of several, only one that the user chooses is patched', async () => {
    const { namespace } = await createNamespace(server);
    const [here, there] = [installServing({}), installServing({}, { namespace })];
    expect(setup()).toEqual(failure(`several-installations.*knative-serving/prod, ${namespace}/prod`));
    installConfigMap({ namespace, data: ON });
    expect(setup('--knative-namespace', namespace).status).toBe(0);
    expect([(await here.read()).spec, (await there.read()).spec]).toEqual([
      {},
      { config: { autoscaler: ON } },
    ]);

    installServing({}, { name: 'second' });
    expect(setup('--knative-namespace', 'knative-serving')).toEqual(
      failure(/several-installations.*prod, knative-serving\/second/),
    );
  });

  test('one that installs Knative on another cluster is passed over', async () => {
    const spec = { clusterProfileRef: { name: 'edge', namespace: 'fleet' } };
    const [remote, configMap] = [installServing(spec), installConfigMap()];
    setup();
    await expectFlagBesideTheRest(configMap);
    expect((await remote.read()).spec).toEqual(spec);
  });

  test("an account that can't look for one doesn't guess", async () => {
    const kubeconfig = await (await createNamespace(server)).accountWith({ pods: ['list'] });
    expect(setup('--kubeconfig', kubeconfig)).toEqual(
      failure(/forbidden.*cannot list resource "knativeservings".*\n.*--knative-namespace/),
    );
  });
});
