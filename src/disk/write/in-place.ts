import { join } from 'node:path';
import { error, Failure, fail } from '../../base/diagnostics/diagnostic.js';
import type { Rendered } from '../../render/emit.js';
import { locator } from '../../yaml/document.js';
import type { Input } from '../read/inputs.js';
import { encode } from '../read/text-file.js';
import type { Write } from './atomic.js';
import { changeOf, onlyChanging, type PendingWrites, writeOf } from './destination.js';

const INSTEAD = 'Use --out-dir, or stdout.';

/** Overwrites the inputs. A file that the render adds goes into `home`. */
export function prepareInPlace(inputs: readonly Input[], rendered: Rendered, home: string): PendingWrites {
  const other = inputs.find(({ origin }) => origin !== 'file');
  if (other) fail('bad-usage', 'only plain files can be rendered in place', INSTEAD, { file: other.path });

  const droppedStates = rendered.outcomes.flatMap(({ pieces }) =>
    pieces.filter(({ after }) => after === '').map(({ before }) => locator(before)(0)),
  );
  const removals = rendered.removed.length > 0 ? rendered.removed : droppedStates;
  if (removals.length > 0) {
    const cause = 'rendering in place would remove this object from its source';
    throw new Failure(removals.map((place) => error('in-place-removal', cause, INSTEAD, place)));
  }

  const sources = new Map(inputs.map((input) => [input.path, input]));
  const writes = rendered.files
    .filter((file) => sources.get(file.path)?.text !== file.text)
    .map((file): Write => {
      const source = sources.get(file.path);
      const write = writeOf(source?.path ?? join(home, file.path), file, source);
      if (!source && changeOf(write)?.action === 'update') {
        const cause = 'kpark would write this file, but it exists';
        fail('output-conflict', cause, 'Add it to the input, or move it.', { file: write.path });
      }
      return { ...write, replaces: encode(source?.text ?? '', source?.encoding ?? 'utf-8') };
    });
  return onlyChanging(writes, [...sources.keys()]);
}
