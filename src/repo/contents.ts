// The one way from a target on the disk to what the pure core takes.
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { type Diagnostic, error, Failure, isError } from '../base/diagnostics/diagnostic.js';
import { isPresent } from '../base/values.js';
import { gitRoot, type Hole } from '../disk/git.js';
import {
  fromHere,
  isFile,
  isFolder,
  isInside,
  isSameLocation,
  realLocation,
  upwardsFrom,
  withSlashes,
} from '../disk/paths.js';
import { hasChartFile, isHidden } from '../disk/read/folder-marks.js';
import { folderOf, type Input, readInputs } from '../disk/read/inputs.js';
import { STATE_FILE } from '../disk/read/state-file.js';
import { type Exclusion, MANIFEST_NAME } from '../disk/read/walk.js';
import { type OutputFolder, readOutputText } from '../output/io/folder.js';
import { type Inventory, scan } from '../render/scan.js';
import { argocdOverrides } from './build/argocd-overrides.js';
import { type BuildHost, type ChosenBuilder, chooseBuilder } from './build/choose.js';
import { eitherOf, excluding } from './discover/exclude.js';
import { mentionsApp } from './discover/mentions.js';
import { homeOf, projectFolders } from './discover/state-choice.js';
import { readHelmReleaseCharts } from './helm-release-charts.js';
import type { Readings, StateFile } from './readings.js';
import type { Target } from './target.js';

export interface ContentsOptions {
  /** The namespace of manifests that name none. It beats the state file's. */
  readonly namespace?: string | undefined;
  /** Whether `namespace` only chooses among the targets of a search, each of which keeps its state file's. */
  readonly namespaceChooses?: boolean;
  /** Whether to go ahead with what this checkout has. */
  readonly allowRemoval?: boolean | undefined;
  readonly host?: BuildHost;
}

/** What a target holds. */
export interface Contents {
  readonly target: Target;
  readonly stateFile: StateFile;
  readonly namespace: string | undefined;
  /** By the command line or the state file, or as another target. */
  readonly isExcluded: Exclusion;
  readonly inputs: readonly Input[];
  readonly inventory: Inventory;
  /** How it was built, if it is a chart. */
  readonly chart: ChosenBuilder['chart'];
  /** By the real folder that each builds. */
  readonly builders: ReadonlyMap<string, ChosenBuilder | undefined>;
  /** About how it is put together. An error keeps it from being rendered, but hides none of its apps. */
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
  const inputs = unpatched
    .map((file): Input => {
      const outputPath = withSlashes(relative(output.folder, file.path));
      return {
        ...file,
        encoding: 'utf-8',
        origin: 'output',
        real: join(target.folder, outputPath),
        outputPath,
      };
    })
    .filter(({ real = '' }) => output.marker.builtFrom || !target.isExcluded(real));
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
  const between = [...new Set(manifests.map(({ path }) => dirname(path)))]
    .map(upwardsFrom)
    .flatMap((folders) =>
      folders.slice(
        0,
        Math.max(
          0,
          folders.findIndex((folder) => tops.has(folder)),
        ),
      ),
    );
  return [...new Set(between)]
    .map((folder) => fromHere(join(folder, STATE_FILE)))
    .filter((file) => isFile(file) && !isExcluded(file) && !isSameLocation(file, stateFile.path));
}

export function partialCheckout({ path, cause }: Hole, loss: string): Diagnostic {
  const [what, fetch] =
    cause === 'submodule'
      ? ['this submodule is empty', 'Run "git submodule update --init --recursive"']
      : ['the sparse checkout leaves this out', 'Widen the checkout'];
  const fix = `${fetch}. If it holds no manifests, list it in spec.source.exclude. With --allow-removal, its apps leave the output.`;
  return error('partial-checkout', `${what}, so ${loss}`, fix, { file: fromHere(path) });
}

/** kustomize fails by itself on a missing file. A walk and Helm take what is there. */
function missingInput(
  holes: readonly Hole[],
  given: string,
  builder: ChosenBuilder | undefined,
  isExcluded: Exclusion,
): Diagnostic[] {
  if (holes.length === 0 || builder?.program === 'kustomize') return [];
  const folder = realLocation(builder?.chart?.folder ?? given);
  const wouldBeRead = ({ path, cause }: Hole): boolean => {
    if (!isInside(folder, path)) return false;
    const isOneFile = cause !== 'submodule';
    const folders = relative(folder, isOneFile ? dirname(path) : path).split(sep);
    const steps = upwardsFrom(path).filter((step) => step !== folder && isInside(folder, step));
    if (folders.some(isHidden) || steps.some(isExcluded)) return false;
    return builder !== undefined || !isOneFile || MANIFEST_NAME.test(path);
  };
  const hole = holes.find(wouldBeRead);
  return hole ? [partialCheckout(hole, `the output of ${given} may lack apps`)] : [];
}

// Rendering a subfolder without its own state file would start the apps that it stops.
function passedOver(file: string): Diagnostic {
  const cause = 'this render would pass over the state file of a subfolder';
  const fix = `Add -R to take each target with its own. Or leave the folder out, with --exclude ${dirname(file)} or spec.source.exclude.`;
  return error('ignored-state-file', cause, fix, { file });
}

/** A faulty file that merely lies in the folder, and mentions no app, may be no manifest at all. It is set apart. */
function scanFolder(
  inputs: readonly Input[],
  { paths }: Target,
): { inventory: Inventory; strayErrors: Diagnostic[] } {
  const whole = scan(inputs);
  if (!whole.diagnostics.some(isError)) return { inventory: whole, strayErrors: [] };
  const faulty = new Set(whole.diagnostics.filter(isError).map(({ file }) => file));
  const unnamed = inputs.filter(
    ({ origin, path }) => origin === 'file' && faulty.has(path) && !paths.includes(path),
  );
  const isIn = (files: readonly Input[], { file }: Diagnostic): boolean =>
    files.some(({ path }) => path === file);
  const strays = unnamed.filter(({ text }) => !mentionsApp(text));
  // Leaving out a file with an app in it would get the app pruned.
  const diagnostics = whole.diagnostics.map((found) =>
    isIn(found.code === 'bad-yaml' ? strays : unnamed, found) ? withHintToExclude(found) : found,
  );
  const inventory = strays.length > 0 ? scan(inputs.filter((input) => !strays.includes(input))) : whole;
  return {
    inventory: { ...inventory, diagnostics: diagnostics.filter((found) => !isIn(strays, found)) },
    strayErrors: diagnostics.filter((found) => isIn(strays, found)),
  };
}

function withHintToExclude(found: Diagnostic): Diagnostic {
  const { file = '', code } = found;
  if (!isError(found) || basename(file) === STATE_FILE) return found;
  const isTemplate = code === 'helm-template';
  const chart = isTemplate ? projectFolders(dirname(file)).find(hasChartFile) : undefined;
  const first = isTemplate ? 'Add -R, which builds each chart with Helm.' : found.hint;
  const excluded = chart ? fromHere(chart) : file;
  return {
    ...found,
    hint: `${first} If it is no input, add --exclude ${excluded}, or list it in spec.source.exclude.`,
  };
}
