import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { folder, kpark } from '../../support/cli.js';
import { renderText, service, stateFile, stream } from '../../support/manifests.js';

const KSERVE = 'serving.kserve.io';
const MODE = `${KSERVE}/deploymentMode`;
const STOP = `${KSERVE}/stop`;
const CLASS = 'autoscaling.knative.dev/class';
const KINDS = ['InferenceService', 'InferenceGraph', 'LLMInferenceService'];
const ONNX = { model: { modelFormat: { name: 'onnx' }, runtime: 'shared' } };

const model = (spec = { predictor: ONNX }, annotations = undefined, kind = 'InferenceService') =>
  stringify({
    apiVersion: `${KSERVE}/v1beta1`,
    kind,
    metadata: { name: 'ranker', namespace: 'shop', annotations },
    spec,
  });
const under = (text, wish = {}, spec = {}) =>
  renderText(text, stateFile([{ kind: KINDS, name: '*', state: 'stopped', ...wish }], spec));
const findings = ({ diagnostics }) => diagnostics.map(({ severity, code }) => `${severity} ${code}`);

function sender(host) {
  const spec = { sink: { uri: `http://${host}.shop.svc.cluster.local` } };
  return stringify({
    apiVersion: 'sources.knative.dev/v1',
    kind: 'PingSource',
    metadata: { name: 'tick', namespace: 'shop' },
    spec,
  });
}

function validate(text, wish = {}) {
  const state = stateFile([{ kind: ['Service', ...KINDS], name: '*', state: 'stopped', ...wish }]);
  const { stderr } = kpark(['validate'], { cwd: folder({ 'kpark.yaml': state, 'app.yaml': text }) });
  return [...stderr.matchAll(/(\w+)\[([\w-]+)\]/g)].map(([, severity, code]) => `${severity} ${code}`);
}

describe('wake: anyone', () => {
  const hpa = { [CLASS]: 'hpa.autoscaling.knative.dev' };
  const kpa = { [CLASS]: 'kpa.autoscaling.knative.dev' };

  test.each([
    ['standard mode', model(undefined, { [MODE]: 'Standard' }), ['error stop-ignored']],
    ['its older name', model({}, { [MODE]: 'RawDeployment' }, 'InferenceGraph'), ['error stop-ignored']],
    ['ModelMesh', model(undefined, { [MODE]: 'ModelMesh' }), ['error stop-ignored']],
    ['no updates', model(undefined, { [`${KSERVE}/disable-auto-update`]: 'true' }), ['error stop-ignored']],
    ['an LLM', model({}, undefined, 'LLMInferenceService'), ['error stop-ignored']],
    ['the HPA class', model(undefined, hpa), ['error stop-ignored']],
    [
      "a component's HPA class",
      model({ predictor: {}, explainer: { annotations: hpa } }),
      ['error stop-ignored'],
    ],
    ['an HPA class that is overruled', model({ predictor: { annotations: kpa } }, hpa), []],
    ['a canary', model({ predictor: { canaryTrafficPercent: 10 } }), ['warning pods-stay']],
    ["a component's word on KServe's stop", model({ predictor: { annotations: { [STOP]: 'false' } } }), []],
    ['Knative mode', model(undefined, { [MODE]: 'Serverless' }), []],
  ])('with %s', (_, text, expected) => {
    expect(findings(under(text, { wake: 'anyone' }))).toEqual(expected);
  });

  test('lifts no stop of the source', () => {
    const result = under(model(undefined, { [STOP]: 'true' }), { wake: 'anyone' });
    expect(findings(result)).toEqual(['error stop-ignored']);
  });

  test.each(['never', 'in-cluster'])("as a default, yields to a rule's %s", (wake) => {
    const { text } = under(model(), { kind: ['Service', ...KINDS], wake }, { defaults: { wake: 'anyone' } });
    expect(text).toBe(under(model()).text);
  });

  test('loses no events', () => {
    expect(validate(stream(model(), sender('ranker-predictor')), { wake: 'anyone' })).toEqual([]);
  });
});

describe('wake: in-cluster', () => {
  test('is refused for models alone', () => {
    expect(under(model(), { wake: 'in-cluster' }).codes).toEqual(['bad-state']);
    const { status, stderr } = kpark(['stop', 'ranker', '--wake', 'in-cluster'], {
      cwd: folder({ 'app.yaml': model() }),
    });
    expect([status, stderr]).toEqual([2, expect.stringContaining('[bad-usage]')]);
  });

  test("is KServe's stop for a model that is stopped with a Service", () => {
    const cwd = folder({ 'app.yaml': stream(model(), service('web', { namespace: 'shop' })) });
    expect(kpark(['stop', 'ranker', 'web', '--wake', 'in-cluster'], { cwd }).status).toBe(0);
    const { apps } = JSON.parse(kpark(['list', '-o', 'json'], { cwd }).stdout);
    expect(Object.fromEntries(apps.map(({ name, wake }) => [name, wake]))).toEqual({
      ranker: 'never',
      web: 'in-cluster',
    });
  });
});

test.each([
  ['ranker-blue-predictor', ['error events-lost']],
  ['ranker-green-predictor', ['error events-lost']],
  ['ranker-red-predictor', []],
])('events to %s, beside a named predictor and its canary', (host, expected) => {
  const spec = {
    predictor: { name: 'blue' },
    canary: [{ predictor: { name: 'green' }, trafficPercent: 10 }],
  };
  expect(validate(stream(model(spec), sender(host)), { wake: 'never' })).toEqual(expected);
});

describe('a sign of ModelMesh', () => {
  const runtime = ({ kind = 'ServingRuntime', multiModel = true, ...metadata } = {}) =>
    stringify({
      apiVersion: `${KSERVE}/v1alpha1`,
      kind,
      metadata: { name: 'shared', ...metadata },
      spec: { multiModel, supportedModelFormats: [{ name: 'onnx' }] },
    });
  const namespace = (name, value) =>
    stringify({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name, labels: { 'modelmesh-enabled': value } },
    });
  const ofFormat = (name) => model({ predictor: { model: { modelFormat: { name } } } });

  test.each([
    ['its runtime', model(), runtime({ namespace: 'shop' })],
    ["the cluster's runtime", model(), runtime({ kind: 'ClusterServingRuntime' })],
    ['a runtime for its format', ofFormat('onnx'), runtime()],
    ['a runtime for its older form', model({ predictor: { onnx: {} } }), runtime()],
    ['its Namespace', model(), namespace('shop', 'true')],
  ])('is %s', (_, text, other) => {
    const result = under(stream(text, other));
    expect(findings(result)).toEqual(['warning stop-ignored']);
    expect(result.text.endsWith(other)).toBe(true);
    expect(under(stream(text, other), { state: 'running' }).codes).toEqual([]);
  });

  test.each([
    ['a runtime for one model', model(), runtime({ multiModel: false })],
    ['another runtime', model(), runtime({ name: 'other' })],
    ['a runtime that comes twice', model(), stream(runtime({ name: 'other' }), runtime({ name: 'other' }))],
    ['a runtime in another namespace', model(), runtime({ namespace: 'other' })],
    ['a runtime for another format', ofFormat('sklearn'), runtime()],
    ["a runtime that can't be read", model(), `${runtime()}  note: "open\n`],
    ['another Namespace', model(), namespace('other', 'true')],
    ['a Namespace that opts out', model(), namespace('shop', 'false')],
    ['anything, once the model names its mode', model(undefined, { [MODE]: 'Standard' }), runtime()],
    [
      'anything, for a container of its own',
      model({ predictor: { containers: [] } }),
      namespace('shop', 'true'),
    ],
  ])('is not %s', (_, text, other) => {
    expect(under(stream(text, other)).codes).toEqual([]);
  });
});
