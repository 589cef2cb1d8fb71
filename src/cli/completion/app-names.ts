import type { Command } from 'commander';
import { nameOf } from '../../base/kube/object.js';
import { type DataMap, isMap, listAt } from '../../base/values.js';
import { API, pathOf } from '../../cluster/api/paths.js';
import { appNamesIn } from '../../repo/list.js';
import { chosenNamespace, type Options } from '../cluster/options.js';
import { withCluster } from '../cluster/session.js';
import { type InputFlags, openRepository } from '../flags.js';
import { positionIn } from './position.js';

type TypedFlags = Options & { readonly kind?: readonly string[] };

/** The apps that the line's command could be given, with the flags that it has so far. */
export async function appNames(program: Command, line: string): Promise<string[]> {
  const { command, args } = positionIn(program, line);
  command.parseOptions([...args]);
  if (command.options.some(({ long }) => long === '--kubeconfig')) return inCluster(command.opts());
  const flags = command.opts<InputFlags & { path?: string[] }>();
  return appNamesIn(openRepository(flags.path ?? [], flags));
}

async function inCluster(flags: TypedFlags): Promise<string[]> {
  if (flags.from !== undefined) return [];
  const kinds = (flags.kind ?? ['Service']).filter((kind): kind is keyof typeof API => kind in API);
  return withCluster(flags, async (client, defaultNamespace) => {
    const namespace = chosenNamespace(flags, defaultNamespace);
    // Tried once, and from the server's cache.
    const list = (kind: keyof typeof API): Promise<DataMap> =>
      client.send({ path: pathOf(kind, namespace), query: { resourceVersion: 0 } });
    const items = (await Promise.all(kinds.map(list))).flatMap((answer) => listAt(answer, ['items']));
    return [...new Set(items.filter(isMap).map(nameOf))];
  });
}
