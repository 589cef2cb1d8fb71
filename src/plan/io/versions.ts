// A repository at a revision and as it stands, each in a folder where it can be built.

import { copyFileSync, cpSync, existsSync, lstatSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type Diagnostic, fail, warning } from '../../base/diagnostics/diagnostic.js';
import { memoized } from '../../base/memo.js';
import { askGit, git, holesIn, ignoredIn, listFiles } from '../../disk/git.js';
import { fromHere, isFile, realLocation } from '../../disk/paths.js';
import { isTooLarge, readBytes } from '../../disk/read/text-file.js';
import { onDisk } from '../../disk/system-error.js';
import { isDeclaredAlike, linkLocalChart } from './downloaded-charts.js';

export interface Versions {
  readonly work: string;
  /** Git writes it out meanwhile. */
  readonly base: Promise<Base>;
}

interface Base {
  readonly top: string;
  /** The files that differ in the work tree, from the top. */
  readonly changed: readonly string[];
}

const SUBMODULES = '.gitmodules';
const VERIFY = ['rev-parse', '--verify', '--quiet', '--end-of-options'];
const READ_TREE = ['-c', 'core.splitIndex=false', 'read-tree'];
const SUBMODULE_ENTRY = /(?<=^|\0)160000 (\w+) 0\t([^\0]+)/g;
const DOWNLOADED_CHARTS = ['--others', '--ignored', '--exclude-standard', '--', ':(glob)**/charts/*.tgz'];
/** What `git ls-files -t` begins a line with. */
const TAG = { any: '', untracked: '?', sparse: 'S' };
const MERGE_BASE = /\.\.\.(?:HEAD)?$/;

/** As for `git diff`, three dots after a revision mean the commit at which this branch left it. */
export async function baseCommit(
  root: string,
  revision: string,
): Promise<{ commit: string; warnings: Diagnostic[] }> {
  const name = revision.replace(MERGE_BASE, '');
  const commit = await askGit(root, [...VERIFY, `${name}^{commit}`]);
  const fetch = 'In CI, fetch it first: a shallow clone has only one commit.';
  if (commit === undefined) {
    // If Git can't read the repository at all, this says why.
    await git(root, ['rev-parse', '--git-dir']);
    fail('bad-revision', `Git has no commit "${name}"`, `Check the name. ${fetch}`);
  }
  const mergeBase = await askGit(root, ['merge-base', commit, 'HEAD']);
  if (name !== revision) {
    if (mergeBase) return { commit: mergeBase, warnings: [] };
    fail('bad-revision', `Git has no commit that "${name}" and HEAD share`, fetch);
  }
  if (mergeBase === undefined || mergeBase === commit) return { commit, warnings: [] };
  const cause = `${name} has commits that this branch lacks, and the plan shows them as undone`;
  const fix = `To see only this branch's changes, use --base ${name}...`;
  return { commit, warnings: [warning('not-an-ancestor', cause, fix)] };
}

/** Gives `use` the two versions, and removes any copy afterwards. `root` is the top of the work tree. */
export async function withVersions<T>(
  root: string,
  commit: string,
  use: (versions: Versions) => Promise<T>,
): Promise<T> {
  const scratch = realLocation(onDisk('write', tmpdir(), () => mkdtempSync(join(tmpdir(), 'kpark-'))));
  // A Helm release's default name is its folder's, and the search for a state file ends at `.git`.
  const [baseCopy, workCopy] = [join(scratch, 'base', basename(root)), join(scratch, 'work', basename(root))];
  for (const top of [baseCopy, workCopy]) mkdirSync(join(top, '.git'), { recursive: true });
  const env = { ...process.env, GIT_INDEX_FILE: join(scratch, 'index'), GIT_LFS_SKIP_SMUDGE: '1' };
  let base: Promise<Base> | undefined;
  try {
    const [tagged, ignored, edited, buildsWrite] = await Promise.all([
      listFiles(root, '-t', '--cached', '--others', '--exclude-standard'),
      ignoredIn(root),
      git(root, ['diff-index', '--name-only', '-z', commit, '--']),
      askGit(root, ['grep', '--untracked', '-lFw', 'enableHelm']),
      git(root, [...READ_TREE, commit], env),
    ]);
    const pathsTagged = (tag: string): string[] =>
      tagged.filter((line) => line.startsWith(tag)).map((line) => line.slice(2));
    // The work tree itself will do, as in CI, unless it holds more or less than a commit would, or a build writes to it.
    const isAsCommitted = ignored.size === 0 && (await holesIn(root)).length === 0;
    const work = isAsCommitted && !buildsWrite ? root : workCopy;
    const charts = ignored.size > 0 ? await listFiles(root, ...DOWNLOADED_CHARTS) : [];
    const copy = copier(root);

    base = checkOut(root, baseCopy, env).then((chartsInSubmodules) => {
      // What a sparse checkout lacks has not been deleted.
      for (const path of pathsTagged(TAG.sparse))
        if (!existsSync(join(root, path))) rmSync(join(baseCopy, path), { force: true, recursive: true });
      // Without the version of a chart that it asks for, the revision fails to build, and the plan says so.
      for (const path of [...charts, ...chartsInSubmodules])
        if (!linkLocalChart(path, baseCopy) && isDeclaredAlike(path, baseCopy, work)) copy(path, baseCopy);
      rmSync(join(baseCopy, SUBMODULES), { force: true });
      // Git also lists a file that was only touched.
      const listed = [...edited.split('\0').filter(Boolean), ...pathsTagged(TAG.untracked)];
      const changed = listed.filter((path) => !isSameFile(join(baseCopy, path), join(root, path)));
      return { top: baseCopy, changed };
    });
    // After a turn of the event loop, Git is at work.
    await setImmediate();
    // Both copies may lack the same submodules, which is not the change's doing.
    const files = pathsTagged(TAG.any).filter((path) => path !== SUBMODULES);
    if (work !== root) for (const path of files) copy(path, work);
    for (const path of charts) if (!linkLocalChart(path, work)) copy(path, work);
    return await use({ work, base });
  } finally {
    await base?.catch(() => {});
    rmSync(scratch, { recursive: true, force: true });
  }
}

/**
 * Writes the index that `env` names into the folder `copy`, with its own versions of the submodules that the work tree has.
 * Returns the downloaded charts in those submodules, from `top`.
 */
async function checkOut(top: string, copy: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const [staged] = await Promise.all([
    git(top, ['ls-files', '--stage', '-z'], env),
    git(top, ['checkout-index', '--all', `--prefix=${copy}/`], env),
  ]);
  const charts: string[] = [];
  for (const [, pinned = '', path = ''] of staged.matchAll(SUBMODULE_ENTRY)) {
    const submodule = join(top, path);
    if (!existsSync(join(submodule, '.git'))) continue;
    if ((await askGit(submodule, ['cat-file', '-e', pinned])) === undefined) {
      const fix = 'Fetch it there: a shallow clone has only one commit.';
      fail('bad-revision', `this submodule lacks its earlier commit ${pinned}`, fix, {
        file: fromHere(submodule),
      });
    }
    mkdirSync(join(copy, path, '.git'), { recursive: true });
    await git(submodule, [...READ_TREE, pinned], env);
    const nested = await checkOut(submodule, join(copy, path), env);
    for (const chart of [...nested, ...(await listFiles(submodule, ...DOWNLOADED_CHARTS))])
      charts.push(join(path, chart));
  }
  return charts;
}

/** Copies a path of the work tree into a copy, if it is there. */
function copier(root: string): (path: string, copy: string) => void {
  const makeFolder = memoized((folder: string) => mkdirSync(folder, { recursive: true }));
  return (path, copy) => {
    const [from, to] = [join(root, path), join(copy, path)];
    onDisk('read', from, () => {
      const stats = lstatSync(from, { throwIfNoEntry: false });
      if (stats) makeFolder(dirname(to));
      if (stats?.isFile()) copyFileSync(from, to);
      else if (stats) cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    });
  };
}

function isSameFile(...paths: [string, string]): boolean {
  const isComparable = (path: string): boolean =>
    isFile(path) && !lstatSync(path).isSymbolicLink() && !isTooLarge(path);
  return paths.every(isComparable) && readBytes(paths[0]).equals(readBytes(paths[1]));
}
