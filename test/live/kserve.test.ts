// These need KServe's controller on the cluster, with Knative as its default mode.
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { eventually } from '../cluster/running.js';
import { get, image, kubectl, namespace, render, run, start } from './cluster.js';
import { request } from './gateway.js';

const KSERVE = 'serving.kserve.io';
const KINDS = ['InferenceService', 'InferenceGraph'];
const STOP = `${KSERVE}/stop`;
const STANDARD = { [`${KSERVE}/deploymentMode`]: 'Standard' };
const SHORT_WINDOW = { 'autoscaling.knative.dev/window': '6s' };

beforeAll(() => kubectl(['create', 'namespace', namespace]));
afterAll(() => kubectl(['delete', 'namespace', namespace, '--wait=false']));

const component = (release = 1, fields = {}) => ({
  containers: [{ name: 'kserve-container', image, env: [{ name: 'RELEASE', value: `${release}` }] }],
  ...fields,
});

const model = (name, spec, annotations = undefined) => ({
  apiVersion: `${KSERVE}/v1beta1`,
  kind: 'InferenceService',
  metadata: { name, annotations },
  spec,
});

const graphOf = ({ metadata: { name, annotations } }) => ({
  apiVersion: `${KSERVE}/v1alpha1`,
  kind: 'InferenceGraph',
  metadata: { name: `${name}-graph`, annotations },
  spec: { nodes: { root: { routerType: 'Sequence', steps: [{ serviceName: name }] } } },
});

const podsOf = async ({ kind, metadata }) =>
  (await get('pods', '-l', `${KSERVE}/${kind.toLowerCase()}=${metadata.name}`)).items;
const live = ({ kind, metadata }) => get(kind, metadata.name);
const about = ({ kind, metadata }) => [metadata.name, '--kind', kind];
const statusOf = async (object) => (await run('status', ...about(object))).apps[0];
const inTime = (check) => vi.waitFor(check, { timeout: 180_000, interval: 1_000 });

/** Applies the object as kpark renders it under this rule, and gives the state file. */
async function sync(object, rule, flags = []) {
  const { manifests, stateFile } = render([object], { kind: KINDS, name: object.metadata.name, ...rule });
  await kubectl(['apply', ...flags, '-f', '-'], manifests);
  return stateFile;
}

async function reach(object, rule, flags = []) {
  const stateFile = await sync(object, rule, flags);
  return (await run('status', ...about(object), '--wait', '--state', stateFile)).apps[0];
}

/** The one app of a wait that has to give up. */
async function givenUp(object) {
  const { status, stdout, stderr } = await start('status', ...about(object), '--wait').ended;
  expect([status, stderr]).toEqual([1, expect.stringContaining('[gave-up]')]);
  return JSON.parse(stdout).apps[0];
}

// A stop that kpark refuses to render.
const stopByHand = ({ kind, metadata }) => kubectl(['annotate', kind, metadata.name, `${STOP}=true`]);

describe.each([
  ['client', []],
  ['server', ['--server-side']],
])('under %s-side apply', (side, flags) => {
  test.each([
    ['knative', undefined],
    ['standard', STANDARD],
  ])('a model with a transformer, and a graph, stop and start in %s mode', async (mode, annotations) => {
    const ranker = model(
      `${mode}-${side}`,
      { predictor: component(), transformer: component() },
      annotations,
    );
    const graph = graphOf(ranker);
    for (const object of [ranker, graph]) await reach(object, { state: 'running' }, flags);

    for (const [object, pods] of [
      [ranker, 2],
      [graph, 1],
    ]) {
      const before = await live(object);
      const watch = start('status', ...about(object), '--watch');
      await eventually(() => expect(watch.events()).not.toEqual([]));

      expect(await reach(object, { state: 'stopped' }, flags)).toMatchObject({
        phase: 'stopped',
        wake: 'never',
      });
      expect(await podsOf(object)).toEqual([]);
      expect(await reach(object, { state: 'running' }, flags)).toMatchObject({ pods: { ready: pods } });

      const after = await live(object);
      expect([after.spec, after.metadata.labels, after.metadata.annotations]).toEqual([
        before.spec,
        before.metadata.labels,
        before.metadata.annotations,
      ]);
      await eventually(() => expect(watch.events().at(-1).phase).toBe('running'));
      await watch.stop();
      const phases = watch.events().map(({ phase }) => phase);
      expect(phases.filter((phase, index) => phase !== phases[index - 1]).join(' ')).toMatch(
        /^running stopping stopped (deploying running ?)+$/,
      );
    }
    await kubectl(['delete', KINDS.join(), '--all']);
  });

  test('with wake: anyone, a model and a graph lose their pods, and answer a public request', async () => {
    const ranker = model(
      `open-${side}`,
      { predictor: component(1, { minReplicas: 2 }), transformer: component() },
      SHORT_WINDOW,
    );
    const objects = [ranker, graphOf(ranker)];
    for (const object of objects) await reach(object, { state: 'running' }, flags);
    const before = await Promise.all(objects.map(live));

    for (const object of objects) await sync(object, { state: 'stopped', wake: 'anyone' }, flags);
    for (const object of objects) {
      await inTime(async () =>
        expect(await statusOf(object)).toMatchObject({ phase: 'stopped', wake: 'anyone' }),
      );
      expect(await podsOf(object)).toEqual([]);
    }
    for (const object of objects) {
      const { url } = await statusOf(object);
      expect(url).not.toContain('.svc.');
      expect((await request(new URL(url).host)).status).toBe(200);
      expect(await statusOf(object)).toMatchObject({ desired: 'stopped', phase: 'running' });
    }

    for (const object of objects) await reach(object, { state: 'running' }, flags);
    await inTime(async () => expect((await statusOf(ranker)).pods).toEqual({ ready: 3, total: 3 }));
    const declared = ({ spec, metadata }) => [spec, metadata.labels, metadata.annotations];
    expect((await Promise.all(objects.map(live))).map(declared)).toEqual(before.map(declared));
    await kubectl(['delete', KINDS.join(), '--all']);
  });
});

test('with warm: 1, a model keeps one pod of each component, and starts again as it was', async () => {
  const ranker = model(
    'warm',
    { predictor: component(1, { minReplicas: 3 }), transformer: component() },
    SHORT_WINDOW,
  );
  const comesTo = (expected) => inTime(async () => expect(await statusOf(ranker)).toMatchObject(expected));
  await reach(ranker, { state: 'running' });
  const before = await live(ranker);

  const { url } = await reach(ranker, { state: 'stopped', wake: 'anyone', warm: 1 });
  await comesTo({ phase: 'stopped', warm: 1, pods: { ready: 2, total: 2 } });
  expect((await request(new URL(url).host)).status).toBe(200);

  await reach(ranker, { state: 'running' });
  await comesTo({ phase: 'running', pods: { ready: 4, total: 4 } });
  expect((await live(ranker)).spec).toEqual(before.spec);
});

test('with wake: anyone, a broken release is held back', async () => {
  const rule = { state: 'stopped', wake: 'anyone' };
  const good = model('held', { predictor: component() }, SHORT_WINDOW);
  const { url } = await reach(good, rule);
  const containers = [{ name: 'kserve-container', image: 'dev.local/broken' }];
  await sync(model('held', { predictor: { containers } }, SHORT_WINDOW), rule);

  await inTime(async () => expect((await statusOf(good)).phase).toMatch(/degraded|failed/));
  expect(await request(new URL(url).host)).toMatchObject({ status: 200, body: 'held-predictor-00001' });
});

test('a named predictor answers under its name', async () => {
  const named = model('named', { predictor: component(1, { name: 'blue' }) });
  await reach(named, { state: 'running' });
  expect((await get('ksvc', 'named-blue-predictor')).metadata.ownerReferences).toMatchObject([
    { name: 'named' },
  ]);
});

test('a missing runtime holds up a stop and a start, and status names it', async () => {
  const runtime = JSON.stringify({
    apiVersion: `${KSERVE}/v1alpha1`,
    kind: 'ServingRuntime',
    metadata: { name: 'onnx' },
    // In a mode other than ModelMesh, such a runtime is like any other.
    spec: { multiModel: true, supportedModelFormats: [{ name: 'onnx' }], ...component() },
  });
  const lost = model('lost', { predictor: { model: { modelFormat: { name: 'onnx' }, runtime: 'onnx' } } });
  const message = expect.stringContaining('ServingRuntime "onnx"');
  await kubectl(['apply', '-f', '-'], runtime);
  await reach(lost, { state: 'running' });

  await kubectl(['delete', '-f', '-'], runtime);
  await sync(lost, { state: 'stopped' });
  expect(await givenUp(lost)).toMatchObject({ reason: 'stop-ignored', message, pods: { ready: 1 } });

  await kubectl(['apply', '-f', '-'], runtime);
  await inTime(async () => expect((await statusOf(lost)).phase).toBe('stopped'));
  await kubectl(['delete', '-f', '-'], runtime);
  await sync(lost, { state: 'running' });
  expect(await givenUp(lost)).toMatchObject({ phase: 'failed', message });
});

describe('what kpark refuses to stop', () => {
  test.each([
    ['overruled', { annotations: { [STOP]: 'false' } }, undefined],
    ['frozen', {}, { [`${KSERVE}/disable-auto-update`]: 'true' }],
  ])('keeps its pod when it is stopped by hand (%s)', async (name, fields, annotations) => {
    const stubborn = model(name, { predictor: component(1, fields) }, annotations);
    await reach(stubborn, { state: 'running' });
    await stopByHand(stubborn);
    expect(await givenUp(stubborn)).toMatchObject({ reason: 'stop-ignored', pods: { ready: 1 } });
  });

  test('a canary is all that runs after a stop by hand and a start', async () => {
    const canary = model('canary', { predictor: component(2, { canaryTrafficPercent: 10 }) });
    const releases = async () =>
      (await podsOf(canary)).map(({ spec }) => spec.containers[0].env[0].value).sort();
    await reach(model('canary', { predictor: component(1) }), { state: 'running' });
    await sync(canary, { state: 'running' });
    await inTime(async () =>
      expect((await live(canary)).status.components.predictor.traffic).toHaveLength(2),
    );
    expect(await releases()).toEqual(['1', '2']);

    await stopByHand(canary);
    await run('status', ...about(canary), '--wait');
    await kubectl(['annotate', canary.kind, 'canary', `${STOP}-`]);
    await run('status', ...about(canary), '--wait');
    expect(await releases()).toEqual(['2']);
  });
});
