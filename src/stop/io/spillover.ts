// A state file may govern several targets, and a rule can't tell them apart.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, type Diagnostic, error, Failure } from '../../base/diagnostics/diagnostic.js';
import { qualifiedName } from '../../base/kube/object.js';
import { memoized } from '../../base/memo.js';
import { groupBy } from '../../base/values.js';
import { isFolder, isInside, isSameLocation, realLocation } from '../../disk/paths.js';
import { STATE_FILE } from '../../disk/read/state-file.js';
import { STDIN } from '../../disk/read/text-file.js';
import type { Contents } from '../../repo/contents.js';
import { homeOf } from '../../repo/discover/state-choice.js';
import { unbuiltTargets } from '../../repo/passed-over.js';
import type { Repository } from '../../repo/repository.js';
import type { Target } from '../../repo/target.js';
import { courseOf } from '../../state/calendar/course.js';
import { timesOf } from '../../state/calendar/due.js';
import type { Instant } from '../../state/calendar/time.js';
import { salvageState } from '../../state/file/parse.js';
import { isGlob } from '../../state/rules/glob.js';
import { matchingRules } from '../../state/rules/wish.js';
import { type DesiredState, type Rule, STOP_SETTINGS } from '../../state/types.js';
import type { TextFile } from '../../yaml/document.js';
import type { FoundApp } from '../choose.js';
import { buildAll, candidatesOf } from './holders.js';
import type { ChosenInFile, LocatedApps } from './locate-apps.js';

/** What a state file governs outside the input that was meant. */
export interface Neighbours {
  readonly built: readonly { readonly target: Target; readonly apps: readonly FoundApp[] }[];
  readonly unbuilt: readonly Target[];
}

export const NO_NEIGHBOURS: Neighbours = { built: [], unbuilt: [] };

export async function neighboursOf(
  { holders, choice }: ChosenInFile,
  { repository, byStateFile }: LocatedApps,
): Promise<Neighbours> {
  const [{ target }] = holders;
  const home = realLocation(homeOf(target.stateFile));
  // The file in "stop web --path built.yaml" may be the saved build of a target nearby, whose app is the same one.
  const isPattern = choice.names.length === 0 || choice.names.some(isGlob);
  const isSource = (path: string): boolean => isFolder(path) || (isPattern && path !== STDIN);
  if (!target.paths.every((path) => isSource(path) && isInside(home, realLocation(path))))
    return NO_NEIGHBOURS;

  // The same command gives such a target a state file of its own.
  const getsItsOwn = ({ folder, stateFile: own }: Target): boolean =>
    own.found === 'new' &&
    folder !== home &&
    byStateFile.some((each) => each.holders.some((holder) => holder.target.folder === folder));
  const others = othersGoverned(repository, holders).filter((other) => !getsItsOwn(other));
  if (others.length === 0) return NO_NEIGHBOURS;
  const { built, unbuilt } = await buildAll(repository, others);
  const meant = new Set(holders.flatMap(({ inputs }) => inputs.map(({ real }) => real)));
  const isUnmeant = (real: string): boolean =>
    !meant.has(real) && (target.stateFile.found !== 'new' || isInside(home, real));
  return {
    built: built.map((other) => ({ target: other.target, apps: appsOf(other, isUnmeant) })),
    unbuilt: [...unbuilt.keys()],
  };
}

/** Fails if the edited state file would also change a neighbour's app. Warns where it can't tell. */
export function checkSpillover(
  { built, unbuilt }: Neighbours,
  { holders }: ChosenInFile,
  edited: TextFile,
  now: Instant,
): Diagnostic[] {
  const [{ target, stateFile }] = holders;
  if (edited.text === stateFile.file.text) return [];
  const unseen = unbuiltTargets(unbuilt, `though the rule in ${edited.path} may change apps there too`);
  const after = salvageState(edited).state;
  for (const other of built) {
    const app = other.apps.find((each) => isAffected(each, stateFile.state, after, now));
    if (!app) continue;
    const cause = `${edited.path} also governs ${other.target.name}, where the rule would change "${qualifiedName(app)}" too`;
    // The advice is to copy the state file into one folder, so it names whichever side is a single target.
    const toNarrow = howToNarrow(holders.length === 1 ? target : other.target);
    const fix = `If that is meant, add --state ${edited.path}. Otherwise ${toNarrow}.`;
    // The other target may be only the base of an overlay that is broken.
    throw new Failure([...unseen, error('several-targets', cause, fix)]);
  }
  return unseen;
}

const keyOf = ({ stateFile }: Target): string =>
  stateFile.found === 'new' ? '' : realLocation(stateFile.path);
const targetsByStateFile = memoized((repository: Repository) => groupBy(repository.everyTarget(), keyOf));

/** The other targets that go by the holders' state file, or will once that file is written. */
function othersGoverned(repository: Repository, holders: ChosenInFile['holders']): Target[] {
  const { stateFile } = holders[0].target;
  const home = realLocation(homeOf(stateFile));
  const readWhole = new Set(
    repository.options.exclude ? [] : holders.flatMap(({ target }) => target.paths.map(realLocation)),
  );
  const targets = targetsByStateFile(repository).get(keyOf(holders[0].target)) ?? [];
  const willBeGoverned = ({ folder, shape }: Target): boolean =>
    isInside(home, folder) || (shape === 'plain' && isInside(folder, home));
  return targets.filter(
    (each) => !readWhole.has(each.folder) && (stateFile.found !== 'new' || willBeGoverned(each)),
  );
}

function howToNarrow({ paths: [path = '.'], stateFile }: Target): string {
  if (lstatSync(stateFile.path, { throwIfNoEntry: false })?.isSymbolicLink())
    return `replace the link ${stateFile.path} with a file of its own`;
  return isFolder(path) && !isSameLocation(path, homeOf(stateFile))
    ? `copy it to ${join(path, STATE_FILE)}, which then governs that folder alone. Leave in each file only the rules for its own apps, and mend any path in spec.source`
    : 'choose the apps by NAMESPACE/NAME, a glob or -l';
}

function appsOf(contents: Contents, isWanted: (real: string) => boolean): FoundApp[] {
  const files = new Set<string | undefined>(
    contents.inputs.filter(({ real = '' }) => isWanted(real)).map(({ path }) => path),
  );
  const apps = contents.inventory.apps.filter(({ manifest }) => files.has(manifest.place.file));
  return candidatesOf({ ...contents, inventory: { ...contents.inventory, apps } });
}

/** Whether the edit changes the app, now or as an override begins or ends. */
function isAffected(app: FoundApp, before: DesiredState, after: DesiredState, now: Instant): boolean {
  // A rule with a namespace can't be matched against an app with none, and fails that app's render.
  const [was, is] = [attempt(() => matchingRules(before, app)), attempt(() => matchingRules(after, app))];
  if (was instanceof Failure || is instanceof Failure)
    return was instanceof Failure !== is instanceof Failure;
  const cuts = [...was, ...is].flatMap(timesOf);
  const effect = (state: DesiredState, rules: readonly Rule[]): string =>
    JSON.stringify(
      courseOf(state, rules, app, now, cuts).map(({ wish }) => [
        wish.state,
        wish.override,
        ...STOP_SETTINGS.map((field) => wish[field]),
      ]),
    );
  return effect(before, was) !== effect(after, is);
}
