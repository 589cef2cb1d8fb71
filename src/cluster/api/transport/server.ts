// What a kubeconfig's cluster entry says about the way to the server.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fail } from '../../../base/diagnostics/diagnostic.js';
import { type DataMap, listAt, textAt, valueAt } from '../../../base/values.js';
import { INSPECT, type KubeconfigEntry } from './kubeconfig.js';
import { readProxy } from './proxy.js';
import type { RouteSettings } from './route.js';

const EXEC_EXTENSION = 'client.authentication.k8s.io/exec';
const FOR_PLUGIN = [
  'server',
  'tls-server-name',
  'insecure-skip-tls-verify',
  'proxy-url',
  'disable-compression',
];

export function serverOf({ name, fields }: KubeconfigEntry): URL {
  const server = textAt(fields, ['server']) ?? '';
  if (/^https?:\/\//.test(server) && URL.canParse(server)) return new URL(server);
  const cause = `cluster "${name}" has a server that isn't an https:// or http:// URL`;
  return fail('bad-kubeconfig', cause, INSPECT);
}

export function routeSettingsOf(cluster: KubeconfigEntry): RouteSettings {
  const { fields } = cluster;
  const proxy = textAt(fields, ['proxy-url']);
  return {
    authority: authorityOf(cluster),
    insecure: isInsecure(cluster),
    serverName: textAt(fields, ['tls-server-name']),
    proxy: proxy ? readProxy(proxy, "the kubeconfig's proxy-url", 'bad-kubeconfig') : undefined,
  };
}

export function isInsecure({ fields }: KubeconfigEntry): boolean {
  return fields['insecure-skip-tls-verify'] === true;
}

/** What a credential plugin is told with `provideClusterInfo`. */
export function describeForPlugin(cluster: KubeconfigEntry): DataMap {
  const { fields } = cluster;
  const authority = authorityOf(cluster)?.toString('base64');
  const extension = listAt(fields, ['extensions']).find((each) => textAt(each, ['name']) === EXEC_EXTENSION);
  return {
    ...Object.fromEntries(Object.entries(fields).filter(([key, value]) => FOR_PLUGIN.includes(key) && value)),
    ...(authority && { 'certificate-authority-data': authority }),
    config: valueAt(extension, ['extension']) ?? null,
  };
}

function authorityOf({ fields, folder }: KubeconfigEntry): Buffer | undefined {
  const path = textAt(fields, ['certificate-authority']);
  if (path) return readNamedFile(resolve(folder, path), 'certificate-authority');
  const data = textAt(fields, ['certificate-authority-data']);
  return data ? Buffer.from(data, 'base64') : undefined;
}

/** A file that a field of the kubeconfig names. */
export function readNamedFile(file: string, field: string): Buffer {
  try {
    return readFileSync(file);
  } catch {
    return fail('bad-credentials', `the kubeconfig's ${field} can't be read`, 'Check its path.', { file });
  }
}
