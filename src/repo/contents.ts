// The one way from a target on the disk to what the pure core takes.
import { basename, dirname, join, relative, resolve } from 'node:path';
import { type Diagnostic, error, Failure } from '../base/diagnostics/diagnostic.js';
import { isPresent } from '../base/values.js';
import { gitRoot } from '../disk/git.js';
import {
  fromHere,
  isFile,
  isFolder,
  isSameLocation,
  realLocation,
  upwardsFrom,
  withSlashes,
} from '../disk/paths.js';
import { folderOf, type Input, readInputs } from '../disk/read/inputs.js';
import { STATE_FILE } from '../disk/read/state-file.js';
import type { Exclusion } from '../disk/read/walk.js';
import { type OutputFolder, readOutputText } from '../output/io/folder.js';
import { type Inventory, scan } from '../render/scan.js';
import { argocdOverrides } from './build/argocd-overrides.js';
import { type BuildHost, type ChosenBuilder, chooseBuilder } from './build/choose.js';
import { eitherOf, excluding } from './discover/exclude.js';
import { homeOf } from './discover/state-choice.js';
import { readHelmReleaseCharts } from './helm-release-charts.js';
import { missingInput } from './partial-checkout.js';
import type { Readings, StateFile } from './readings.js';
import { scanFolder } from './scan-folder.js';
import type { Target } from './target.js';

export interface ContentsOptions {
  /** The namespace of manifests that name none. It beats the state file's. */
  readonly namespace?: string | undefined;
  /** Whether `namespace` only chooses among the targets of a search, each of which keeps its state file's. */
  readonly namespaceChooses?: boolean;
  /** From `--allow-removal`, which also accepts a sparse checkout or an empty submodule. */
  readonly allowRemoval?: boolean | undefined;
  readonly host?: BuildHost;
}

/** What a target holds. */
export interface Contents {
  readonly target: Target;
  readonly stateFile: StateFile;
  readonly namespace: string | undefined;
  /** Tells what the command line or the state file leaves out, and what belongs to another target. */
  readonly isExcluded: Exclusion;
  readonly inputs: readonly Input[];
  readonly inventory: Inventory;
  /** How Helm built the target, if it is a chart. */
  readonly chart: ChosenBuilder['chart'];
  /** By the real folder that each builds. */
  readonly builders: ReadonlyMap<string, ChosenBuilder | undefined>;
  /** About the target's files and folders. An error here fails a render, but hides no app. */
  readonly diagnostics: readonly Diagnostic[];
}

/** What a target held at its last render. That is what a switch starts from, and it takes no build. */
export function contentsOfOutput(
  target: Target,
  output: OutputFolder,
  readings: Readings,
  options: ContentsOptions,
): Contents {
  const stateFile = readings.stateFile(target.stateFile.path);
  if (stateFile instanceof Failure) throw stateFile;
  const { unpatched, namespace, charts } = readOutputText(output);
  const inputs = unpatched.flatMap((file): Input | [] => {
    const outputPath = withSlashes(relative(output.folder, file.path));
    const real = join(target.folder, outputPath);
    if (!output.marker.builtFrom && target.isExcluded(real)) return [];
    return { ...file, encoding: 'utf-8', origin: 'output', real, outputPath };
  });
  return {
    target,
    stateFile,
    namespace: namespace ?? namespaceFor(target, stateFile, options),
    isExcluded: target.isExcluded,
    inputs,
    inventory: scan(inputs, charts),
    chart: undefined,
    builders: new Map(),
    diagnostics: [],
  };
}

function namespaceFor(
  { shape }: Target,
  { state: { source } }: StateFile,
  options: ContentsOptions,
): string | undefined {
  const givesWay = options.namespaceChooses && shape !== 'given';
  return (givesWay && source.namespace) || options.namespace || source.namespace;
}

export async function readContents(
  target: Target,
  readings: Readings,
  options: ContentsOptions,
): Promise<Contents> {
  const { host } = options;
  const stateFile = readings.stateFile(target.stateFile.path);
  if (stateFile instanceof Failure) throw stateFile;

  const settings = stateFile.state.source;
  const namespace = namespaceFor(target, stateFile, options);
  const isExcluded = eitherOf(target.isExcluded, excluding(settings.exclude ?? [], homeOf(target.stateFile)));
  const context = { settings, stateFile: target.stateFile, namespace, isExcluded, readings, host };
  const builders = new Map(target.paths.filter(isFolder).map((path) => [path, chooseBuilder(path, context)]));
  const read = await readInputs(target.paths, {
    statePath: target.stateFile.path,
    root: host?.root,
    isExcluded,
    entriesOf: readings.entriesOf,
    builderOf: (folder) => builders.get(folder),
  });

  const top = options.allowRemoval ? undefined : (host?.root ?? gitRoot(target.folder));
  const holes = top === undefined ? [] : await readings.holesIn(top);
  const chosen = [...builders.values()].filter(isPresent);
  const chart = chosen.find((builder) => builder.chart)?.chart;
  const folders = new Set([...builders.keys(), ...(chart ? [chart.folder] : [])]);
  const inputs = read.filter(({ origin, text }) => !(origin === 'file' && host?.skips(text)));
  const { inventory, strayErrors } = scanFolder(inputs, target);
  // A host that doesn't trust the repository builds nothing but the target.
  const { charts = {}, warnings = [] } = host
    ? {}
    : await readHelmReleaseCharts(inventory, target.folder, readings);
  return {
    target,
    stateFile,
    namespace,
    isExcluded,
    inputs,
    inventory: { ...inventory, charts },
    chart,
    builders: new Map([...builders].map(([folder, builder]) => [realLocation(folder), builder])),
    diagnostics: [
      ...stateFilesBelow({ target, inputs, isExcluded }).map(passedOver),
      ...chosen.flatMap(({ diagnostics }) => diagnostics),
      ...[...builders].flatMap(([folder, builder]) => missingInput(holes, folder, builder, isExcluded)),
      ...[...folders].flatMap((folder) => argocdOverrides(folder, context)),
      ...strayErrors,
      ...warnings,
    ],
  };
}

/** The other state files that lie between the paths that were given and the files that they lead to. */
export function stateFilesBelow({
  target: { paths, stateFile },
  inputs,
  isExcluded,
}: Pick<Contents, 'target' | 'inputs' | 'isExcluded'>): string[] {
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

// Rendering a subfolder without its own state file would start the apps that it stops.
function passedOver(file: string): Diagnostic {
  const cause = 'this render would pass over the state file of a subfolder';
  const fix = `Add -R to take each target with its own. Or leave the folder out, with --exclude ${dirname(file)} or spec.source.exclude.`;
  return error('ignored-state-file', cause, fix, { file });
}
