// The verdicts that a render goes by. `render`, `diff` and `validate` all begin here, so they fail alike.
import { type Diagnostic, distinct, Failure, fail, isError } from '../base/diagnostics/diagnostic.js';
import { unusedStateFiles } from './passed-over.js';
import type { Repository } from './repository.js';
import { isRendered, type Target } from './target.js';
import { isSound, type SoundVerdict, type Verdict } from './verdict.js';

export interface Verdicts {
  readonly verdicts: readonly Verdict[];
  /** The verdicts' own, and those of the search for targets. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Judges the paths as one target or, with `-R`, each target in them that is rendered. */
export async function judgeAll(
  repository: Repository,
  isRecursive = false,
  isWanted = (_: Target) => true,
): Promise<Verdicts> {
  if (!isRecursive) {
    const verdict = await repository.verdictOn(repository.asOneTarget());
    return { verdicts: [verdict], diagnostics: distinct(verdict.diagnostics) };
  }
  const targets = repository.targets().filter(isRendered);
  if (targets.length === 0 && repository.stateFiles().length === 0 && !repository.options.allowRemoval) {
    const fix = '"kpark list -R" shows the targets, and "kpark init" gives each a state file.';
    const file = repository.paths.join(' ');
    fail('no-state-file', 'no target here or below has a state file', fix, { file });
  }
  const verdicts = await repository.verdictsOn(targets.filter(isWanted));
  const ofTargets = verdicts.flatMap(({ diagnostics }) => diagnostics);
  return { verdicts, diagnostics: distinct([...ofTargets, ...unusedStateFiles(repository, verdicts)]) };
}

/** Fails with all that is wrong in any target. */
export function requireSound({ verdicts, diagnostics }: Verdicts): SoundVerdict[] {
  if (diagnostics.some(isError)) throw new Failure(diagnostics);
  return verdicts.filter(isSound);
}
