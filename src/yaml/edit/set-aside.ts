// Text that a later edit will restore is kept in a comment, so that it returns in its place and with its quoting.
// Only the formatting depends on these comments. If they are lost, the data is restored all the same.
import { type Entry, isCollection, type Node, type Span, walk } from '../tree.js';
import type { Layout } from './layout.js';
import { applyEdits, insert, replace, type TextEdit } from './text-edit.js';

const LINE_MARK = '# kpark-off: ';
const VALUE_MARK = ' # kpark-was: ';
const MARKED_LINE = new RegExp(`(?<![^\\n])([ -]*)${LINE_MARK}`, 'g');

/** Comments out a block entry. */
export function setEntryAside(layout: Layout, entry: Entry): TextEdit[] {
  const column = layout.column(entry.start);
  const edits = [insert(entry.start, LINE_MARK)];
  for (let line = layout.nextLine(entry.start); line < entry.value.end; line = layout.nextLine(line)) {
    if (/^ *$/.test(layout.slice({ start: line, end: line + column })))
      edits.push(insert(line + column, LINE_MARK));
  }
  return edits;
}

/** Puts `text` in place of a value that ends its line, and the value in a comment after it. */
export function setValueAside(value: Span, text: string): TextEdit {
  return insert(value.start, text + VALUE_MARK);
}

/** The document with all that was set aside in its place again. Undefined if there is none. */
export function restoreSetAsideText(text: string, root: Node): string | undefined {
  if (!text.includes(LINE_MARK) && !text.includes(VALUE_MARK)) return undefined;
  const edits: TextEdit[] = [];
  const marks = [...text.matchAll(MARKED_LINE)]
    .map(({ index, 1: margin = '' }) => index + margin.length)
    .reverse();
  const uncommentUpTo = (offset: number): void => {
    for (let mark = marks.at(-1); mark !== undefined && mark < offset; mark = marks.at(-1)) {
      edits.push({ start: mark, end: mark + LINE_MARK.length, text: '' });
      marks.pop();
    }
  };

  walk(root, (node) => {
    if (isCollection(node) && !node.flow) return;
    uncommentUpTo(node.start);
    // What looks like a mark inside a value is the user's text.
    while ((marks.at(-1) ?? Number.POSITIVE_INFINITY) < node.end) marks.pop();
    if (text.startsWith(VALUE_MARK, node.end)) {
      edits.push(replace({ start: node.start, end: node.end + VALUE_MARK.length }, ''));
    }
  });
  uncommentUpTo(text.length);
  return applyEdits(text, edits);
}
