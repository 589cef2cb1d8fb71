// Compares a new output with the earlier one, and refuses each object that would leave it unasked.
import { basename, join } from 'node:path';
import { type Diagnostic, error, fail } from '../../base/diagnostics/diagnostic.js';
import { someOf } from '../../base/diagnostics/wording.js';
import { groupBy } from '../../base/values.js';
import { fromHere, isFile, isInside, realLocation } from '../../disk/paths.js';
import { MARKER } from '../../disk/read/folder-marks.js';
import { BUILT_FILE } from '../../disk/read/inputs.js';
import { readTextFile } from '../../disk/read/text-file.js';
import type { FileChange } from '../../disk/write/destination.js';
import { describeObject } from '../../manifests/names.js';
import { ownFiles, sourceFolderOf } from '../../output/io/folder.js';
import { type OutDir, type Subfolder, TOP } from '../../output/io/out-dir.js';
import type { Marker } from '../../output/marker.js';
import { builtObjectsIn, leavers, type OutputObject } from '../../output/removals.js';
import type { TextFile } from '../../yaml/document.js';
import { appliersOf, describeApplier, mayBeApplied } from '../appliers.js';
import { partialCheckout } from '../partial-checkout.js';
import type { Repository } from '../repository.js';
import { UnrenderedSources } from './unrendered.js';

export interface Refusal {
  /** The subfolder that has to stay as it is. Undefined if all have to. */
  readonly subfolder: Subfolder | undefined;
  readonly diagnostic: Diagnostic;
}

/** With its absolute file in the output. */
type ObjectInFile = OutputObject & { readonly subfolder: Subfolder; readonly file: string };

const OVERRULE = 'If it is meant to go, add --allow-removal.';

/** `failing` are the names of the targets that fail. */
export async function judgeRemovals(
  subfolders: OutDir,
  changes: readonly FileChange[],
  failing: readonly string[],
  repository: Repository,
): Promise<{ leaving: OutputObject[]; refusals: Refusal[] }> {
  const [before, after] = changingObjects(subfolders, changes);
  const leaving = leavers(before, after);
  if (repository.options.allowRemoval) return { leaving, refusals: [] };
  const holes = await repository.readings.holesAround(repository.folder());
  const outDir = realLocation(subfolders[0].path);
  const lacking = holes.find(({ path }) => basename(path) === MARKER && isInside(outDir, path));
  if (lacking) {
    const diagnostic = partialCheckout(lacking, 'the earlier output is incomplete');
    return { leaving, refusals: [{ subfolder: undefined, diagnostic }] };
  }
  const refusals = unappliedMoves(repository, before, after);
  if (leaving.length === 0) return { leaving, refusals };

  const unrendered = await unrenderedAfter(subfolders, repository);
  const objectionTo = async (leaver: ObjectInFile): Promise<Diagnostic | undefined> => {
    const [{ folder, subfolder }, [hole]] = [leaver, holes];
    const loss = `${describeObject(leaver)} would leave ${folder}`;
    if (failing.length > 0) {
      const cause = `${loss}, and may have moved to a target that fails: ${someOf(failing)}`;
      return error('stranded-app', cause, `Mend that first. ${OVERRULE}`, { file: folder });
    }
    if (hole) return partialCheckout(hole, `${loss} though it may be in there`);
    const last = lastMarker(subfolder, repository);
    const home = await unrendered.stillHolding(leaver, last, subfolder.next?.marker);
    if (home === undefined) return undefined;
    const { sources = [] } = last;
    if (sources.some((source) => isInside(source, home)) && !isInside(repository.folder(), home)) {
      const cause = `${loss}, which was rendered from ${sources.map(fromHere).join(' ')}`;
      const fix = `Render that, or choose another --out-dir. ${OVERRULE}`;
      return error('output-conflict', cause, fix, { file: fromHere(home) });
    }
    const cause = `${loss}, though it is still here, where nothing renders it`;
    const fix = `Get it rendered: "kpark init FOLDER" adds a target, and a kustomization has to list its files. If it is only a namesake, exclude it. ${OVERRULE}`;
    return error('stranded-app', cause, fix, { file: fromHere(home) });
  };
  // kpark drops Helm's hooks for a deletion or a rollback from every build, so one leaves though its template is still there.
  for (const leaver of leaving.filter(({ isUndoHook }) => !isUndoHook)) {
    const diagnostic = await objectionTo(leaver);
    if (diagnostic) refusals.push({ subfolder: leaver.subfolder, diagnostic });
  }
  return { leaving, refusals };
}

/** After "render -R", a "render -R apps" would move rendered/apps/shop to rendered/shop, where no GitOps tool looks. */
export function refuseOtherFolder({ name, path, last }: Subfolder, repository: Repository): void {
  const folder = sourceFolderOf(last);
  if (name === TOP || !folder || join(repository.folder(), name) === folder) return;
  if (!repository.everyTarget().some((target) => target.folder === folder)) return;
  const cause = `this is the output of ${fromHere(folder)}, which this run would not write here`;
  const fix = `Give -R the same folders as the earlier render, or none if that had none. Or choose another --out-dir. ${OVERRULE}`;
  fail('output-conflict', cause, fix, { file: path });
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
    const file = fromHere(arrived[0].file);
    return appliersOf(tree(), left.file).map((applied) => {
      const cause = `${name} would move here, where nothing applies it, and so leave ${describeApplier(applied)}`;
      const fix = `Have Flux or Argo CD apply its new folder first. ${OVERRULE}`;
      return { subfolder: left.subfolder, diagnostic: error('stranded-app', cause, fix, { file }) };
    });
  });
}

/** `after` is taken before any rule, so what a rule drops is no leaver. Only folders that change are parsed. */
function changingObjects(
  subfolders: OutDir,
  changes: readonly FileChange[],
): [before: ObjectInFile[], after: ObjectInFile[]] {
  const actions = new Map(changes.map(({ path, action }) => [path, action]));
  const isReplaced = (file: string): boolean => actions.has(file) && actions.get(file) !== 'create';
  const filesIn = ({ path, last }: Subfolder): string[] => ownFiles(last).map((name) => join(path, name));
  if (!subfolders.flatMap(filesIn).some(isReplaced)) return [[], []];

  const [before, after]: [ObjectInFile[][], ObjectInFile[][]] = [[], []];
  for (const subfolder of subfolders) {
    const { path: folder, next, isKept } = subfolder;
    if (isKept || ![join(folder, MARKER), ...filesIn(subfolder)].some((file) => actions.has(file))) continue;
    const objectsIn = (text: TextFile, path: string): ObjectInFile[] => {
      const file = realLocation(path);
      return builtObjectsIn(text).map((object) => ({ ...object, subfolder, folder, file }));
    };
    for (const file of filesIn(subfolder).filter(isFile)) before.push(objectsIn(readTextFile(file), file));
    for (const [at, text] of next?.unpatched.entries() ?? [])
      after.push(objectsIn(text, join(folder, next?.marker.files[at] ?? '')));
  }
  return [before.flat(), after.flat()];
}

async function unrenderedAfter(subfolders: OutDir, repository: Repository): Promise<UnrenderedSources> {
  const ours = new Set(subfolders.map(({ path }) => realLocation(path)));
  const others = (await repository.outputs().all()).filter(({ folder }) => !ours.has(folder));
  const markers = [
    ...others.map(({ marker }) => marker),
    ...subfolders.flatMap((each) => (each.isKept ? lastMarker(each, repository) : (each.next?.marker ?? []))),
  ];
  const written = subfolders.flatMap(({ path, last }) =>
    last.files.map((name) => join(realLocation(path), name)),
  );
  return new UnrenderedSources(repository, markers, new Set(written));
}

/** A marker of version 1, or of a copied folder, doesn't name its source. That is taken to be what this run would write there. */
function lastMarker({ name, last }: Subfolder, repository: Repository): Marker {
  if (last.sources) return last;
  const source = `${join(repository.folder(), name)}/`;
  return { ...last, sources: [source], builtFrom: last.files.includes(BUILT_FILE) ? {} : undefined };
}
