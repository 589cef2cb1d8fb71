import { diffArrays, FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk } from 'diff';
import type { Document } from '../yaml/document.js';
import { parseDocument } from '../yaml/parse/parse.js';
import { ITEMS } from '../yaml/tree.js';
import { identityOf, itemsOf } from './objects.js';
import type { Piece, RenderedFile } from './write.js';

const CONTEXT = 3;
const NO_FILE = '/dev/null';
const HOLDS_SECRET = /kind["']?\s*:\s*["']?Secret\b/;
const HOLDS_DATA = /\b(?:data|stringData|annotations)["']?\s*:\s*\S/;

/** Whole lines of a file, and what becomes of them. */
interface Pair {
  readonly before: string;
  readonly after: string;
}

interface Line {
  readonly sign: ' ' | '-' | '+';
  /** With its line end, if it has one. */
  readonly text: string;
  /** Whether it belongs to a Secret, whose data must not show as context in a log. */
  readonly isPrivate: boolean;
}

type Range = [start: number, end: number];

/** A unified diff that `git apply` takes. Empty if the file is unchanged. */
export function unifiedDiff({ path, pieces, isEmitted }: RenderedFile): string {
  if (pieces.every(({ before, after }) => before.text === after)) return '';
  const emitted = isEmitted ? pieces : pieces.map(({ before }) => ({ before, after: '' }));
  const lines = pairsOf(emitted).flatMap(compare);
  const patch = {
    oldFileName: lines.every(({ sign }) => sign === '+') ? NO_FILE : `a/${path}`,
    newFileName: isEmitted ? `b/${path}` : NO_FILE,
    oldHeader: undefined,
    newHeader: undefined,
    hunks: hunksOf(lines),
  };
  return formatPatch(patch, FILE_HEADERS_ONLY);
}

/** A diff compares object with object, which is far quicker than file with file. */
function pairsOf(pieces: readonly Piece[]): Pair[] {
  const pairs: Pair[] = [];
  // A byte order mark is a piece of its own, and JSON objects may share a line.
  for (const pair of pieces.flatMap(byItem)) {
    const last = pairs.at(-1);
    if (!last || (endsLine(last.before) && endsLine(last.after))) pairs.push(pair);
    else pairs[pairs.length - 1] = { before: last.before + pair.before, after: last.after + pair.after };
  }
  return pairs;
}

function endsLine(text: string): boolean {
  return text === '' || text.endsWith('\n');
}

function byItem({ before, after }: Piece): Pair[] {
  const whole = { before: before.text, after };
  if (whole.before === after || after === '' || !after.includes('items')) return [whole];

  const kept = itemStarts({ ...before, text: after });
  const cuts = [{ before: 0, after: 0 }];
  let next = 0;
  for (const { identity, start } of itemStarts(before)) {
    cuts.push({ before: start, after: kept[next]?.start ?? kept.at(-1)?.start ?? 0 });
    if (kept[next]?.identity === identity) next++;
  }
  return cuts.map((cut, index) => ({
    before: whole.before.slice(cut.before, cuts[index + 1]?.before),
    after: after.slice(cut.after, cuts[index + 1]?.after),
  }));
}

/** Where each item of a List begins, with its indentation, and then where the last one's line ends. */
function itemStarts(document: Document): { identity?: string; start: number }[] {
  const { text } = document;
  const { root, data } = parseDocument(document);
  const items = itemsOf(data) ?? [];
  const list = root.kind === 'map' ? root.entries.findLast(({ key }) => key === ITEMS)?.value : undefined;
  if (list?.kind !== 'list') return [];
  const starts = list.entries.map(({ start }, index) => {
    while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
    return { identity: identityOf(items[index] ?? null), start };
  });
  const end = list.entries.at(-1)?.value.end ?? list.end;
  return [...starts, { start: text.indexOf('\n', end) + 1 || text.length }];
}

function compare({ before, after }: Pair): Line[] {
  const isPrivate = HOLDS_SECRET.test(before);
  const split = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  if (before === after) return split(before).map((text) => ({ sign: ' ', text, isPrivate }));
  return diffArrays(split(before), split(after)).flatMap(({ added, removed, value }) =>
    value.map((text): Line => ({ sign: added ? '+' : removed ? '-' : ' ', text, isPrivate })),
  );
}

function withContext(lines: readonly Line[], index: number): Range {
  let [start, end] = [index, index + 1];
  // `git apply` takes a hunk with no line after its change for the end of the file.
  if (!HOLDS_DATA.test(lines[end]?.text ?? '')) end++;
  while (start > index - CONTEXT && lines[start - 1]?.isPrivate === false) start--;
  while (end <= index + CONTEXT && lines[end]?.isPrivate === false) end++;
  return [start, end];
}

function hunksOf(lines: readonly Line[]): StructuredPatchHunk[] {
  const ranges: Range[] = [];
  lines.forEach(({ sign }, index) => {
    if (sign === ' ') return;
    const [start, end] = withContext(lines, index);
    const last = ranges.at(-1);
    if (last && start <= last[1]) last[1] = end;
    else ranges.push([start, end]);
  });

  let [added, removed] = [0, 0];
  return ranges.map(([start, end]) => {
    const hunk = lines.slice(start, end);
    const oldLines = hunk.filter(({ sign }) => sign !== '+').length;
    const newLines = hunk.filter(({ sign }) => sign !== '-').length;
    const [oldStart, newStart] = [start - added + 1, start - removed + 1];
    added += hunk.length - oldLines;
    removed += hunk.length - newLines;
    return { oldStart, oldLines, newStart, newLines, lines: hunk.flatMap(patchLines) };
  });
}

function patchLines({ sign, text }: Line): string[] {
  return text.endsWith('\n') ? [sign + text.slice(0, -1)] : [sign + text, '\\ No newline at end of file'];
}
