// The one way from a target on the disk to what the pure core takes.
import { basename, dirname, join, relative } from 'node:path';
import { attempt, type Diagnostic, Failure, isError } from '../base/diagnostics/diagnostic.js';
import { isPresent } from '../base/values.js';
import { gitRoot } from '../disk/git.js';
import { fromHere, isFolder, isSameLocation, realLocation, withSlashes } from '../disk/paths.js';
import { hasChartFile } from '../disk/read/folder-marks.js';
import { type Input, readInputs } from '../disk/read/inputs.js';
import { STATE_FILE } from '../disk/read/state-file.js';
import type { Exclusion } from '../disk/read/walk.js';
import { type OutputFolder, readOutputText } from '../output/io/folder.js';
import { type Inventory, scan } from '../render/scan.js';
import { argocdOverrides } from './build/argocd-overrides.js';
import { type ChosenBuilder, chooseBuilder } from './build/choose.js';
import { excluding } from './discover/exclude.js';
import { mentionsApp } from './discover/mentions.js';
import { homeOf, projectFolders } from './discover/state-choice.js';
import { readHelmReleaseCharts } from './helm-release-charts.js';
import { missingInput } from './partial-checkout.js';
import { passedOverStateFiles } from './passed-over.js';
import type { StateFile } from './readings.js';
import type { Repository } from './repository.js';
import type { Target } from './target.js';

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
  readonly chart?: ChosenBuilder['chart'];
  /** By the real folder that each builds. */
  readonly builders: ReadonlyMap<string, ChosenBuilder | undefined>;
  /** About the target's files and folders. An error here fails a render, but hides no app. */
  readonly diagnostics: readonly Diagnostic[];
}

/** What is known of a target before its manifests are read. */
type Setting = Pick<Contents, 'target' | 'stateFile' | 'namespace'>;

export async function readContents(target: Target, repository: Repository): Promise<Contents> {
  const { readings, options } = repository;
  const stateFile = readings.stateFile(target.stateFile.path);
  if (stateFile instanceof Failure) throw stateFile;
  const stated = stateFile.state.source.namespace;
  const givesWay = options.namespaceChooses && target.shape !== 'given';
  const setting = { target, stateFile, namespace: (givesWay && stated) || options.namespace || stated };

  const output = target.paths.length === 1 && options.deployed?.get(realLocation(target.paths[0] ?? ''));
  const isOwn = output && isSameLocation(output.marker.stateFile ?? '', target.stateFile.path);
  const rendered = isOwn && attempt(() => fromOutput(setting, output));
  return rendered && !(rendered instanceof Failure) ? rendered : fromSources(setting, repository);
}

/** What a target held at its last render. That is what a switch starts from, and it takes no build. */
function fromOutput(setting: Setting, output: OutputFolder): Contents {
  const { folder, isExcluded } = setting.target;
  const { unpatched, namespace = setting.namespace, charts } = readOutputText(output);
  const inputs = unpatched.flatMap((file): Input | [] => {
    const outputPath = withSlashes(relative(output.folder, file.path));
    const real = join(folder, outputPath);
    if (!output.marker.builtFrom && isExcluded(real)) return [];
    return { ...file, encoding: 'utf-8', origin: 'output', real, outputPath };
  });
  const inventory = scan(inputs, charts);
  return { ...setting, namespace, isExcluded, inputs, inventory, builders: new Map(), diagnostics: [] };
}

async function fromSources(setting: Setting, { readings, options }: Repository): Promise<Contents> {
  const { target, stateFile, namespace } = setting;
  const [{ host }, settings] = [options, stateFile.state.source];
  const isListed = excluding(settings.exclude ?? [], homeOf(target.stateFile));
  const isExcluded: Exclusion = (path) => target.isExcluded(path) || isListed(path);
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
    ...setting,
    isExcluded,
    inputs,
    inventory: { ...inventory, charts },
    chart,
    builders: new Map([...builders].map(([folder, builder]) => [realLocation(folder), builder])),
    diagnostics: [
      ...passedOverStateFiles({ target, inputs, isExcluded }),
      ...chosen.flatMap(({ diagnostics }) => diagnostics),
      ...[...builders].flatMap(([folder, builder]) => missingInput(holes, folder, builder, isExcluded)),
      ...[...folders].flatMap((folder) => argocdOverrides(folder, context)),
      ...strayErrors,
      ...warnings,
    ],
  };
}

/**
 * A folder may hold YAML that is no manifest. A stray is a faulty file that the user didn't name, and that mentions no
 * app. The inventory leaves it out, so it fails a render, but no command that only looks.
 */
function scanFolder(
  inputs: readonly Input[],
  { paths }: Target,
): { inventory: Inventory; strayErrors: Diagnostic[] } {
  const whole = scan(inputs);
  const faulty = new Set(whole.diagnostics.filter(isError).map(({ file }) => file));
  const unnamed = inputs.filter(
    ({ origin, path }) => origin === 'file' && faulty.has(path) && !paths.includes(path),
  );
  const strays = unnamed.filter(({ text }) => !mentionsApp(text));
  const isIn = (files: readonly Input[], { file }: Diagnostic): boolean =>
    files.some(({ path }) => path === file);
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
  const otherwise = `add --exclude ${chart ? fromHere(chart) : file}, or list it in spec.source.exclude.`;
  return { ...found, hint: `${first} If it is no input, ${otherwise}` };
}
