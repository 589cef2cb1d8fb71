import { type Data, isSingleValue } from '../../base/values.js';
import { type Quoting, writeScalar } from '../scalar.js';
import { type Collection, type Entry, isCollection, type Node, type Scalar } from '../tree.js';
import { blockLines, flowText, hasEntries } from '../write.js';
import { editBlock } from './block.js';
import type { Layout } from './layout.js';
import { setValueAside } from './set-aside.js';
import { insert, replace, type TextEdit } from './text-edit.js';

/** Where a node is written. The root has none. */
export interface Position {
  readonly parent: Collection;
  readonly entry: Entry;
  /** Whether this key was taken out of a merge key. Undoing that needs the old value's text. */
  readonly replacesMergedKey?: boolean;
}

/** Replaces a whole node, where editing inside it can't give `to`. */
export function replaceValue(
  layout: Layout,
  node: Node,
  to: Data,
  position: Position | undefined,
  comesBack: () => boolean,
): TextEdit[] {
  const text = writeValue(layout, node, to);
  if (!position) return [replace(node, text)];
  const { parent, entry } = position;
  if (isCollection(node) && !node.flow) return emptyBlock(layout, node, entry, to === null ? '' : ` ${text}`);

  const oldText = layout.slice(node);
  if (!parent.flow && parent.kind === 'map' && hasEntries(to) && /^(?:|\{\}|\[\])$/.test(oldText)) {
    return fillBlock(layout, node, entry, to);
  }
  if (oldText === '') {
    // In a flow map, a key may stand alone, without a colon.
    const lacksColon =
      parent.flow && entry.value.start === entry.afterIndicator && layout.text[node.start - 1] !== ':';
    return [insert(node.start, `${lacksColon ? ':' : ''} ${text}`)];
  }

  const isLost = node.kind === 'scalar' && (position.replacesMergedKey || losesSpelling(node, oldText, text));
  const cannotBeRewritten = node.kind === 'alias' || (isLost && comesBack());
  if (cannotBeRewritten && !parent.flow && !oldText.includes('\n')) return [setValueAside(node, text)];
  const comments = layout.comments(node, [{ ...entry, start: node.start, afterIndicator: node.start }]);
  const lineBreak =
    parent.flow && comments.length > 0 ? layout.eol + ' '.repeat(layout.column(entry.start) + 1) : '';
  return [replace(node, text + comments.map((comment) => ` ${comment}${lineBreak}`).join(''))];
}

function writeValue(layout: Layout, node: Node, to: Data): string {
  if (layout.isJson || node.kind !== 'scalar' || node.style === 'block' || !isSingleValue(to)) {
    return flowText(to, layout.isJson);
  }
  return writeScalar(to, node.style);
}

/** Whether writing the old value over `text` would give other bytes than `oldText`, as for `${MIN}` or `02`. */
function losesSpelling(node: Scalar, oldText: string, text: string): boolean {
  const quoting: Quoting = text.startsWith('"') ? 'double' : text.startsWith("'") ? 'single' : 'plain';
  return /^[[{]/.test(text) || writeScalar(node.value, quoting) !== oldText;
}

function emptyBlock(layout: Layout, node: Collection, entry: Entry, text: string): TextEdit[] {
  const changes = { removed: new Set(node.entries), setAside: new Set<Entry>(), added: [] };
  // The new value goes after the anchor or tag, if there is one.
  const properties =
    /^(?: +[&!]\S*)*/.exec(layout.slice({ start: entry.afterIndicator, end: node.start }))?.[0] ?? '';
  return [insert(entry.afterIndicator + properties.length, text), ...editBlock(layout, node, changes)];
}

function fillBlock(layout: Layout, node: Node, entry: Entry, to: Data): TextEdit[] {
  const start = node.start < node.end && layout.text[node.start - 1] === ' ' ? node.start - 1 : node.start;
  const column = layout.column(entry.start) + layout.indent.length;
  const lines = layout.lines(blockLines(to, layout.indent), column);
  return [replace({ start, end: node.end }, ''), insert(layout.nextLine(node.end), lines)];
}
