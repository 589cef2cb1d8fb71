// One reading of a repository: one walk, one build of each target, and one verdict on it. Every command asks this.
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, dirname } from 'node:path';
import pMap from 'p-map';
import { asValue, Failure, fail } from '../base/diagnostics/diagnostic.js';
import { memoized, once } from '../base/memo.js';
import { groupBy, isPresent, sameData } from '../base/values.js';
import { gitRoot } from '../disk/git.js';
import { commonFolder, fromHere, isFolder, isInside, realLocation } from '../disk/paths.js';
import { folderOf, isGlob } from '../disk/read/inputs.js';
import { STATE_FILE } from '../disk/read/state-file.js';
import { STDIN } from '../disk/read/text-file.js';
import type { Exclusion } from '../disk/read/walk.js';
import type { OutputFolder } from '../output/io/folder.js';
import { Outputs } from '../output/io/outputs.js';
import type { Marker } from '../output/marker.js';
import type { DesiredState } from '../state/types.js';
import type { BuildHost } from './build/choose.js';
import { type Contents, readContents } from './contents.js';
import { excluding, matching } from './discover/exclude.js';
import { type Tree, walk } from './discover/folders.js';
import { fileMentionsApp } from './discover/mentions.js';
import { chooseStateFile, homeOf } from './discover/state-choice.js';
import { Search } from './discover/targets.js';
import { Readings } from './readings.js';
import { givenTarget, isRendered, type Target } from './target.js';
import { judge, type Verdict, withUnmatchedRules } from './verdict.js';

export interface RepositoryOptions {
  /** The namespace of manifests that name none. It beats the state file's. */
  readonly namespace?: string | undefined;
  /** Whether `namespace` only chooses among the targets of a search, each of which keeps its state file's. */
  readonly namespaceChooses?: boolean;
  /** From `--allow-removal`, which also accepts a sparse checkout or an empty submodule. */
  readonly allowRemoval?: boolean | undefined;
  readonly host?: BuildHost;
  /** The state file of `asOneTarget`, if the user named one. */
  readonly state?: string | undefined;
  /** Globs, which count from `here` and from each path. */
  readonly exclude?: readonly string[] | undefined;
  /** Default: the current folder. */
  readonly here?: string;
  /** Changes each state file's rules before they count, as a later time or a host's parameters do. */
  readonly amend?: ((state: DesiredState) => DesiredState) | undefined;
  /** By source folder. A target that has one of these outputs is read from it, and isn't built. */
  readonly deployed?: ReadonlyMap<string, OutputFolder>;
  readonly onProgress?: (done: number, all: number) => void;
}

/** Nothing is read until it is asked for, so a render of one folder walks no other. */
export class Repository {
  constructor(
    readonly paths: readonly string[],
    readonly options: RepositoryOptions = {},
    /** An earlier reading of the same repository, whose files and builds needn't be read again. */
    private readonly earlier?: Repository,
    readonly readings: Readings = earlier?.readings ?? new Readings(),
  ) {}

  reopened(paths: readonly string[], options: RepositoryOptions): Repository {
    const isSame =
      sameData(paths, this.paths) &&
      Object.entries(options).every(([key, value]) => this.options[key as keyof RepositoryOptions] === value);
    return isSame ? this : new Repository(paths, { ...this.options, ...options }, this);
  }

  /** The repository as the render that wrote this marker would open it now. */
  asRecorded({ searched, sources = [], stateFile, namespace }: Marker): Repository {
    const paths = (searched ?? sources).map(fromHere);
    if (searched) return this.reopened(paths.filter(existsSync), { state: undefined, namespace });
    const isNamed =
      stateFile &&
      (basename(stateFile) !== STATE_FILE || paths.some((path) => !isInside(dirname(stateFile), path)));
    return this.reopened(paths, { state: isNamed ? fromHere(stateFile) : undefined, namespace });
  }

  /** With each glob that matches folders, and no manifest, replaced by those folders. */
  withGlobbedFolders(): Repository {
    const paths = this.paths.flatMap((path) => {
      if (!isGlob(path)) return path;
      const [matches, all] = [matching([path], realLocation('.')), [...this.tree().folders.values()]];
      const folders = all.map((each) => each.path).filter(matches);
      const isForFolders = folders.length > 0 && !all.some(({ files }) => files.some(matches));
      return isForFolders ? folders.map(fromHere) : path;
    });
    return this.reopened(paths, {});
  }

  /** The nearest folder that holds all the paths. An output mirrors it. */
  readonly folder = once(() => commonFolder(this.paths.map(folderOf).map(realLocation)));

  /** The folders among the paths: absolute, with symbolic links resolved. */
  readonly roots = once(() => this.paths.filter(isFolder).map(realLocation));

  readonly isExcluded = once((): Exclusion => {
    const { exclude = [], here = '.' } = this.options;
    const bases = exclude.length > 0 ? new Set([here, ...this.paths, ...this.roots()]) : [];
    const exclusions = [...bases].map((base) => excluding(exclude, base));
    return (path) => exclusions.some((excludes) => excludes(path));
  });

  /** The whole repository, whatever the paths. */
  readonly tree = once((): Tree => {
    const [folders, walked] = [this.paths.map(folderOf).map(realLocation), this.earlier?.tree()];
    if (walked && folders.every((each) => walked.folders.has(each))) return walked;
    return walk(folders, this.readings);
  });

  readonly outputs = once((): Outputs => {
    const tops = new Set(this.paths.map((path) => gitRoot(realLocation(folderOf(path)))).filter(isPresent));
    return this.earlier?.outputs() ?? new Outputs([...tops], () => this.tree().outputs);
  });

  /** The search for targets in the paths, which have to be folders. */
  readonly search = once((): Search => {
    const file = this.paths.find((path) => !isFolder(path));
    if (file === undefined) return this.searchOf(this.roots(), this.isExcluded());
    const cause = existsSync(file) || file === STDIN ? 'this is no folder' : 'there is no such folder';
    return fail('bad-usage', cause, 'Name the folders to look for targets in.', { file });
  });

  /** The targets of the whole repository, whatever the paths and flags. */
  readonly everyTarget = once((): Target[] => this.searchOf(this.tree().tops, () => false).targets());

  /** The targets in the paths. */
  targets(): Target[] {
    return this.search().targets();
  }

  /** The deepest target that an absolute path lies in. */
  targetAround(path: string): Target | undefined {
    return this.targets().findLast(({ folder }) => isInside(folder, path));
  }

  /** The state files in the paths. */
  stateFiles(): string[] {
    return this.search().folders.flatMap(({ stateFile }) => stateFile ?? []);
  }

  asOneTarget(): Target {
    const { state } = this.options;
    const stateFile =
      state === undefined ? chooseStateFile(this.paths) : ({ path: state, found: 'named' } as const);
    return givenTarget(this.paths, stateFile, this.isExcluded());
  }

  readonly contentsOf = memoized(
    (target: Target): Promise<Contents | Failure> => readContents(target, this).catch(asValue),
  );

  readonly verdictOn = memoized(async (target: Target): Promise<Verdict> => {
    const read = this.readings.stateFile(target.stateFile.path);
    const faults = read instanceof Failure || target.stateFile.found === 'new' ? [] : read.errors;
    const contents = faults.length > 0 ? new Failure(faults) : await this.contentsOf(target);
    return judge(target, contents, this.options.amend);
  });

  /** In the order of `targets`. Only with all that share a state file in view can a rule be said to match nothing. */
  async verdictsOn(targets: readonly Target[]): Promise<Verdict[]> {
    const verdicts = await this.sideBySide(targets, this.verdictOn);
    const sharing = verdicts.filter(({ target }) => target.sharesStateFile && target.shape !== 'given');
    const completed = [...groupBy(sharing, ({ target }) => realLocation(target.stateFile.path)).values()]
      .filter((group) => this.showsEveryApp(group))
      .flatMap(withUnmatchedRules);
    const byTarget = new Map(completed.map((verdict) => [verdict.target, verdict]));
    return verdicts.map((verdict) => byTarget.get(verdict.target) ?? verdict);
  }

  /** Does work that takes a build for each item. The results keep their order. */
  sideBySide<Item, Result>(items: readonly Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
    let done = 0;
    const counted = (item: Item): Promise<Result> =>
      work(item).finally(() => this.options.onProgress?.(++done, items.length));
    // One more than there are cores, so that none waits while kpark reads a result or starts the next builder.
    return pMap(items, counted, { concurrency: availableParallelism() + 1 });
  }

  private searchOf(roots: readonly string[], isExcluded: Exclusion): Search {
    return new Search(this.tree(), roots, isExcluded, this.readings, new Set(this.options.deployed?.keys()));
  }

  private showsEveryApp(group: readonly [Verdict, ...Verdict[]]): boolean {
    const { stateFile } = group[0].target;
    const home = realLocation(homeOf(stateFile));
    if (!this.roots().some((root) => isInside(root, home))) return false;
    const judged = new Set(group.map(({ target }) => target.folder));
    const isUnseen = (target: Target): boolean =>
      isRendered(target) && (judged.has(target.folder) ? this.hidesAppOf(target) : target.mayHoldApps());
    return !this.byStateFile().get(realLocation(stateFile.path))?.some(isUnseen);
  }

  private readonly byStateFile = once(() => {
    const targets = this.options.exclude ? this.everyTarget() : this.targets();
    return groupBy(targets, ({ stateFile }) => realLocation(stateFile.path));
  });

  /** `--exclude` doesn't reach inside a kustomization or a chart. */
  private hidesAppOf({ shape, folder }: Target): boolean {
    if (shape !== 'plain' || !this.options.exclude) return false;
    return [...this.tree().folders.values()]
      .filter(({ path }) => isInside(folder, path))
      .some(({ files }) => files.some((file) => this.isExcluded()(file) && fileMentionsApp(file)));
  }
}
