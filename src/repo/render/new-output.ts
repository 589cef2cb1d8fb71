// What a render puts into an output folder for one target: its files, and the marker that says where they came from.
import { basename, dirname, join, resolve } from 'node:path';
import { isFile, isFolder, realLocation } from '../../disk/paths.js';
import { KUSTOMIZATION_NAMES } from '../../disk/read/folder-marks.js';
import { STDIN } from '../../disk/read/text-file.js';
import { MANIFEST_NAME } from '../../disk/read/walk.js';
import type { NewOutput } from '../../output/io/out-dir.js';
import { markedApps } from '../../output/marked-apps.js';
import type { Marker } from '../../output/marker.js';
import { manifestKey } from '../../output/removals.js';
import { unpatchedFiles } from '../../output/unpatched.js';
import { sourcesNamedBy, withBases } from '../build/kustomization.js';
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
  return {
    inputs: contents.inputs,
    files: rendered.files,
    unpatched: rendered.outcomes.map((file) => inputs.get(file.path) ?? file),
    marker,
  };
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
  const overlays = inputs.flatMap(({ origin, real }) => (origin === 'kustomize' && real ? real : []));
  const entries = Object.entries(readByKustomize(overlays, readings));
  if (chart) entries.push([`${realLocation(chart.folder)}/`, []]);
  return entries.length > 0 ? Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1))) : undefined;
}

/** The kustomizations, charts and files of manifests that these folders are built from, as a marker lists them. */
export function readByKustomize(folders: readonly string[], readings: Readings): Record<string, string[]> {
  const kustomizations = folders.flatMap((folder) => [
    ...withBases(folder, readings.kustomizationIn).values(),
  ]);
  const { files, charts } = sourcesNamedBy(kustomizations);
  const isKustomization = (file: string): boolean => KUSTOMIZATION_NAMES.includes(basename(file));
  return Object.fromEntries([
    ...charts.map((path) => [`${realLocation(path)}/`, []]),
    ...files
      .filter((file) => (MANIFEST_NAME.test(file) || isKustomization(file)) && isFile(file))
      .map((file) => [inRealFolder(file), readings.objectsIn(realLocation(file)).map(manifestKey)] as const)
      .filter(([file, manifests]) => manifests.length > 0 || isKustomization(file)),
  ]);
}
