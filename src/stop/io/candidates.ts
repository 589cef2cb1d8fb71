// The apps that an order can choose from, as read from each target.
import { Failure } from '../../base/diagnostics/diagnostic.js';
import { memoized } from '../../base/memo.js';
import type { Contents } from '../../repo/contents.js';
import type { Repository } from '../../repo/repository.js';
import type { Target } from '../../repo/target.js';
import { appsFoundIn, type FoundApp, type Manifests } from '../choose.js';

export interface Searched {
  readonly repository: Repository;
  readonly built: readonly Contents[];
  readonly unbuilt: ReadonlyMap<Target, Failure>;
}

/** Builds those of the targets that may hold apps. */
export async function buildAll(repository: Repository, all: readonly Target[]): Promise<Searched> {
  const targets = all.filter(({ mayHoldApps }) => mayHoldApps());
  const results = await repository.sideBySide(targets, repository.contentsOf);
  const built = results.flatMap((result) => (result instanceof Failure ? [] : result));
  const unbuilt = new Map<Target, Failure>();
  for (const [index, target] of targets.entries())
    if (results[index] instanceof Failure) unbuilt.set(target, results[index]);
  return { repository, built, unbuilt };
}

export function manifestsOf({ target, inventory, namespace, chart }: Contents): Manifests {
  return {
    inventory,
    namespace,
    helmNamespace: chart?.namespace,
    // The current folder's state file may well have rules for the folders beside `--path`.
    sharesStateFile: target.sharesStateFile || target.stateFile.found === 'here',
  };
}

export const candidatesOf = memoized((contents: Contents): FoundApp[] =>
  appsFoundIn(manifestsOf(contents), contents.stateFile.state),
);
