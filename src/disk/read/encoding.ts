import { TextDecoder } from 'node:util';
import { fail } from '../../base/diagnostics/diagnostic.js';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

const BY_MARK: Readonly<Record<string, Encoding>> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** Goes by the byte order mark, as kubectl does. */
export function decoderFor(bytes: Buffer, options?: { fatal: true; ignoreBOM: true }): TextDecoder {
  return new TextDecoder(BY_MARK[bytes.toString('hex', 0, 2)] ?? 'utf-8', options);
}

/** The byte order mark stays in the text, so `encode` gives the same bytes. */
export function decode(bytes: Buffer, file: string): { text: string; encoding: Encoding } {
  const decoder = decoderFor(bytes, { fatal: true, ignoreBOM: true });
  const encoding = decoder.encoding as Encoding;
  try {
    return { text: decoder.decode(bytes), encoding };
  } catch {
    const [sound = ''] = decoderFor(bytes).decode(bytes).split('\ufffd', 1);
    const place = { file, line: sound.split('\n').length };
    return fail(
      'bad-encoding',
      `the text is not ${encoding.toUpperCase()}`,
      'Save the file as UTF-8.',
      place,
    );
  }
}

export function encode(text: string, encoding: Encoding): Buffer {
  if (encoding === 'utf-8') return Buffer.from(text);
  const bytes = Buffer.from(text, 'utf16le');
  return encoding === 'utf-16le' ? bytes : bytes.swap16();
}
