// `plan` on the disk: the targets that a change can affect, at a Git revision and in the work tree.
import { isAbsolute, join, relative } from 'node:path';
import { asWarning, type Diagnostic, fail, isError } from '../../base/diagnostics/diagnostic.js';
import { gitRoot } from '../../disk/git.js';
import { fromHere, isFolder, isInside, realLocation, upwardsFrom } from '../../disk/paths.js';
import { faultsAfterTicks } from '../../render/validate/validate.js';
import { unbuiltTargets } from '../../repo/passed-over.js';
import { refusalsOfRenders } from '../../repo/render/rehearse.js';
import { Repository, type RepositoryOptions } from '../../repo/repository.js';
import { isRendered, type Target } from '../../repo/target.js';
import { isSound, type Verdict } from '../../repo/verdict.js';
import { compareTargets, lostStops, type PlannedChange } from '../compare.js';
import type { DecidedTarget } from '../notes.js';
import { affectedFolders, type Version } from './affected.js';
import { baseCommit, withVersions } from './versions.js';

export type CompareOptions = Pick<RepositoryOptions, 'namespace' | 'exclude' | 'onProgress'>;

export interface Comparison {
  readonly changes: readonly PlannedChange[];
  /** The targets that can't be rendered on one side or both. */
  readonly skipped: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

/** One version's verdicts, with the paths that the user knows. */
interface Side {
  readonly sound: DecidedTarget[];
  readonly faulty: { name: string; target: Target; errors: Diagnostic[] }[];
}

export async function compareVersions(
  revision: string,
  given: readonly string[],
  options: CompareOptions,
): Promise<Comparison> {
  const root = gitRoot('.') ?? fail('bad-usage', 'this folder is in no Git repository', 'Run plan in one.');
  const paths = given.map((path) => fromHere(realLocation(path)));
  const outside = paths.find((path) => !isInside(root, path));
  const fix = 'Run plan in the one that holds it.';
  if (outside) fail('bad-usage', 'this is outside the repository', fix, { file: outside });

  const { commit, warnings } = await baseCommit(root, revision);
  return withVersions(root, commit, async ({ work, base: checkingOut }) => {
    const present = openVersion(work, root, paths, options);
    present.repository.targets();
    const { top: base, changed } = await checkingOut;
    const unknown = paths.find(
      (path) => ![base, work].some((top) => isFolder(join(top, relative(root, path)))),
    );
    if (unknown)
      fail('bad-usage', `this is no folder, here or at ${revision}`, 'Check the path.', { file: unknown });

    const versions = [openVersion(base, root, paths, options), present] as const;
    const affected = affectedFolders(versions, changed);
    const [before, after] = await Promise.all([
      judgeAffected(versions[0], affected),
      judgeAffected(versions[1], affected),
      present.repository.outputs().all(),
    ]);
    const ofOutputs = await refusalsOfRenders(present.repository, isAffected(present, affected));
    const { diagnostics, ...comparison } = compare(
      sideOf(before, versions[0], versions[1], root),
      sideOf(after, versions[1], versions[0], root),
      revision,
    );
    const ofTicks = after
      .filter(isSound)
      .flatMap(({ contents, decided }) => faultsAfterTicks(decided, { namespace: contents.namespace }));
    const inWorkTree = (found: Diagnostic): Diagnostic => inOriginal(found, work, root);
    return {
      ...comparison,
      diagnostics: [...warnings, ...diagnostics, ...[...ofOutputs, ...ofTicks].map(inWorkTree)],
    };
  });
}

function openVersion(top: string, root: string, paths: readonly string[], options: CompareOptions): Version {
  const inCopy = (path: string): string => join(top, relative(root, path));
  const repository = new Repository(paths.map(inCopy).map(fromHere).filter(isFolder), {
    ...options,
    exclude: options.exclude?.map((glob) => (isAbsolute(glob) ? inCopy(glob) : glob)),
    here: inCopy('.'),
  });
  return { top, repository };
}

function judgeAffected({ top, repository }: Version, affected: ReadonlySet<string>): Promise<Verdict[]> {
  const isNeeded = (target: Target): boolean =>
    affected.has(relative(top, target.folder)) && (isRendered(target) || target.mayHoldApps());
  return repository.verdictsOn(repository.targets().filter(isNeeded));
}

/** A render may have been given a folder that is only a part of a target. */
function isAffected(
  { top, repository }: Version,
  affected: ReadonlySet<string>,
): (folder: string) => boolean {
  const targets = new Set(repository.targets().map(({ folder }) => folder));
  const targetOf = (folder: string): string =>
    upwardsFrom(folder).find((above) => targets.has(above)) ?? folder;
  return (folder) => [folder, targetOf(folder)].some((each) => affected.has(relative(top, each)));
}

function sideOf(verdicts: readonly Verdict[], { top }: Version, other: Version, root: string): Side {
  const shown = (path: string): string => fromHere(join(root, relative(top, path)));
  const fileOf = (file: string): string => relative(top, file);
  // A base or a chart counts as a target while nothing builds on it, and so does the output of an earlier pipeline.
  // kpark never rendered its apps, so none comes or goes.
  const { includers, parts, outputs } = other.repository.tree();
  const isBareBase = (target: Target): boolean => {
    const folder = join(other.top, relative(top, target.folder));
    return (
      !isRendered(target) &&
      (includers().has(folder) || parts().has(folder) || outputs.some((each) => isInside(each, folder)))
    );
  };

  const side: Side = { sound: [], faulty: [] };
  for (const { target, decided, diagnostics, renderOnly } of verdicts) {
    const name = shown(target.folder);
    // What only a render would trip over is no fault of a target that isn't rendered.
    const errors = diagnostics
      .filter((found) => isError(found) && (isRendered(target) || !renderOnly.includes(found)))
      .map((found) => inOriginal(found, top, root));
    if (errors.length > 0) side.faulty.push({ name, target, errors });
    else if (decided && !isBareBase(target)) {
      const stateFile =
        target.stateFile.found === 'new' ? undefined : shown(realLocation(target.stateFile.path));
      side.sound.push({ target: name, decided, fileOf, isRendered: isRendered(target), stateFile });
    }
  }
  return side;
}

function compare(before: Side, after: Side, revision: string): Comparison {
  const faultyBefore = before.faulty.map(({ name }) => name);
  const faultyAfter = after.faulty.map(({ name }) => name);
  // A state file may join folders into one target or part them, and their apps must not seem to come or go.
  const comparable = (own: Side, other: Side, faulty: readonly string[]): DecidedTarget[] =>
    own.sound.filter(
      ({ target }) =>
        other.sound.some((each) => each.target === target) ||
        !faulty.some((name) => isInside(name, target) || isInside(target, name)),
    );

  // A fault that the change mends, or one in a target that was never kpark's, fails nothing.
  const mended = before.faulty.filter(({ name }) => !faultyAfter.includes(name));
  const foreign = after.faulty.filter(
    ({ name, target }) => !isRendered(target) && faultyBefore.includes(name),
  );
  const sides = [comparable(before, after, faultyAfter), comparable(after, before, faultyBefore)] as const;
  return {
    changes: compareTargets(...sides),
    skipped: [...new Set([...faultyBefore, ...faultyAfter])].sort(),
    diagnostics: [
      ...mended.flatMap(({ errors }) =>
        errors.map((found) => asWarning(found, `at ${revision}: ${found.message}`)),
      ),
      ...unbuiltTargets(foreign, `here or at ${revision}`),
      ...after.faulty.filter((each) => !foreign.includes(each)).flatMap(({ errors }) => errors),
      ...lostStops(...sides),
    ],
  };
}

/** kustomize and Helm name the copy in what they print, as do findings. */
function inOriginal(found: Diagnostic, copy: string, root: string): Diagnostic {
  if (copy === root) return found;
  const here = join(copy, relative(root, '.'));
  const prefixes = [
    [`${fromHere(here)}/`, ''],
    [`${fromHere(copy)}/`, `${fromHere(root)}/`],
    [fromHere(here), '.'],
    [`${copy}/`, ''],
  ] as const;
  const shown = (text: string): string =>
    prefixes.reduce((result, [from, to]) => result.replaceAll(from, to), text);
  return {
    ...found,
    file: found.file && shown(found.file),
    message: shown(found.message),
    hint: shown(found.hint),
  };
}
