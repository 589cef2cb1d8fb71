import { closeSync, existsSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { fail } from '../../base/diagnostics/diagnostic.js';
import type { TextFile } from '../../yaml/document.js';
import { LIMITS, mebibytes } from '../../yaml/limits.js';
import { isFile } from '../paths.js';
import { errorCode, onDisk } from '../system-error.js';
import { decode, decoderFor, type Encoding } from './encoding.js';

export interface EncodedFile extends TextFile {
  readonly encoding: Encoding;
}

export const STDIN = '-';
export const STDIN_NAME = '<stdin>';
const PIPE_WAIT_MS = 5;

export function readTextFile(path: string): EncodedFile {
  const name = path === STDIN ? STDIN_NAME : path;
  return { path: name, ...decode(readBytes(path), name) };
}

export function readBytes(path: string): Buffer {
  if (path === STDIN) return onDisk('read', STDIN_NAME, () => readWithinLimit(0, STDIN_NAME));
  return onDisk('read', path, () => {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= LIMITS.fileBytes) return readFileSync(path);
    const descriptor = openSync(path, 'r');
    try {
      return readWithinLimit(descriptor, path);
    } finally {
      closeSync(descriptor);
    }
  });
}

/**
 * A file's text for a rough search, whatever its encoding: without the NULs, even UTF-32 shows its ASCII.
 * Empty if there is no such file, or it is too large to be an input.
 */
export function roughText(path: string): string {
  if (!isFile(path) || isTooLarge(path)) return '';
  const bytes = onDisk('read', path, () => readFileSync(path));
  return decoderFor(bytes).decode(bytes).replaceAll('\0', '');
}

export function isTooLarge(path: string): boolean {
  return existsSync(path) && statSync(path).size > LIMITS.fileBytes;
}

// readFileSync would read a pipe or a device without end. The buffer takes memory only as it fills.
function readWithinLimit(descriptor: number, file: string): Buffer {
  const buffer = Buffer.allocUnsafe(LIMITS.fileBytes + 1);
  for (let total = 0; total < buffer.length; ) {
    const count = readWhenReady(descriptor, buffer.subarray(total));
    if (count === 0) return buffer.subarray(0, total);
    total += count;
  }
  const cause = `it is larger than ${mebibytes(LIMITS.fileBytes)}`;
  return fail('limit-exceeded', cause, 'Split it into several files.', { file });
}

// A pipe that its other users made non-blocking says EAGAIN while it is empty.
function readWhenReady(descriptor: number, buffer: Buffer): number {
  for (;;) {
    try {
      return readSync(descriptor, buffer);
    } catch (thrown) {
      if (errorCode(thrown) === 'EOF') return 0;
      if (errorCode(thrown) !== 'EAGAIN') throw thrown;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PIPE_WAIT_MS);
    }
  }
}
