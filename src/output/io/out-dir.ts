// Writing a render into an output folder. Only files that a marker lists are replaced or removed.
import { existsSync } from 'node:fs';
import { basename, dirname, join, posix, relative } from 'node:path';
import { attempt, Failure, fail } from '../../base/diagnostics/diagnostic.js';
import { isInside, realLocation, withSlashes } from '../../disk/paths.js';
import { hasMarker, isHidden, MARKER } from '../../disk/read/folder-marks.js';
import type { Input } from '../../disk/read/inputs.js';
import { roughText } from '../../disk/read/text-file.js';
import { MANIFEST_NAME, pathsIn } from '../../disk/read/walk.js';
import { removeFile, type Write, writeFiles } from '../../disk/write/atomic.js';
import { modeOfCopy, onlyChanging, type PendingWrites, writeOf } from '../../disk/write/destination.js';
import { describeObject, objectsNamedIn } from '../../manifests/names.js';
import type { TextFile } from '../../yaml/document.js';
import type { Marker } from '../marker.js';
import { isNestedMarker, locatorIn, markerWrite, ownFiles, readOutputFolder } from './folder.js';

export const TOP = '.';
export const EMPTY_MARKER: Marker = { version: 2, files: [] };

/** What a render puts into one subfolder. */
export interface NewOutput {
  readonly inputs: readonly Input[];
  readonly files: readonly TextFile[];
  /** The files before any rule, and with those that a rule leaves out, in the order of the marker's `files`. */
  readonly unpatched: readonly TextFile[];
  readonly marker: Marker;
}

/** A folder that has a marker, or may get one. A render writes its `next`, keeps it as it is, or else removes it. */
export interface Subfolder {
  /** From `--out-dir`, which is itself `TOP`. */
  readonly name: string;
  readonly path: string;
  /** `EMPTY_MARKER` if it has none yet, or that is `unreadable`. */
  readonly last: Marker;
  readonly unreadable?: Failure;
  next?: NewOutput | undefined;
  isKept?: boolean;
}

/** Each subfolder comes before those in it. */
export type OutDir = readonly [top: Subfolder, ...nested: Subfolder[]];

/** `more` are the names of subfolders that the top may not list yet. `root` is the repository's. */
export function readOutDir(outDir: string, more: Iterable<string>, root?: string): OutDir {
  const locate = locatorIn(outDir);
  const read = (name: string): Subfolder => {
    const blank = { name, path: join(outDir, name), last: EMPTY_MARKER };
    if (!hasMarker(blank.path)) return blank;
    const found = attempt(() => readOutputFolder(dirname(locate(markerOf(blank))), root));
    return found instanceof Failure ? { ...blank, unreadable: found } : { ...blank, last: found.marker };
  };
  const top = read(TOP);
  if (top.unreadable) throw top.unreadable;
  const listed = top.last.files.filter(isNestedMarker).map(posix.dirname);
  const names = new Set([...listed.filter((name) => hasMarker(join(outDir, name))), ...more]);
  names.delete(TOP);
  return [top, ...[...names].sort().map(read)];
}

/** Works out the writes and removals that give each subfolder its fate. */
export function prepareOutDir(subfolders: OutDir, searched: Marker['searched']): PendingWrites {
  const [top, ...nested] = subfolders;
  const locate = locatorIn(top.path);
  const replaced = subfolders.filter(({ isKept }) => !isKept);
  for (const { unreadable } of replaced) if (unreadable) throw unreadable;
  const listed = new Set(
    replaced.flatMap(({ name, last }) => ownFiles(last).map((file) => posix.join(name, file))),
  );
  const files = fileWrites(subfolders, listed);

  const nestedMarkers = nested.filter(({ next, isKept }) => next || isKept).map(markerOf);
  const wanted = new Set([...files.keys(), MARKER, ...nestedMarkers]);
  const stale = [...listed, ...replaced.filter(({ path }) => hasMarker(path)).map(markerOf)]
    .filter((name) => !wanted.has(name))
    .map(locate)
    .filter((path) => existsSync(path));

  const markerFor = (subfolder: Subfolder): Marker => {
    const own = subfolder.next?.marker ?? (subfolder.isKept ? subfolder.last : EMPTY_MARKER);
    if (subfolder !== top) return own;
    const files = [...ownFiles(own), ...nestedMarkers];
    return { ...own, searched: own.version === 1 ? undefined : searched, files };
  };
  const marked = [...new Set([...subfolders.filter(({ next }) => next), top])];
  const markerWrites = (listsStale = false): Write[] =>
    marked.flatMap((each) => changeOfMarker(each, markerFor(each), listsStale ? each.last.files : []));
  const [final, changing] = [markerWrites(), onlyChanging([...files.values()])];
  return {
    changes: [
      ...changing.changes,
      ...stale.map((path) => ({ path, action: 'remove' }) as const),
      ...onlyChanging(final).changes,
    ],
    // Until the stale files are gone the markers list them too, so that a killed run forgets none.
    writes: [...(stale.length > 0 ? markerWrites(true) : final), ...changing.writes],
    covers: [...changing.covers, ...[MARKER, ...nestedMarkers].map(locate)],
    finish() {
      for (const path of stale) removeFile(path, top.path);
      if (stale.length > 0) writeFiles(markerWrites());
    },
  };
}

function changeOfMarker({ path, next }: Subfolder, marker: Marker, moreFiles: readonly string[]): Write[] {
  const write = markerWrite(path, { ...marker, files: [...marker.files, ...moreFiles] });
  // Where Git checks files out with CRLF, a marker gets them at the ends of its own lines and of those that it quotes.
  const withLf = (text: string): string => text.replace(/\r|\\r(?=",?\r?$)/gm, '');
  if (withLf(roughText(write.path)) === withLf(String(write.content))) return [];
  // A marker has the text of its apps, so it is no more readable than they are.
  const mode = (next?.inputs ?? []).reduce((mode, input) => mode & (modeOfCopy(input) ?? mode), 0o666);
  return [{ ...write, mode }];
}

/** By each file's path from `--out-dir`, as in `listed`. */
function fileWrites(subfolders: OutDir, listed: ReadonlySet<string>): Map<string, Write> {
  const outDir = subfolders[0].path;
  const [locate, realOutDir] = [locatorIn(outDir), realLocation(outDir)];
  const writes = new Map<string, Write>();
  for (const { name: subfolder, path, next } of subfolders) {
    if (!next) continue;
    const sources = new Map(next.inputs.map((input) => [input.path, input]));
    for (const file of next.files) {
      const source = sources.get(file.path);
      if (source?.real !== undefined && isInside(realOutDir, source.real)) {
        const fix = 'Choose another --out-dir, or use --in-place.';
        refuse('this input is inside the output folder', fix, source.path);
      }
      const name = posix.join(subfolder, source?.outputPath ?? file.path);
      const write = writeOf(locate(name), file, source);
      if (writes.has(name)) refuse('two inputs would be written to this file', 'Rename one.', write.path);
      writes.set(name, write);
    }
    const foreign = next.marker.files
      .map((name) => posix.join(subfolder, name))
      .find((name) => !listed.has(name) && existsSync(locate(name)));
    if (foreign !== undefined) {
      const fix = 'Move or delete it, or choose another --out-dir.';
      refuse('kpark did not write this file, and will not replace it', fix, locate(foreign));
    }
    refuseTwins(path, next, (file) => !listed.has(withSlashes(relative(outDir, file))));
  }
  return writes;
}

/** A GitOps tool applies all that is in the folder, so a foreign file may not have one of the output's objects too. */
function refuseTwins(folder: string, { files }: NewOutput, isForeign: (file: string) => boolean): void {
  const paths = pathsIn(folder, (below) => !isHidden(basename(below)) && !hasMarker(below));
  const strays = paths.filter((path) => MANIFEST_NAME.test(path) && isForeign(path));
  if (strays.length === 0) return;
  const own = new Set(files.flatMap(objectsNamedIn).map(describeObject));
  for (const path of strays) {
    const twin = objectsNamedIn({ path, text: roughText(path) })
      .map(describeObject)
      .find((each) => own.has(each));
    const cause = `kpark did not write this file, and the output has its ${twin} too`;
    if (twin) refuse(cause, 'Delete it, and end whatever writes it.', path);
  }
}

function markerOf({ name }: Subfolder): string {
  return posix.join(name, MARKER);
}

function refuse(cause: string, fix: string, file: string): never {
  return fail('output-conflict', cause, fix, { file });
}
