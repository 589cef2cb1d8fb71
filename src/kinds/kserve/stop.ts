// KServe has a stop of its own: its controller deletes all that it made, so nothing can wake the model.
// An open stop deletes nothing, and lets each component scale to zero, or to `warm`.

import { ANNOTATIONS } from '../../base/kube/object.js';
import { type DataMap, holds, isMap, type KeyPath, valueAt } from '../../base/values.js';
import type { Settings } from '../../state/types.js';
import { type Ledger, ledgerOf } from '../ledger.js';
import {
  isOpenStop,
  minimumUnder,
  noRetention,
  OPEN_SCOPE,
  openStopRecordOf,
  unlessOpen,
} from '../open-stop.js';
import { assign, assignWished, type StopRule, type WishedRule } from '../stop-rule.js';
import {
  COMPONENTS,
  componentsOf,
  type ModelKind,
  minimumOf,
  minimumsOf,
  minReplicasOf,
  STOP,
  saysStop,
} from './model.js';

const OWN_STOP = unlessOpen(assign({ paths: [STOP], value: 'true', scope: 'kserve' }));
const NO_RETENTION = assign(noRetention(ANNOTATIONS));

export const LEDGERS: Readonly<Record<ModelKind, Ledger>> = {
  InferenceService: ledgerOf([OWN_STOP, NO_RETENTION, ...COMPONENTS.InferenceService.flatMap(openStopOf)]),
  InferenceGraph: ledgerOf([OWN_STOP, NO_RETENTION, ...COMPONENTS.InferenceGraph.flatMap(openStopOf)]),
  LLMInferenceService: ledgerOf([OWN_STOP]),
};

export function settingsOf(kind: ModelKind, model: DataMap): Settings {
  if (saysStop(model)) return { state: 'stopped', wake: 'never' };
  const record = openStopRecordOf(LEDGERS[kind], model);
  const isOpen =
    record &&
    componentsOf(kind, model).every((each) =>
      holds(model, minReplicasOf(each), fewerWarmPods(each).writtenBy(record)),
    );
  if (!isOpen) return { state: 'running' };
  return { state: 'stopped', wake: 'anyone', warm: Math.max(0, ...minimumsOf(kind, model)) || undefined };
}

/** Every `wake` but `anyone` means KServe's own stop. A source that has that stop keeps it until a start. */
export function withDefaults(source: DataMap, wish: Settings): Settings {
  const { wake: _, ...withoutWake } = wish;
  return isOpenStop(wish) && !saysStop(source) ? wish : withoutWake;
}

function openStopOf(component: KeyPath): StopRule[] {
  return [fewerWarmPods(component), assign(noRetention([...component, 'annotations'], scopeOf(component)))];
}

function fewerWarmPods(component: KeyPath): WishedRule {
  const when: StopRule['when'] = (source, wish) => isOpenStop(wish) && isMap(valueAt(source, component));
  return assignWished(
    { paths: [minReplicasOf(component)], value: 0, when, scope: scopeOf(component) },
    (model, wish) => minimumUnder(wish, minimumOf(model, component)),
  );
}

function scopeOf(component: KeyPath): string {
  return `${OPEN_SCOPE}.${component.at(-1)}`;
}
