// The marker makes a folder kpark's output. It says what the folder was rendered from, and which files kpark may replace.

import { fail } from '../base/diagnostics/diagnostic.js';
import { parseJson } from '../base/json.js';
import { nameOf, namespaceOf } from '../base/kube/object.js';
import { isEmpty, isList, isMap } from '../base/values.js';
import type { App } from '../kinds/app.js';
import type { AppDecision } from '../kinds/kind.js';
import type { Charts } from '../render/charts.js';
import type { Decided } from '../render/decide.js';
import { goesBySchedule, stopOf } from '../render/lost-stops.js';
import { appKey } from '../state/rules/rule.js';
import { type TextFile, withoutBom } from '../yaml/document.js';
import { sidesOf } from './conflicts.js';
import type { Unpatched } from './unpatched.js';

/** A folder's path ends in a slash. Version 1 has `files` alone. */
export interface Marker {
  readonly version: 1 | 2;
  /**
   * The folder's own path, which shows a copy for what it is. Every other path but those in `files` counts from
   * the same folder. A folder outside the repository has none, and its paths count from the top of the repository.
   */
  readonly path?: string | undefined;
  /** The folders that `render -R` searched. Only the top of its output has them. */
  readonly searched?: readonly string[] | undefined;
  readonly stateFile?: string | undefined;
  /** The files, folders and globs that were rendered. None for stdin. */
  readonly sources?: readonly string[] | undefined;
  /** From `--namespace`. */
  readonly namespace?: string | undefined;
  readonly held?: readonly string[] | undefined;
  /** The apps that nothing but a schedule stops. */
  readonly scheduled?: readonly string[] | undefined;
  /** From the folder. They include the files that a rule leaves out for now, and the markers further down. */
  readonly files: readonly string[];
  readonly builtFrom?: BuiltFrom | undefined;
  /** What the charts of its HelmReleases make, so that a switch sees what the render saw. */
  readonly charts?: Charts | undefined;
  /** Of the files in `unpatched` that aren't in UTF-8. */
  readonly encodings?: Readonly<Record<string, 'utf-16le' | 'utf-16be'>> | undefined;
  /** By output file, the text that a switch starts from. */
  readonly unpatched?: Readonly<Record<string, Unpatched>> | undefined;
}

/** The files that kustomize read, each with the kinds and names of its manifests, and the charts. */
export type BuiltFrom = Readonly<Record<string, readonly string[]>>;

type Test = (value: unknown) => boolean;

const isText: Test = (value) => typeof value === 'string';
const listOf = (test: Test) => (value: unknown) => isList(value) && value.every(test);
const mapOf = (test: Test) => (value: unknown) => isMap(value) && Object.values(value).every(test);

/** In the order of the file. */
const FIELDS: Readonly<Record<keyof Marker, Test>> = {
  version: (value) => value === 1 || value === 2,
  path: isText,
  searched: listOf(isText),
  stateFile: isText,
  sources: listOf(isText),
  namespace: isText,
  held: listOf(isText),
  scheduled: listOf(isText),
  files: listOf(isPlainRelativePath),
  builtFrom: mapOf(listOf(isText)),
  charts: mapOf(listOf(isMap)),
  encodings: mapOf((value) => value === 'utf-16le' || value === 'utf-16be'),
  unpatched: mapOf(listOf((document) => isText(document) || listOf(isText)(document))),
};

export function formatMarker(marker: Marker): string {
  const sorted: Marker = { ...marker, files: [...new Set(marker.files)].sort() };
  const fields = (Object.keys(FIELDS) as (keyof Marker)[])
    .map((field) => [field, sorted[field]] as const)
    .filter(([field, value = null]) => field === 'files' || !isEmpty(value));
  return `${JSON.stringify(Object.fromEntries(fields), null, 2)}\n`;
}

/** Where a merge has left a conflict, what either branch wrote is kpark's. Only a render can settle the rest. */
export function parseMarker({ path, text }: TextFile): { marker: Marker; isInConflict: boolean } {
  const [ours, theirs] = sidesOf(text).map((side = '') => parseSide(side, path)) as [Marker, Marker?];
  if (!theirs) return { marker: ours, isInConflict: false };
  const marker = {
    ...ours,
    files: [...new Set([...ours.files, ...theirs.files])],
    builtFrom: { ...theirs.builtFrom, ...ours.builtFrom },
  };
  return { marker, isInConflict: true };
}

/** The same marker, with each of its paths outside the folder converted. */
export function withPaths(marker: Marker, convert: (path: string) => string): Marker {
  const { searched, stateFile, sources, builtFrom } = marker;
  const keepingSlash = (path: string): string => convert(path) + (path.endsWith('/') ? '/' : '');
  return {
    ...marker,
    searched: searched?.map(keepingSlash),
    stateFile: stateFile && convert(stateFile),
    sources: sources?.map(keepingSlash),
    builtFrom:
      builtFrom &&
      Object.fromEntries(Object.entries(builtFrom).map(([path, all]) => [keepingSlash(path), all])),
  };
}

export function markedApps({ appDecisions, state }: Decided): { held: string[]; scheduled: string[] } {
  const keysOf = (test: (app: App) => boolean): string[] =>
    [...new Set(appDecisions.filter(({ app }) => test(app)).map(markerKey))].sort();
  return { held: keysOf((app) => stopOf(app, state) === 'held'), scheduled: keysOf(goesBySchedule) };
}

/** An app as a marker lists it. The namespace is the manifest's own, which no edit of the state file can change. */
export function markerKey({ kind, manifest: { data } }: Pick<AppDecision, 'kind' | 'manifest'>): string {
  return appKey({ kind: kind.name, name: nameOf(data), namespace: namespaceOf(data) });
}

function parseSide(text: string, file: string): Marker {
  const data = parseJson(withoutBom(text));
  if (isMarker(data)) return data;
  const fix = 'Restore it from Git, upgrade kpark, or delete the rendered files along with it.';
  return fail('output-conflict', 'this marker is damaged, or was written by a newer kpark', fix, { file });
}

function isMarker(data: unknown): data is Marker {
  if (!isMap(data) || !('version' in data && 'files' in data)) return false;
  return Object.entries(FIELDS).every(([field, test]) => !(field in data) || test(data[field]));
}

function isPlainRelativePath(path: unknown): boolean {
  return (
    typeof path === 'string' &&
    path.split(/[\\/]/).every((part) => !['', '.', '..'].includes(part) && !part.includes('\0'))
  );
}
