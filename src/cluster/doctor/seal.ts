// Knative admits the seal without documenting it, so only the cluster itself can say whether it does.

import { SERVING_GROUP, SETTING, SPELLINGS } from '../../base/knative/names.js';
import type { DataMap } from '../../base/values.js';
import { EVERY_STOP, SEAL } from '../../kinds/knative-service/stop-rules.js';
import { type Assignment, assign } from '../../kinds/stop-rule.js';
import type { CheckResult } from './checks.js';

// On a dry run Knative tries a pod too, so this meets the strictest Pod Security Standard.
const CONTAINER: DataMap = {
  image: 'example.com/kpark-doctor:1',
  securityContext: {
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    runAsNonRoot: true,
    seccompProfile: { type: 'RuntimeDefault' },
  },
};

const RUNNING: DataMap = {
  apiVersion: `${SERVING_GROUP}/v1`,
  kind: 'Service',
  metadata: { name: 'kpark-doctor' },
  spec: { template: { spec: { containers: [CONTAINER] } } },
};

/** Resolves to the reason why the cluster wouldn't create this Service, or to undefined if it would. */
export type DryRun = (service: DataMap) => Promise<string | undefined>;

/** After a refusal it tries a plain stop, and then a running Service, to learn which part was refused. */
export async function judgeSeal(dryRun: DryRun, namespace: string, flagFix: string): Promise<CheckResult> {
  const againstSeal = await dryRun(probeWith([...EVERY_STOP, ...SEAL]));
  if (againstSeal === undefined) {
    return { result: 'ok', message: `a stop with "wake: never" is admitted in ${namespace}` };
  }
  const againstStop = await dryRun(probeWith(EVERY_STOP));
  if (againstStop === undefined) {
    return {
      result: 'warning',
      message: `a stop is admitted, but not with "wake: never": ${againstSeal}`,
      fix: 'Use "wake: in-cluster", also for a held-back template. "state: absent" holds too, but deletes the app and its Revisions.',
    };
  }
  const againstAny = await dryRun(RUNNING);
  if (againstAny !== undefined) {
    return {
      result: 'unknown',
      message: `even a running test Service is refused in ${namespace}: ${againstAny}`,
      fix: 'Choose another namespace with -n, or try a sealed app of your own with "kubectl apply --dry-run=server".',
    };
  }
  if (SPELLINGS.initialScale.some((key) => againstStop.includes(key))) {
    const message = `a stop with wake: never is refused, since ${SETTING.allowZeroInitialScale} is off`;
    return { result: 'failed', message, fix: flagFix };
  }
  const fix = 'Have that webhook or policy admit stopped apps.';
  return { result: 'failed', message: `every stop is refused, sealed or not: ${againstStop}`, fix };
}

function probeWith(assignments: readonly Assignment[]): DataMap {
  return assignments.reduce((service, each) => assign(each).apply(service, {}).object, RUNNING);
}
