// Which targets a change can affect. The others are the same in both versions, and needn't be built.
import { dirname, join, relative, resolve } from 'node:path';
import { Failure } from '../../base/diagnostics/diagnostic.js';
import { memoized } from '../../base/memo.js';
import { isFolder, realLocation, upwardsFrom } from '../../disk/paths.js';
import { hasChartFile } from '../../disk/read/folder-marks.js';
import { appliersOf } from '../../repo/appliers.js';
import { PLUGIN_FIELD } from '../../repo/build/kustomization.js';
import { sourcesOf } from '../../repo/discover/sources.js';
import type { Repository } from '../../repo/repository.js';
import type { Target } from '../../repo/target.js';

/** The repository, or a copy of it. */
export interface Version {
  readonly top: string;
  readonly repository: Repository;
}

/** The targets' folders, as paths from the top. `changed` are files, likewise. */
export function affectedFolders(
  versions: readonly [Version, Version],
  changed: readonly string[],
): Set<string> {
  const [before, after] = [definitionsIn(versions[0]), definitionsIn(versions[1])];
  const folders = [...before.keys(), ...after.keys()];
  const affected = new Set(folders.filter((folder) => before.get(folder) !== after.get(folder)));
  for (const { top, repository } of versions) {
    const paths = changed.map((path) => `${top}/${path}`);
    const files = new Set(withInstallers(paths, repository));
    const withFolders = new Set([...files].flatMap(upwardsFrom));
    const isTouched = (source: string): boolean =>
      withFolders.has(source) || upwardsFrom(source).some((above) => files.has(above));
    const involvesLink = linkFinder(repository);
    for (const target of repository.targets()) {
      const sources = sourcesOf(target, repository);
      if (sources.some(isTouched) || isInDoubt(target, repository) || sources.some(involvesLink))
        affected.add(relative(top, target.folder));
    }
  }
  for (const version of versions) addSharers(affected, version);
  return affected;
}

/** A change to a chart is also one to each file with a HelmRelease of that chart. */
function withInstallers(files: readonly string[], repository: Repository): string[] {
  const charts = new Set([...new Set(files.flatMap(upwardsFrom))].filter(hasChartFile));
  const installers = [...charts].flatMap((chart) => appliersOf(repository.tree(), chart));
  return [...files, ...installers.map(({ file }) => resolve(file))];
}

/** By each target's folder, what other folders can change about it: its shape, its state file, and whether it is deployed. */
function definitionsIn({ top, repository }: Version): Map<string, string> {
  return new Map(
    repository
      .targets()
      .map(({ folder, shape, stateFile, sharesStateFile, leftOut }) => [
        relative(top, folder),
        JSON.stringify([shape, relative(top, stateFile.path), sharesStateFile, leftOut]),
      ]),
  );
}

/** Whether only a build can tell what the target reads. A plugin's settings, for one, can name any file. */
function isInDoubt({ shape, folder, stateFile }: Target, { readings }: Repository): boolean {
  // A plain folder with no state file of its own loses each file that a kustomization anywhere begins to list.
  if (shape === 'plain') return stateFile.found !== 'beside';
  const { unreadable, references } = readings.overlayIn(folder);
  return unreadable !== undefined || references.some(({ field }) => PLUGIN_FIELD.test(field));
}

/** Whether a path is reached through a symbolic link or holds one. A link can lead anywhere, so none is followed. */
function linkFinder({ readings, tree }: Repository): (path: string) => boolean {
  const holdsLink: (folder: string) => boolean = memoized((folder: string) =>
    readings
      .entriesOf(folder)
      .some(
        (entry) => entry.isSymbolicLink() || (entry.isDirectory() && holdsLink(join(folder, entry.name))),
      ),
  );
  // The folders that the search has listed need no second look at the disk.
  const isLinkFree = (folder: string): boolean => tree().folders.has(folder) && !holdsLink(folder);
  return (path) =>
    !isLinkFree(path) &&
    !isLinkFree(dirname(path)) &&
    (realLocation(path) !== path || (isFolder(path) && holdsLink(path)));
}

/** Under `unmatched: error`, an app that leaves one target can fail all that share its state file. */
function addSharers(affected: Set<string>, { top, repository }: Version): void {
  const strict = new Set(
    repository
      .targets()
      .filter(({ folder, sharesStateFile }) => sharesStateFile && affected.has(relative(top, folder)))
      .map(({ stateFile }) => stateFile.path)
      .filter((path) => {
        const read = repository.readings.stateFile(path);
        return !(read instanceof Failure) && read.state.unmatched === 'error';
      })
      .map(realLocation),
  );
  for (const { folder, stateFile } of repository.targets())
    if (strict.has(realLocation(stateFile.path))) affected.add(relative(top, folder));
}
