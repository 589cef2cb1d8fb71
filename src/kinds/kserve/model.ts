// KServe's resources, which kpark calls models. Manifests and live objects are read alike.

import { annotation, groupOf, nameOf, typeOf } from '../../base/kube/object.js';
import { type Data, type DataMap, isMap, type KeyPath, listAt, textAt, valueAt } from '../../base/values.js';

export const KSERVE_GROUP = 'serving.kserve.io';

export const MODEL_KINDS = ['InferenceService', 'InferenceGraph', 'LLMInferenceService'] as const;
export type ModelKind = (typeof MODEL_KINDS)[number];

export const STOP_KEY = `${KSERVE_GROUP}/stop`;
export const STOP = annotation(STOP_KEY);
export const MODE = annotation(`${KSERVE_GROUP}/deploymentMode`);
export const AUTOSCALER_CLASS = annotation(`${KSERVE_GROUP}/autoscalerClass`);

const COMPONENT_NAMES = ['predictor', 'transformer', 'explainer'];

/** Where each kind describes the parts that get pods, and can scale to zero. A graph is its router. */
export const COMPONENTS: Readonly<Record<ModelKind, readonly KeyPath[]>> = {
  InferenceService: COMPONENT_NAMES.map((name) => ['spec', name]),
  InferenceGraph: [['spec']],
  LLMInferenceService: [],
};

/** By each name that KServe has had for it. */
const MODES = new Map<string | undefined, Mode['name']>([
  ['Knative', 'Knative'],
  ['Serverless', 'Knative'],
  ['Standard', 'Standard'],
  ['RawDeployment', 'Standard'],
  ['ModelMesh', 'ModelMesh'],
]);

interface Mode {
  readonly name: 'Knative' | 'Standard' | 'ModelMesh';
  /** The field that says so. */
  readonly path: KeyPath;
}

export function isModelKind(kind: string | undefined): kind is ModelKind {
  return MODEL_KINDS.some((each) => each === kind);
}

/** Undefined if the model leaves it to the cluster's default. KServe holds on to the mode in its status. */
export function modeOf(model: DataMap): Mode | undefined {
  for (const path of [['status', 'deploymentMode'], MODE]) {
    const name = MODES.get(textAt(model, path));
    if (name) return { name, path };
  }
  return undefined;
}

export function componentsOf(kind: ModelKind, model: DataMap): KeyPath[] {
  return COMPONENTS[kind].filter((path) => isMap(valueAt(model, path)));
}

export function minReplicasOf(component: KeyPath): KeyPath {
  return [...component, 'minReplicas'];
}

/** KServe's default is one pod. */
export function minimumOf(model: DataMap, component: KeyPath): Data {
  return valueAt(model, minReplicasOf(component)) ?? 1;
}

export function minimumsOf(kind: ModelKind, model: DataMap): number[] {
  return componentsOf(kind, model).map((component) => Number(minimumOf(model, component)));
}

/** KServe reads its stop in any letter case. */
export function saysStop(model: DataMap, path: KeyPath = STOP): boolean {
  return String(valueAt(model, path)).toLowerCase() === 'true';
}

/** The model's own name, and those of the Services that KServe makes for it. */
export function namesOf(model: DataMap): string[] {
  const predictors = [valueAt(model, ['spec']), ...listAt(model, ['spec', 'canary'])];
  const named = predictors.flatMap((each) => textAt(each, ['predictor', 'name']) || []);
  const suffixes = [...COMPONENT_NAMES, ...named.map((name) => `${name}-predictor`)];
  return [nameOf(model), ...suffixes.map((suffix) => `${nameOf(model)}-${suffix}`)];
}

/** The model that made a live object, as `KIND NAME`. */
export function kserveOwnerOf(object: DataMap): string | undefined {
  const owner = listAt(object, ['metadata', 'ownerReferences']).find(
    (reference) => groupOf(typeOf(reference)) === KSERVE_GROUP,
  );
  return owner ? `${textAt(owner, ['kind'])} ${textAt(owner, ['name'])}` : undefined;
}
