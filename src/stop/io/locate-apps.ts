// Which targets, and so which state files, a `stop` or `start` is about.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  asValue,
  attempt,
  type Diagnostic,
  Failure,
  fail,
  isError,
} from '../../base/diagnostics/diagnostic.js';
import { groupBy } from '../../base/values.js';
import { isFolder, isSameLocation, realLocation } from '../../disk/paths.js';
import { sourceFolderOf } from '../../output/io/folder.js';
import type { Contents } from '../../repo/contents.js';
import { matching } from '../../repo/discover/exclude.js';
import { nearestStateFile } from '../../repo/discover/state-choice.js';
import { unrenderedTargets } from '../../repo/passed-over.js';
import type { Repository } from '../../repo/repository.js';
import type { Target } from '../../repo/target.js';
import { isGlob } from '../../state/rules/glob.js';
import { appKey } from '../../state/rules/rule.js';
import { choose } from '../choose.js';
import type { Choice } from '../order.js';
import { buildAll, candidatesOf, holdersOf, notSearched, refuseUnreadRivals } from './holders.js';

/** The part of a choice that falls to one state file, and the targets that hold its apps. */
export interface ChosenInFile {
  readonly holders: readonly [Contents, ...Contents[]];
  readonly choice: Choice;
}

export interface LocatedApps {
  /** As it was opened to find the apps: on its outputs, or on its sources alone. */
  readonly repository: Repository;
  readonly byStateFile: readonly ChosenInFile[];
  readonly warnings: readonly Diagnostic[];
}

/** A target is read from its output where it has one, so that no fault of its sources holds up an order. */
export async function locateApps(sources: Repository, choice: Choice): Promise<LocatedApps> {
  refuseUnmatchedExclusions(sources);
  const { byStateFile } = await sources.outputs().switchable();
  const deployed = new Map(
    [...byStateFile].flatMap(([stateFile, outputs]) =>
      outputs.flatMap((output) => {
        const folder = sourceFolderOf(output.marker);
        const own = folder && (sources.options.state ?? nearestStateFile(folder));
        return folder && own && realLocation(own) === stateFile ? [[folder, output] as const] : [];
      }),
    ),
  );
  if (deployed.size === 0) return locateIn(sources, choice);
  const inOutputs = await locateIn(sources.reopened(sources.paths, { deployed }), choice).catch(asValue);
  if (!(inOutputs instanceof Failure)) return inOutputs;
  const isUnknown = ({ diagnostics }: Failure): boolean =>
    diagnostics.some(({ code }) => code === 'unknown-app');
  if (!isUnknown(inOutputs)) throw inOutputs;
  // The app may be new since the last render.
  return locateIn(sources, choice).catch((thrown) => {
    throw isUnknown(asValue(thrown)) ? inOutputs : thrown;
  });
}

async function locateIn(repository: Repository, choice: Choice): Promise<LocatedApps> {
  const isSearch = repository.options.state === undefined && repository.paths.every(isFolder);
  const whole = isSearch
    ? await wholeIfOneTarget(repository)
    : await repository.contentsOf(repository.asOneTarget());
  if (whole instanceof Failure) throw whole;
  // An unknown app has to fail here, while `locateApps` can still turn from the output to the sources.
  if (whole && repository.options.deployed) choose(choice, candidatesOf(whole));
  if (whole) return { repository, byStateFile: [{ holders: [whole], choice }], warnings: [] };

  // A new state file would get a folder deployed, and an order for many apps says nothing of which should be.
  const isForMany = choice.names.every(isGlob) && (await repository.outputs().all()).length > 0;
  const isNew = ({ stateFile, folder }: Target): boolean =>
    isForMany && stateFile.found === 'new' && !(choice.arePathsNamed && repository.roots().includes(folder));
  const targets = repository.targets().filter((target) => !isNew(target));
  const searched = await buildAll(repository, targets);
  // A folder that the user names beats the targets below it.
  const isPreferred = ({ target }: Contents): boolean =>
    repository.roots().includes(target.folder) && (choice.arePathsNamed || target.shape !== 'plain');
  const parts = (choice.names.length === 0 ? [[]] : choice.names.map((name) => [name])).map((names) => ({
    names,
    holders: new Set(holdersOf({ ...choice, names }, searched, isPreferred)),
  }));
  for (const { names, holders } of parts) {
    for (const { target } of [...holders].filter((each) => !isPreferred(each)))
      refuseUnreadRivals({ ...choice, names }, target, searched);
  }
  const involved = searched.built.filter((each) => parts.some(({ holders }) => holders.has(each)));
  const groups = groupBy(involved, ({ target }) => realLocation(target.stateFile.path));
  const byStateFile = [...groups.values()].map((group) => {
    const own = parts.filter(({ holders }) => group.some((each) => holders.has(each)));
    return { holders: group, choice: { ...choice, names: own.flatMap(({ names }) => names) } };
  });
  const leftOut = unrenderedTargets(repository.targets().filter(isNew));
  return { repository, byStateFile, warnings: [...notSearched([...searched.unbuilt.keys()]), ...leftOut] };
}

/** In "stop --all --exclude prod", the glob doesn't match apps/prod, whose apps would stop against the user's wish. */
function refuseUnmatchedExclusions({ paths, options: { exclude = [] }, tree }: Repository): void {
  const matchesFrom = (base: string, glob: string): boolean => {
    const matches = matching([glob], realLocation(base));
    const folders = [...tree().folders.values()];
    return (
      existsSync(resolve(base, glob)) || folders.some(({ path, files }) => [path, ...files].some(matches))
    );
  };
  const unmatched = exclude.find((glob) => !['.', ...paths].some((base) => matchesFrom(base, glob)));
  if (unmatched === undefined) return;
  const fix = `Give its path from the current folder, or '**/${unmatched}' for that name at any depth.`;
  fail('bad-usage', `--exclude ${unmatched} leaves nothing out`, fix);
}

/** Plain folders with no state file of their own are taken together, as `kpark render` would take them. */
async function wholeIfOneTarget(repository: Repository): Promise<Contents | Failure | undefined> {
  const found = repository.targets();
  const target = attempt(() => repository.asOneTarget());
  const isDeployedApart = ({ folder }: Target): boolean =>
    Boolean(repository.options.deployed?.has(folder)) && (found.length > 1 || folder !== repository.folder());
  if (target instanceof Failure || found.some(isDeployedApart)) return undefined;
  const isPartOfWhole = ({ shape, folder, stateFile }: Target): boolean =>
    (shape === 'plain' || repository.roots().includes(folder)) &&
    (stateFile.found === 'new' || isSameLocation(stateFile.path, target.stateFile.path));
  // Each of several built folders is rendered apart.
  if (!found.every(isPartOfWhole) || found.filter(({ shape }) => shape !== 'plain').length > 1)
    return undefined;

  const whole = await repository.contentsOf(target);
  if (found.every(({ shape }) => shape !== 'plain')) return whole;
  if (whole instanceof Failure || [...whole.diagnostics, ...whole.inventory.diagnostics].some(isError))
    return undefined;
  // An app that comes twice is a sign of two environments.
  const keys = candidatesOf(whole).map(appKey);
  return found.length < 2 || whole.stateFile.file.text !== '' || new Set(keys).size === keys.length
    ? whole
    : undefined;
}
