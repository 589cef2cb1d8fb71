// Writing a render into an output folder. Only files that a marker lists are replaced or removed.

import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { attempt, Failure, fail } from '../../base/diagnostics/diagnostic.js';
import { isFolder, isInside, realLocation } from '../../disk/paths.js';
import { hasMarker, isHidden, MARKER } from '../../disk/read/folder-marks.js';
import type { Input } from '../../disk/read/inputs.js';
import { roughText } from '../../disk/read/text-file.js';
import { entriesOf, MANIFEST_NAME } from '../../disk/read/walk.js';
import { removeFile, type Write, writeFiles } from '../../disk/write/atomic.js';
import {
  type FileChange,
  modeOfCopy,
  onlyChanging,
  type PendingWrites,
  writeOf,
} from '../../disk/write/destination.js';
import { describeObject, objectsNamedIn } from '../../manifests/names.js';
import type { TextFile } from '../../yaml/document.js';
import type { Marker } from '../marker.js';
import { isNestedMarker, locatorIn, markerWrite, ownFiles, readOutputFolder } from './folder.js';

/** A folder with a marker, as a path from `--out-dir`. That folder itself is `.`. */
export type Subfolder = string;
export const TOP: Subfolder = '.';

export const EMPTY_MARKER: Marker = { version: 2, files: [] };

/** What a render puts into one subfolder. */
export interface NewOutput {
  readonly inputs: readonly Input[];
  readonly files: readonly TextFile[];
  /** The files before any rule, and with those that a rule leaves out, in the order of the marker's `files`. */
  readonly unpatched: readonly TextFile[];
  readonly marker: Marker;
}

/** Each subfolder's marker, or why it can't be read. */
export type EarlierOutput = ReadonlyMap<Subfolder, Marker | Failure>;

/** `more` are subfolders that the top may not list yet. `top` is the repository's. */
export function readOutDir(outDir: string, more: Iterable<Subfolder>, top?: string): EarlierOutput {
  const locate = locatorIn(outDir);
  const read = (subfolder: Subfolder): Marker =>
    readOutputFolder(posix.dirname(locate(markerOf(subfolder))), top).marker;
  const first = hasMarker(outDir) ? read(TOP) : undefined;
  const nested = new Set([...(first?.files ?? []).filter(isNestedMarker).map(posix.dirname), ...more]);
  const others = [...nested].filter((each) => each !== TOP && hasMarker(join(outDir, each)));
  const earlier = new Map(others.map((each) => [each, attempt(() => read(each))]));
  return first ? earlier.set(TOP, first) : earlier;
}

/** Undefined if the subfolder has none, or it can't be read. */
export function markerIn(earlier: EarlierOutput, subfolder: Subfolder): Marker | undefined {
  const marker = earlier.get(subfolder);
  return marker instanceof Failure ? undefined : marker;
}

/** Writes each output into its subfolder, and removes every other subfolder but those that are `kept`. */
export function prepareOutDir(
  outDir: string,
  earlier: EarlierOutput,
  outputs: ReadonlyMap<Subfolder, NewOutput>,
  { kept, searched }: { readonly kept: ReadonlySet<Subfolder>; readonly searched: Marker['searched'] },
): PendingWrites {
  const locate = locatorIn(outDir);
  const markerBefore = (subfolder: Subfolder): Marker => {
    const marker = earlier.get(subfolder) ?? EMPTY_MARKER;
    if (marker instanceof Failure) throw marker;
    return marker;
  };
  const replaced = [...earlier.keys()].filter((subfolder) => !kept.has(subfolder));
  const listed = new Set(
    replaced.flatMap((each) => ownFiles(markerBefore(each)).map((name) => posix.join(each, name))),
  );
  const files = fileWrites(outDir, outputs, listed);

  const nested = [...outputs.keys(), ...kept].filter((subfolder) => subfolder !== TOP);
  const top = outputs.get(TOP)?.marker ?? (kept.has(TOP) ? markerBefore(TOP) : EMPTY_MARKER);
  const markers = new Map([...outputs].map(([subfolder, { marker }]) => [subfolder, marker])).set(TOP, {
    ...top,
    searched: top.version === 1 ? undefined : searched,
    files: [...ownFiles(top), ...nested.map(markerOf)],
  });
  const wanted = new Set([...files.keys(), ...[TOP, ...nested].map(markerOf)]);
  const stale = [...listed, ...replaced.map(markerOf)]
    .filter((name) => !wanted.has(name))
    .map(locate)
    .filter((path) => existsSync(path));

  const markerWrites = (filesOf: (subfolder: Subfolder) => readonly string[]): Write[] =>
    [...markers]
      .map(([subfolder, marker]) => ({
        ...markerWrite(join(outDir, subfolder), {
          ...marker,
          files: [...marker.files, ...filesOf(subfolder)],
        }),
        // A marker has the text of its apps, so it is no more readable than they are.
        mode: (outputs.get(subfolder)?.inputs ?? []).reduce(
          (mode, input) => mode & (modeOfCopy(input) ?? mode),
          0o666,
        ),
      }))
      .filter(
        ({ path, content }) =>
          withoutCarriageReturns(roughText(path)) !== withoutCarriageReturns(String(content)),
      );
  const [final, changing] = [markerWrites(() => []), onlyChanging([...files.values()])];
  // Until the stale files are gone the markers list them too, so that a killed run forgets none.
  const first = stale.length > 0 ? markerWrites((subfolder) => markerBefore(subfolder).files) : final;
  return {
    changes: [
      ...changing.changes,
      ...stale.map((path): FileChange => ({ path, action: 'remove' })),
      ...onlyChanging(final).changes,
    ],
    writes: [...first, ...changing.writes],
    covers: [...changing.covers, ...[TOP, ...nested].map((subfolder) => locate(markerOf(subfolder)))],
    finish() {
      for (const path of stale) removeFile(path, outDir);
      if (stale.length > 0) writeFiles(markerWrites(() => []));
    },
  };
}

/** By each file's path from `outDir`. */
function fileWrites(
  outDir: string,
  outputs: ReadonlyMap<Subfolder, NewOutput>,
  listed: ReadonlySet<string>,
): Map<string, Write> {
  const [locate, realOutDir] = [locatorIn(outDir), realLocation(outDir)];
  const writes = new Map<string, Write>();
  for (const [subfolder, { inputs, files, marker }] of outputs) {
    const sources = new Map(inputs.map((input) => [input.path, input]));
    for (const file of files) {
      const source = sources.get(file.path);
      if (source?.real !== undefined && isInside(realOutDir, source.real))
        refuse(
          'this input is inside the output folder',
          'Choose another --out-dir, or use --in-place.',
          source,
        );
      const name = posix.join(subfolder, source?.outputPath ?? file.path);
      const write = writeOf(locate(name), file, source);
      if (writes.has(name)) refuse('two inputs would be written to this file', 'Rename one.', write);
      writes.set(name, write);
    }
    const foreign = marker.files
      .map((name) => posix.join(subfolder, name))
      .find((name) => !listed.has(name) && existsSync(locate(name)));
    if (foreign !== undefined) {
      const fix = 'Move or delete it, or choose another --out-dir.';
      refuse('kpark did not write this file, and will not replace it', fix, { path: locate(foreign) });
    }
    const strays = manifestsIn(outDir, subfolder).filter((name) => !listed.has(name));
    const own = new Set(strays.length > 0 ? files.flatMap(objectsNamedIn).map(describeObject) : []);
    for (const path of strays.map((name) => join(outDir, name))) {
      const twin = objectsNamedIn({ path, text: roughText(path) })
        .map(describeObject)
        .find((each) => own.has(each));
      if (twin)
        refuse(
          `kpark did not write this file, and the output has its ${twin} too`,
          'Delete it, and end whatever writes it.',
          { path },
        );
    }
  }
  return writes;
}

/** From `outDir`, and without those of other outputs. */
function manifestsIn(outDir: string, folder: string): string[] {
  if (!isFolder(join(outDir, folder))) return [];
  return entriesOf(join(outDir, folder)).flatMap((entry) => {
    const name = posix.join(folder, entry.name);
    if (!entry.isDirectory()) return MANIFEST_NAME.test(name) ? name : [];
    return isHidden(entry.name) || hasMarker(join(outDir, name)) ? [] : manifestsIn(outDir, name);
  });
}

function markerOf(subfolder: Subfolder): string {
  return posix.join(subfolder, MARKER);
}

/** Where Git checks files out with CRLF, a marker gets them at the ends of its own lines and of those that it quotes. */
function withoutCarriageReturns(marker: string): string {
  return marker.replace(/\r|\\r(?=",?\r?$)/gm, '');
}

function refuse(cause: string, fix: string, { path }: { readonly path: string }): never {
  return fail('output-conflict', cause, fix, { file: path });
}
