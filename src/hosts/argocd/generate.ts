import { readdirSync } from 'node:fs';
import { normalize } from 'node:path';
import { type Diagnostic, fail } from '../../base/diagnostics/diagnostic.js';
import { realLocation } from '../../disk/paths.js';
import { STATE_FILE } from '../../disk/read/state-file.js';
import { joinFiles } from '../../manifests/stream.js';
import type { Contents } from '../../repo/contents.js';
import { nearestStateFile, type StateChoice } from '../../repo/discover/state-choice.js';
import { requireSound } from '../../repo/judge-all.js';
import { Repository } from '../../repo/repository.js';
import { givenTarget } from '../../repo/target.js';
import { withForcedStates } from '../../state/rules/forced-states.js';
import { buildHost, requireInside } from './build-host.js';
import { repositoryRoot } from './discover.js';
import { parseParameters } from './parameters.js';

export interface Generated {
  readonly manifests: string;
  readonly diagnostics: readonly Diagnostic[];
}

/** Renders the Application in the current folder. Its author may not be trusted with the sidecar's files. */
export async function generateManifests(env: NodeJS.ProcessEnv): Promise<Generated> {
  const { stateFile: named, forcedStates } = parseParameters(env.ARGOCD_APP_PARAMETERS);
  const folder = realLocation('.');
  const root = repositoryRoot(folder);
  const stateFile = stateFileOf(named, root);
  requireInside(root, folder, stateFile.path);

  const repository = new Repository(['.'], {
    namespace: env.ARGOCD_APP_NAMESPACE,
    host: buildHost(root, env),
    amend: (state) => withForcedStates(state, forcedStates),
  });
  const verdict = await repository.verdictOn(givenTarget(['.'], stateFile, () => false));
  if (verdict.contents) refuseJsonnet(verdict.contents);
  const { diagnostics } = verdict;
  const files = requireSound({ verdicts: [verdict], diagnostics }).flatMap(({ rendered }) => rendered.files);
  return { manifests: joinFiles(files), diagnostics };
}

function stateFileOf(named: string | undefined, root: string): StateChoice {
  // Normalized, so that what is opened is what was checked: the system takes `link/..` from the link's target.
  if (named !== undefined) return { path: normalize(named).replace(/^-$/, './-'), found: 'named' };
  const path = nearestStateFile('.', root) ?? STATE_FILE;
  return { path, found: path === STATE_FILE ? 'beside' : 'above' };
}

// Argo CD would have expanded it, so without that it would prune what the file makes.
function refuseJsonnet({ inputs }: Contents): void {
  const file = readdirSync('.').find((name) => name.endsWith('.jsonnet'));
  if (file === undefined || inputs.some(({ origin }) => origin !== 'file')) return;
  const fix = 'Commit the manifests that it makes, in a folder of their own.';
  fail('unsupported-source', "the plugin doesn't expand Jsonnet", fix, { file });
}
