// Which folders of a repository render on their own.
import { dirname, join, resolve } from 'node:path';
import { Failure } from '../../base/diagnostics/diagnostic.js';
import { memoized, once } from '../../base/memo.js';
import { groupBy } from '../../base/values.js';
import { fromHere, isInside, realLocation, upwardsFrom } from '../../disk/paths.js';
import { STATE_FILE } from '../../disk/read/state-file.js';
import type { Exclusion } from '../../disk/read/walk.js';
import { appliersOf } from '../appliers.js';
import { isLibraryChart, needsHelm } from '../build/chart.js';
import type { Readings } from '../readings.js';
import type { Target } from '../target.js';
import { matching } from './exclude.js';
import { type Folder, folderAt, type Tree } from './folders.js';
import { chartMayGiveApps, fileMentionsApp, mayBeManifest, overlayMayGiveApps } from './mentions.js';
import { nearestStateFile, type StateChoice } from './state-choice.js';

type Deployment = Pick<Target, 'leftOut' | 'isUndeclared'>;

/** A search of some folders of a tree. */
export class Search {
  /** The folders that were asked for, and aren't excluded. */
  readonly folders: readonly Folder[];

  constructor(
    private readonly tree: Tree,
    private readonly roots: readonly string[],
    private readonly isExcludedByFlag: Exclusion,
    private readonly readings: Readings,
    /** Folders that count as targets whatever they hold now, and even if they are gone, since they have an output. */
    private readonly deployed: ReadonlySet<string> = new Set(),
  ) {
    const gone = [...deployed]
      .filter((path) => !tree.folders.has(path))
      .map((path) => folderAt(path, [], readings));
    this.folders = [...tree.folders.values(), ...gone].filter(({ path }) => this.covers(path));
  }

  /** In order of path. */
  readonly targets = once((): Target[] => {
    const chosen = this.plainTargets();
    for (const folder of this.folders) if (this.isBuiltAlone(folder)) chosen.add(folder);
    const folders = this.folders.filter((folder) => chosen.has(folder));
    const stateFiles = new Map(folders.map((folder) => [folder, stateFileOf(folder)]));
    // One target's state file may be a link to another's.
    const sharing = [...groupBy(stateFiles.values(), ({ path }) => realLocation(path)).values()];
    const shared = new Set(sharing.filter((users) => users.length > 1).flat());
    const governed = new Set(
      [...stateFiles].flatMap(([{ path }, { found }]) => (found === 'new' ? [] : path)),
    );
    return [...stateFiles].map(([folder, stateFile]) => ({
      name: fromHere(folder.path),
      paths: [fromHere(folder.path)],
      folder: folder.path,
      shape: this.shapeOf(folder.path),
      stateFile,
      sharesStateFile: stateFile.found === 'above' || shared.has(stateFile),
      ...this.deployment(folder, stateFile, governed),
      isExcluded: (path) =>
        this.isExcludedByFlag(path) || this.belongsToOthers(resolve(path), folder, chosen),
      mayHoldApps: once(() => this.mayHoldApps(folder)),
    }));
  });

  /** Whether a file or folder was asked for, and isn't excluded. */
  covers(path: string): boolean {
    if (!this.roots.some((root) => isInside(root, path)) || this.isExcludedByFlag(path)) return false;
    const home = upwardsFrom(path).find((above) => this.tree.folders.get(above)?.stateFile);
    return home === undefined || !this.readings.excludedBy(join(home, STATE_FILE))(path);
  }

  private readonly shapeOf = memoized((path: string): Target['shape'] => {
    const folder = this.tree.folders.get(path);
    if (folder?.buildSettings?.helm) return 'stated-chart';
    if (folder?.kustomization) return 'kustomization';
    return folder?.hasChartFile && needsHelm(path) ? 'chart' : 'plain';
  });

  private isBuiltAlone({ path, kustomization, stateFile }: Folder): boolean {
    const shape = this.shapeOf(path);
    if (shape === 'plain' || kustomization?.isComponent || this.tree.includers().has(path)) return false;
    if (stateFile) return true;
    if (this.liesInChart(dirname(path)))
      return shape === 'kustomization' && appliersOf(this.tree, path).length > 0;
    return !this.tree.parts().has(path) && !(shape === 'chart' && isLibraryChart(path));
  }

  /** A plain folder is a target if it has a state file, or else is the first on its way down to hold an app. */
  private plainTargets(): Set<Folder> {
    const chosen = new Set(this.folders.filter(({ path }) => this.deployed.has(path)));
    for (const folder of this.folders.filter(({ path }) => this.shapeOf(path) === 'plain')) {
      const owner = this.ownerOf(folder.path, chosen);
      if (owner && chosen.has(owner)) continue;
      const files = folder.files.filter((file) => !this.isPart(file, owner) && this.covers(file));
      const holdsInput = owner
        ? files.some(mayBeManifest)
        : !this.liesInChart(folder.path) && files.some(fileMentionsApp);
      if (holdsInput || this.hasFaultyStateFile(folder)) chosen.add(owner ?? folder);
    }
    return chosen;
  }

  /** The plain folder, this one or one above, whose target takes this folder's files. */
  private ownerOf(path: string, chosen: ReadonlySet<Folder>): Folder | undefined {
    const folder = this.tree.folders.get(path);
    if (!folder || this.shapeOf(path) !== 'plain' || this.tree.parts().has(path)) return undefined;
    if (folder.stateFile || chosen.has(folder)) return folder;
    if (this.roots.includes(path) && !this.roots.some((root) => root !== path && isInside(root, path)))
      return nearestStateFile(path) === undefined ? undefined : folder;
    return this.ownerOf(dirname(path), chosen);
  }

  /** A folder with a state file keeps a file that is borrowed from outside, as it does when rendered alone. */
  private isPart(path: string, owner: Folder | undefined): boolean {
    const users = this.tree.parts().get(path) ?? [];
    return users.some((user) => !owner?.stateFile || isInside(owner.path, user));
  }

  private liesInChart(path: string): boolean {
    return upwardsFrom(path).some((above) => {
      const shape = this.tree.folders.get(above)?.hasChartFile && this.shapeOf(above);
      return shape && shape !== 'kustomization' && (shape !== 'plain' || this.tree.parts().has(above));
    });
  }

  private belongsToOthers(path: string, owner: Folder, targets: ReadonlySet<Folder>): boolean {
    const folder = this.tree.folders.get(path);
    const isApart = folder && (this.shapeOf(path) !== 'plain' || targets.has(folder) || folder.stateFile);
    return Boolean(isApart) || this.isPart(path, owner);
  }

  /** What is deployed is declared: by a state file in the folder, by `spec.targets`, or on the command line. */
  private deployment({ path }: Folder, stateFile: StateChoice, governed: ReadonlySet<string>): Deployment {
    if (stateFile.found === 'new') return { leftOut: 'no state file' };
    if (stateFile.found === 'beside' || this.roots.includes(path) || this.deployed.has(path)) return {};
    const read = this.readings.stateFile(stateFile.path);
    if (read instanceof Failure) return {};
    if (read.state.targets) return this.listingOf(stateFile.path)(path) ? {} : { leftOut: 'unlisted' };
    // A GitOps tool applies the output's subfolders too, so taking a folder off `resources` would not undeploy it.
    const isOverlay = (above: string): boolean =>
      governed.has(above) && this.shapeOf(above) === 'kustomization';
    return upwardsFrom(dirname(path)).some(isOverlay) ? { leftOut: 'nested' } : { isUndeclared: true };
  }

  private readonly listingOf = memoized((stateFile: string) => {
    const read = this.readings.stateFile(stateFile);
    return matching(read instanceof Failure ? [] : (read.state.targets ?? []), resolve(dirname(stateFile)));
  });

  private mayHoldApps({ path, stateFile }: Folder): boolean {
    const shape = this.shapeOf(path);
    if (this.deployed.has(path)) return true;
    if (shape === 'chart') return chartMayGiveApps(path);
    if (shape !== 'kustomization' || stateFile) return true;
    return overlayMayGiveApps(this.readings.overlayIn(path));
  }

  /** A faulty state file may be what names the folder's chart, so the folder has to stay a target, and fail. */
  private hasFaultyStateFile({ stateFile }: Folder): boolean {
    const read = stateFile === undefined ? undefined : this.readings.stateFile(stateFile);
    return read instanceof Failure || Boolean(read?.errors.length);
  }
}

function stateFileOf({ path, stateFile }: Folder): StateChoice {
  if (stateFile) return { path: stateFile, found: 'beside' };
  const above = nearestStateFile(path);
  return above === undefined
    ? { path: fromHere(join(path, STATE_FILE)), found: 'new' }
    : { path: above, found: 'above' };
}
