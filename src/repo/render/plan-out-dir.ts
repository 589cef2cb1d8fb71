import { join, relative } from 'node:path';
import { attempt, type Diagnostic, distinct, Failure, fail } from '../../base/diagnostics/diagnostic.js';
import { gitRoot } from '../../disk/git.js';
import { fromHere, isFolder, isInside, withSlashes } from '../../disk/paths.js';
import type { PendingWrites } from '../../disk/write/destination.js';
import { ownFiles, sourceFolderOf } from '../../output/io/folder.js';
import {
  type EarlierOutput,
  EMPTY_MARKER,
  markerIn,
  type NewOutput,
  prepareOutDir,
  readOutDir,
  type Subfolder,
  TOP,
} from '../../output/io/out-dir.js';
import type { OutputObject } from '../../output/removals.js';
import type { Repository } from '../repository.js';
import { isRendered, type Target } from '../target.js';
import { isSound, type Verdict } from '../verdict.js';
import { changesForFlux } from './flux-changes.js';
import { judgeMoves } from './judge-moves.js';
import { judgeRemovals, type OutDirChange, type Refusal } from './judge-removals.js';
import { asSource, inRealFolder, newOutputOf } from './new-output.js';
import { leakedSecrets } from './secrets.js';

export interface OutDirRequest {
  readonly outDir: string;
  readonly recursive?: boolean | undefined;
  /** Whether to write the subfolders that can be written, where others can't. */
  readonly keepGoing?: boolean | undefined;
  /** With `recursive`, whether the run is about a source folder. The output of any other stays as it is. */
  readonly covers?: ((folder: string) => boolean) | undefined;
}

export interface OutDirPlan {
  readonly pending: PendingWrites;
  /** The objects that leave, other than those that a rule drops. */
  readonly leaving: readonly OutputObject[];
  /** Why some subfolders stay as they are, under `keepGoing`. */
  readonly errors: readonly Diagnostic[];
}

/** Where below `--out-dir` a search puts a target. */
export function subfolderOf({ folder }: Pick<Target, 'folder'>, repository: Repository): Subfolder {
  return withSlashes(relative(repository.folder(), folder)) || TOP;
}

/** `verdicts` include those that fail. */
export async function planOutDir(
  repository: Repository,
  verdicts: readonly Verdict[],
  request: OutDirRequest,
): Promise<OutDirPlan> {
  const { outDir, recursive, keepGoing } = request;
  const outputs = new Map<Subfolder, NewOutput>();
  const failing = verdicts.filter((verdict) => !isSound(verdict)).map(({ target }) => target.name);
  const errors: Diagnostic[] = [];
  const judged = await repository.sideBySide(verdicts.filter(isSound), async (verdict) => {
    const subfolder = recursive ? subfolderOf(verdict.target, repository) : TOP;
    const [folder, output] = [join(outDir, subfolder), newOutputOf(verdict, repository)];
    const faults = [
      ...(await changesForFlux(verdict, folder, repository.readings)),
      ...(await leakedSecrets(verdict.contents, output.marker, folder, repository.readings)),
    ];
    return { verdict, subfolder, output, faults };
  });
  for (const { verdict, subfolder, output, faults } of judged) {
    if (faults.length === 0) outputs.set(subfolder, output);
    else failing.push(verdict.target.name);
    errors.push(...faults);
  }
  if (errors.length > 0 && !keepGoing) throw new Failure(distinct(errors));

  const sound = new Map(judged.map(({ subfolder, verdict }) => [subfolder, verdict]));
  const earlier = readOutDir(outDir, outputs.keys(), gitRoot(repository.folder()));
  const kept = await keptSubfolders(repository, earlier, outputs, request);
  if (recursive && !repository.options.allowRemoval) refuseOtherFolders(repository, earlier, outDir);
  if (recursive) addEmptiedSubfolders(repository, earlier, outputs, kept);
  const searched = recursive ? repository.roots().map(asSource) : markerIn(earlier, TOP)?.searched;

  // A subfolder that stays as it is can leave another's object with nowhere to move to, so this goes round again.
  for (;;) {
    const pending = attempt(() => prepareOutDir(outDir, earlier, outputs, { kept, searched }));
    const change = { repository, outDir, earlier, outputs, kept, failing };
    const { leaving, refusals } =
      pending instanceof Failure
        ? { leaving: [], refusals: pending.diagnostics.map((found) => blame(found, change)) }
        : await judgeRemovals(change, pending.changes);
    refusals.push(...(await judgeMoves(change, sound)));
    errors.push(...refusals.map(({ diagnostic }) => diagnostic));
    if (!(pending instanceof Failure) && refusals.length === 0)
      return { pending, leaving, errors: distinct(errors) };
    if (!keepGoing || refusals.some(({ subfolder }) => subfolder === undefined || kept.has(subfolder)))
      throw new Failure(distinct(errors));
    for (const { subfolder = TOP } of refusals) {
      outputs.delete(subfolder);
      if (earlier.has(subfolder)) kept.add(subfolder);
    }
  }
}

/** The subfolders that this run neither writes nor removes: their targets fail, are excluded by flag, or aren't asked for. */
async function keptSubfolders(
  repository: Repository,
  earlier: EarlierOutput,
  outputs: ReadonlyMap<Subfolder, NewOutput>,
  { recursive, covers = () => true }: OutDirRequest,
): Promise<Set<Subfolder>> {
  const unwritten = [...earlier.keys()].filter((subfolder) => !outputs.has(subfolder));
  if (!recursive) return new Set(unwritten);
  const base = repository.folder();
  const targets = new Set(
    repository
      .targets()
      .filter(isRendered)
      .map(({ folder }) => folder),
  );
  const holes = repository.options.exclude ? await repository.readings.holesAround(base) : [];
  const isInRepository = (folder: string): boolean =>
    isFolder(folder) || holes.some(({ path }) => isInside(folder, path));
  const stays = (folder: string): boolean =>
    targets.has(folder) || !covers(folder) || (repository.isExcluded()(folder) && isInRepository(folder));
  // The top has a marker even where it only lists the others.
  const top = markerIn(earlier, TOP);
  const isOnlyIndex = (subfolder: Subfolder): boolean =>
    subfolder === TOP && top !== undefined && !top.sources && ownFiles(top).length === 0;
  return new Set(unwritten.filter((subfolder) => !isOnlyIndex(subfolder) && stays(join(base, subfolder))));
}

/** After "render -R", a "render -R apps" would move rendered/apps/shop to rendered/shop, where no GitOps tool looks. */
function refuseOtherFolders(repository: Repository, earlier: EarlierOutput, outDir: string): void {
  for (const [subfolder, marker] of earlier) {
    const folder = marker instanceof Failure ? undefined : sourceFolderOf(marker);
    if (subfolder === TOP || !folder || subfolderOf({ folder }, repository) === subfolder) continue;
    if (!repository.everyTarget().some((target) => target.folder === folder)) continue;
    const cause = `this is the output of ${fromHere(folder)}, which this run would not write here`;
    const fix =
      'Name the folders that it was rendered from, or choose another --out-dir. If it is meant to go, add --allow-removal.';
    fail('output-conflict', cause, fix, { file: join(outDir, subfolder) });
  }
}

/** Flux prunes a target's last object only if the folder is still there. */
function addEmptiedSubfolders(
  repository: Repository,
  earlier: EarlierOutput,
  outputs: Map<Subfolder, NewOutput>,
  kept: ReadonlySet<Subfolder>,
): void {
  const base = repository.folder();
  for (const subfolder of earlier.keys()) {
    if (subfolder === TOP || outputs.has(subfolder) || kept.has(subfolder)) continue;
    const source = repository.tree().folders.get(join(base, subfolder));
    if (!source?.stateFile || source.kustomization) continue;
    const marker = {
      ...EMPTY_MARKER,
      stateFile: inRealFolder(source.stateFile),
      sources: [asSource(source.path)],
    };
    outputs.set(subfolder, { inputs: [], files: [], unpatched: [], marker });
  }
}

/** Puts a fault down to the deepest subfolder that holds its file. */
function blame(diagnostic: Diagnostic, { outDir, earlier, outputs }: OutDirChange): Refusal {
  const holders = [...earlier.keys(), ...outputs.keys()].filter((each) =>
    isInside(join(outDir, each), diagnostic.file ?? '/'),
  );
  return {
    subfolder: holders.sort((a, b) => join(outDir, a).length - join(outDir, b).length).at(-1),
    diagnostic,
  };
}
