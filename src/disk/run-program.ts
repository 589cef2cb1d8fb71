import type { ExecFileException, ExecFileOptions } from 'node:child_process';
import { promisify } from 'node:util';
import { LIMITS } from '../yaml/limits.js';

export type Ran =
  | { readonly outcome: 'done'; readonly stdout: string }
  | { readonly outcome: 'failed'; readonly said: string }
  | { readonly outcome: 'not-installed' };

/** Runs one of the user's programs, with no shell and no stdin. */
export async function runProgram(
  program: string,
  args: readonly string[],
  options: Pick<ExecFileOptions, 'cwd' | 'env'> = {},
): Promise<Ran> {
  const { execFile } = await import('node:child_process');
  if (args.some((arg) => arg.includes('\0'))) return { outcome: 'failed', said: 'an argument holds a NUL' };
  const running = promisify(execFile)(program, args, { ...options, maxBuffer: LIMITS.fileBytes });
  running.child.stdin?.end();
  return running.then(({ stdout }) => ({ outcome: 'done', stdout }), failureOf);
}

/** Node.js gives a text as the code where it couldn't run the program, and a number where the program failed. */
function failureOf({ code, signal, message, stderr = '' }: ExecFileException): Ran {
  if (code === 'ENOENT') return { outcome: 'not-installed' };
  const said = typeof code === 'string' ? message : stderr.trim() || `it ended with ${signal ?? code}`;
  return { outcome: 'failed', said };
}
