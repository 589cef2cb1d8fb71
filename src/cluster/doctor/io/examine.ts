import { CONFIG_AUTOSCALER, CONFIG_NETWORK, SERVING_GROUP } from '../../../base/knative/names.js';
import { type DataMap, mapAt, valueAt } from '../../../base/values.js';
import { EVERY_STOP, SEAL } from '../../../kinds/knative-service/stop-rules.js';
import { type Assignment, assign } from '../../../kinds/stop-rule.js';
import { isServed } from '../../api/list.js';
import { API, pathOf } from '../../api/paths.js';
import type { Client } from '../../api/transport/client.js';
import { HTTP, onStatus, RequestFailure } from '../../api/transport/errors.js';
import { type CheckResult, type ConfigReading, checkSettings, type DoctorCheck } from '../checks.js';

interface Need {
  readonly kind: keyof typeof API;
  readonly verbs: readonly string[];
  readonly severity: 'failed' | 'warning';
  readonly otherwise: string;
}

const READ = ['list', 'watch'];
const NEEDS: readonly Need[] = [
  { kind: 'Service', verbs: READ, severity: 'failed', otherwise: "status and reconcile can't follow apps" },
  {
    kind: 'Revision',
    verbs: [...READ, 'delete', 'patch'],
    severity: 'failed',
    otherwise: "reconcile can't finish a stop",
  },
  { kind: 'Pod', verbs: READ, severity: 'failed', otherwise: "a stop can't be confirmed" },
  {
    kind: 'DomainMapping',
    verbs: READ,
    severity: 'warning',
    otherwise: "status can't tell what is still public",
  },
];

/** Short, since a webhook that is down won't be back within a check. */
const DRY_RUN_PATIENCE = 3_000;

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

export interface Namespaces {
  /** Undefined for all. */
  readonly apps: string | undefined;
  readonly dryRun: string;
  readonly knative: string;
}

export async function checkCluster(client: Client, namespaces: Namespaces): Promise<DoctorCheck[]> {
  const knative = await checkKnative(client);
  if (knative.result === 'failed') return [knative];
  const [autoscaler, network, seal, permissions] = await Promise.all([
    readSettings(client, namespaces.knative, CONFIG_AUTOSCALER),
    readSettings(client, namespaces.knative, CONFIG_NETWORK),
    checkSeal(client, namespaces.dryRun),
    Promise.all(NEEDS.map((need) => checkAccess(client, need, namespaces.apps))),
  ]);
  return [knative, ...checkSettings(autoscaler, network), { name: 'seal', ...seal }, ...permissions];
}

async function checkKnative(client: Client): Promise<DoctorCheck> {
  const api = `${SERVING_GROUP}/${API.Service.version}`;
  const { origin } = client.connection.server;
  if (await isServed(client, API.Service, API.Revision)) {
    return { name: 'knative', result: 'ok', message: `${origin} serves ${api}` };
  }
  const fix = 'Install Knative Serving, or choose another --context.';
  return { name: 'knative', result: 'failed', message: `${origin} doesn't serve ${api}`, fix };
}

function readSettings(client: Client, namespace: string, name: string): Promise<ConfigReading> {
  const message = `can't read the ConfigMap ${namespace}/${name}`;
  const fix = `Grant get on configmaps in ${namespace}, or say where Knative Serving is with --knative-namespace.`;
  return client
    .read({ path: pathOf('ConfigMap', namespace, name) })
    .then((configMap) => ({ data: mapAt(configMap, ['data']) }))
    .catch(onStatus([HTTP.forbidden, HTTP.notFound], () => ({ message, fix })));
}

/** Knative admits the seal without documenting it, so only the cluster itself can say whether it does. */
async function checkSeal(client: Client, namespace: string): Promise<CheckResult> {
  // Asked first, since a policy's refusal can be a 403 too.
  if (!(await isAllowed(client, 'Service', 'create', namespace))) {
    const message = `not allowed to ask: a dry run takes the right to create Services in ${namespace}`;
    return { result: 'unknown', message, fix: 'Run this once as someone who deploys apps, with their -n.' };
  }
  return judgeSeal(client, namespace).catch((thrown: unknown) => {
    if (!(thrown instanceof RequestFailure)) throw thrown;
    const message = `the dry run got no verdict: ${thrown.facts.detail ?? thrown.message}`;
    return { result: 'unknown', message, fix: "Check that Knative's webhook is running." };
  });
}

/** After a refusal it tries a plain stop, and then a running Service, to learn which part was refused. */
async function judgeSeal(client: Client, namespace: string): Promise<CheckResult> {
  const againstSeal = await refusalOf(client, namespace, [...EVERY_STOP, ...SEAL]);
  if (againstSeal === undefined) {
    return { result: 'ok', message: `a stop with "wake: never" is admitted in ${namespace}` };
  }
  const againstStop = await refusalOf(client, namespace, EVERY_STOP);
  if (againstStop === undefined) {
    return {
      result: 'warning',
      message: `a stop is admitted, but not with "wake: never": ${againstSeal}`,
      fix: 'Use "wake: in-cluster", also for a held-back template. "state: absent" holds too, but deletes the app and its Revisions.',
    };
  }
  const againstAny = await refusalOf(client, namespace, []);
  if (againstAny !== undefined) {
    return {
      result: 'unknown',
      message: `even a running test Service is refused in ${namespace}: ${againstAny}`,
      fix: 'Choose another namespace with -n, or try a sealed app of your own with "kubectl apply --dry-run=server".',
    };
  }
  return {
    result: 'failed',
    message: `a stop is refused, sealed or not: ${againstStop}`,
    fix: 'If that names initial-scale, run "kpark setup autoscaler --apply". Otherwise have that webhook or policy admit stopped apps.',
  };
}

/** Why the cluster wouldn't create a Service with these settings. Undefined if it would. */
async function refusalOf(
  client: Client,
  namespace: string,
  settings: readonly Assignment[],
): Promise<string | undefined> {
  const body = settings.reduce((service, each) => assign(each).apply(service, {}).object, RUNNING);
  const path = pathOf('Service', namespace);
  try {
    await client.read({ method: 'POST', path, query: { dryRun: 'All' }, body }, DRY_RUN_PATIENCE);
    return undefined;
  } catch (thrown) {
    if (!(thrown instanceof RequestFailure) || thrown.facts.transient) throw thrown;
    return thrown.facts.detail ?? thrown.message;
  }
}

async function isAllowed(client: Client, kind: Need['kind'], verb: string, namespace = ''): Promise<boolean> {
  const resourceAttributes = { group: API[kind].group, resource: API[kind].plural, verb, namespace };
  const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
  const review = await client.read({ method: 'POST', path, body: { spec: { resourceAttributes } } });
  return valueAt(review, ['status', 'allowed']) === true;
}

async function checkAccess(client: Client, need: Need, namespace?: string): Promise<DoctorCheck> {
  const { group, plural } = API[need.kind];
  const allowed = await Promise.all(need.verbs.map((verb) => isAllowed(client, need.kind, verb, namespace)));
  const lacking = need.verbs.filter((_, index) => !allowed[index]).join(', ');

  const name = `access-${plural}`;
  const where = namespace === undefined ? 'in all namespaces' : `in ${namespace}`;
  if (!lacking) return { name, result: 'ok', message: `may ${need.verbs.join(', ')} ${where}` };
  const role = namespace === undefined ? 'ClusterRole' : 'Role';
  return {
    name,
    result: need.severity,
    message: `may not ${lacking} ${where}, so ${need.otherwise}`,
    fix: `Bind a ${role} with {apiGroups: ["${group}"], resources: [${plural}], verbs: [${lacking}]}.`,
  };
}
