// What a render puts into an output folder for one target: its files, and the marker that says where they came from.
import { basename, dirname, join, resolve } from 'node:path';
import { isFile, isFolder, realLocation } from '../../disk/paths.js';
import { KUSTOMIZATION_NAMES } from '../../disk/read/folder-marks.js';
import { STDIN } from '../../disk/read/text-file.js';
import { MANIFEST_NAME } from '../../disk/read/walk.js';
import { EMPTY_MARKER, type NewOutput } from '../../output/io/out-dir.js';
import { type Marker, markedApps } from '../../output/marker.js';
import { manifestKey } from '../../output/removals.js';
import { unpatchedFiles } from '../../output/unpatched.js';
import type { Contents } from '../contents.js';
import type { Readings } from '../readings.js';
import type { Repository } from '../repository.js';
import type { SoundVerdict } from '../verdict.js';

export function newOutputOf(
  { target, contents, decided, rendered }: SoundVerdict,
  { options, readings }: Repository,
): NewOutput {
  const inputs = new Map(contents.inputs.map((input) => [input.path, input]));
  const nameOf = (path: string): string => inputs.get(path)?.outputPath ?? path;
  const unpatched = [...unpatchedFiles(contents.inventory)];
  const encodings = unpatched.flatMap(([path]) => {
    const encoding = inputs.get(path)?.encoding ?? 'utf-8';
    return encoding === 'utf-8' ? [] : [[nameOf(path), encoding] as const];
  });
  const isStream = contents.inputs.some(({ origin }) => origin === 'stdin');
  const marker: Marker = {
    version: 2,
    stateFile: target.stateFile.path === STDIN ? undefined : inRealFolder(target.stateFile.path),
    sources: isStream ? [] : target.paths.map(asSource),
    namespace: options.namespace || undefined,
    ...markedApps(decided),
    files: rendered.outcomes.map(({ path }) => nameOf(path)),
    builtFrom: builtFrom(contents, readings),
    charts: contents.inventory.charts,
    encodings: Object.fromEntries(encodings),
    unpatched: Object.fromEntries(unpatched.map(([path, documents]) => [nameOf(path), documents])),
  };
  const beforeRules = rendered.outcomes.map((file) => inputs.get(file.path) ?? file);
  return { inputs: contents.inputs, files: rendered.files, unpatched: beforeRules, marker };
}

/** For a plain folder that has lost its last manifest. Flux prunes that object only if its folder is still there. */
export function emptiedOutputOf(folder: string, { tree }: Repository): NewOutput | undefined {
  const source = tree().folders.get(folder);
  if (!source?.stateFile || source.kustomization) return undefined;
  const marker = { ...EMPTY_MARKER, stateFile: inRealFolder(source.stateFile), sources: [asSource(folder)] };
  return { inputs: [], files: [], unpatched: [], marker };
}

/** A path as a marker's `sources` hold it: absolute, and with a slash at the end of a folder. */
export function asSource(path: string): string {
  return isFolder(path) ? `${realLocation(path)}/` : inRealFolder(path);
}

/** Resolves the links in a file's folder. A file that is itself a link keeps its own name, since the link may change. */
export function inRealFolder(file: string): string {
  return join(realLocation(dirname(resolve(file))), basename(file));
}

function builtFrom({ inputs, chart }: Contents, readings: Readings): Marker['builtFrom'] {
  const entries = inputs.flatMap(({ origin, real }) =>
    origin === 'kustomize' && real ? readByKustomize(real, readings) : [],
  );
  if (chart) entries.push([`${realLocation(chart.folder)}/`, []]);
  return entries.length > 0 ? Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1))) : undefined;
}

/** The kustomizations, charts and files of manifests that a folder is built from, as a marker lists them. */
export function readByKustomize(folder: string, readings: Readings): [path: string, manifests: string[]][] {
  const { files, charts } = readings.overlayIn(folder);
  const ofFiles = files.flatMap((file): [string, string[]][] => {
    const isKustomization = KUSTOMIZATION_NAMES.includes(basename(file));
    if (!(isKustomization || MANIFEST_NAME.test(file)) || !isFile(file)) return [];
    const manifests = readings.objectsIn(realLocation(file)).map(manifestKey);
    return isKustomization || manifests.length > 0 ? [[inRealFolder(file), manifests]] : [];
  });
  return ofFiles.concat(charts.map((path) => [`${realLocation(path)}/`, []]));
}
