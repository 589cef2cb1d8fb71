// `kpark init`: the state files, and the lists of targets, that make a repository ready for `render -R`.
import { createHash } from 'node:crypto';
import { dirname, join, relative } from 'node:path';
import { type Diagnostic, Failure, fail, isError } from '../base/diagnostics/diagnostic.js';
import { someOf } from '../base/diagnostics/wording.js';
import { groupBy, isPresent } from '../base/values.js';
import { commonFolder, fromHere, isInside, realLocation, withSlashes } from '../disk/paths.js';
import { STATE_FILE } from '../disk/read/state-file.js';
import type { StateEdit } from '../disk/write/state-files.js';
import { isNestedMarker, type OutputFolder, sourceFolderOf } from '../output/io/folder.js';
import { newStateFile, withTargets } from '../state/file/edit-rules.js';
import { parseState } from '../state/file/parse.js';
import { adviceOnAppliers, USUAL_OUT_DIR } from './adoption.js';
import { appliersOf } from './appliers.js';
import { unbuiltTargets } from './passed-over.js';
import type { Repository } from './repository.js';
import type { Target } from './target.js';
import { bypassesOf } from './unseen.js';

export interface Readied extends StateEdit {
  /** The folders that it adds to `spec.targets`. */
  readonly listed: readonly string[];
}

/** Where the repository has an output, what is deployed is settled, so only a target in the named paths is added. */
export async function readyRepository(
  repository: Repository,
  arePathsNamed: boolean,
): Promise<{ edits: Readied[]; warnings: Diagnostic[]; advice: string[] }> {
  const outputs = await repository.outputs().all();
  const isWanted = arePathsNamed || outputs.length === 0;
  // What lies where the output goes is an earlier pipeline's, and no source.
  const targets = repository.targets().filter(({ folder }) => !isInside(USUAL_OUT_DIR, folder));
  // A chart that a HelmRelease installs is stopped through that HelmRelease.
  const isInstalled = (target: Target): boolean =>
    bypassesOf(repository, target).some(({ kind }) => kind === 'HelmRelease');
  const bare = targets.filter((each) => isWanted && each.stateFile.found === 'new' && !isInstalled(each));
  // With a state file, a target that can't be rendered would fail every `render -R`.
  const isNamedItself = ({ folder }: Target): boolean => arePathsNamed && repository.roots().includes(folder);
  const faulty = (await repository.verdictsOn(bare))
    .filter(({ target, diagnostics }) => diagnostics.some(isError) && !isNamedItself(target))
    .map(({ target }) => target);
  const created = bare.filter((target) => !faulty.includes(target));
  for (const { stateFile } of created) await repository.outputs().refuseReplacing(stateFile.path);

  const named = new Set(repository.targets().map(({ folder }) => folder));
  const deployed = new Set(outputs.flatMap((output) => sourceFoldersOf(output, repository)));
  const isListed = (target: Target): boolean => {
    const { folder, leftOut, isUndeclared } = target;
    if (isUndeclared && (outputs.length === 0 || deployed.has(folder))) return true;
    if (!arePathsNamed || !named.has(folder)) return false;
    return isUndeclared || leftOut === 'unlisted' || (leftOut === 'nested' && isNamedItself(target));
  };
  const sharing = groupBy(
    repository.everyTarget().filter(({ stateFile }) => stateFile.found === 'above'),
    ({ stateFile }) => stateFile.path,
  );
  const edits = [
    ...created.map((target) => newFile(repository, target, created)),
    ...[...sharing]
      .filter(([, targets]) => targets.some(({ folder }) => named.has(folder)))
      .flatMap(([path, targets]) => listTargets(repository, path, targets.filter(isListed))),
  ];
  const warnings = unbuiltTargets(faulty, 'and will get a state file only if named');
  return { edits, warnings, advice: await adviceOnAppliers(repository, targets) };
}

/** A marker of version 1 doesn't name its source, but the subfolders that it lists are named as theirs are. */
function sourceFoldersOf({ folder, marker }: OutputFolder, repository: Repository): string[] {
  const { searched, sources, files } = marker;
  const subfolders = files.filter(isNestedMarker).map(dirname);
  if (searched || sources) {
    const below = searched ? subfolders.map((subfolder) => join(commonFolder(searched), subfolder)) : [];
    return [sourceFolderOf(marker), ...below].filter(isPresent);
  }
  return subfolders.flatMap((subfolder) => {
    const fitting = repository.everyTarget().filter((target) => target.folder.endsWith(`/${subfolder}`));
    if (fitting.length < 2 || !fitting.some(({ isUndeclared }) => isUndeclared))
      return fitting.map((target) => target.folder);
    const cause = `this output doesn't say which it was rendered from: ${someOf(fitting.map(({ name }) => name))}`;
    const fix = 'Render it again first, with --keep-going.';
    return fail('render-needed', cause, fix, { file: fromHere(join(folder, subfolder)) });
  });
}

/** `external` keeps a render from changing Knative's own settings, should the target hold them. */
function newFile(repository: Repository, { folder, stateFile }: Target, created: readonly Target[]): Readied {
  const before = { path: stateFile.path, text: '', encoding: 'utf-8' } as const;
  // Flux fails on two state files of one name in what it applies.
  const above = appliersOf(repository.tree(), join(folder, STATE_FILE)).find(
    (each) => each.kind === 'Kustomization' && each.folder !== folder,
  );
  const hash = above && createHash('sha256').update(withSlashes(relative(above.top, folder)));
  const text = newStateFile('external', hash && `kpark-${hash.digest('hex').slice(0, 8)}`);
  const getsNone = (other: Target): boolean =>
    other.stateFile.found === 'new' && !created.some((each) => each.folder === other.folder);
  // An empty `spec.targets` keeps the new file from deploying the targets below it.
  const governsOthers = repository
    .everyTarget()
    .some((each) => isInside(folder, each.folder) && getsNone(each));
  return { before, text: governsOthers ? withTargets({ ...before, text }, []).text : text, listed: [] };
}

function listTargets({ readings }: Repository, path: string, targets: readonly Target[]): Readied[] {
  const read = readings.stateFile(path);
  if (read instanceof Failure) throw read;
  const present = parseState(read.file).targets;
  if (present && targets.length === 0) return [];
  const listed = targets.map(({ folder }) => withSlashes(relative(realLocation(dirname(path)), folder)));
  return [{ before: read.file, text: withTargets(read.file, [...(present ?? []), ...listed]).text, listed }];
}
