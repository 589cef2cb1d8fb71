// Reads the code signature of a 64-bit Mach-O file. macOS checks each page against it as it loads the page.
import { createHash } from 'node:crypto';

const HEADER_SIZE = 32;
const LC_CODE_SIGNATURE = 0x1d;
const CODE_DIRECTORY = Buffer.from('fade0c02', 'hex');

function signatureStart(program) {
  let command = HEADER_SIZE;
  for (let left = program.readUInt32LE(16); left > 0; left--) {
    if (program.readUInt32LE(command) === LC_CODE_SIGNATURE) return program.readUInt32LE(command + 8);
    command += program.readUInt32LE(command + 4);
  }
  throw new Error('The program has no signature');
}

/** Where the signature starts, and for each page that it covers, the recorded SHA-256 and the actual one. */
export function signedPages(program) {
  const start = signatureStart(program);
  const directory = program.subarray(program.indexOf(CODE_DIRECTORY, start));
  const [hashes, count, limit] = [16, 28, 32].map((offset) => directory.readUInt32BE(offset));
  const [hashSize, pageSize] = [directory[36], 2 ** directory[39]];
  const pages = Array.from({ length: count }, (_, page) => {
    const end = Math.min((page + 1) * pageSize, limit);
    const bytes = program.subarray(page * pageSize, end);
    return {
      end,
      recorded: directory.toString('hex', hashes + page * hashSize, hashes + (page + 1) * hashSize),
      actual: createHash('sha256').update(bytes).digest('hex'),
    };
  });
  return { start, pages };
}
