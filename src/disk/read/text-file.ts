import { closeSync, existsSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { TextDecoder } from 'node:util';
import { fail } from '../../base/diagnostics/diagnostic.js';
import type { TextFile } from '../../yaml/document.js';
import { LIMITS, mebibytes } from '../../yaml/limits.js';
import { isFile } from '../paths.js';
import { errorCode, onDisk } from '../system-error.js';

type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

export interface EncodedFile extends TextFile {
  readonly encoding: Encoding;
}

export const STDIN = '-';
export const STDIN_NAME = '<stdin>';
const PIPE_WAIT_MS = 5;
const BY_MARK: Readonly<Record<string, Encoding>> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** The byte order mark stays in the text, so `encode` gives the same bytes. */
export function readTextFile(path: string): EncodedFile {
  const file = path === STDIN ? STDIN_NAME : path;
  const bytes = readBytes(path);
  const decoder = decoderFor(bytes, { fatal: true, ignoreBOM: true });
  const encoding = decoder.encoding as Encoding;
  try {
    return { path: file, text: decoder.decode(bytes), encoding };
  } catch {
    const [sound = ''] = decoderFor(bytes).decode(bytes).split('\ufffd', 1);
    const cause = `the text is not ${encoding.toUpperCase()}`;
    return fail('bad-encoding', cause, 'Save the file as UTF-8.', { file, line: sound.split('\n').length });
  }
}

export function encode(text: string, encoding: Encoding): Buffer {
  if (encoding === 'utf-8') return Buffer.from(text);
  const bytes = Buffer.from(text, 'utf16le');
  return encoding === 'utf-16le' ? bytes : bytes.swap16();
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

/** Goes by the byte order mark, as kubectl does. */
function decoderFor(bytes: Buffer, options?: { fatal: true; ignoreBOM: true }): TextDecoder {
  return new TextDecoder(BY_MARK[bytes.toString('hex', 0, 2)] ?? 'utf-8', options);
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
