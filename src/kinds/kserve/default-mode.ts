// A model that names no mode gets the cluster's default, which a render can't see. Other objects of the input may tell it.

import { type Diagnostic, warning } from '../../base/diagnostics/diagnostic.js';
import { isType, label, nameOf, namespaceOf, type TypeMeta } from '../../base/kube/object.js';
import { type DataMap, holds, listAt, textAt, valueAt, withValue } from '../../base/values.js';
import type { Manifest } from '../../manifests/manifest.js';
import type { AppDecision, FollowerKind } from '../kind.js';
import { titleOf } from '../links.js';
import { KSERVE_GROUP, MODE, modeOf } from './model.js';

const KSERVE_CONFIG = 'inferenceservice-config';
const MULTI_MODEL = 'multiModel';
const MESH_LABEL = 'modelmesh-enabled';

const NAMES_MODE = /"defaultDeploymentMode"\s*:\s*"(\w+)"/;

const isConfigMap = isType('', 'ConfigMap');
const isNamespace = isType('', 'Namespace');
const isRuntime = (type: TypeMeta): boolean =>
  ['ServingRuntime', 'ClusterServingRuntime'].some((kind) => isType(KSERVE_GROUP, kind)(type));

export const SIGNS_OF_MODE: readonly FollowerKind[] = [
  { covers: isConfigMap, mention: KSERVE_CONFIG, onlyNamed: KSERVE_CONFIG },
  { covers: isRuntime, mention: MULTI_MODEL, onlyWith: MULTI_MODEL },
  { covers: isNamespace, mention: MESH_LABEL, onlyWith: MESH_LABEL },
];

/** The source as KServe takes it, where the input has KServe's own settings. */
export function withDefaultMode({ source, followers }: AppDecision): DataMap {
  const config = followers.find(({ type, data }) => isConfigMap(type) && nameOf(data) === KSERVE_CONFIG);
  const mode = NAMES_MODE.exec(textAt(config?.data, ['data', 'deploy']) ?? '');
  return modeOf(source) ? source : withValue(source, MODE, mode?.[1]);
}

// Only a warning: in another mode KServe runs such a runtime itself, and its stop holds.
export function mayBeOnModelMesh({ source, app, followers }: AppDecision): Diagnostic[] {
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
  const couldBeHere = (other: string | undefined): boolean => !namespace || !other || other === namespace;
  if (isNamespace(type)) return holds(data, label(MESH_LABEL), 'true') && couldBeHere(nameOf(data));
  const isShared = isRuntime(type) && valueAt(data, ['spec', MULTI_MODEL]) === true;
  return isShared && couldBeHere(namespaceOf(data)) && couldServe(data, model);
}

function couldServe(runtime: DataMap, model: DataMap): boolean {
  const spec = valueAt(model, ['spec', 'predictor', 'model']);
  const named = textAt(spec, ['runtime']);
  if (named !== undefined) return named === nameOf(runtime);
  return listAt(runtime, ['spec', 'supportedModelFormats']).some((format) => {
    const name = textAt(format, ['name']) ?? '';
    // An older form has the format as the predictor's key.
    return (
      name === textAt(spec, ['modelFormat', 'name']) ||
      valueAt(model, ['spec', 'predictor', name]) !== undefined
    );
  });
}
