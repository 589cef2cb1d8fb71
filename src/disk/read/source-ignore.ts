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
 * Whether the .sourceignore files, from `top` down, hide a path from Flux. Unlike in a .gitignore, the last pattern
 * that matches decides, so an exception counts even inside an ignored folder.
 */
export function hiddenFromFlux(top: string): (path: string) => boolean {
  const patternsFor: (folder: string) => readonly Pattern[] = memoized((folder: string) => [
    ...(folder === top || folder === dirname(folder) ? [] : patternsFor(dirname(folder))),
    ...patternsIn(join(folder, '.sourceignore')),
  ]);
  return (path) => patternsFor(dirname(path)).findLast(({ matches }) => matches(path))?.isException === false;
}

function patternsIn(file: string): Pattern[] {
  const lines = roughText(file).split(/\r?\n/).filter(Boolean);
  return lines.map((line) => {
    const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(line.replace(/^!/, ''));
    const matches = (path: string): boolean => matcher.ignores(withSlashes(relative(dirname(file), path)));
    return { matches, isException: line.startsWith('!') };
  });
}
