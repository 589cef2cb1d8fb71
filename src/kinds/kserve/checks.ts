// What keeps a model's stop from holding. `render` refuses a manifest that has such an obstacle, and `status`
// reports a live model.

import { type Diagnostic, error, warning } from '../../base/diagnostics/diagnostic.js';
import { ANNOTATION, HPA_CLASS } from '../../base/knative/names.js';
import {
  annotation,
  isType,
  label,
  mayShareNamespace,
  nameOf,
  namespaceOf,
  type TypeMeta,
} from '../../base/kube/object.js';
import { type DataMap, holds, type KeyPath, listAt, textAt, valueAt, withValue } from '../../base/values.js';
import type { Manifest } from '../../manifests/objects.js';
import type { Settings } from '../../state/types.js';
import type { AppDecision, Check, FollowerKind, WakeObstacle } from '../kind.js';
import { titleOf } from '../links.js';
import { isOpenStop } from '../open-stop.js';
import {
  AUTOSCALER_CLASS,
  componentsOf,
  KSERVE_GROUP,
  MODE,
  type ModelKind,
  modeOf,
  STOP,
  STOP_KEY,
  saysStop,
} from './model.js';

interface Obstacle {
  /** Ends the sentence "KServe ignores the stop". */
  readonly when: string;
  readonly fix: string;
  readonly path: KeyPath;
  /** KServe ignores the stop only while the model is Ready. */
  readonly needsReady?: boolean;
}

const NO_UPDATES = annotation(`${KSERVE_GROUP}/disable-auto-update`);
const REMOVE_IT = 'Remove this annotation.';
const KSERVE_CONFIG = 'inferenceservice-config';
const MULTI_MODEL = 'multiModel';
const MESH_LABEL = 'modelmesh-enabled';

const NAMES_MODE = /"defaultDeploymentMode"\s*:\s*"(\w+)"/;

const isConfigMap = isType('', 'ConfigMap');
const isNamespace = isType('', 'Namespace');
const isRuntime = (type: TypeMeta): boolean =>
  ['ServingRuntime', 'ClusterServingRuntime'].some((kind) => isType(KSERVE_GROUP, kind)(type));

/** A model that names no mode gets the cluster's default, which a render can't see. These objects may tell it. */
export const SIGNS_OF_MODE: readonly FollowerKind[] = [
  { covers: isConfigMap, mention: KSERVE_CONFIG, onlyNamed: KSERVE_CONFIG },
  { covers: isRuntime, mention: MULTI_MODEL, onlyWith: MULTI_MODEL },
  { covers: isNamespace, mention: MESH_LABEL, onlyWith: MESH_LABEL },
];

export function checksOf(kind: ModelKind): Check<AppDecision>[] {
  return [
    function ignoredStop(decision) {
      const { manifest, app } = decision;
      const obstacles = obstaclesTo(app.settings ?? {}, kind, withDefaultMode(decision));
      return Array.from(obstacles, ({ when, fix, path }) => {
        const cause = `KServe ignores the stop of "${app.name}" ${when}`;
        return error('stop-ignored', cause, fix, manifest.placeOf(path));
      });
    },

    function canary({ manifest, source, app: { name, settings } }) {
      if (settings?.state !== 'stopped') return [];
      const fix = 'Promote it or roll it back first, and remove canaryTrafficPercent.';
      // KServe's stop forgets the Revision that has the rest of the traffic. An open stop never reaches it.
      const keepsPods = `the Revision of "${name}" that has the rest of the traffic keeps its warm pods under "wake: anyone"`;
      const isPromoted = `after a stop and a start, the canary of "${name}" would get all of the traffic`;
      return componentsOf(kind, source)
        .map((component) => [...component, 'canaryTrafficPercent'])
        .filter((path) => Number(valueAt(source, path) ?? 100) !== 100)
        .map((path) =>
          isOpenStop(settings)
            ? warning('pods-stay', keepsPods, fix, manifest.placeOf(path))
            : error('canary-promoted', isPromoted, fix, manifest.placeOf(path)),
        );
    },

    ...(kind === 'InferenceService' ? [mayBeOnModelMesh] : []),
  ];
}

export function* obstaclesTo(wish: Settings, kind: ModelKind, model: DataMap): Generator<Obstacle> {
  if (wish.state !== 'stopped') return;
  const mode = modeOf(model);
  if (kind === 'InferenceService' && mode?.name === 'ModelMesh') {
    const fix = 'Leave it out of the rule. "state: absent" frees it too, but deletes the InferenceService.';
    yield { when: 'under ModelMesh', fix, path: mode.path };
  }
  if (kind === 'InferenceService' && textAt(model, NO_UPDATES) === 'true')
    yield { when: 'while disable-auto-update is set', fix: REMOVE_IT, path: NO_UPDATES, needsReady: true };

  const inComponents = (key: string): KeyPath[] =>
    componentsOf(kind, model).map((component) => [...component, 'annotations', key]);
  if (isOpenStop(wish)) {
    // A component's annotation outranks the model's.
    const path = inComponents(ANNOTATION.class)
      .map((own) => (textAt(model, own) === undefined ? annotation(ANNOTATION.class) : own))
      .find((each) => textAt(model, each) === HPA_CLASS);
    const fix = `Put "wake: never" in its rule for KServe's own stop, which turns callers away.`;
    if (path) yield { when: 'under "wake: anyone", since its HPA keeps a pod', fix, path };
    return;
  }
  // Where a component says otherwise, KServe says that the model is stopped, and the component goes on serving.
  for (const path of inComponents(STOP_KEY)) {
    const saysOtherwise = (valueAt(model, path) ?? null) !== null && !saysStop(model, path);
    if (saysOtherwise) yield { when: `for its ${path[1]}`, fix: REMOVE_IT, path };
  }
}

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

/** The source as KServe takes it, where the input has KServe's own settings. */
export function withDefaultMode({ source, followers }: AppDecision): DataMap {
  const config = followers.find(({ type, data }) => isConfigMap(type) && nameOf(data) === KSERVE_CONFIG);
  const mode = NAMES_MODE.exec(textAt(config?.data, ['data', 'deploy']) ?? '');
  return modeOf(source) ? source : withValue(source, MODE, mode?.[1]);
}

// Only a warning: in another mode KServe runs such a runtime itself, and its stop holds.
function mayBeOnModelMesh({ source, app, followers }: AppDecision): Diagnostic[] {
  // ModelMesh runs no container of the user's own.
  const isElsewhere = modeOf(source) ?? valueAt(source, ['spec', 'predictor', 'containers']);
  if (app.settings?.state !== 'stopped' || isElsewhere) return [];
  const sign = followers.find((follower) => hintsAtMesh(follower, source, app.namespace));
  if (!sign) return [];
  const cause = `${titleOf(sign)} suggests that "${app.name}" runs under ModelMesh, where KServe ignores a stop`;
  const fix = `If it does, leave it out of the rule. If not, name its mode in the annotation ${MODE.at(-1)}.`;
  return [warning('stop-ignored', cause, fix, app.place)];
}

function hintsAtMesh({ type, data }: Manifest, model: DataMap, namespace: string | undefined): boolean {
  if (isNamespace(type))
    return holds(data, label(MESH_LABEL), 'true') && mayShareNamespace(nameOf(data), namespace);
  const isShared = isRuntime(type) && valueAt(data, ['spec', MULTI_MODEL]) === true;
  return isShared && mayShareNamespace(namespaceOf(data), namespace) && couldServe(data, model);
}

function couldServe(runtime: DataMap, model: DataMap): boolean {
  const spec = valueAt(model, ['spec', 'predictor', 'model']);
  const named = textAt(spec, ['runtime']);
  if (named !== undefined) return named === nameOf(runtime);
  const format = textAt(spec, ['modelFormat', 'name']);
  // An older form has the format as the predictor's key.
  return listAt(runtime, ['spec', 'supportedModelFormats'])
    .map((each) => textAt(each, ['name']) ?? '')
    .some((name) => name === format || valueAt(model, ['spec', 'predictor', name]) !== undefined);
}
