// Compares a new output with the earlier one, and refuses each object that would leave it unasked.

import { basename, join } from 'node:path';
import { type Diagnostic, error } from '../../base/diagnostics/diagnostic.js';
import { someOf } from '../../base/diagnostics/wording.js';
import { groupBy } from '../../base/values.js';
import { fromHere, isFile, isInside, realLocation } from '../../disk/paths.js';
import { MARKER } from '../../disk/read/folder-marks.js';
import { BUILT_FILE } from '../../disk/read/inputs.js';
import { readTextFile } from '../../disk/read/text-file.js';
import type { FileChange } from '../../disk/write/destination.js';
import { describeObject } from '../../manifests/names.js';
import { ownFiles } from '../../output/io/folder.js';
import {
  type EarlierOutput,
  EMPTY_MARKER,
  markerIn,
  type NewOutput,
  type Subfolder,
} from '../../output/io/out-dir.js';
import type { Marker } from '../../output/marker.js';
import { builtObjectsIn, leavers, type OutputObject } from '../../output/removals.js';
import type { TextFile } from '../../yaml/document.js';
import { appliersOf, describeApplier, mayBeApplied } from '../appliers.js';
import { partialCheckout } from '../partial-checkout.js';
import type { Repository } from '../repository.js';
import { UnrenderedSources } from './unrendered.js';

/** What one render would do to its `--out-dir`. */
export interface OutDirChange {
  readonly repository: Repository;
  readonly outDir: string;
  readonly earlier: EarlierOutput;
  readonly outputs: ReadonlyMap<Subfolder, NewOutput>;
  /** The subfolders that stay as they are. */
  readonly kept: ReadonlySet<Subfolder>;
  /** The names of the targets that fail. */
  readonly failing: readonly string[];
}

export interface Refusal {
  /** The subfolder that has to stay as it is. Undefined if all have to. */
  readonly subfolder: Subfolder | undefined;
  readonly diagnostic: Diagnostic;
}

/** With its absolute file in the output. */
type ObjectInFile = OutputObject & { readonly file: string };

const OVERRULE = 'If it is meant to go, add --allow-removal.';

/** The subfolders that the render writes or removes. */
export function rewrittenSubfolders({ earlier, outputs, kept }: OutDirChange): Subfolder[] {
  return [...new Set([...earlier.keys(), ...outputs.keys()])].filter((subfolder) => !kept.has(subfolder));
}

export async function judgeRemovals(
  change: OutDirChange,
  fileChanges: readonly FileChange[],
): Promise<{ leaving: OutputObject[]; refusals: Refusal[] }> {
  const { repository, outDir, outputs, failing } = change;
  const [before, after] = changingObjects(change, fileChanges);
  const leaving = leavers(before, after);
  if (repository.options.allowRemoval) return { leaving, refusals: [] };
  const holes = await repository.readings.holesAround(repository.folder());
  const lacking = holes.find(({ path }) => basename(path) === MARKER && isInside(realLocation(outDir), path));
  if (lacking) {
    const diagnostic = partialCheckout(lacking, 'the earlier output is incomplete');
    return { leaving, refusals: [{ subfolder: undefined, diagnostic }] };
  }
  const refusals = unappliedMoves(repository, before, after);
  if (leaving.length === 0) return { leaving, refusals };

  const unrendered = await unrenderedAfter(change);
  const objectionTo = async (leaver: OutputObject): Promise<Diagnostic | undefined> => {
    const [folder, [hole]] = [join(outDir, leaver.folder), holes];
    const loss = `${describeObject(leaver)} would leave ${folder}`;
    if (failing.length > 0) {
      const cause = `${loss}, and may have moved to a target that fails: ${someOf(failing)}`;
      return error('stranded-app', cause, `Mend that first. ${OVERRULE}`, { file: folder });
    }
    if (hole) return partialCheckout(hole, `${loss} though it may be in there`);
    const [last, next] = [lastMarker(change, leaver.folder), outputs.get(leaver.folder)?.marker];
    const home = await unrendered.stillHolding(leaver, last, next);
    if (home === undefined) return undefined;
    const { sources = [] } = last;
    if (sources.some((source) => isInside(source, home)) && !isInside(repository.folder(), home)) {
      const cause = `${loss}, which was rendered from ${sources.map(fromHere).join(' ')}`;
      return error('output-conflict', cause, `Render that, or choose another --out-dir. ${OVERRULE}`, {
        file: fromHere(home),
      });
    }
    const fix = `Get it rendered: "kpark init FOLDER" adds a target, and a kustomization has to list its files. If it is only a namesake, exclude it. ${OVERRULE}`;
    return error('stranded-app', `${loss}, though it is still here, where nothing renders it`, fix, {
      file: fromHere(home),
    });
  };
  // kpark drops Helm's hooks for a deletion or a rollback from every build, so one leaves though its template is still there.
  for (const leaver of leaving.filter(({ isUndoHook }) => !isUndoHook)) {
    const diagnostic = await objectionTo(leaver);
    if (diagnostic) refusals.push({ subfolder: leaver.folder, diagnostic });
  }
  return { leaving, refusals };
}

/** To a GitOps tool, an object that moves out of what it applies is gone. */
function unappliedMoves(
  { tree }: Repository,
  before: readonly ObjectInFile[],
  after: readonly ObjectInFile[],
): Refusal[] {
  const [was, is] = [groupBy(before, describeObject), groupBy(after, describeObject)];
  const notIn = (others: readonly ObjectInFile[]) => (object: ObjectInFile) =>
    !others.some(({ file }) => file === object.file);
  return [...was].flatMap(([name, earlier]) => {
    const later: ObjectInFile[] = is.get(name) ?? [];
    const [left, arrived] = [earlier.find(notIn(later)), later.filter(notIn(earlier))];
    if (!left || !arrived[0] || arrived.some(({ file }) => mayBeApplied(tree(), file))) return [];
    return appliersOf(tree(), left.file).map((applied) => {
      const cause = `${name} would move here, where nothing applies it, and so leave ${describeApplier(applied)}`;
      const fix = `Have Flux or Argo CD apply its new folder first. ${OVERRULE}`;
      return {
        subfolder: left.folder,
        diagnostic: error('stranded-app', cause, fix, { file: fromHere(arrived[0]?.file ?? '') }),
      };
    });
  });
}

/** `after` is taken before any rule, so what a rule drops is no leaver. Only folders that change are parsed. */
function changingObjects(
  change: OutDirChange,
  changes: readonly FileChange[],
): [before: ObjectInFile[], after: ObjectInFile[]] {
  const { outDir, earlier, outputs } = change;
  const actions = new Map(changes.map(({ path, action }) => [path, action]));
  const isReplaced = (file: string): boolean => actions.has(file) && actions.get(file) !== 'create';
  const filesIn = (folder: Subfolder): string[] =>
    ownFiles(markerIn(earlier, folder) ?? EMPTY_MARKER).map((name) => join(outDir, folder, name));
  if (![...earlier.keys()].flatMap(filesIn).some(isReplaced)) return [[], []];
  const written = rewrittenSubfolders(change).filter((folder) =>
    [join(outDir, folder, MARKER), ...filesIn(folder)].some((file) => actions.has(file)),
  );
  const objectsIn = (folder: Subfolder, text: TextFile, path: string): ObjectInFile[] => {
    const file = realLocation(path);
    return builtObjectsIn(text).map((object) => ({ ...object, folder, file }));
  };
  return [
    written.flatMap((folder) =>
      filesIn(folder)
        .filter(isFile)
        .flatMap((file) => objectsIn(folder, readTextFile(file), file)),
    ),
    written.flatMap((folder) => {
      const { unpatched = [], marker = EMPTY_MARKER } = outputs.get(folder) ?? {};
      return unpatched.flatMap((text, at) =>
        objectsIn(folder, text, join(outDir, folder, marker.files[at] ?? '')),
      );
    }),
  ];
}

async function unrenderedAfter(change: OutDirChange): Promise<UnrenderedSources> {
  const { repository, outDir, earlier, outputs, kept } = change;
  const folders = new Map(
    [...earlier.keys(), ...outputs.keys()].map((each) => [realLocation(join(outDir, each)), each]),
  );
  const markers = [
    ...(await repository.outputs().all())
      .filter(({ folder }) => !folders.has(folder))
      .map(({ marker }) => marker),
    ...[...kept].map((subfolder) => lastMarker(change, subfolder)),
    ...[...outputs.values()].map(({ marker }) => marker),
  ];
  const written = [...folders].flatMap(([folder, each]) =>
    lastMarker(change, each).files.map((name) => join(folder, name)),
  );
  return new UnrenderedSources(repository, markers, new Set(written));
}

/** A marker of version 1, or of a copied folder, doesn't name its source. That is taken to be what this run would write there. */
function lastMarker({ repository, earlier }: OutDirChange, subfolder: Subfolder): Marker {
  const marker = markerIn(earlier, subfolder) ?? EMPTY_MARKER;
  if (marker.sources) return marker;
  const source = `${join(repository.folder(), subfolder)}/`;
  return { ...marker, sources: [source], builtFrom: marker.files.includes(BUILT_FILE) ? {} : undefined };
}
