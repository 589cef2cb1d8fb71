// The targets and state files that a run passes over, and what it says of them.
import { basename, dirname, join, resolve } from 'node:path';
import { type Diagnostic, error, Failure, warning } from '../base/diagnostics/diagnostic.js';
import { count, someOf } from '../base/diagnostics/wording.js';
import { groupBy } from '../base/values.js';
import { fromHere, isFile, isSameLocation, realLocation, upwardsFrom } from '../disk/paths.js';
import { folderOf } from '../disk/read/inputs.js';
import { STATE_FILE } from '../disk/read/state-file.js';
import type { Contents } from './contents.js';
import type { Repository } from './repository.js';
import { type Target, WHY_LEFT_OUT } from './target.js';
import type { Verdict } from './verdict.js';

/** One line for all the targets that can't be built, where their faults are beside the point. */
export function unbuiltTargets(targets: readonly Pick<Target, 'name'>[], consequence: string): Diagnostic[] {
  if (targets.length === 0) return [];
  const names = targets.map(({ name }) => name);
  const cause = `${count(names.length, 'target')} can't be built, ${consequence}: ${someOf(names)}`;
  const fix = `"kpark list ${names[0]}" says why. --exclude leaves a folder out.`;
  return [warning('skipped-target', cause, fix)];
}

export function unrenderedTargets(targets: readonly Target[]): Diagnostic[] {
  const leftOut = targets.filter(({ leftOut, mayHoldApps }) => leftOut && mayHoldApps());
  return [...groupBy(leftOut, ({ leftOut = 'nested' }) => leftOut)].map(([why, group]) => {
    const names = someOf(group.map(({ name }) => name));
    const cause = `render -R leaves out, with any apps in it, each target that ${WHY_LEFT_OUT[why]}: ${names}`;
    const fix = 'To render one, run "kpark init FOLDER". To say that it is meant, add --exclude.';
    return warning('unrendered-target', cause, fix);
  });
}

/** The state files with rules that no target goes by, and that no verdict has warned of. */
export function unusedStateFiles(repository: Repository, verdicts: readonly Verdict[]): Diagnostic[] {
  const targets = [...repository.targets(), ...(repository.options.exclude ? repository.everyTarget() : [])];
  const known = new Set([
    ...targets.map(({ stateFile }) => stateFile.path),
    ...verdicts.flatMap(({ diagnostics }) => diagnostics.map(({ file }) => file)),
  ]);
  const isMissed = (file: string): boolean => {
    const read = repository.readings.stateFile(file);
    if (read instanceof Failure || read.errors.length > 0) return true;
    // A folder of previews is empty at times.
    const isBase = repository
      .tree()
      .includers()
      .has(realLocation(dirname(file)));
    return read.state.rules.length > 0 && (isBase || read.state.unmatched !== 'ignore');
  };
  const cause = 'no target goes by this state file: its folder is a base, or has no manifests of its own';
  const fix =
    'Move its rules to the targets that "kpark list -R" shows. If its apps are still to come, say "unmatched: ignore".';
  return repository
    .stateFiles()
    .filter((file) => !known.has(file) && isMissed(file))
    .map((file) => warning('ignored-state-file', cause, fix, { file }));
}

type Read = Pick<Contents, 'target' | 'inputs' | 'isExcluded'>;

/** The other state files that lie between the paths that were given and the files that they lead to. */
export function stateFilesBelow({ target: { paths, stateFile }, inputs, isExcluded }: Read): string[] {
  const tops = new Set(paths.map((path) => resolve(folderOf(path))));
  const manifests = inputs.filter(({ origin, path }) => origin === 'file' && basename(path) !== STATE_FILE);
  const between = [...new Set(manifests.map(({ path }) => dirname(path)))].flatMap((folder) => {
    const above = upwardsFrom(folder);
    const top = above.findIndex((each) => tops.has(each));
    return top === -1 ? [] : above.slice(0, top);
  });
  return [...new Set(between)]
    .map((folder) => fromHere(join(folder, STATE_FILE)))
    .filter((file) => isFile(file) && !isExcluded(file) && !isSameLocation(file, stateFile.path));
}

/** Rendering a subfolder without its own state file would start the apps that it stops. */
export function passedOverStateFiles(read: Read): Diagnostic[] {
  return stateFilesBelow(read).map((file) => {
    const cause = 'this render would pass over the state file of a subfolder';
    const fix = `Add -R to take each target with its own. Or leave the folder out, with --exclude ${dirname(file)} or spec.source.exclude.`;
    return error('ignored-state-file', cause, fix, { file });
  });
}
