import { describe, expect, test } from 'vitest';
import { momentsOf, RECORDINGS } from '../kinds/kserve/recordings.js';
import { kpark } from '../support/cli.js';
import { healthOf } from './support/argocd-installation.js';

test.each(RECORDINGS)("Argo CD's health is right at each moment of %s", (recording) => {
  const changes = momentsOf(recording).filter(({ model }, index, all) => model !== all[index - 1]?.model);
  for (const { event, model, health } of changes) expect(healthOf(model)[0], `event ${event}`).toBe(health);
});

// These statuses are shaped as KServe's source writes them.
describe('what no recording shows', () => {
  const VERSIONS = {
    InferenceService: 'v1beta1',
    InferenceGraph: 'v1alpha1',
    LLMInferenceService: 'v1alpha1',
  };
  const KINDS = Object.keys(VERSIONS);

  const model = (kind, status, stop = undefined) => ({
    apiVersion: `serving.kserve.io/${VERSIONS[kind]}`,
    kind,
    metadata: { name: 'ranker', generation: 3, annotations: stop && { 'serving.kserve.io/stop': stop } },
    // Only an LLMInferenceService reports its own generation.
    status: status && { observedGeneration: kind === 'LLMInferenceService' ? 3 : 1, ...status },
  });
  const ready = (status, reason = undefined) => ({ type: 'Ready', status, reason });
  const RUNNING = { conditions: [ready('True'), { type: 'Stopped', status: 'False' }] };
  const stoppedAs = (kind) => ({
    conditions: [
      ready('False', 'Stopped'),
      ...(kind === 'LLMInferenceService' ? [] : [{ type: 'Stopped', status: 'True' }]),
    ],
  });

  test.each(KINDS)('follows an %s through a stop and a start', (kind) => {
    const life = [
      model(kind, undefined),
      model(kind, RUNNING),
      model(kind, RUNNING, 'true'),
      model(kind, stoppedAs(kind), 'true'),
      model(kind, stoppedAs(kind)),
    ];

    expect(life.map(healthOf)).toEqual([
      ['Progressing', expect.stringMatching(/^Waiting for/)],
      ['Healthy', 'Running'],
      ['Progressing', 'Stopping: Waiting for KServe to stop it'],
      ['Healthy', 'Stopped'],
      ['Progressing', 'Waiting for KServe to start it'],
    ]);
  });

  test.each([
    ['True', stoppedAs('InferenceService'), 'Stopped'],
    ['false', RUNNING, 'Running'],
  ])('reads the annotation "%s" as KServe does', (stop, status, message) => {
    expect(healthOf(model('InferenceService', status, stop))).toEqual(['Healthy', message]);
  });

  const predictor = (latestReadyRevision) => ({
    predictor: { latestCreatedRevision: 'ranker-predictor-00002', latestReadyRevision },
  });
  const inProgress = (targetModelState) => ({ transitionStatus: 'InProgress', states: { targetModelState } });
  const lastFailureInfo = { reason: 'ModelLoadFailed', message: 'No such bucket' };

  test.each([
    [
      'a model that has scaled to zero',
      'InferenceService',
      { ...RUNNING, components: predictor('ranker-predictor-00002'), modelStatus: inProgress('Pending') },
      ['Healthy', 'Running'],
    ],
    [
      'a model that failed once, and has loaded since',
      'InferenceService',
      { ...RUNNING, modelStatus: { transitionStatus: 'UpToDate', lastFailureInfo } },
      ['Healthy', 'Running'],
    ],
    [
      'a Deployment that KServe 0.14 made',
      'InferenceService',
      { ...RUNNING, components: { predictor: { latestCreatedRevision: '3' } } },
      ['Healthy', 'Running'],
    ],
    [
      'a new Revision, while the old one serves',
      'InferenceService',
      { ...RUNNING, components: predictor('ranker-predictor-00001') },
      ['Progressing', 'Waiting for the newest Revision of the predictor'],
    ],
    [
      'a new model that is loading',
      'InferenceService',
      { ...RUNNING, modelStatus: inProgress('Loading') },
      ['Progressing', 'Waiting for the model to load'],
    ],
    [
      'a new model that failed to load',
      'InferenceService',
      { ...RUNNING, modelStatus: { transitionStatus: 'BlockedByFailedLoad', lastFailureInfo } },
      ['Degraded', 'ModelLoadFailed: No such bucket'],
    ],
    [
      'a failed Revision',
      'InferenceGraph',
      { conditions: [ready('False', 'RevisionFailed')] },
      ['Degraded', 'RevisionFailed'],
    ],
    [
      'a first Revision that is on its way',
      'InferenceGraph',
      { conditions: [ready('Unknown', 'RevisionMissing')] },
      ['Progressing', 'RevisionMissing'],
    ],
    [
      'pods that are on their way',
      'LLMInferenceService',
      { conditions: [ready('False', 'MinimumReplicasUnavailable')] },
      ['Progressing', 'MinimumReplicasUnavailable'],
    ],
    [
      'the status of an older generation',
      'LLMInferenceService',
      { ...RUNNING, observedGeneration: 2 },
      ['Progressing', 'Waiting for KServe to see the latest change'],
    ],
  ])('judges %s', (_, kind, status, health) => {
    expect(healthOf(model(kind, status))).toEqual(health);
  });

  test.each([
    'ConfigNotFound',
    'CombineBaseError',
    'InvalidRenderedConfig',
    'KVTransferSlotConflict',
    'LoRAMountPathCollision',
  ])('an LLMInferenceService with %s has failed, for kpark too', (reason) => {
    const conditions = [{ type: 'PresetsCombined', status: 'False', reason }, ready('False', reason)];
    const failed = model('LLMInferenceService', { conditions });
    const flags = ['--from', '-', '--kind', failed.kind, '-o', 'json'];
    const { stdout } = kpark(['status', ...flags], {
      input: JSON.stringify({ kind: 'List', items: [failed] }),
    });

    expect(healthOf(failed)).toEqual(['Degraded', reason]);
    expect(JSON.parse(stdout).apps).toMatchObject([{ phase: 'failed' }]);
  });
});
