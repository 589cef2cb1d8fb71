// A kubeconfig's user entry. @kubernetes/client-node reads the credentials, and this file adds what only kubectl does.
import type { RequestOptions } from 'node:https';
import { resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { fail } from '../../../base/diagnostics/diagnostic.js';
import { type Data, type DataMap, isList, isMap, listAt, mapAt, textAt } from '../../../base/values.js';
import { INSPECT, type KubeconfigEntry } from './kubeconfig.js';
import { describeForPlugin, readNamedFile } from './server.js';

/** With any of these, kubectl doesn't run the credential plugin. */
const OWN_CREDENTIALS = ['token', 'username', 'client-certificate', 'client-certificate-data'];

/** Each call of the result gives current credentials. A plugin's are kept until they expire. */
export function credentialReader(
  user: KubeconfigEntry,
  cluster: KubeconfigEntry,
): () => Promise<RequestOptions> {
  const config = configWith({ ...user, fields: withPlugin(withToken(user), user.folder, cluster) });
  return async () => {
    const options: RequestOptions = {};
    await config.applyToHTTPSOptions(options);
    return options;
  };
}

function configWith({ name, fields, folder }: KubeconfigEntry): KubeConfig {
  const config = new KubeConfig();
  const contexts = [{ name: 'chosen', context: { cluster: 'unused', user: 'chosen' } }];
  const users = [{ name: 'chosen', user: { ...fields, as: undefined } }];
  try {
    config.loadFromString(JSON.stringify({ 'current-context': 'chosen', contexts, users }));
    config.makePathsAbsolute(folder);
    return config;
  } catch {
    // The library's message may quote a credential.
    return fail('bad-kubeconfig', `user "${name}" has a field that can't be read`, INSPECT);
  }
}

function withToken({ fields, folder }: KubeconfigEntry): DataMap {
  const file = textAt(fields, ['tokenFile']);
  if (file) return { ...fields, token: readNamedFile(resolve(folder, file), 'tokenFile').toString().trim() };
  if (textAt(fields, ['auth-provider', 'name']) !== 'oidc') return fields;
  // Refreshing would spend the refresh token, and only kubectl writes the new one back.
  const token = textAt(fields, ['auth-provider', 'config', 'id-token']) ?? null;
  return { ...fields, 'auth-provider': null, token };
}

function withPlugin(fields: DataMap, folder: string, cluster: KubeconfigEntry): DataMap {
  const exec = mapAt(fields, ['exec']);
  const { command, apiVersion, provideClusterInfo } = exec;
  if (typeof command !== 'string') return fields;
  if (OWN_CREDENTIALS.some((field) => fields[field])) return { ...fields, exec: null };

  const spec = {
    interactive: false,
    ...(provideClusterInfo === true && { cluster: describeForPlugin(cluster) }),
  };
  const value = JSON.stringify({ apiVersion, kind: 'ExecCredential', spec });
  const env = [...listAt(exec, ['env']), { name: 'KUBERNETES_EXEC_INFO', value }];
  return {
    ...fields,
    exec: { ...exec, env, command: /[\\/]/.test(command) ? resolve(folder, command) : command },
  };
}

/** Fails on a field that can't be sent, since leaving it out would give kpark other rights than were asked for. */
export function impersonationHeaders({ name, fields }: KubeconfigEntry): Record<string, string[]> {
  const refuse = (what: string): never => fail('bad-kubeconfig', `user "${name}" has ${what}`, INSPECT);
  const valuesOf = (field: string, values: Data | undefined): string[] => {
    const list = values ?? [];
    if (!isList(list)) return refuse(`an ${field} that isn't a list`);
    return list.map((value) =>
      typeof value === 'string' && !/\p{Cc}/u.test(value)
        ? asHeaderValue(value)
        : refuse(`an ${field} that isn't one line of text`),
    );
  };
  const single = (field: string): string[] => valuesOf(field, [fields[field] ?? '']).filter(Boolean);

  const extras = fields['as-user-extra'] ?? {};
  if (!isMap(extras)) return refuse("an as-user-extra that isn't a map");
  const all: [string, string[]][] = [
    ['impersonate-user', single('as')],
    ['impersonate-uid', single('as-uid')],
    ['impersonate-group', valuesOf('as-groups', fields['as-groups'])],
  ];
  const headers: Record<string, string[]> = Object.fromEntries(all.filter(([, values]) => values.length > 0));
  for (const [key, values] of Object.entries(extras)) {
    const header = `impersonate-extra-${asHeaderName(key)}`;
    headers[header] = [...(headers[header] ?? []), ...valuesOf('as-user-extra', values)];
  }
  if (Object.keys(headers).length > 0 && !headers['impersonate-user']) {
    refuse('as-uid, as-groups or as-user-extra, but no "as"');
  }
  return headers;
}

/** Node.js sends each character as one byte, and the server reads UTF-8. */
function asHeaderValue(text: string): string {
  return Buffer.from(text).toString('latin1');
}

function asHeaderName(key: string): string {
  return encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29').toLowerCase();
}
