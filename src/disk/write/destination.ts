import { existsSync, statSync } from 'node:fs';
import { isPresent } from '../../base/values.js';
import type { TextFile } from '../../yaml/document.js';
import { isFile } from '../paths.js';
import type { Input } from '../read/inputs.js';
import { encode, readBytes } from '../read/text-file.js';
import { type Write, writeFiles } from './atomic.js';
import { clearLeftovers } from './temporary.js';

export interface FileChange {
  readonly path: string;
  readonly action: 'create' | 'update' | 'remove';
}

/** What writing a render would do, worked out before anything is touched. */
export interface PendingWrites {
  readonly changes: readonly FileChange[];
  readonly writes: readonly Write[];
  /** Every file that it covers, changed or not. */
  readonly covers: readonly string[];
  /** What follows once every write is in place. */
  readonly finish?: () => void;
}

/** Nothing is replaced until all the new content is on the disk. */
export function carryOut({ covers, writes, finish }: PendingWrites): void {
  clearLeftovers(covers);
  writeFiles(writes);
  finish?.();
}

const OWNER_WRITES = 0o200;

/** A rendered file as bytes for `path`, in its source's encoding and no more readable than its source. */
export function writeOf(path: string, { text }: TextFile, source: Input | undefined): Write {
  const mode = source && modeOfCopy(source);
  const content = encode(text, source?.encoding ?? 'utf-8');
  return { path, content: source?.origin === 'file' ? content : asCheckedOut(path, content), mode };
}

export function modeOfCopy({ origin, path }: Input): number | undefined {
  return origin === 'file' ? (statSync(path).mode & 0o666) | OWNER_WRITES : undefined;
}

/** Git may check a file out with CRLF. A copy's source gets them too, but what a builder prints doesn't. */
function asCheckedOut(path: string, content: Buffer): Buffer {
  if (!isFile(path)) return content;
  const withLf = (bytes: Buffer): string => bytes.toString('latin1').replaceAll('\r\n', '\n');
  const present = readBytes(path);
  return withLf(present) === withLf(content) ? present : content;
}

export function changeOf({ path, content }: Write): FileChange | undefined {
  if (!existsSync(path)) return { path, action: 'create' };
  return readBytes(path).equals(content) ? undefined : { path, action: 'update' };
}

/** Those of the writes that change something. */
export function onlyChanging(all: readonly Write[], covers = all.map(({ path }) => path)): PendingWrites {
  const changes = all.map(changeOf);
  return { changes: changes.filter(isPresent), writes: all.filter((_, index) => changes[index]), covers };
}
