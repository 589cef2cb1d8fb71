// Which state file counts for which manifests.
import { existsSync, lstatSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fail } from '../../base/diagnostics/diagnostic.js';
import { groupBy, isPresent } from '../../base/values.js';
import { gitRoot } from '../../disk/git.js';
import { fromHere, isFile, isFolder, isInside, realLocation, upwardsFrom } from '../../disk/paths.js';
import { folderOf } from '../../disk/read/inputs.js';
import { refuseMisspelt, STATE_FILE } from '../../disk/read/state-file.js';
import { STDIN } from '../../disk/read/text-file.js';

export interface StateChoice {
  readonly path: string;
  /** `new` is where one belongs. `here` is in the current folder. One that is `above` also governs what lies beside the input. */
  readonly found: 'named' | 'beside' | 'here' | 'above' | 'new';
}

/** The mode bit of a folder that all users share, such as /tmp. */
const STICKY = 0o1000;

/** `folder` and those above it that belong to the same project, nearest first. */
export function projectFolders(folder: string, top = gitRoot(folder)): string[] {
  const all = upwardsFrom(folder);
  if (top !== undefined) return all.slice(0, all.indexOf(top) + 1);
  const shared = all.findIndex(
    (above, index) => index > 0 && isFolder(above) && statSync(above).mode & STICKY,
  );
  return shared === -1 ? all : all.slice(0, shared);
}

/** The state file in `folder` or the nearest above it. A broken link counts, so that reading it fails. */
export function nearestStateFile(folder: string, top?: string): string | undefined {
  return projectFolders(folder, top)
    .filter(isFolder)
    .map((above) => fromHere(join(above, STATE_FILE)))
    .find((path) => lstatSync(path, { throwIfNoEntry: false }));
}

/** The nearest at or above the paths. For a stream, that is the current folder. */
export function chooseStateFile(paths: readonly string[]): StateChoice {
  const isPipe = (path: string): boolean => existsSync(path) && !isFolder(path) && !isFile(path);
  const folders = paths.map((path) => (isPipe(path) ? '.' : folderOf(path)));
  const candidates = paths.filter(isFolder).map((folder) => join(folder, STATE_FILE));
  const beside = candidates.find((path) => existsSync(path));
  const isElsewhere = (folder: string): boolean =>
    !isInside(realLocation('.'), realLocation(folder)) && !isInside('.', folder);
  if (beside === undefined && existsSync(STATE_FILE) && folders.some(isElsewhere)) {
    const fix = `To use it all the same, add --state ${STATE_FILE}. Otherwise name the input's own with --state.`;
    const cause = "the current folder's state file isn't at or above the input";
    fail('bad-usage', cause, fix, { file: STATE_FILE });
  }
  if (beside === undefined)
    for (const path of [...candidates, STATE_FILE].filter((each) => !existsSync(each))) refuseMisspelt(path);

  const nearest = folders.map((folder) => nearestStateFile(folder)).filter(isPresent);
  const distinct = [...groupBy(nearest, realLocation).values()].map(([path]) => path);
  if (distinct.length > 1) {
    const fix = 'Add -R to give each folder its own, or choose one with --state.';
    fail('bad-usage', `there are several state files: ${distinct.join(', ')}`, fix);
  }
  if (beside !== undefined) return { path: beside, found: 'beside' };
  if (nearest[0]) return { path: nearest[0], found: nearest[0] === STATE_FILE ? 'here' : 'above' };
  return { path: (candidates.length === 1 && candidates[0]) || STATE_FILE, found: 'new' };
}

/** The folder that a state file's own paths start from. */
export function homeOf({ path }: StateChoice): string {
  return path === STDIN ? '.' : dirname(path);
}
