import { fail } from '../../base/diagnostics/diagnostic.js';
import { type Data, type DataMap, isMap, textAt } from '../../base/values.js';
import { filledDocuments, type TextFile } from '../../yaml/document.js';
import { applyEdits, replace, type TextEdit } from '../../yaml/edit/text-edit.js';
import { parseDocument } from '../../yaml/parse/parse.js';
import { toData } from '../../yaml/parse/to-data.js';
import { type Entry, isCollection, type Node, walk } from '../../yaml/tree.js';
import { spelledOut, toYaml } from '../../yaml/write.js';

/** An object of a ResourceList, as a file that can stand alone. Its path is its place in the list. */
export interface Item extends TextFile {
  readonly data: Data;
}

export interface ResourceList {
  readonly items: readonly Item[];
  readonly functionConfig?: Item | undefined;
}

export function parseResourceList(file: TextFile): ResourceList {
  const fix = 'Let kustomize or kpt run "kpark fn". For manifests, use "kpark render".';
  const refuse = (cause: string): never => fail('bad-resource-list', cause, fix, { file: file.path });

  const [document, second] = filledDocuments(file);
  if (!document || second) return refuse('the input is not one ResourceList');
  const { root, data } = parseDocument(document);
  if (textAt(data, ['kind']) !== 'ResourceList') return refuse('the input is not a ResourceList');

  const fields = new Map(isCollection(root) ? root.entries.map((entry) => [entry.key, entry]) : []);
  const [items, config] = [fields.get('items'), fields.get('functionConfig')];
  if (items?.value.kind !== 'list') return refuse('the ResourceList has no list of items');
  const itemAt = (path: string, entry: Entry): Item => {
    return { path, data: entry.data ?? toData(entry.value), text: cutOut(document.text, entry) };
  };
  return {
    items: items.value.entries.map((entry, index) => itemAt(`items[${index}]`, entry)),
    functionConfig: config && isMap(toData(config.value)) ? itemAt(config.key, config) : undefined,
  };
}

export function writeResourceList(items: readonly string[], results: readonly DataMap[]): string {
  return [
    toYaml({ apiVersion: 'config.kubernetes.io/v1', kind: 'ResourceList' }),
    items.length > 0 ? 'items:\n' : 'items: []\n',
    ...items.map((text) => `- ${text.replace(/\n(?=[^\r\n])/g, '\n  ')}`),
    results.length > 0 ? toYaml({ results }) : '',
  ].join('');
}

/** The item's text is cut from the list, not serialized again, so that comments and the spelling of every value reach the output. */
function cutOut(text: string, { afterIndicator, value }: Entry): string {
  if (value.kind !== 'map') return `${spelledOut(value, text)}\n`;
  if (value.flow) return `${withoutOuterAliases(text, value, value.end)}\n`;

  const column = value.start - (text.lastIndexOf('\n', value.start) + 1);
  const above = text.slice(afterIndicator, value.start).trimStart();
  const end = endOfBlock(text, value.end, column);
  const body = withoutOuterAliases(text, value, end);
  const dedented = (above + body).replace(new RegExp(`\n {1,${column}}`, 'g'), '\n');
  return dedented.endsWith('\n') ? dedented : `${dedented}\n`;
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
