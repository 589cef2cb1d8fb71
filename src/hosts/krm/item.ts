import type { Data } from '../../base/values.js';
import { applyEdits, replace, type TextEdit } from '../../yaml/edit/text-edit.js';
import { toData } from '../../yaml/parse/to-data.js';
import { type Entry, type Node, walk } from '../../yaml/tree.js';
import { spelledOut } from '../../yaml/write.js';

/** An object of a ResourceList, with its own text as a document that can stand alone. */
export interface Item {
  readonly data: Data;
  readonly text: string;
}

/** The item's text is cut from the list, not serialized again, so that comments and the spelling of every value reach the output. */
export function cutOut(text: string, { afterIndicator, value, data = toData(value) }: Entry): Item {
  if (value.kind !== 'map') return { data, text: `${spelledOut(value, text)}\n` };
  if (value.flow) return { data, text: `${withoutOuterAliases(text, value, value.end)}\n` };

  const column = value.start - (text.lastIndexOf('\n', value.start) + 1);
  const above = text.slice(afterIndicator, value.start).trimStart();
  const end = endOfBlock(text, value.end, column);
  const body = withoutOuterAliases(text, value, end);
  const dedented = (above + body).replace(new RegExp(`\n {1,${column}}`, 'g'), '\n');
  return { data, text: dedented.endsWith('\n') ? dedented : `${dedented}\n` };
}

/** The start of the first line, from `offset` on, that has text to the left of `column`. */
function endOfBlock(text: string, offset: number, column: number): number {
  const outdented = new RegExp(`\n {0,${column - 1}}\\S`, 'g');
  outdented.lastIndex = offset - 1;
  const match = outdented.exec(text);
  return match ? match.index + 1 : text.length;
}

// An alias to another item is written out, since that item may be stopped or left out.
function withoutOuterAliases(text: string, item: Node, end: number): string {
  const { start } = item;
  const edits: TextEdit[] = [];
  walk(item, (node) => {
    if (node.kind !== 'alias' || node.target.start >= start) return;
    edits.push(replace({ start: node.start - start, end: node.end - start }, spelledOut(node, text)));
  });
  const own = text.slice(start, end);
  return applyEdits(own, edits) ?? own;
}
