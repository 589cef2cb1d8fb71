import { existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { attempt } from '../../base/diagnostics/diagnostic.js';
import { realLocation } from '../paths.js';
import { roughText } from '../read/text-file.js';
import { errorCode, onDisk } from '../system-error.js';
import { removeEmptyFolders } from './atomic.js';
import { isOtherRun } from './temporary.js';

/** An older lock was left by a process that was killed. An id may since have gone to another process. */
const ABANDONED_AFTER_MS = { holderUnknown: 3000, holderMayRun: 120_000 };

const RETRY_MS = 5;

/** Runs `write` while no other kpark does the same in the folder of any of `files`. */
export async function exclusively<T>(files: readonly string[], write: () => T | Promise<T>): Promise<T> {
  const fileByLock = new Map(files.map((file) => [lockOf(file), file]));
  const held: { lock: string; created: string | undefined }[] = [];
  try {
    // In one order, so that two runs never wait for each other.
    for (const [lock, file] of [...fileByLock].sort(([a], [b]) => (a < b ? -1 : 1))) {
      let created: string | undefined;
      const tryToTake = (): boolean => {
        created = mkdirSync(dirname(lock), { recursive: true }) ?? created;
        return take(lock);
      };
      while (!onDisk('write', file, tryToTake)) await setTimeout(RETRY_MS);
      held.push({ lock, created });
    }
    return await write();
  } finally {
    for (const { lock, created } of held) {
      rmSync(lock, { force: true });
      if (created !== undefined) removeEmptyFolders(dirname(lock), dirname(created));
    }
  }
}

export function isLocked(file: string): boolean {
  return existsSync(lockOf(file));
}

function lockOf(file: string): string {
  return join(dirname(realLocation(file)), '.kpark-lock.tmp');
}

function take(lock: string): boolean {
  try {
    writeFileSync(lock, Buffer.from(`${process.pid} ${hostname()}\n`), { flag: 'wx' });
    return true;
  } catch (thrown) {
    const code = errorCode(thrown);
    if (code !== 'EEXIST' || isAbandoned(lock)) rmSync(lock, { force: true });
    if (code !== 'EEXIST') throw thrown;
    return false;
  }
}

function isAbandoned(lock: string): boolean {
  const [, pid, host] = /^(\d+) (.*)\n/.exec(String(attempt(() => roughText(lock)))) ?? [];
  const age = Math.abs(Date.now() - (lstatSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()));
  if (pid === undefined) return age > ABANDONED_AFTER_MS.holderUnknown;
  return (host === hostname() && !isOtherRun(Number(pid))) || age > ABANDONED_AFTER_MS.holderMayRun;
}
