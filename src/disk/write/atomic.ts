import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  fchownSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { fail } from '../../base/diagnostics/diagnostic.js';
import { isInside, realLocation } from '../paths.js';
import { readBytes } from '../read/text-file.js';
import { onDisk } from '../system-error.js';
import { clearLeftovers, temporaryIn } from './temporary.js';

export interface Write {
  readonly path: string;
  readonly content: Buffer;
  /** For a file that doesn't exist yet. One that does keeps its own. */
  readonly mode?: number;
  /** What the file held when it was read, if the content was made from that. Empty for no file. */
  readonly replaces?: Buffer;
}

interface Staged {
  readonly path: string;
  readonly target: string;
  readonly temporary: string;
}

const ANY_WRITE_BIT = 0o222;

/**
 * Writes every file beside its target first, and only then renames them into place, in order. So a full
 * disk or a read-only file changes nothing, and a kill leaves each file either old or new.
 */
export function writeFiles(writes: readonly Write[]): void {
  clearLeftovers(writes.map(({ path }) => path));
  const staged: Staged[] = [];
  const createdIn: [top: string, deepest: string][] = [];
  try {
    for (const write of writes) {
      onDisk('write', write.path, () => {
        const target = realLocation(write.path);
        const existing = existingFile(write.path, target);
        const top = mkdirSync(dirname(target), { recursive: true });
        if (top !== undefined) createdIn.unshift([top, dirname(target)]);
        const temporary = temporaryIn(dirname(target));
        staged.push({ path: write.path, target, temporary });
        stage(temporary, write, existing);
      });
    }
    for (const write of writes) refuseIfChanged(write);
    for (const { path, target, temporary } of staged)
      onDisk('write', path, () => renameSync(temporary, target));
  } catch (thrown) {
    for (const { temporary } of staged) rmSync(temporary, { force: true });
    for (const [top, deepest] of createdIn) removeEmptyFolders(deepest, dirname(top));
    throw thrown;
  }
}

/** Also removes the folders that this empties, up to `limit`. */
export function removeFile(path: string, limit: string): void {
  onDisk('write', path, () => unlinkSync(path));
  removeEmptyFolders(dirname(path), limit);
}

/** Removes `folder` and those above it while they are empty, but never `limit`. */
export function removeEmptyFolders(folder: string, limit: string): void {
  try {
    for (let path = folder; !isInside(path, limit); path = dirname(path)) rmdirSync(path);
  } catch {
    // It holds something, so it stays.
  }
}

function refuseIfChanged({ path, replaces }: Write): void {
  if (!replaces || (existsSync(path) ? readBytes(path).equals(replaces) : replaces.length === 0)) return;
  fail('cannot-write', "can't write it: it changed after kpark read it", 'Run the command again.', {
    file: path,
  });
}

function existingFile(file: string, target: string): Stats | undefined {
  const stats = statSync(target, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) fail('cannot-write', "can't write it: it is not a file", 'Move it away.', { file });
  // A rename would get round the file's own permissions, and root gets round any.
  if ((stats.mode & ANY_WRITE_BIT) === 0)
    fail('cannot-write', "can't write it: it is read-only", 'Make it writable.', { file });
  accessSync(target, constants.W_OK);
  return stats;
}

function stage(temporary: string, { content, mode }: Write, existing: Stats | undefined): void {
  const descriptor = openSync(temporary, 'wx', existing ? 0o600 : mode);
  try {
    if (existing && process.getuid?.() === 0) fchownSync(descriptor, existing.uid, existing.gid);
    if (existing) fchmodSync(descriptor, existing.mode);
    writeFileSync(descriptor, content, { flush: true });
  } finally {
    closeSync(descriptor);
  }
}
