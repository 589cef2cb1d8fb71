import { dirname, join } from 'node:path';
import { type Diagnostic, Failure, warning } from '../base/diagnostics/diagnostic.js';
import { count, someOf } from '../base/diagnostics/wording.js';
import { groupBy } from '../base/values.js';
import { fromHere, realLocation } from '../disk/paths.js';
import { STATE_FILE } from '../disk/read/state-file.js';
import { roughText } from '../disk/read/text-file.js';
import { isStateText, mayBeManifest } from './discover/mentions.js';
import type { Repository } from './repository.js';
import { type Target, WHY_LEFT_OUT } from './target.js';
import type { Verdict } from './verdict.js';

/** One line for all the targets that can't be built, where their faults are beside the point. */
export function unbuiltTargets(targets: readonly Pick<Target, 'name'>[], consequence: string): Diagnostic[] {
  if (targets.length === 0) return [];
  const names = targets.map(({ name }) => name);
  const cause = `${count(names.length, 'target')} can't be built, ${consequence}: ${someOf(names)}`;
  return [
    warning('skipped-target', cause, `"kpark list ${names[0]}" says why. --exclude leaves a folder out.`),
  ];
}

export function unrenderedTargets(targets: readonly Target[]): Diagnostic[] {
  const leftOut = targets.filter(({ leftOut, mayHoldApps }) => leftOut && mayHoldApps());
  return [...groupBy(leftOut, ({ leftOut = 'nested' }) => leftOut)].map(([why, group]) => {
    const names = someOf(group.map(({ name }) => name));
    const cause = `render -R leaves out, with any apps in it, each target that ${WHY_LEFT_OUT[why]}: ${names}`;
    return warning(
      'unrendered-target',
      cause,
      'To render one, run "kpark init FOLDER". To say that it is meant, add --exclude.',
    );
  });
}

/** The state files with rules that no target goes by, and that no verdict has warned of. */
export function unusedStateFiles(repository: Repository, verdicts: readonly Verdict[]): Diagnostic[] {
  const targets = repository.options.exclude
    ? [...repository.targets(), ...repository.everyTarget()]
    : repository.targets();
  const known = new Set([
    ...targets.map(({ stateFile }) => stateFile.path),
    ...verdicts.flatMap(({ diagnostics }) => diagnostics.map(({ file }) => file)),
  ]);
  const isMissed = (file: string): boolean => {
    const read = repository.readings.stateFile(file);
    if (read instanceof Failure || read.errors.length > 0) return true;
    // A folder of previews is empty at times.
    const isBase = repository.tree().includers.has(realLocation(dirname(file)));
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

/** Once a folder's state file has another name, the one above takes over, and its stopped apps start. */
export function misnamedStateFiles(repository: Repository): Diagnostic[] {
  const search = repository.search();
  const isBesideInput = (file: string, others: readonly string[]): boolean =>
    others.some((other) => other !== file && mayBeManifest(other)) ||
    repository.readings.entriesOf(dirname(file)).some((entry) => entry.isDirectory());
  const { parts, includers } = repository.tree();
  const misnamed = search.folders
    .filter(({ path, stateFile }) => stateFile === undefined && !includers.has(path))
    .flatMap(({ path, files, kustomization }) => {
      const backups = repository.readings
        .entriesOf(path)
        .filter(({ name }) => name.startsWith(`${STATE_FILE}.`));
      return [...new Set([...files, ...backups.map(({ name }) => join(path, name))])]
        .filter((file) => !parts.has(file) && isStateText(roughText(file)))
        .filter((file) => search.covers(file) && (kustomization || isBesideInput(file, files)));
    })
    .map(fromHere);
  if (misnamed.length === 0) return [];
  const cause = `-R reads only state files that are called ${STATE_FILE}, and so not ${someOf(misnamed)}`;
  const fix = 'Rename it. If it is only for --state, list it in spec.source.exclude.';
  return [warning('misnamed-state-file', cause, fix, { file: misnamed[0] })];
}
