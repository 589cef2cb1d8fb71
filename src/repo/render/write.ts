// The whole of a render: which targets it judges, and how their verdicts are put on the disk.

import { dirname, join } from 'node:path';
import { type Diagnostic, error, Failure } from '../../base/diagnostics/diagnostic.js';
import { isFolder } from '../../disk/paths.js';
import { hasMarker, MARKER } from '../../disk/read/folder-marks.js';
import { carryOut, type FileChange, type PendingWrites } from '../../disk/write/destination.js';
import { prepareInPlace } from '../../disk/write/in-place.js';
import { exclusively } from '../../disk/write/lock.js';
import { readOutDir } from '../../output/io/out-dir.js';
import type { OutputObject } from '../../output/removals.js';
import { judgeAll, type Verdicts } from '../judge-all.js';
import { unrenderedTargets } from '../passed-over.js';
import type { Repository } from '../repository.js';
import { isRendered, type Target } from '../target.js';
import type { SoundVerdict, Verdict } from '../verdict.js';
import { type OutDirRequest, planOutDir, subfolderOf } from './plan-out-dir.js';

export interface Written {
  readonly changes: readonly FileChange[];
  readonly leaving: readonly OutputObject[];
  /** Errors only under `keepGoing`. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Where a shared state file has no `targets`, only the folders that the output already has are deployed. */
export async function judgeForOutDir(
  repository: Repository,
  { outDir, recursive, covers = () => true }: OutDirRequest,
): Promise<Verdicts> {
  if (!recursive) return judgeAll(repository);
  // The rule for removals tells whether the last targets were deleted or have only lost their state files.
  if (hasMarker(outDir) && repository.stateFiles().length === 0 && !repository.targets().some(isRendered))
    return { verdicts: [], diagnostics: [] };
  const isUnlisted = (target: Target): boolean =>
    target.isUndeclared && !hasMarker(join(outDir, subfolderOf(target, repository)));
  const { verdicts, diagnostics } = await judgeAll(
    repository,
    true,
    (each) => covers(each.folder) && !isUnlisted(each),
  );
  const unlisted = repository.targets().filter((each) => covers(each.folder) && isUnlisted(each));
  const errors = unlisted.map(({ name, stateFile }) => {
    const cause = `${stateFile.path} has no spec.targets, which would say whether this folder is deployed`;
    const fix = `To deploy it, run "kpark init ${name}". If the output already has all that is deployed, run "kpark init".`;
    return error('unlisted-target', cause, fix, { file: name });
  });
  return { verdicts, diagnostics: [...diagnostics, ...errors] };
}

/**
 * The source folders whose output still has a marker of version 1, or all of them if no output has a later one.
 * Undefined if there is none.
 */
export function foldersToUpgrade(repository: Repository, outDir: string): OutDirRequest['covers'] {
  const subfolders = repository.targets().map((target) => subfolderOf(target, repository));
  const markers = [...readOutDir(outDir, subfolders)].flatMap(([subfolder, marker]) =>
    marker instanceof Failure ? [] : { subfolder, marker },
  );
  const old = markers.filter(({ marker }) => marker.version === 1);
  if (old.length === 0) return undefined;
  const folders = new Set(old.map(({ subfolder }) => join(repository.folder(), subfolder)));
  return (folder) => old.length === markers.length || folders.has(folder);
}

export function writeOutDir(
  repository: Repository,
  verdicts: readonly Verdict[],
  request: OutDirRequest,
  isCheck = false,
): Promise<Written> {
  const { outDir, recursive } = request;
  const write = async (): Promise<Written> => {
    const { pending, leaving, errors } = await planOutDir(repository, verdicts, request);
    if (!isCheck) carryOut(pending);
    const leftOut = recursive
      ? unrenderedTargets(repository.targets().filter(({ leftOut }) => leftOut !== 'unlisted'))
      : [];
    return { changes: pending.changes, leaving, diagnostics: [...leftOut, ...errors] };
  };
  // What is written depends on the markers, so no other render may change them meanwhile.
  return isCheck ? write() : exclusively([join(outDir, MARKER)], write);
}

/** Without `inPlace` nothing is written, and the changes are those that a render would make to its input. */
export function writeOverInput(
  verdict: SoundVerdict,
  inPlace = false,
  isCheck = false,
): readonly FileChange[] {
  if (!inPlace) return differences(verdict);
  const pending = inPlaceWrites(verdict);
  if (!isCheck) carryOut(pending);
  return pending.changes;
}

function inPlaceWrites({ target, contents: { inputs }, rendered }: SoundVerdict): PendingWrites {
  const [first = '.'] = target.paths;
  return prepareInPlace(inputs, rendered, isFolder(first) ? first : dirname(inputs[0]?.path ?? first));
}

function differences({ rendered }: SoundVerdict): FileChange[] {
  const changed = rendered.outcomes.filter(({ pieces }) =>
    pieces.some(({ before, after }) => before.text !== after),
  );
  return changed.map(({ path }) => ({ path, action: 'update' }));
}
