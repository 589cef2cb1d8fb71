// An output folder on the disk: its marker, with absolute paths, and its files.
import { existsSync, lstatSync } from 'node:fs';
import { dirname, join, posix, relative, resolve } from 'node:path';
import { fail } from '../../base/diagnostics/diagnostic.js';
import { gitRoot } from '../../disk/git.js';
import { commonFolder, fromHere, isInside, realLocation, withSlashes } from '../../disk/paths.js';
import { hasMarker, MARKER } from '../../disk/read/folder-marks.js';
import { folderOf } from '../../disk/read/inputs.js';
import { type EncodedFile, readTextFile } from '../../disk/read/text-file.js';
import { onDisk } from '../../disk/system-error.js';
import type { Write } from '../../disk/write/atomic.js';
import type { TextFile } from '../../yaml/document.js';
import { formatMarker, type Marker, parseMarker, withPaths } from '../marker.js';
import type { OutputText } from '../switch.js';
import { unpatch } from '../unpatched.js';

export interface OutputFolder {
  /** Absolute, with symbolic links resolved. */
  readonly folder: string;
  /** If the folder was copied from elsewhere, this has only its `files`. */
  readonly marker: Marker;
  readonly isInConflict: boolean;
}

/**
 * The marker of an output outside its repository has no `path`, and its paths count from `top`, that repository's top
 * folder. Without `top`, such an output counts as a copy.
 */
export function readOutputFolder(given: string, top?: string): OutputFolder {
  const folder = realLocation(given);
  const { marker, isInConflict } = parseMarker(readTextFile(fromHere(join(folder, MARKER))));
  const anchor = marker.path === undefined ? top : resolve(folder, relative(marker.path, '.'));
  if (anchor === undefined || (marker.path !== undefined && resolve(anchor, marker.path) !== folder))
    return { folder, isInConflict, marker: { version: marker.version, files: marker.files } };
  return { folder, isInConflict, marker: withPaths(marker, (path) => resolve(anchor, path)) };
}

/**
 * `marker` has absolute paths. They are written from the nearest folder that holds the output and all that it is
 * rendered from, so that every clone has the same marker, and a project can move as a whole.
 */
export function markerWrite(folder: string, marker: Marker): Write {
  const { searched = [], sources = [], stateFile } = marker;
  const origins = [...searched, ...sources, ...(stateFile ? [stateFile] : [])].map(folderOfSource);
  const [real, top] = [realLocation(folder), origins[0] && gitRoot(origins[0])];
  const isOutside = top && !isInside(top, real);
  const anchor = isOutside ? top : commonFolder([real, ...origins]);
  const fromAnchor = (path: string): string => withSlashes(relative(anchor, path)) || '.';
  const path = isOutside || origins.length === 0 ? undefined : fromAnchor(real);
  const text = formatMarker({ ...withPaths(marker, fromAnchor), path });
  return { path: locatorIn(folder)(MARKER), content: Buffer.from(text) };
}

/** This folder, and those below it that `render -R` wrote. */
export function withNested({ folder, marker }: OutputFolder): string[] {
  const nested = marker.files.filter(isNestedMarker).map((name) => join(folder, posix.dirname(name)));
  return [folder, ...nested.filter(hasMarker)];
}

export function isNestedMarker(name: string): boolean {
  return name.endsWith(`/${MARKER}`);
}

export function ownFiles({ files }: Marker): string[] {
  return files.filter((name) => !isNestedMarker(name));
}

/** The folder that the output was rendered from, if it was just one folder. */
export function sourceFolderOf({ sources: [first, second] = [] }: Marker): string | undefined {
  return first?.endsWith('/') && second === undefined ? resolve(first) : undefined;
}

/** The files that an output of plain manifests has copies of. */
export function mirroredFiles(marker: Marker): string[] {
  if (!marker.sources || marker.builtFrom) return [];
  const base = commonFolder(marker.sources.map(folderOfSource));
  return ownFiles(marker).map((name) => join(base, name));
}

export function readOutputText({ folder, marker, isInConflict }: OutputFolder): OutputText<EncodedFile> {
  const shown = fromHere(folder);
  if (isInConflict)
    fail('render-needed', 'this marker has a merge conflict', 'Render again.', { file: join(shown, MARKER) });
  const [locate, kept] = [locatorIn(shown), new Map(Object.entries(marker.unpatched ?? {}))];
  const [present, unpatched]: [EncodedFile[], TextFile[]] = [[], []];
  for (const name of ownFiles(marker)) {
    const [path, documents] = [locate(name), kept.get(name)];
    // A rule may have left the file out, or Git may ignore it, so that only the clone that rendered it has it.
    const missing: EncodedFile = { path, text: '', encoding: marker.encodings?.[name] ?? 'utf-8' };
    const file = existsSync(path) ? readTextFile(path) : missing;
    present.push(file);
    unpatched.push(documents ? unpatch(file, documents) : file);
  }
  return { ...marker, present, unpatched };
}

/** Gives the path of a file in the folder, unless a link would take a write elsewhere. */
export function locatorIn(folder: string): (name: string) => string {
  const realFolder = realLocation(folder);
  return (name) => {
    const file = join(folder, name);
    const isLink = onDisk('write', file, () => lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink());
    if (!isLink && realLocation(dirname(file)) === dirname(join(realFolder, name))) return file;
    const cause = 'a symbolic link is in the way of this output file';
    return fail('unsafe-path', cause, 'Remove the link.', { file });
  };
}

function folderOfSource(path: string): string {
  return path.endsWith('/') ? path : folderOf(path);
}
