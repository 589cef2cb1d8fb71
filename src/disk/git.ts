// What Git knows of the folders on the disk.
import { existsSync, readdirSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fail } from '../base/diagnostics/diagnostic.js';
import { isFile, isFolder, isInside, isSameLocation, realLocation, upwardsFrom } from './paths.js';
import { runProgram } from './run-program.js';

/** Something that the repository has, and this checkout lacks. */
export interface Hole {
  /** Absolute. */
  readonly path: string;
  readonly cause: 'sparse checkout' | 'submodule';
}

/** In the output of `git config --list -z`. */
const SUBMODULE_PATH = /(?<=^|\0)submodule\.[^\n\0]*\.path\n([^\0]*)/g;
/** In the output of `git ls-files -zvs`, a file that is marked skip-worktree or assume-unchanged. */
const OVERLOOKED = /(?<=^|\0)[Ssh] \d+ (\w+) \d\t([^\0]+)/g;
const NOT_CHECKED_OUT = 'S ';

export function gitRoot(folder: string): string | undefined {
  return upwardsFrom(folder).find((above) => existsSync(join(above, '.git')));
}

export async function git(cwd: string, args: readonly string[], env?: NodeJS.ProcessEnv): Promise<string> {
  const ran = await runProgram('git', args, { cwd, env });
  if (ran.outcome === 'done') return ran.stdout;
  if (ran.outcome === 'not-installed') fail('cannot-read', 'git is not on PATH', 'Install it.');
  const cause = `git failed: ${ran.said.replace(/\s+/g, ' ')}`;
  return fail('cannot-read', cause, 'Correct what it reports.', { file: cwd });
}

/** For a question to which failure is an answer. Undefined if Git fails. */
export async function askGit(cwd: string, args: readonly string[]): Promise<string | undefined> {
  return (await git(cwd, args).catch(() => undefined))?.trim();
}

/** `askGit`, for a caller that can't wait. */
export function askGitNow(cwd: string, args: readonly string[]): string | undefined {
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const asked = spawnSync('git', args, { cwd, encoding: 'utf8' });
  return asked.status === 0 ? asked.stdout.trimEnd() : undefined;
}

export async function listFiles(top: string, ...args: string[]): Promise<string[]> {
  return (await git(top, ['ls-files', '-z', ...args])).split('\0').filter((entry) => entry !== '');
}

/** The files and folders that Git ignores and doesn't track, and the files whose edits it overlooks, as absolute paths. */
export async function ignoredIn(top: string): Promise<Set<string>> {
  // The copy that `plan` makes has no repository, and no ignored file either.
  if (!existsSync(gitPath(top, 'objects'))) return new Set();
  // A commit hook has these set for the repository around a submodule.
  const env = { ...process.env, GIT_DIR: undefined, GIT_INDEX_FILE: undefined };
  const [listed, tracked] = await Promise.all([
    git(top, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'], env),
    git(top, ['ls-files', '-zvs'], env),
  ]);
  const ignored = new Set(listed.split('\0').flatMap((entry) => (entry ? resolve(top, entry) : [])));
  for (const [, hash, name = ''] of tracked.matchAll(OVERLOOKED)) {
    const file = resolve(top, name);
    if (isFile(file) && (await git(top, ['hash-object', file], env)).trim() !== hash) ignored.add(file);
  }
  return ignored;
}

/** Whether Git tracks a path, or doesn't ignore it. The path needn't exist yet. Where Git can't tell, the answer is yes. */
export async function wouldCommit(top: string, path: string): Promise<boolean> {
  return (await askGit(top, ['check-ignore', '--quiet', '--', path])) === undefined;
}

/** Whether `git worktree add` made this folder, from the repository around it. */
export function isOtherWorkTree(folder: string): boolean {
  const around = gitRoot(dirname(resolve(folder)));
  return around !== undefined && isSameLocation(gitPath(folder, 'config'), gitPath(around, 'config'));
}

/** The submodules that are empty, and the files that a sparse checkout leaves out. */
export async function holesIn(top: string): Promise<Hole[]> {
  const holes = (await sparseFiles(top)).map((path): Hole => ({ path, cause: 'sparse checkout' }));
  for (const path of await submodulesIn(top)) {
    // A repository's author writes .gitmodules, and could name a link that leads out of the repository.
    if (!isInside(top, path) || !isInside(realLocation(top), realLocation(path))) continue;
    if (!isFolder(path) || isSameLocation(path, top)) continue;
    const isEmpty = readdirSync(path).every((name) => name === '.git');
    holes.push(...(isEmpty ? [{ path, cause: 'submodule' } as const] : await holesIn(path)));
  }
  return holes;
}

async function sparseFiles(top: string): Promise<string[]> {
  if (!existsSync(gitPath(top, 'info/sparse-checkout'))) return [];
  return (await listFiles(top, '-t'))
    .filter((entry) => entry.startsWith(NOT_CHECKED_OUT))
    .map((entry) => join(top, entry.slice(NOT_CHECKED_OUT.length)))
    .filter((path) => !existsSync(path));
}

async function submodulesIn(top: string): Promise<string[]> {
  if (!isFile(join(top, '.gitmodules'))) return [];
  // Git needs no repository for this, and the copy that Argo CD sends has none.
  const env = { ...process.env, GIT_DIR: devNull };
  const settings = await git(top, ['config', '--file=.gitmodules', '--list', '-z'], env);
  return [...settings.matchAll(SUBMODULE_PATH)].map(([, path = '']) => resolve(top, path));
}

/** Where Git keeps one of its own files. Only a submodule or a linked work tree, whose `.git` is a file, has to ask. */
function gitPath(top: string, name: string): string {
  const usual = join(top, '.git', name);
  if (!isFile(join(top, '.git'))) return usual;
  return resolve(top, askGitNow(top, ['--git-dir=.git', 'rev-parse', '--git-path', name]) ?? usual);
}
