// Without the wish, a wait would end well on an app whose stop was never applied.
import { asValue, Failure, fail, isError } from '../../base/diagnostics/diagnostic.js';
import { Repository } from '../../repo/repository.js';
import { locateApps } from '../../stop/io/locate-apps.js';
import type { Choice } from '../../stop/order.js';
import { type ClusterFlags, checkName } from './options.js';

/** `--state`, or for a wait on named apps the state file that `stop` would edit, if there is one. */
export async function stateFileFor(
  { names, kinds }: Choice,
  { state, wait, namespace }: ClusterFlags,
): Promise<string | undefined> {
  if (state !== undefined || !wait || names.length === 0) return state;
  const repository = new Repository(['.'], { namespace, namespaceChooses: true });
  if (repository.targets().every(({ stateFile }) => stateFile.found === 'new')) return undefined;

  const files = new Set<string>();
  for (const name of names) {
    const choice = { names: [checkName('Service', name)], namespace, kinds };
    const located = await locateApps(repository, choice).catch(asValue);
    const errors = located instanceof Failure ? located.diagnostics.filter(isError) : [];
    const doubt = errors.find(({ code }) => code !== 'unknown-app');
    if (doubt) refuse(doubt.message);
    const file = located instanceof Failure ? undefined : located.byStateFile[0]?.holders[0].target.stateFile;
    if (file && file.found !== 'new') files.add(file.path);
  }
  return files.size > 1 ? refuse(`the apps have ${[...files].join(' and ')}`) : [...files][0];
}

function refuse(cause: string): never {
  return fail('no-state-file', `can't tell which state file to wait for: ${cause}`, 'Name it with --state.');
}
