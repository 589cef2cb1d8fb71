// The whole of a render: which targets it judges, and what it then writes, keeps and removes.
import { dirname, join, relative } from 'node:path';
import { attempt, type Diagnostic, distinct, error, Failure } from '../../base/diagnostics/diagnostic.js';
import { gitRoot } from '../../disk/git.js';
import { isFolder, isInside, withSlashes } from '../../disk/paths.js';
import { hasMarker, MARKER } from '../../disk/read/folder-marks.js';
import { carryOut, type FileChange, type PendingWrites } from '../../disk/write/destination.js';
import { prepareInPlace } from '../../disk/write/in-place.js';
import { exclusively } from '../../disk/write/lock.js';
import { ownFiles } from '../../output/io/folder.js';
import { EMPTY_MARKER, prepareOutDir, readOutDir, type Subfolder, TOP } from '../../output/io/out-dir.js';
import type { OutputObject } from '../../output/removals.js';
import { judgeAll, type Verdicts } from '../judge-all.js';
import { unrenderedTargets } from '../passed-over.js';
import type { Repository } from '../repository.js';
import { isRendered, type Target } from '../target.js';
import { isSound, type SoundVerdict, type Verdict } from '../verdict.js';
import { changesForFlux } from './flux-changes.js';
import { judgeMoves } from './judge-moves.js';
import { judgeRemovals, type Refusal, refuseOtherFolder } from './judge-removals.js';
import { asSource, emptiedOutputOf, newOutputOf } from './new-output.js';
import { leakedSecrets } from './secrets.js';

/** What one render into `--out-dir` is asked to do. */
export interface OutDirRequest {
  readonly repository: Repository;
  readonly outDir: string;
  readonly recursive?: boolean | undefined;
  /** Whether to write the subfolders that can be written, where others can't. */
  readonly keepGoing?: boolean | undefined;
  /** Whether to write nothing. */
  readonly check?: boolean | undefined;
  /** With `recursive`, whether the run is about a source folder. The output of any other stays as it is. */
  readonly covers?: ((folder: string) => boolean) | undefined;
}

export interface OutDirPlan extends PendingWrites {
  /** The objects that leave, other than those that a rule drops. */
  readonly leaving: readonly OutputObject[];
  /** Errors only under `keepGoing`, where they say why some subfolders stay as they are. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Where a shared state file has no `targets`, only the folders that the output already has are deployed. */
export async function judgeForOutDir(request: OutDirRequest): Promise<Verdicts> {
  const { repository, outDir, recursive, covers = () => true } = request;
  if (!recursive) return judgeAll(repository);
  // The rule for removals tells whether the last targets were deleted or have only lost their state files.
  if (hasMarker(outDir) && repository.stateFiles().length === 0 && !repository.targets().some(isRendered))
    return { verdicts: [], diagnostics: [] };
  const isUnlisted = ({ isUndeclared, folder }: Target): boolean =>
    isUndeclared === true && !hasMarker(join(outDir, subfolderOf(folder, repository)));
  const isWanted = (target: Target): boolean => covers(target.folder) && !isUnlisted(target);
  const { verdicts, diagnostics } = await judgeAll(repository, true, isWanted);
  const unlisted = repository.targets().filter((each) => covers(each.folder) && isUnlisted(each));
  const errors = unlisted.map(({ name, stateFile }) => {
    const cause = `${stateFile.path} has no spec.targets, which would say whether this folder is deployed`;
    const fix = `To deploy it, run "kpark init ${name}". If the output already has all that is deployed, run "kpark init".`;
    return error('unlisted-target', cause, fix, { file: name });
  });
  return { verdicts, diagnostics: [...diagnostics, ...errors] };
}

/**
 * The source folders whose output still has a marker of version 1, or all of them if no output has a later one.
 * Undefined if there is none.
 */
export function foldersToUpgrade(repository: Repository, outDir: string): OutDirRequest['covers'] {
  const names = repository.targets().map(({ folder }) => subfolderOf(folder, repository));
  const marked = readOutDir(outDir, names).filter(({ last }) => last !== EMPTY_MARKER);
  const old = marked.flatMap(({ name, last }) => (last.version === 1 ? join(repository.folder(), name) : []));
  return old.length === 0 ? undefined : (folder) => old.length === marked.length || old.includes(folder);
}

export function writeOutDir(request: OutDirRequest, verdicts: readonly Verdict[]): Promise<OutDirPlan> {
  const { repository, outDir, recursive, check } = request;
  const write = async (): Promise<OutDirPlan> => {
    const plan = await planOutDir(request, verdicts);
    if (!check) carryOut(plan);
    const targets = recursive ? repository.targets().filter(({ leftOut }) => leftOut !== 'unlisted') : [];
    return { ...plan, diagnostics: [...unrenderedTargets(targets), ...plan.diagnostics] };
  };
  // What is written depends on the markers, so no other render may change them meanwhile.
  return check ? write() : exclusively([join(outDir, MARKER)], write);
}

/** Without `inPlace` nothing is written, and the changes are those that a render would make to its input. */
export function writeOverInput(
  { target, contents: { inputs }, rendered }: SoundVerdict,
  inPlace = false,
  isCheck = false,
): readonly FileChange[] {
  if (!inPlace)
    return rendered.outcomes
      .filter(({ pieces }) => pieces.some(({ before, after }) => before.text !== after))
      .map(({ path }) => ({ path, action: 'update' }));
  const [first = '.'] = target.paths;
  const home = isFolder(first) ? first : dirname(inputs[0]?.path ?? first);
  const pending = prepareInPlace(inputs, rendered, home);
  if (!isCheck) carryOut(pending);
  return pending.changes;
}

/** Writes nothing. `verdicts` include those that fail. */
export async function planOutDir(request: OutDirRequest, verdicts: readonly Verdict[]): Promise<OutDirPlan> {
  const { repository, outDir, recursive, keepGoing } = request;
  const judged = await repository.sideBySide(verdicts.filter(isSound), async (verdict) => {
    const name = recursive ? subfolderOf(verdict.target.folder, repository) : TOP;
    const [folder, output] = [join(outDir, name), newOutputOf(verdict, repository)];
    const faults = [
      ...(await changesForFlux(verdict, folder, repository.readings)),
      ...(await leakedSecrets(verdict.contents, output.marker, folder, repository.readings)),
    ];
    return { verdict, name, output, faults };
  });
  const errors = judged.flatMap(({ faults }) => faults);
  if (errors.length > 0 && !keepGoing) throw new Failure(distinct(errors));
  const passed = new Map(judged.filter(({ faults }) => faults.length === 0).map((each) => [each.name, each]));
  const sound = new Set<Verdict>([...passed.values()].map(({ verdict }) => verdict));
  const failing = verdicts.filter((verdict) => !sound.has(verdict)).map(({ target }) => target.name);

  const subfolders = readOutDir(outDir, passed.keys(), gitRoot(repository.folder()));
  for (const each of subfolders) {
    if (recursive && !repository.options.allowRemoval) refuseOtherFolder(each, repository);
    if (passed.has(each.name)) each.next = passed.get(each.name)?.output;
    else if (await stays(each, request)) each.isKept = true;
    else if (each.name !== TOP) each.next = emptiedOutputOf(join(repository.folder(), each.name), repository);
  }
  const searched = recursive ? repository.roots().map(asSource) : subfolders[0].last.searched;

  // A subfolder that stays as it is can leave another's object with nowhere to move to, so this goes round again.
  for (;;) {
    const pending = attempt(() => prepareOutDir(subfolders, searched));
    const { leaving, refusals } =
      pending instanceof Failure
        ? { leaving: [], refusals: pending.diagnostics.map((found) => blame(found, subfolders)) }
        : await judgeRemovals(subfolders, pending.changes, failing, repository);
    refusals.push(...(await judgeMoves(subfolders, (name) => passed.get(name)?.verdict, repository)));
    errors.push(...refusals.map(({ diagnostic }) => diagnostic));
    if (!(pending instanceof Failure) && refusals.length === 0)
      return { ...pending, leaving, diagnostics: distinct(errors) };
    for (const subfolder of new Set(refusals.map(({ subfolder }) => subfolder))) {
      if (!keepGoing || !subfolder || subfolder.isKept) throw new Failure(distinct(errors));
      subfolder.next = undefined;
      subfolder.isKept = hasMarker(subfolder.path);
    }
  }
}

/** Where below `--out-dir` a search puts a source folder. */
function subfolderOf(folder: string, repository: Repository): string {
  return withSlashes(relative(repository.folder(), folder)) || TOP;
}

/** A subfolder that gets no output stays as it is if its target fails, is excluded by flag, or isn't asked for. */
async function stays({ name, last }: Subfolder, request: OutDirRequest): Promise<boolean> {
  const { repository, recursive, covers = () => true } = request;
  if (!recursive) return true;
  // The top has a marker even where it only lists the others.
  if (name === TOP && !last.sources && ownFiles(last).length === 0) return false;
  const source = join(repository.folder(), name);
  if (!covers(source) || repository.targets().some((each) => each.folder === source && isRendered(each)))
    return true;
  if (!repository.isExcluded()(source)) return false;
  const holes = await repository.readings.holesAround(repository.folder());
  return isFolder(source) || holes.some(({ path }) => isInside(source, path));
}

/** Puts a fault down to the deepest subfolder that holds its file. */
function blame(diagnostic: Diagnostic, subfolders: readonly Subfolder[]): Refusal {
  const holdsIt = ({ path, next }: Subfolder): boolean =>
    isInside(path, diagnostic.file ?? '/') && (next !== undefined || hasMarker(path));
  return { subfolder: subfolders.findLast(holdsIt), diagnostic };
}
