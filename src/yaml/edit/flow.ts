import { isList } from '../../base/values.js';
import type { Collection, Entry } from '../tree.js';
import { flowText } from '../write.js';
import type { Layout } from './layout.js';
import { type Addition, type EntryChanges, insert, replace, type TextEdit } from './text-edit.js';

/** Edits a `{...}` or `[...]` collection, which is all that JSON has. */
export function editFlow(layout: Layout, node: Collection, { removed, added }: EntryChanges): TextEdit[] {
  const margin = node.entries[0] && layout.margin(node.entries[0].start);
  const comma = margin === undefined ? ', ' : `,${layout.eol}${margin}`;
  const write = (addition: Addition): string => entryTexts(layout, node, addition, margin).join(comma);
  const removal = (start: number, end: number, entries: readonly Entry[], text = ''): TextEdit => {
    const comments = layout.comments({ start, end }, entries);
    const lineBreak =
      comments.length > 0 ? layout.eol + ' '.repeat(layout.column(entries[0]?.start ?? start) + 1) : '';
    return replace({ start, end }, text + comments.map((comment) => ` ${comment}${lineBreak}`).join(''));
  };

  const lastKept = node.entries.findLastIndex((entry) => !removed.has(entry));
  const anchor = node.entries[lastKept];
  if (!anchor) return [removal(node.start + 1, node.end - 1, node.entries, added.map(write).join(comma))];

  const tail = node.entries.slice(lastKept + 1);
  const edits = added.map((addition) =>
    addition.before && addition.before.start <= anchor.start
      ? insert(addition.before.start, write(addition) + comma)
      : insert(anchor.value.end, comma + write(addition)),
  );
  node.entries.slice(0, lastKept).forEach((entry, i) => {
    if (removed.has(entry))
      edits.push(removal(entry.start, node.entries[i + 1]?.start ?? entry.start, [entry]));
  });
  const last = tail.at(-1);
  return last ? [...edits, removal(anchor.value.end, last.value.end, tail)] : edits;
}

function entryTexts(layout: Layout, node: Collection, { content }: Addition, margin?: string): string[] {
  const isPretty = layout.isJson && margin !== undefined;
  // One step of indentation is how far the entries stand to the right of the closing bracket.
  const step = isPretty ? margin.slice((layout.margin(node.end - 1) ?? margin).length) || '  ' : '';
  return Object.entries(content).map(([key, value]) => {
    const text = isPretty
      ? JSON.stringify(value, null, step).replaceAll('\n', layout.eol + margin)
      : flowText(value, layout.isJson);
    return isList(content) ? text : `${flowText(key, layout.isJson)}: ${text}`;
  });
}
