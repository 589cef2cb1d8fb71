// A model on a cluster. Its conditions don't wait for pods, and its `observedGeneration` is a child's.

import { withDetail } from '../../base/diagnostics/wording.js';
import { ANNOTATIONS, labelsOf, nameOf, namespaceOf } from '../../base/kube/object.js';
import { type DataMap, type KeyPath, listAt, mapAt, textAt, valueAt, withValue } from '../../base/values.js';
import type { Settings } from '../../state/types.js';
import { type Cause, stuck } from '../live/cause.js';
import { type Condition, conditionOf, type LiveFacts, type LiveKind } from '../live/facts.js';
import { obstaclesTo, whyNoWake } from './checks.js';
import {
  AUTOSCALER_CLASS,
  componentsOf,
  KSERVE_GROUP,
  type ModelKind,
  minimumsOf,
  minReplicasOf,
  modeOf,
  saysStop,
} from './model.js';

const ON_CLUSTER: Readonly<Record<ModelKind, Omit<LiveKind, 'factsOf'>>> = {
  InferenceService: {
    api: { group: KSERVE_GROUP, version: 'v1beta1', plural: 'inferenceservices' },
    podLabels: { name: `${KSERVE_GROUP}/inferenceservice` },
  },
  InferenceGraph: {
    api: { group: KSERVE_GROUP, version: 'v1alpha1', plural: 'inferencegraphs' },
    podLabels: { name: `${KSERVE_GROUP}/inferencegraph` },
  },
  LLMInferenceService: {
    api: { group: KSERVE_GROUP, version: 'v1alpha2', plural: 'llminferenceservices' },
    podLabels: {
      name: 'app.kubernetes.io/name',
      also: { 'app.kubernetes.io/part-of': 'llminferenceservice' },
    },
  },
};

/** The name of a condition, and the reason that the others give until a start has got that far. */
const STOPPED = 'Stopped';

/** The components, as the names of their conditions begin. */
const PARTS = ['Predictor', 'Transformer', 'Explainer'];

/** KServe also says Ready=False on the way up, so only these reasons mean a failure. kserve-health.lua has them too. */
const FAILURES = new Set([
  'RevisionFailed',
  'RevisionMissing',
  'ProgressDeadlineExceeded',
  'FailedCreate',
  'ConfigNotFound',
  'CombineBaseError',
  'InvalidRenderedConfig',
  'KVTransferSlotConflict',
  'LoRAMountPathCollision',
]);

export function liveKindOf(kind: ModelKind): LiveKind {
  return { ...ON_CLUSTER[kind], factsOf: (model, settings) => factsOf(kind, model, settings) };
}

function factsOf(kind: ModelKind, model: DataMap, settings: Settings): LiveFacts {
  const ready = conditionOf(model, 'Ready');
  const lagOf = saysStop(model) ? lagOfStop : lagOfStart;
  return {
    manifest: manifestOf(kind, model),
    lag: ignoredStop(kind, model, settings) ?? lagOf(kind, model),
    failure: failureOf(model),
    isReady: ready.status === 'True',
    hasPods: hasPods(kind, model),
    warmPods: minimumsOf(kind, model).reduce((sum, pods) => sum + pods, 0),
    since: ready.since,
    url: textAt(model, ['status', 'url']),
  };
}

function manifestOf(kind: ModelKind, model: DataMap): DataMap {
  const metadata = {
    name: nameOf(model),
    namespace: namespaceOf(model) ?? 'default',
    labels: labelsOf(model),
    annotations: mapAt(model, ANNOTATIONS),
  };
  return componentsOf(kind, model).reduce<DataMap>(
    (manifest, component) =>
      withValue(manifest, component, { minReplicas: valueAt(model, minReplicasOf(component)) ?? null }),
    { metadata },
  );
}

function ignoredStop(kind: ModelKind, model: DataMap, settings: Settings): Cause | undefined {
  const isReady = conditionOf(model, 'Ready').status === 'True';
  // KServe gives up on an invalid spec before it looks at the stop.
  const fault = saysStop(model) && !isDismantled(kind, model) ? faultOfSpec(model) : undefined;
  const noWake = settings.wake === 'anyone' ? whyNoWake(kind, model) : undefined;
  const obstacle = [...obstaclesTo(settings, kind, model)].find(({ needsReady }) => isReady || !needsReady);
  const when =
    obstacle?.when ??
    (noWake && `under "wake: anyone", since it has ${noWake.cause}`) ??
    (fault && `while ${fault}`);
  if (!when) return undefined;
  return stuck('stop-ignored', `KServe ignores the stop ${when}`);
}

// Until KServe has acted on the stop, a model without pods can still wake.
function lagOfStop(kind: ModelKind, model: DataMap): Cause | undefined {
  if (isDismantled(kind, model)) return undefined;
  const knowsStops = conditionOf(model, STOPPED).status !== undefined;
  const version = kind === 'LLMInferenceService' ? '0.17' : '0.16';
  const message = `KServe hasn't stopped it yet${knowsStops ? '' : `, which takes version ${version}`}`;
  return { reason: 'not-observed', message };
}

function lagOfStart(kind: ModelKind, model: DataMap): Cause | undefined {
  const ready = conditionOf(model, 'Ready');
  if (ready.status === 'True') return rolloutOf(model);
  if (ready.reason === STOPPED && isDismantled(kind, model)) {
    const wait = kind === 'InferenceGraph' ? ', and waits until each of its models is ready' : '';
    return { reason: 'not-observed', message: `KServe hasn't started it yet${wait}` };
  }
  // A component's condition gives the cause, which the model's own Ready condition leaves out.
  const telling = conditionsOf(model).find(
    ({ status, reason, detail }) => status !== 'True' && reason !== STOPPED && detail,
  );
  return { reason: 'model-not-ready', message: withDetail("it isn't ready yet", telling?.detail) };
}

// A Deployment stays available through a rollout, and gives another reason once that is over.
function rolloutOf(model: DataMap): Cause | undefined {
  const name = PARTS.find((part) => conditionOf(model, `${part}Ready`).reason === 'MinimumReplicasAvailable');
  return name ? { reason: 'rollout', message: `its ${name.toLowerCase()} is rolling out` } : undefined;
}

function failureOf(model: DataMap): Cause | undefined {
  const failed = conditionsOf(model).find(
    ({ status, reason = '' }) => status === 'False' && FAILURES.has(reason),
  );
  const message =
    faultOfSpec(model) ?? failedLoadOf(model) ?? (failed && withDetail('it has failed', failed.detail));
  return message ? stuck('model-failed', message) : undefined;
}

function faultOfSpec(model: DataMap): string | undefined {
  const { transitionStatus, lastFailureInfo } = mapAt(model, ['status', 'modelStatus']);
  if (transitionStatus !== 'InvalidSpec') return undefined;
  const reason = textAt(lastFailureInfo, ['reason']);
  const runtime = textAt(model, ['spec', 'predictor', 'model', 'runtime']);
  const isOfRuntime = runtime && reason?.includes('Runtime');
  const fault = isOfRuntime ? `its ServingRuntime "${runtime}" is unusable` : 'its spec is invalid';
  return withDetail(fault, reason);
}

// The failure's message is left out, since it can hold the container's log.
function failedLoadOf(model: DataMap): string | undefined {
  const { transitionStatus, lastFailureInfo } = mapAt(model, ['status', 'modelStatus']);
  if (transitionStatus !== 'BlockedByFailedLoad') return undefined;
  return withDetail("KServe can't load it", textAt(lastFailureInfo, ['reason']) ?? transitionStatus);
}

/** Whether KServe has removed what it made. The pods may still be there. */
function isDismantled(kind: ModelKind, model: DataMap): boolean {
  if (kind !== 'LLMInferenceService') return conditionOf(model, STOPPED).status === 'True';
  // An LLMInferenceService has no such condition, only the reason.
  return listAt(model, ['status', 'conditions']).some((each) => textAt(each, ['reason']) === STOPPED);
}

/** Each component's readiness, and then the model's own. */
function conditionsOf(model: DataMap): Condition[] {
  return [...PARTS, ''].map((part) => conditionOf(model, `${part}Ready`));
}

function hasPods(kind: ModelKind, model: DataMap): LiveFacts['hasPods'] {
  const mode = modeOf(model)?.name;
  if (mode === 'ModelMesh') return 'never';
  // An HPA keeps a pod whatever the minimum, and another autoscaler may go below it.
  const autoscaler = textAt(model, AUTOSCALER_CLASS) ?? 'hpa';
  const keepsPod = (component: KeyPath): boolean =>
    mode === 'Standard' ? autoscaler === 'hpa' : valueAt(model, minReplicasOf(component)) !== 0;
  return componentsOf(kind, model).some(keepsPod) ? 'always' : 'on-demand';
}
