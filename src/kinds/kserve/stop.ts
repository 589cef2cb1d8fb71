// KServe has a stop of its own: its controller deletes all that it made, so nothing can wake the model.
// An open stop leaves all that in place, and lets each component scale to zero.

import { ANNOTATIONS } from '../../base/kube/object.js';
import { type DataMap, isMap, type KeyPath, valueAt } from '../../base/values.js';
import type { Settings } from '../../state/types.js';
import { type Ledger, ledgerOf } from '../ledger.js';
import { isOpenStop, noRetention, OPEN_SCOPE, recordsOpenStop, unlessOpen } from '../open-stop.js';
import { assign, type StopRule } from '../stop-rule.js';
import { COMPONENTS, componentsOf, type ModelKind, minReplicasOf, STOP, saysStop } from './model.js';

const OWN_STOP = unlessOpen(assign({ paths: [STOP], value: 'true', scope: 'kserve' }));
const NO_RETENTION = assign(noRetention(ANNOTATIONS));

export const LEDGERS: Readonly<Record<ModelKind, Ledger>> = {
  InferenceService: ledgerOf([OWN_STOP, NO_RETENTION, ...COMPONENTS.InferenceService.flatMap(noWarmPods)]),
  InferenceGraph: ledgerOf([OWN_STOP, NO_RETENTION, ...COMPONENTS.InferenceGraph.flatMap(noWarmPods)]),
  LLMInferenceService: ledgerOf([OWN_STOP]),
};

export function settingsOf(kind: ModelKind, model: DataMap): Settings {
  if (saysStop(model)) return { state: 'stopped', wake: 'never' };
  const isOpen =
    recordsOpenStop(LEDGERS[kind], model) &&
    componentsOf(kind, model).every((component) => valueAt(model, minReplicasOf(component)) === 0);
  return isOpen ? { state: 'stopped', wake: 'anyone' } : { state: 'running' };
}

/** Any other `wake` is KServe's stop, which is no seal. So is a stop in the source, which only a start may lift. */
export function withDefaults(source: DataMap, wish: Settings): Settings {
  const { wake: _, ...withoutWake } = wish;
  return isOpenStop(wish) && !saysStop(source) ? wish : withoutWake;
}

function noWarmPods(component: KeyPath): StopRule[] {
  const scope = `${OPEN_SCOPE}.${component.at(-1)}`;
  const when: StopRule['when'] = (source, wish) => isOpenStop(wish) && isMap(valueAt(source, component));
  return [
    { paths: [minReplicasOf(component)], value: 0, when, scope },
    noRetention([...component, 'annotations'], scope),
  ].map(assign);
}
