// A merge patch is the one write that leaves Knative's other settings alone: any apply can drop them.
// Under the Knative Operator the flag is set on a KnativeServing, and counts once the operator has copied it to the ConfigMap.

import { type Diagnostic, error, fail, warning } from '../../../base/diagnostics/diagnostic.js';
import { listOf, withDetail } from '../../../base/diagnostics/wording.js';
import {
  CONFIG_AUTOSCALER,
  FIELD_MANAGER,
  OPERATOR_GROUP,
  readFlag,
  SERVING_NAMESPACE,
  SETTING,
} from '../../../base/knative/names.js';
import { qualifiedName } from '../../../base/kube/object.js';
import { type DataMap, isMap, listAt, textAt, valueAt, withValue } from '../../../base/values.js';
import { settingsPath } from '../../../kinds/autoscaler-settings.js';
import { conditionOf } from '../../../kinds/live/facts.js';
import { isServed } from '../../api/list.js';
import { pathOf } from '../../api/paths.js';
import type { Client } from '../../api/transport/client.js';
import { HTTP, hasStatus } from '../../api/transport/errors.js';
import { liveIdentityOf } from '../../fleet/identity.js';

const INSTALLATIONS = { group: OPERATOR_GROUP, version: 'v1beta1', plural: 'knativeservings' };
/** The operator usually takes under 20 seconds. */
const OPERATOR_PATIENCE = 60_000;
const POLL_PERIOD = 500;
const CONFIG_MAP_FIELD = ['data', SETTING.allowZeroInitialScale];

/** The live object in which `allow-zero-initial-scale` counts. */
export interface FlagHolder {
  /** Its kind, namespace and name, for messages. */
  readonly title: string;
  readonly apiPath: string;
  readonly field: readonly string[];
  readonly value: string | undefined;
  /** Only for a KnativeServing. */
  readonly installation?: DataMap;
}

/** `namespace` is Knative's, if the user has named it. */
export async function findFlagHolder(client: Client, namespace: string | undefined): Promise<FlagHolder> {
  const [installation, ...others] = await listInstallations(client, namespace);
  if (!installation) return readConfigMap(client, namespace ?? SERVING_NAMESPACE);
  if (others.length === 0) return inInstallation(installation);

  const names = listOf([installation, ...others].map(liveIdentityOf).map(qualifiedName));
  const hint = 'Choose one with --knative-namespace, or set the flag in the source of the one that counts.';
  return fail('several-installations', `there are several KnativeServings: ${names}`, hint);
}

export async function turnFlagOn(client: Client, holder: FlagHolder, dryRun: boolean): Promise<void> {
  const query = { fieldManager: FIELD_MANAGER, dryRun: dryRun ? 'All' : undefined };
  const body = withValue({}, holder.field, 'true');
  await client.read({ method: 'PATCH', path: holder.apiPath, query, body });
}

/** Waits until the operator has copied the flag to the ConfigMap, and otherwise says why it hasn't. */
export async function awaitOperator(
  client: Client,
  { title, installation }: FlagHolder,
  onWaiting: () => void,
): Promise<Diagnostic[]> {
  if (!installation) return [];
  const { signal, patience } = client.limits;
  // With a --timeout, the signal ends the wait.
  const end = patience === Infinity ? Infinity : Date.now() + OPERATOR_PATIENCE;
  const { namespace, name } = liveIdentityOf(installation);
  let current = installation;
  try {
    for (let tries = 0; Date.now() < end; tries++) {
      const configMap = await client.readIfPresent(pathOf('ConfigMap', namespace, CONFIG_AUTOSCALER));
      if (readFlag(textAt(configMap, CONFIG_MAP_FIELD))) return [];
      if (tries === 0) onWaiting();
      current = (await listInstallations(client, namespace))[0] ?? current;
      await client.pause(POLL_PERIOD);
    }
  } catch (thrown) {
    if (hasStatus(thrown, HTTP.forbidden)) {
      const message = `can't tell when the flag arrives: this account may not get ${namespace}/${CONFIG_AUTOSCALER}`;
      const hint = 'Before the first stop, have an administrator run "kpark doctor".';
      return [warning('partial-view', message, hint)];
    }
    if (!signal.aborted) throw thrown;
  }
  const lag = `${title} has the flag on, but the Knative Operator hasn't passed it on`;
  const fix = `Check the operator's pod and log, and "kubectl describe knativeserving ${name} -n ${namespace}".`;
  const reason = signal.reason ?? `timed out after ${OPERATOR_PATIENCE / 1000}s`;
  return [error('timeout', withDetail(`${reason}: ${lag}`, conditionOf(current, 'Ready').detail), fix)];
}

export function flagWasOffWarnings({ value }: FlagHolder): Diagnostic[] {
  if (value === undefined) return [];
  const message = `${SETTING.allowZeroInitialScale} had been set to "${value}", and whatever set it can turn it off again`;
  const hint = 'If the source that installs Knative has that key, change it there too.';
  return [warning('flag-was-off', message, hint)];
}

async function listInstallations(client: Client, namespace: string | undefined): Promise<DataMap[]> {
  // Discovery comes first: without the right to list a kind, the answer is 403 even if the kind doesn't exist.
  if (!(await isServed(client, INSTALLATIONS))) return [];

  const list = await client.read({ path: pathOf(INSTALLATIONS, namespace) });
  const installations = listAt(list, ['items']).filter(isMap);
  // One with a cluster profile installs Knative on another cluster.
  return installations.filter((each) => valueAt(each, ['spec', 'clusterProfileRef']) === undefined);
}

function inInstallation(installation: DataMap): FlagHolder {
  const { namespace, name } = liveIdentityOf(installation);
  const field = [...settingsPath(installation), SETTING.allowZeroInitialScale];
  return {
    title: `KnativeServing ${namespace}/${name}`,
    apiPath: pathOf(INSTALLATIONS, namespace, name),
    field,
    value: textAt(installation, field),
    installation,
  };
}

async function readConfigMap(client: Client, namespace: string): Promise<FlagHolder> {
  const title = `ConfigMap ${namespace}/${CONFIG_AUTOSCALER}`;
  const apiPath = pathOf('ConfigMap', namespace, CONFIG_AUTOSCALER);
  const configMap = await client.readIfPresent(apiPath);
  if (!configMap) {
    const hint = 'Install Knative Serving first, or say where it is with --knative-namespace or --context.';
    fail('knative-missing', `there is no KnativeServing, and no ${title}`, hint);
  }
  return { title, apiPath, field: CONFIG_MAP_FIELD, value: textAt(configMap, CONFIG_MAP_FIELD) };
}
