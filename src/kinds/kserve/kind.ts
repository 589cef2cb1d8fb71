import { isType } from '../../base/kube/object.js';
import { isMap, isSingleValue, withValue } from '../../base/values.js';
import type { FollowerKind } from '../kind.js';
import { applyRules, undoRules, withoutEmptied } from '../ledger.js';
import type { ParentKind } from '../live/facts.js';
import { missingName, shapeErrors } from '../shape.js';
import { checksOf } from './checks.js';
import { SIGNS_OF_MODE, withDefaultMode } from './default-mode.js';
import { KFSERVING_MODEL } from './kfserving.js';
import { liveKindOf } from './live.js';
import {
  COMPONENTS,
  KSERVE_GROUP,
  MODEL_KINDS,
  type ModelKind,
  minReplicasOf,
  namesOf,
  STOP,
  saysStop,
} from './model.js';
import { whyNoWake } from './obstacles.js';
import { LEDGERS, settingsOf, withDefaults } from './stop.js';

export const KSERVE_KINDS: readonly ParentKind[] = MODEL_KINDS.map(kserveKind);

export const KSERVE_FOLLOWERS: readonly FollowerKind[] = [...SIGNS_OF_MODE, KFSERVING_MODEL];

function kserveKind(name: ModelKind): ParentKind {
  const ledger = LEDGERS[name];
  return {
    name,
    noun: name,
    covers: isType(KSERVE_GROUP, name),
    mention: KSERVE_GROUP,
    ledger,
    restore: (model) => undoRules(ledger, model),
    settingsOf: (model) => settingsOf(name, model),
    withDefaults,
    grant(source, wish) {
      if (wish.state === 'stopped') return applyRules(ledger, source, wish);
      if (wish.state !== 'running' || !saysStop(source)) return source;
      // KServe copies labels and annotations to the pods, so a running model carries nothing of kpark's.
      return withoutEmptied(ledger, withValue(source, STOP, undefined), source);
    },
    namesOf,
    whyNoWake: (decision) => whyNoWake(name, withDefaultMode(decision)),
    editObstacles: (manifest) => [
      ...missingName(manifest),
      ...shapeErrors(manifest, ledger.created, 'a map', isMap),
      ...shapeErrors(
        manifest,
        [STOP, ...COMPONENTS[name].map(minReplicasOf)],
        'a single value',
        isSingleValue,
      ),
    ],
    checks: checksOf(name),
    live: liveKindOf(name),
  };
}
