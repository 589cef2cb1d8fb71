// The files that kpark keeps beside a file while it replaces it.
import { readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isFolder, realLocation } from '../paths.js';
import { errorCode, onDisk } from '../system-error.js';

/** The number is the writer's process id. */
const TEMPORARY = /^\.kpark-(\d{1,9})-[a-z\d]*\.tmp$/;

export function temporaryIn(folder: string): string {
  return join(folder, `.kpark-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
}

/** Removes what a killed run left beside these files. Call it only while this process has staged nothing. */
export function clearLeftovers(files: readonly string[]): void {
  const folders = new Set(files.map((file) => onDisk('write', file, () => dirname(realLocation(file)))));
  for (const folder of [...folders].filter(isFolder)) {
    onDisk('write', folder, () => {
      for (const name of readdirSync(folder).filter(isLeftover)) rmSync(join(folder, name), { force: true });
    });
  }
}

function isLeftover(name: string): boolean {
  const [, pid] = TEMPORARY.exec(name) ?? [];
  return pid !== undefined && !isOtherRun(Number(pid));
}

// In a container, a rerun often gets the id that the killed run had.
export function isOtherRun(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (thrown) {
    return errorCode(thrown) === 'EPERM';
  }
}
