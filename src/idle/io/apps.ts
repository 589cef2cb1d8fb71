import { error, Failure } from '../../base/diagnostics/diagnostic.js';
import { CONFIG_AUTOSCALER, SERVING_NAMESPACE } from '../../base/knative/names.js';
import type { DataMap } from '../../base/values.js';
import { servicesIn } from '../../cluster/api/collections.js';
import { listAll } from '../../cluster/api/list.js';
import { pathOf } from '../../cluster/api/paths.js';
import { readSavedList } from '../../cluster/api/saved-list.js';
import type { Client } from '../../cluster/api/transport/client.js';
import { HTTP, onStatus } from '../../cluster/api/transport/errors.js';
import type { Scope } from '../../cluster/fleet/scope.js';
import { type Candidate, candidatesIn } from '../candidate.js';

export function readSavedApps(path: string, { namespace }: Scope): Candidate[] {
  return candidatesIn(readSavedList(path)).filter(
    (app) => namespace === undefined || app.namespace === namespace,
  );
}

/** Every app of the namespace, named or not, since an owner's Services are judged together. */
export async function readLiveApps(client: Client, { namespace }: Scope): Promise<Candidate[]> {
  const whole = { ...servicesIn({ namespace }), read: (service: DataMap) => service };
  const path = pathOf('ConfigMap', SERVING_NAMESPACE, CONFIG_AUTOSCALER);
  // Without the autoscaler's ConfigMap, Knative's defaults count.
  const config = client.read({ path }).catch(onStatus([HTTP.forbidden, HTTP.notFound], () => ({})));
  const [services, settings] = await Promise.all([listAll(client, whole), config]);
  return candidatesIn([...services.objects, settings]);
}

export function pickNamed(apps: readonly Candidate[], { namespace, names }: Scope): readonly Candidate[] {
  if (!names) return apps;
  const missing = names.filter((name) => !apps.some((app) => app.name === name));
  if (missing.length === 0) return apps.filter(({ name }) => names.includes(name));
  const where = namespace === undefined ? 'any namespace' : `the namespace "${namespace}"`;
  const fix = 'Check the name and -n, or list the apps with "kpark status -A".';
  throw new Failure(missing.map((name) => error('unknown-app', `no Service "${name}" is in ${where}`, fix)));
}
