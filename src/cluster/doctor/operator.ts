// Under the Knative Operator the flag is set on a KnativeServing, and counts once the operator has copied it to the ConfigMap.
import { withDetail } from '../../base/diagnostics/wording.js';
import { CONFIG_AUTOSCALER, readFlag, SETTING } from '../../base/knative/names.js';
import { qualifiedName } from '../../base/kube/object.js';
import { type DataMap, textAt, valueAt } from '../../base/values.js';
import { settingsPath } from '../../kinds/autoscaler-settings.js';
import { conditionOf } from '../../kinds/live/fields.js';
import { liveIdentityOf } from '../fleet/identity.js';

/** A KnativeServing with a cluster profile installs Knative on another cluster. */
export function installsHere(installation: DataMap): boolean {
  return valueAt(installation, ['spec', 'clusterProfileRef']) === undefined;
}

export function flagPath(installation: DataMap): string[] {
  return [...settingsPath(installation), SETTING.allowZeroInitialScale];
}

export function hasFlagOn(installation: DataMap): boolean {
  return readFlag(textAt(installation, flagPath(installation))) === true;
}

/** Why the ConfigMap lacks a flag that this KnativeServing has. */
export function operatorLag(installation: DataMap): { message: string; fix: string } {
  const identity = liveIdentityOf(installation);
  const isSeen =
    valueAt(installation, ['status', 'observedGeneration']) ===
    valueAt(installation, ['metadata', 'generation']);
  const ready = conditionOf(installation, 'Ready');
  const state =
    ready.status === 'False'
      ? withDetail('is stuck', ready.detail)
      : isSeen
        ? `hasn't written it to ${CONFIG_AUTOSCALER}`
        : "hasn't seen that yet";
  return {
    message: `KnativeServing ${qualifiedName(identity)} has the flag on, but the Knative Operator ${state}`,
    fix: `If this lasts, check the operator's pod and log, and "kubectl describe knativeserving ${identity.name} -n ${identity.namespace}".`,
  };
}
