import { fail } from '../../base/diagnostics/diagnostic.js';
import { type EncodedFile, encode, STDIN_NAME } from '../read/text-file.js';
import { type Write, writeFiles } from './atomic.js';
import { exclusively, isLocked } from './lock.js';

export interface StateEdit {
  readonly before: EncodedFile;
  readonly text: string;
}

/** Writes all of those that change, and the files that go `along`, or none. Each edit is of a different file, once links are resolved. */
export async function saveStateFiles(
  edits: readonly StateEdit[],
  along: { readonly before: readonly Write[]; readonly after: readonly Write[] } = { before: [], after: [] },
): Promise<void> {
  const changed = edits.filter(({ before, text }) => text !== before.text);
  const writes = changed.map(({ before: { path, encoding, text: read }, text }) => {
    if (path === STDIN_NAME)
      fail('bad-usage', "a state file on stdin can't be edited", 'Name a file with --state.');
    return { path, content: encode(text, encoding), replaces: encode(read, encoding) };
  });
  // A run that was killed after its write leaves its lock, and taking that clears it.
  const locked = edits.filter((edit) => changed.includes(edit) || isLocked(edit.before.path));
  await exclusively(
    locked.map(({ before }) => before.path),
    () => writeFiles([...along.before, ...writes, ...along.after]),
  );
}
