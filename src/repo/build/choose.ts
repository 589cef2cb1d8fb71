// How a folder's manifests are made: by Helm, by kustomize, or not at all.
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { type Diagnostic, error, fail, warning } from '../../base/diagnostics/diagnostic.js';
import { fromHere, isInside, isSameLocation, realLocation, upwardsFrom } from '../../disk/paths.js';
import { hasChartFile, hasKustomization } from '../../disk/read/folder-marks.js';
import type { Builder } from '../../disk/read/inputs.js';
import { STATE_FILE } from '../../disk/read/state-file.js';
import { roughText } from '../../disk/read/text-file.js';
import { type Exclusion, findManifestFiles } from '../../disk/read/walk.js';
import { withoutUndoHooks } from '../../manifests/helm-hooks.js';
import { STATE_KIND } from '../../state/file/parse.js';
import type { BuildSettings } from '../../state/types.js';
import { homeOf, type StateChoice } from '../discover/state-choice.js';
import type { Readings } from '../readings.js';
import { needsHelm } from './chart.js';
import { buildChart, type ChartBuild, defaultHelmRelease } from './helm.js';
import { type Confine, type Overlay, readKustomization, readOverlay } from './kustomization.js';
import { buildKustomization, encryptedSources } from './kustomize.js';

/** What a host that doesn't trust the repository, or knows more than it, adds to a build. */
export interface BuildHost {
  /** Symbolic links in a folder may lead anywhere under this one. */
  readonly root: string;
  readonly confine: Confine;
  /** Fails if a link in the folder leads where it may not. */
  readonly confineLinks: (folder: string) => void;
  readonly allow: (options: NonNullable<BuildSettings['kustomize']>, stateFile: string) => void;
  readonly helmRelease: string | undefined;
  readonly apiVersions: readonly string[] | undefined;
  readonly kubeVersion: string | undefined;
  readonly helmFlags: readonly string[];
  /** Whether a plain file asks to be left out. */
  readonly skips: (text: string) => boolean;
}

export interface BuildContext {
  readonly settings: BuildSettings;
  readonly stateFile: StateChoice;
  readonly namespace: string | undefined;
  readonly isExcluded: Exclusion;
  readonly readings: Readings;
  readonly host: BuildHost | undefined;
}

export interface ChosenBuilder extends Builder {
  /** What is wrong with the output, though it can be built. */
  readonly diagnostics: readonly Diagnostic[];
  readonly chart?: ChartBuild;
  /** What the build reads. */
  readonly sources: Pick<Overlay, 'files' | 'charts'>;
  /** Runs the program anew. `build` remembers its first result. */
  readonly buildAgain: () => Promise<string>;
}

type HelmSettings = NonNullable<BuildSettings['helm']>;

const HAS_TYPE = [/^\W*apiVersion\W*:/m, /^\W*kind\W*:/m];

export function chooseBuilder(folder: string, context: BuildContext): ChosenBuilder | undefined {
  const { settings, stateFile, host } = context;
  if (settings.helm) {
    const chart = settings.helm.chart === undefined ? folder : statedPath(settings.helm.chart, context);
    const isOwn = stateFile.found === 'named' || isSameLocation(folder, homeOf(stateFile));
    if (hasChartFile(chart) && (isOwn || isSameLocation(folder, chart)))
      return helm(folder, chart, settings.helm, context);
    const cause = `${JSON.stringify(fromHere(chart))} has no Chart.yaml`;
    const fix = 'Set spec.source.helm.chart to the folder of the chart, from the state file.';
    if (isOwn) fail('bad-source', cause, fix, { file: stateFile.path });
  }
  if (hasKustomization(folder)) return kustomize(folder, context);
  if (!hasChartFile(folder)) return undefined;
  host?.confineLinks(folder);
  return needsHelm(folder) ? helm(folder, folder, {}, context) : undefined;
}

/** A path of `spec.source`, from the current folder. */
function statedPath(path: string, { stateFile, host }: BuildContext): string {
  host?.confine(homeOf(stateFile), path, stateFile.path);
  return isAbsolute(path) ? path : join(homeOf(stateFile), path);
}

function helm(folder: string, chart: string, stated: HelmSettings, context: BuildContext): ChosenBuilder {
  const { namespace, readings, host } = context;
  const { release: helmRelease = host?.helmRelease, values: written = [] } = stated;
  const values = written.map((file) => statedPath(file, context));
  host?.confineLinks(chart);
  if (!isSameLocation(folder, chart)) refuseManifestsBeside(folder, [chart, ...values], context);

  const build: ChartBuild = {
    folder: chart,
    helmRelease: helmRelease ?? defaultHelmRelease(folder),
    isHelmReleaseGuessed: helmRelease === undefined,
    values,
    // Otherwise Helm would take one from the kubeconfig.
    namespace: namespace ?? 'default',
    apiVersions: host?.apiVersions ?? stated.apiVersions,
    kubeVersion: host?.kubeVersion ?? stated.kubeVersion,
    flags: host?.helmFlags,
  };
  const recipe = { ...build, folder: realLocation(chart), values: values.map(realLocation) };
  const run = (): Promise<string> => buildChart(build).then(host ? undefined : withoutUndoHooks);
  return {
    program: 'helm',
    build: () => readings.build(recipe, run),
    buildAgain: run,
    sources: { files: [...values, join(chart, 'values.yaml')], charts: [chart] },
    diagnostics: [],
    chart: build,
  };
}

// Only the chart is rendered, and what is left out gets pruned.
function refuseManifestsBeside(folder: string, parts: readonly string[], context: BuildContext): void {
  const isApart = (path: string): boolean =>
    parts.some((part) => isInside(part, path) && !isInside(part, folder)) ||
    existsSync(join(path, STATE_FILE)) ||
    hasKustomization(path) ||
    hasChartFile(path) ||
    context.isExcluded(path);
  const isManifest = (text: string): boolean =>
    HAS_TYPE.every((field) => field.test(text)) && !text.includes(STATE_KIND);
  const files = findManifestFiles(folder, { root: context.host?.root, isExcluded: isApart });
  const stray = files.find(({ path }) => isManifest(roughText(path)));
  if (!stray) return;
  const cause = `${context.stateFile.path} builds this folder from a chart, which would leave this manifest out`;
  const fix = 'Move it into the chart or to another folder, or list it in spec.source.exclude.';
  fail('bad-source', cause, fix, { file: stray.path });
}

function kustomize(folder: string, { settings, stateFile, readings, host }: BuildContext): ChosenBuilder {
  const options = settings.kustomize ?? {};
  host?.allow(options, stateFile.path);
  const overlay = readOverlay(folder, (next) => {
    const kustomization = host ? readKustomization(next, host.confine) : readings.kustomizationIn(next);
    // What can't be read can't be confined.
    if (host && kustomization.unreadable) throw kustomization.unreadable;
    return kustomization;
  });
  for (const path of overlay.charts) host?.confineLinks(path);
  // Under Argo CD's plugin the hooks stay, since Argo CD runs each at its event.
  const dropsHooks = !host && overlay.charts.length > 0;
  const run = (): Promise<string> =>
    buildKustomization(folder, options, overlay).then(dropsHooks ? withoutUndoHooks : undefined);
  return {
    program: 'kustomize',
    build: () => readings.build([realLocation(folder), options], run),
    buildAgain: run,
    sources: overlay,
    diagnostics: [...encryptedSources(overlay), ...stateFilesOfBases(folder, overlay, stateFile)],
  };
}

/** A state file below the input is honoured or refused. One in a base elsewhere may be for other users of that base. */
function stateFilesOfBases(name: string, overlay: Overlay, inUse: StateChoice): Diagnostic[] {
  const [top = name, ...bases] = overlay.folders;
  const isUnused = (folder: string): boolean => {
    const file = join(folder, STATE_FILE);
    return existsSync(file) && !isSameLocation(file, inUse.path) && !runsStateFile(folder, overlay);
  };
  const resources = overlay.references.filter(({ field }) => field === 'resources');
  const isBelow = (folder: string): boolean => folder !== top && isInside(top, folder);
  const read = [...bases, ...resources.map(({ path }) => dirname(path))];
  const below = read.filter(isBelow).flatMap(upwardsFrom).filter(isBelow);
  const cause = `${name} includes this folder, and doesn't see this state file`;
  const fix = `Move its rules to ${inUse.path}, and delete it. A base that overlays include is no target.`;
  return [...new Set([...bases, ...below])].filter(isUnused).map((folder) => {
    const report = isInside(top, folder) ? error : warning;
    return report('ignored-state-file', cause, fix, { file: fromHere(join(folder, STATE_FILE)) });
  });
}

/** Whether a kustomization lists its state file under `transformers`. That file then applies in its overlays too. */
export function runsStateFile(folder: string, kustomization?: Pick<Overlay, 'references'>): boolean {
  const { references = [] } = kustomization ?? {};
  return references.some(({ field, path }) => field === 'transformers' && path === join(folder, STATE_FILE));
}
