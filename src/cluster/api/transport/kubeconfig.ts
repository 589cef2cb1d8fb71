import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { attempt, Failure, fail } from '../../../base/diagnostics/diagnostic.js';
import { nearest } from '../../../base/diagnostics/nearest.js';
import { type Data, type DataMap, isMap, listAt, mapAt, textAt } from '../../../base/values.js';
import { readTextFile } from '../../../disk/read/text-file.js';
import { parseAll } from '../../../yaml/parse/parse.js';

export interface KubeconfigChoice {
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
}

/** A cluster, user or context of a kubeconfig. */
export interface KubeconfigEntry {
  readonly name: string;
  readonly fields: DataMap;
  /** Where its relative paths start. */
  readonly folder: string;
}

export interface Context {
  readonly name: string;
  readonly cluster: KubeconfigEntry;
  readonly user: KubeconfigEntry | undefined;
  readonly namespace: string;
}

interface Kubeconfig {
  readonly data: Data | undefined;
  readonly folder: string;
}

export const INSPECT = 'Inspect it with "kubectl config view".';

/** Chooses a cluster and user as kubectl does, but never falls back to localhost:8080. */
export function chooseContext(choice: KubeconfigChoice): Context {
  // Of several files, the first to define something wins.
  const configs = loadKubeconfigs(choice.kubeconfig);
  const name = choice.context ?? configs.map(({ data }) => textAt(data, ['current-context'])).find(Boolean);
  if (name === undefined) {
    fail('bad-kubeconfig', 'the kubeconfig has no current context', 'Choose one with --context.');
  }
  const contexts = entriesOf(configs, 'context');
  const context = contexts.find((each) => each.name === name);
  if (!context) {
    const names = contexts.map((each) => each.name);
    const guess = nearest(name, names);
    const hint = guess ? `Did you mean "${guess}"?` : 'List them with "kubectl config get-contexts".';
    fail('bad-kubeconfig', `the kubeconfig has no context "${name}"`, hint);
  }

  const follow = (kind: 'cluster' | 'user'): KubeconfigEntry => {
    const wanted = String(context.fields[kind] ?? '');
    const message = `context "${name}" names the ${kind} "${wanted}", which isn't defined`;
    return (
      entriesOf(configs, kind).find((each) => each.name === wanted) ??
      fail('bad-kubeconfig', message, INSPECT)
    );
  };
  return {
    name,
    cluster: follow('cluster'),
    user: context.fields.user ? follow('user') : undefined,
    namespace: String(context.fields.namespace ?? '').trim() || 'default',
  };
}

function entriesOf(configs: readonly Kubeconfig[], kind: 'cluster' | 'user' | 'context'): KubeconfigEntry[] {
  return configs.flatMap(({ data, folder }) =>
    listAt(data, [`${kind}s`])
      .filter(isMap)
      .map((entry) => ({ name: String(entry.name), fields: mapAt(entry, [kind]), folder })),
  );
}

function loadKubeconfigs(flag: string | undefined): Kubeconfig[] {
  const named = flag === undefined ? (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean) : [flag];
  const paths = named.length > 0 ? named : [join(homedir(), '.kube', 'config')];
  const present = paths.filter((path) => existsSync(path));
  if (present.length > 0) return present.map(loadFile);

  if (named.length > 0 || !process.env.KUBERNETES_SERVICE_HOST) {
    const hint = 'Name one with --kubeconfig or KUBECONFIG.';
    fail('bad-kubeconfig', `there is no kubeconfig at ${paths.join(' or ')}`, hint);
  }
  const inPod = new KubeConfig();
  inPod.loadFromCluster();
  return [{ data: JSON.parse(inPod.exportConfig()), folder: '/' }];
}

function loadFile(file: string): Kubeconfig {
  const text = attempt(() => readTextFile(file));
  if (text instanceof Failure) {
    throw new Failure(text.diagnostics.map((diagnostic) => ({ ...diagnostic, code: 'bad-kubeconfig' })));
  }
  const documents = attempt(() => parseAll(text));
  if (documents instanceof Failure) {
    // The parser's message may quote the file, which holds credentials.
    const place = { file, line: documents.diagnostics[0]?.line };
    fail('bad-kubeconfig', "this isn't a valid kubeconfig", INSPECT, place);
  }
  return { data: documents[0], folder: resolve(dirname(file)) };
}
