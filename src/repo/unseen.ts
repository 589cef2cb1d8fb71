// Where a state file would do nothing, since its folder is deployed by something that doesn't read it.
import { basename, dirname, join } from 'node:path';
import { type Diagnostic, warning } from '../base/diagnostics/diagnostic.js';
import { listOf } from '../base/diagnostics/wording.js';
import { textAt } from '../base/values.js';
import { askGitNow } from '../disk/git.js';
import { fromHere, isFolder, isInside, isSameLocation, realLocation } from '../disk/paths.js';
import { hasKustomization } from '../disk/read/folder-marks.js';
import { BUILT_FILE } from '../disk/read/inputs.js';
import { type OutputFolder, ownFiles } from '../output/io/folder.js';
import { type Applied, appliersOf, describeApplier, mayBeApplied } from './appliers.js';
import { runsStateFile } from './build/choose.js';
import type { Contents } from './contents.js';
import { nearestStateFile } from './discover/state-choice.js';
import type { Repository } from './repository.js';
import type { Target } from './target.js';

/** Who applies the sources of a target's apps without kpark. `files` are those of the apps in question. */
export function bypassesOf(
  repository: Repository,
  target: Target,
  contents?: Contents,
  files?: readonly (string | undefined)[],
): Applied[] {
  const wanted = new Set(files ?? contents?.inventory.apps.map(({ manifest }) => manifest.placeOf([]).file));
  const sources = contents?.inputs
    .filter(({ path }) => wanted.has(path))
    .flatMap(({ real }) => (real && basename(real) === BUILT_FILE ? dirname(real) : (real ?? [])));
  const all = (sources ?? [target.folder]).flatMap((source) => appliersOf(repository.tree(), source));
  return [...new Map(all.map((each) => [`${describeApplier(each)} ${each.folder}`, each])).values()].filter(
    (each) => !runsKpark(each, target, repository),
  );
}

/** Whether a target is a chart that a GitOps tool builds itself, with names and values of its own. */
export function isInstalledChart(repository: Repository, contents: Contents): boolean {
  return contents.chart !== undefined && bypassesOf(repository, contents.target, contents).length > 0;
}

/**
 * Whether kpark patches what an applier applies. Where the applier's own settings don't tell, some file of the repository
 * has to mention `kpark render --in-place`, or the plugin's sidecar.
 */
function runsKpark({ kind, settings, top, folder }: Applied, target: Target, { tree }: Repository): boolean {
  const isMentioned = (text: string): boolean =>
    askGitNow(top, ['grep', '-qE', '--untracked', '--all-match', '-e', 'kpark', '-e', text]) !== undefined;
  const { kustomization, hasChartFile } = tree().folders.get(target.folder) ?? {};
  if (kind === 'HelmRelease') return false;
  if (!kustomization && !hasChartFile && isMentioned('--in-place')) return true;
  if (kind === 'Kustomization') return false;
  // Argo CD discovers a plugin for a source that names none, unless the source names one of its own tools.
  if (settings.plugin) return textAt(settings, ['plugin', 'name'])?.includes('kpark') ?? true;
  if (runsStateFile(target.folder, kustomization)) return true;
  const isDiscovered =
    isSameLocation(dirname(target.stateFile.path), folder) &&
    !(settings.helm ?? settings.kustomize ?? settings.directory);
  return isDiscovered && isMentioned('ConfigManagementPlugin|argocd-cmp-server');
}

/** Says so if a GitOps tool applies the sources of a target, and none applies its output. */
export async function unseenByAppliers(
  repository: Repository,
  contents: Contents,
  files?: readonly (string | undefined)[],
): Promise<Diagnostic[]> {
  const { target } = contents;
  const bypasses = bypassesOf(repository, target, contents, files);
  if (bypasses.length === 0) return [];
  const outputs = await repository.outputs().all();
  if (outputFilesOf(target, outputs).some((file) => mayBeApplied(repository.tree(), file))) return [];
  return bypasses.map((applied) => {
    const how = applied.kind.startsWith('Application') ? "without naming kpark's plugin" : 'from its source';
    const cause = `${describeApplier(applied)} applies ${fromHere(applied.folder)} ${how}, so a stop in this state file would not arrive`;
    const fix =
      applied.kind === 'HelmRelease'
        ? howToStopHelmRelease(applied.name)
        : '"kpark init" prints the edit that sends it through kpark.';
    return warning('ignored-state-file', cause, fix, { file: target.stateFile.path });
  });
}

export function howToStopHelmRelease(name: string): string {
  return `Stop the HelmRelease, with "kpark stop ${name} --kind HelmRelease".`;
}

/** A marker of version 1 doesn't name its source, so it may be any target's. */
function outputFilesOf({ folder, stateFile }: Target, outputs: readonly OutputFolder[]): string[] {
  return outputs
    .filter(
      ({ marker }) =>
        marker.version === 1 ||
        (isSameLocation(marker.stateFile ?? '', stateFile.path) &&
          marker.sources?.some((source) => isInside(source, folder) || isInside(folder, source))),
    )
    .flatMap((output) => ownFiles(output.marker).map((name) => join(output.folder, name)));
}

/** Says so if other targets are built from this one's input, and go by another state file or by none. */
export function unseenByOverlays(repository: Repository, { target, inputs, chart }: Contents): Diagnostic[] {
  const { paths, stateFile } = target;
  const bases = paths.filter(isFolder).filter(hasKustomization);
  // A plain folder under a state file is rendered itself, whoever else borrows its files. So is a chart with its own.
  const isRenderedItself = chart ? stateFile.found === 'beside' : stateFile.found !== 'new';
  if (!paths.some(isFolder) || (bases.length === 0 && isRenderedItself)) return [];
  const { folders, includers, parts } = repository.tree();

  const borrowers = inputs.flatMap(({ real = '' }) => parts().get(real) ?? []);
  const isBlind = (folder: string): boolean => !runsStateFile(folder, folders.get(folder)?.kustomization);
  const family = new Set([...bases.map(realLocation), ...borrowers].filter(isBlind));
  for (const folder of family) for (const includer of includers().get(folder) ?? []) family.add(includer);
  const overlays = [...family]
    .filter((folder) => !includers().has(folder) && !bases.some((base) => isSameLocation(base, folder)))
    .filter((overlay) => !isSameLocation(nearestStateFile(overlay) ?? overlay, stateFile.path))
    .map(fromHere);
  if (overlays.length === 0) return [];

  const users = chart ? 'a chart, and the targets that build it' : 'a base, and the overlays that include it';
  const cause = `the folder is ${users} don't see this state file: ${listOf(overlays)}`;
  const fix = `Stop the app in one of those, with ${overlays.map((path) => `--path ${path}`).join(' or ')}.`;
  return [warning('ignored-state-file', cause, fix, { file: stateFile.path })];
}
