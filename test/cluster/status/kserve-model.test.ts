import { describe, expect, test } from 'vitest';
import { fleetOf } from '../../../src/cluster/fleet/fleet.js';
import { reportsOn } from '../../../src/cluster/status/fleet-reports.js';
import { KSERVE_VERSIONS, modelBuilders } from '../objects.js';

const STOP = { stop: 'true' };
const TERMINATING = { deletionTimestamp: '2027-01-01T00:00:00Z' };
const PULL_FAILS = {
  status: { containerStatuses: [{ state: { waiting: { reason: 'ImagePullBackOff' } } }] },
};

const reportOn = (items, unseen = []) =>
  reportsOn(fleetOf({ items, unseen }), { scope: { namespace: undefined }, kindsAreChosen: true })[0];

describe.each(Object.keys(KSERVE_VERSIONS))('%s', (kind) => {
  const { model, pod } = modelBuilders(kind);
  const neighbour = modelBuilders(kind === 'InferenceGraph' ? 'InferenceService' : 'InferenceGraph');

  test.each([
    ['is ready', [model('ready'), pod()], 'running', 'ready'],
    ['has scaled to zero', [model('ready', { stop: 'false' })], 'running', 'idle'],
    ['is loading', [model('loading'), pod()], 'deploying', 'model-not-ready'],
    ['was only just started', [model('dismantled')], 'deploying', 'not-observed'],
    ["can't pull its image", [model('loading'), pod(PULL_FAILS)], 'failed', 'image-pull'],
    ['has one bad pod', [model('ready'), pod(PULL_FAILS), pod({ id: 'b' })], 'degraded', 'image-pull'],
    ['has no pod, but could still wake', [model('ready', STOP)], 'stopping', 'not-observed'],
    ['says Stopped, and has a pod', [model('dismantled', STOP), pod()], 'stopping', 'pods-remain'],
    ['has a terminating pod', [model('dismantled', STOP), pod(TERMINATING)], 'stopping', 'pods-terminating'],
    ['says Stopped, and has none', [model('dismantled', { stop: 'TRUE' })], 'stopped', 'no-pods'],
    ['shares its name with another kind', [model('dismantled', STOP), neighbour.pod()], 'stopped', 'no-pods'],
  ])('that %s', (_, items, phase, reason) => {
    expect(reportOn(items).status).toMatchObject({ kind, phase, reason });
  });

  test("isn't called stopped without a sight of the pods", () => {
    expect(reportOn([model('dismantled', STOP)], ['Pod'])).toMatchObject({
      outlook: 'stuck',
      status: { phase: 'stopping', reason: 'partial-view', pods: null, wake: 'never' },
    });
  });
});

test("another program's pod of the same name isn't an LLM's", () => {
  const { model, pod } = modelBuilders('LLMInferenceService');
  const items = [model('dismantled', STOP), pod({ labels: { 'app.kubernetes.io/name': 'llama' } })];
  expect(reportOn(items).status.phase).toBe('stopped');
});

const failedLoad = {
  transitionStatus: 'BlockedByFailedLoad',
  lastFailureInfo: { reason: 'ModelLoadFailed', message: 'hunter2' },
};

test.each([
  ['ready', { ...STOP, status: { deploymentMode: 'ModelMesh' } }, 'stop-ignored', 'ModelMesh'],
  [
    'ready',
    { ...STOP, annotations: { 'serving.kserve.io/disable-auto-update': 'true' } },
    'stop-ignored',
    'disable-auto-update',
  ],
  ['loading', { status: { modelStatus: failedLoad } }, 'model-failed', 'ModelLoadFailed'],
])('waiting is of no use (%#)', (stage, options, reason, fact) => {
  expect(reportOn([modelBuilders('InferenceService').model(stage, options)])).toMatchObject({
    outlook: 'stuck',
    status: { reason, message: expect.stringMatching(`^(?!.*hunter2).*${fact}`) },
  });
});

test.each([
  [2, 'stopped'],
  [3, 'running'],
])('with "warm: 1", a model of two components and %i pods is %s', (length, phase) => {
  const { model, pod } = modelBuilders('InferenceService');
  const was = { 'anyone.predictor.new-minReplicas': 1, 'anyone.transformer.new-minReplicas': 1 };
  const warm = model('ready', { annotations: { 'kpark.dev/restore': JSON.stringify({ v: 2, was }) } });
  warm.spec = { predictor: { minReplicas: 1 }, transformer: { minReplicas: 1 } };
  const pods = Array.from({ length }, (_, id) => pod({ id }));
  expect(reportOn([warm, ...pods]).status).toMatchObject({ desired: 'stopped', warm: 1, phase });
});
