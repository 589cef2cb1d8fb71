// KServe has a stop of its own: its controller deletes all that it made, so nothing can wake the model.
// An open stop deletes nothing, and lets each component scale to zero, or to `warm`.

import { ANNOTATIONS, isType } from '../../base/kube/object.js';
import { type DataMap, holds, isMap, type KeyPath, valueAt, withValue } from '../../base/values.js';
import type { Settings } from '../../state/types.js';
import { applyRules, ledgerOf, undoRules, withoutEmptied } from '../ledger.js';
import type { ParentKind } from '../live/facts.js';
import {
  isOpenStop,
  minimumUnder,
  noRetention,
  OPEN_SCOPE,
  openStopRecordOf,
  unlessOpen,
} from '../open-stop.js';
import { shapeErrors } from '../shape.js';
import { type Assignment, assign, writtenBy } from '../stop-rule.js';
import { checksOf, whyNoWake, withDefaultMode } from './checks.js';
import { liveKindOf } from './live.js';
import {
  COMPONENTS,
  componentsOf,
  KSERVE_GROUP,
  MODEL_KINDS,
  type ModelKind,
  minimumOf,
  minimumsOf,
  minReplicasOf,
  namesOf,
  STOP,
  saysStop,
} from './model.js';

const OWN_STOP = unlessOpen(assign({ paths: [STOP], value: 'true', scope: 'kserve' }));

export const KSERVE_KINDS: readonly ParentKind[] = MODEL_KINDS.map(kserveKind);

function kserveKind(name: ModelKind): ParentKind {
  const components = COMPONENTS[name];
  const openStop = components.length > 0 ? [noRetention(ANNOTATIONS), ...components.flatMap(openStopOf)] : [];
  const ledger = ledgerOf([OWN_STOP, ...openStop.map(assign)]);
  const values = [STOP, ...components.map(minReplicasOf)];

  const settingsOf = (model: DataMap): Settings => {
    if (saysStop(model)) return { state: 'stopped', wake: 'never' };
    const record = openStopRecordOf(ledger, model);
    const isOpen =
      record &&
      componentsOf(name, model).every((each) =>
        holds(model, minReplicasOf(each), writtenBy(fewerWarmPods(each), record)),
      );
    if (!isOpen) return { state: 'running' };
    return { state: 'stopped', wake: 'anyone', warm: Math.max(0, ...minimumsOf(name, model)) || undefined };
  };

  return {
    name,
    noun: name,
    covers: isType(KSERVE_GROUP, name),
    mention: KSERVE_GROUP,
    ledger,
    restore: (model) => undoRules(ledger, model),
    settingsOf,
    withDefaults,
    grant(source, wish) {
      if (wish.state === 'stopped') return applyRules(ledger, source, wish);
      if (wish.state !== 'running' || !saysStop(source)) return source;
      // KServe copies labels and annotations to the pods, so a running model carries nothing of kpark's.
      return withoutEmptied(ledger, withValue(source, STOP, undefined), source);
    },
    namesOf,
    whyNoWake: (decision) => whyNoWake(name, withDefaultMode(decision)),
    editObstacles: (manifest) => shapeErrors(manifest, ['a map', ledger.created], ['a single value', values]),
    checks: checksOf(name),
    live: liveKindOf(name),
  };
}

/** Every `wake` but `anyone` means KServe's own stop. A source that has that stop keeps it until a start. */
function withDefaults(source: DataMap, wish: Settings): Settings {
  const { wake: _, ...withoutWake } = wish;
  return isOpenStop(wish) && !saysStop(source) ? wish : withoutWake;
}

function openStopOf(component: KeyPath): Assignment[] {
  return [fewerWarmPods(component), noRetention([...component, 'annotations'], scopeOf(component))];
}

function fewerWarmPods(component: KeyPath): Assignment {
  return {
    paths: [minReplicasOf(component)],
    value: 0,
    valueFor: (model, wish) => minimumUnder(wish, minimumOf(model, component)),
    when: (source, wish) => isOpenStop(wish) && isMap(valueAt(source, component)),
    scope: scopeOf(component),
  };
}

function scopeOf(component: KeyPath): string {
  return `${OPEN_SCOPE}.${component.at(-1)}`;
}
