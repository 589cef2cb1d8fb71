// What the folders of a repository hold, from one walk.
import { dirname, join, resolve } from 'node:path';
import { attempt, Failure } from '../../base/diagnostics/diagnostic.js';
import { once } from '../../base/memo.js';
import { groupBy, isPresent } from '../../base/values.js';
import { gitRoot, isOtherWorkTree } from '../../disk/git.js';
import { fromHere, isFolder, isInside } from '../../disk/paths.js';
import { CHART_FILE, isHidden, KUSTOMIZATION_NAMES, MARKER } from '../../disk/read/folder-marks.js';
import { STATE_FILE } from '../../disk/read/state-file.js';
import { MANIFEST_NAME } from '../../disk/read/walk.js';
import type { BuildSettings } from '../../state/types.js';
import type { Kustomization } from '../build/kustomization.js';
import type { Readings } from '../readings.js';
import { nearestStateFile, projectFolders } from './state-choice.js';

export interface Folder {
  /** Absolute, with symbolic links resolved. */
  readonly path: string;
  /** From the current folder. */
  readonly stateFile: string | undefined;
  readonly buildSettings: BuildSettings | undefined;
  readonly hasChartFile: boolean;
  readonly kustomization: Kustomization | undefined;
  /** Its own YAML and JSON files, but for its state file. */
  readonly files: readonly string[];
}

export interface Tree {
  /** Where the walk began. */
  readonly tops: readonly string[];
  /** By path, each before those in it. */
  readonly folders: ReadonlyMap<string, Folder>;
  /** The folders that kpark has rendered into. */
  readonly outputs: readonly string[];
  /** For each base, the folders whose kustomizations include it. */
  readonly includers: () => ReadonlyMap<string, readonly string[]>;
  /** For each file or chart that a kustomization or a state file builds from, the folders that do. */
  readonly parts: () => ReadonlyMap<string, readonly string[]>;
}

/** The misspelt name counts here, so that its target is refused and not passed over. */
const STATE_FILE_NAMES = [STATE_FILE, 'kpark.yml'];

/** Outside Git nothing marks a project's end. To find overlays beside a root, the walk goes this deep into its parent. */
const NEIGHBOURHOOD = 3;

/** Reads the roots, and the rest of their repository, where their overlays may be. */
export function walk(roots: readonly string[], readings: Readings): Tree {
  const folders = new Map<string, Folder>();
  const outputs = new Set<string>();
  const tops = [...new Set(roots.map(topOf))];

  const visit = (path: string, depth: number): void => {
    if (folders.has(path) || (depth < 0 && !tops.some((top) => isInside(top, path)))) return;
    const entries = attempt(() => readings.entriesOf(path));
    if (entries instanceof Failure) {
      if (roots.some((root) => isInside(root, path))) throw entries;
      return;
    }
    const names = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
    if (!roots.includes(path) && !tops.includes(path)) {
      if (names.includes(MARKER)) return void outputs.add(path);
      if (names.includes('.git') && isOtherWorkTree(path)) return;
    }
    folders.set(path, folderAt(path, names, readings));
    for (const entry of entries)
      if (entry.isDirectory() && !isHidden(entry.name)) visit(join(path, entry.name), depth - 1);
  };
  for (const top of tops) {
    if (hasNeighbourhood(top)) visit(dirname(top), NEIGHBOURHOOD);
    visit(top, Number.POSITIVE_INFINITY);
  }
  // A root may be a hidden folder, which the walk from the top passes over.
  for (const root of roots) visit(root, Number.POSITIVE_INFINITY);

  // A tick reads no source, so no kustomization is read until someone asks.
  const includers = once(() => users([...folders.values()], basesIn));
  const parts = once(() => users([...folders.values()], partsOf));
  return { tops, folders, outputs: [...outputs], includers, parts };
}

export function folderAt(path: string, names: readonly string[], readings: Readings): Folder {
  const hasStateFile = names.some((name) => STATE_FILE_NAMES.includes(name));
  const stateFile = hasStateFile ? fromHere(join(path, STATE_FILE)) : undefined;
  const hasKustomization = names.some((name) => KUSTOMIZATION_NAMES.includes(name));
  return {
    path,
    stateFile,
    buildSettings: stateFile === undefined ? undefined : readings.buildSettingsIn(stateFile),
    hasChartFile: names.includes(CHART_FILE),
    get kustomization() {
      return hasKustomization ? readings.kustomizationIn(path) : undefined;
    },
    files: names
      .filter((name) => MANIFEST_NAME.test(name) && !STATE_FILE_NAMES.includes(name))
      .map((name) => join(path, name)),
  };
}

function topOf(root: string): string {
  const stateFile = nearestStateFile(root);
  return gitRoot(root) ?? (stateFile === undefined ? root : dirname(resolve(stateFile)));
}

function hasNeighbourhood(top: string): boolean {
  const parent = projectFolders(top)[1];
  return parent !== undefined && dirname(parent) !== parent;
}

function users(folders: readonly Folder[], usedBy: (folder: Folder) => string[]): Map<string, string[]> {
  const uses = folders.flatMap((folder) => usedBy(folder).map((used) => ({ used, user: folder.path })));
  return new Map(
    [...groupBy(uses, ({ used }) => used)].map(([used, all]) => [used, all.map(({ user }) => user)]),
  );
}

function basesIn({ path, kustomization }: Folder): string[] {
  return kustomization?.bases.filter((base) => base !== path) ?? [];
}

function partsOf({ path: folder, kustomization, buildSettings }: Folder): string[] {
  const { chart, values = [] } = buildSettings?.helm ?? {};
  const stated = [chart, ...values].filter(isPresent).map((path) => resolve(folder, path));
  const included = (kustomization?.references ?? [])
    .filter(({ field, path }) => field === 'charthome' || !isFolder(path))
    .map(({ path }) => path);
  return [...stated, ...included];
}
