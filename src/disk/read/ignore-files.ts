import { dirname, join, relative } from 'node:path';
import ignore from 'ignore';
import { memoized } from '../../base/memo.js';
import { withSlashes } from '../paths.js';
import { roughText } from './text-file.js';

interface Pattern {
  readonly matches: (path: string) => boolean;
  readonly isException: boolean;
}

/**
 * Whether the files of this name, from `top` down, ignore a path. They are read as Flux reads them: the last pattern
 * that matches decides, so an exception counts even inside an ignored folder. A folder's path ends in a slash.
 */
export function ignoredBy(fileName: string, top: string): (path: string) => boolean {
  const patternsFor: (folder: string) => readonly Pattern[] = memoized((folder: string) => [
    ...(folder === top || folder === dirname(folder) ? [] : patternsFor(dirname(folder))),
    ...patternsIn(join(folder, fileName)),
  ]);
  return (path) => patternsFor(dirname(path)).findLast(({ matches }) => matches(path))?.isException === false;
}

function patternsIn(file: string): Pattern[] {
  const lines = roughText(file).split(/\r?\n/).filter(Boolean);
  return lines.map((line) => {
    const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(line.replace(/^!/, ''));
    const fromFile = (path: string): string =>
      withSlashes(relative(dirname(file), path)) + (path.endsWith('/') ? '/' : '');
    return { matches: (path) => matcher.ignores(fromFile(path)), isException: line.startsWith('!') };
  });
}
