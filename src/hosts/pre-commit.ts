import { type Diagnostic, error } from '../base/diagnostics/diagnostic.js';
import { listFiles } from '../disk/git.js';

/**
 * pre-commit hides unstaged changes from a hook, but not untracked files. Without this check, a second
 * try would find a new output file already written, pass, and commit without it.
 */
export async function findUntrackedOutput(outDir: string): Promise<Diagnostic[]> {
  const untracked = await listFiles('.', '--others', '--exclude-standard', '--', `:(literal)${outDir}`);
  return untracked.map((file) =>
    error('untracked-output', 'the commit lacks this file', 'Stage it with "git add".', { file }),
  );
}
