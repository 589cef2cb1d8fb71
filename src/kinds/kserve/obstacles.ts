// What keeps a stop from holding. `render` refuses a manifest that has one, and `status` reports a live model.

import { ANNOTATION, HPA_CLASS } from '../../base/knative/names.js';
import { ANNOTATIONS, annotation } from '../../base/kube/object.js';
import { type DataMap, type KeyPath, textAt, valueAt } from '../../base/values.js';
import type { Settings } from '../../state/types.js';
import type { WakeObstacle } from '../kind.js';
import { isOpenStop } from '../open-stop.js';
import {
  AUTOSCALER_CLASS,
  componentsOf,
  KSERVE_GROUP,
  type ModelKind,
  modeOf,
  STOP,
  STOP_KEY,
  saysStop,
} from './model.js';

export interface Obstacle {
  /** Ends the sentence "KServe ignores the stop". */
  readonly when: string;
  readonly fix: string;
  readonly path: KeyPath;
  /** KServe ignores the stop only while the model is Ready. */
  readonly needsReady?: boolean;
}

type Finder = (model: DataMap, kind: ModelKind) => Obstacle[];

const REMOVE_IT = 'Remove this annotation.';
const USE_OWN_STOP = `Put "wake: never" in its rule for KServe's own stop, which turns callers away.`;

export function obstaclesTo(wish: Settings, kind: ModelKind, model: DataMap): Obstacle[] {
  if (wish.state !== 'stopped') return [];
  const toAnyStop = kind === 'InferenceService' ? [modelMesh, updatesDisabled] : [];
  const toThisStop = isOpenStop(wish) ? [hpaClass] : [componentSaysOtherwise];
  return [...toAnyStop, ...toThisStop].flatMap((find) => find(model, kind));
}

const modelMesh: Finder = (model) => {
  const mode = modeOf(model);
  const fix = 'Leave it out of the rule. "state: absent" frees it too, but deletes the InferenceService.';
  return mode?.name === 'ModelMesh' ? [{ when: 'under ModelMesh', fix, path: mode.path }] : [];
};

const updatesDisabled: Finder = (model) => {
  const path = annotation(`${KSERVE_GROUP}/disable-auto-update`);
  if (textAt(model, path) !== 'true') return [];
  return [{ when: 'while disable-auto-update is set', fix: REMOVE_IT, path, needsReady: true }];
};

// KServe then says that the model is stopped, and the component goes on serving.
const componentSaysOtherwise: Finder = (model, kind) =>
  componentsOf(kind, model)
    .map((component) => [...component, 'annotations', STOP_KEY])
    .filter((path) => (valueAt(model, path) ?? null) !== null && !saysStop(model, path))
    .map((path) => ({ when: `for its ${path[1]}`, fix: REMOVE_IT, path }));

// A component's annotation outranks the model's.
const hpaClass: Finder = (model, kind) => {
  const path = componentsOf(kind, model)
    .map((component) => [...component, 'annotations', ANNOTATION.class])
    .map((own) => (textAt(model, own) === undefined ? [...ANNOTATIONS, ANNOTATION.class] : own))
    .find((each) => textAt(model, each) === HPA_CLASS);
  return path ? [{ when: 'under "wake: anyone", since its HPA keeps a pod', fix: USE_OWN_STOP, path }] : [];
};

/** Only Knative wakes a model on a request. */
export function whyNoWake(kind: ModelKind, model: DataMap): WakeObstacle | undefined {
  if (saysStop(model)) return { cause: "KServe's own stop", fix: 'Or remove this annotation.', path: STOP };
  if (componentsOf(kind, model).length === 0)
    return { cause: 'no component that Knative runs', path: ['kind'] };
  const mode = modeOf(model);
  if (mode) return mode.name === 'Standard' ? { cause: 'the standard mode', path: mode.path } : undefined;
  if (valueAt(model, AUTOSCALER_CLASS) === undefined) return undefined;
  const fix = `If Knative does run it, annotate it with "${KSERVE_GROUP}/deploymentMode: Knative".`;
  return { cause: 'an autoscalerClass, which is for the standard mode', fix, path: AUTOSCALER_CLASS };
}
