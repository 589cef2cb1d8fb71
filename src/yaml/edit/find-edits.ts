import {
  type Data,
  type DataList,
  type DataMap,
  groupBy,
  isList,
  isMap,
  type Path,
  sameData,
} from '../../base/values.js';
import type { Parsed } from '../parse/parse.js';
import { toData } from '../parse/to-data.js';
import { type Collection, type Entry, isCollection, isMerge, type Node, walk } from '../tree.js';
import { hasEntries } from '../write.js';
import { editBlock } from './block.js';
import { editFlow } from './flow.js';
import type { Layout } from './layout.js';
import { editedMerges, type Merges, NO_MERGES } from './merge.js';
import type { Addition, EntryChanges, TextEdit } from './text-edit.js';
import { type Position, replaceValue } from './value.js';

export interface EditOptions {
  /** Tells a list's items apart, so that each keeps its own text when others come or go. */
  readonly identify: (item: Data) => string;
  /** Whether a later edit will restore what this one overwrites at `path`. */
  readonly comesBack?: (path: Path) => boolean;
}

/** Compares a document with the data that it should hold, and collects the smallest edits that get it there. */
export class EditFinder {
  readonly edits: TextEdit[][] = [];
  /** Anchored nodes that change or go, with their new data. An alias that must keep the old data is written out. */
  private readonly changedAnchors = new Map<Node, Data | undefined>();

  constructor(
    private readonly parsed: Parsed,
    private readonly layout: Layout,
    private readonly options: EditOptions,
  ) {}

  visit(node: Node, from: Data, to: Data, path: Path, position?: Position): void {
    const same = sameData(from, to);
    if (same && this.changedAnchors.size === 0) return;
    if (!same && this.parsed.aliased.has(node)) this.changedAnchors.set(node, to);

    const staysFilled = hasEntries(from) && hasEntries(to);
    if (staysFilled && node.kind === 'map' && isMap(from) && isMap(to)) this.visitMap(node, from, to, path);
    else if (staysFilled && node.kind === 'list' && isList(from) && isList(to))
      this.visitList(node, from, to, path);
    else if (!sameData(this.dataIfUnedited(node, from), to)) {
      if (isCollection(node)) for (const { value } of node.entries) this.noteAnchorsGone(value);
      this.edits.push(replaceValue(this.layout, node, to, position, () => this.comesBack(path)));
    }
  }

  /** Ask this before reading an entry's value, since reading it may parse it again. */
  private needsNoEdit(from: Data, to: Data): boolean {
    return from === to && this.changedAnchors.size === 0;
  }

  private comesBack(path: Path): boolean {
    return this.options.comesBack?.(path) ?? false;
  }

  /** What a node will stand for if its own text stays. */
  private dataIfUnedited(node: Node, from: Data): Data | undefined {
    return node.kind === 'alias' && this.changedAnchors.has(node.target)
      ? this.changedAnchors.get(node.target)
      : from;
  }

  private mergesOf(node: Collection, from: DataMap, to: DataMap, path: Path): Merges {
    if (!node.entries.some(isMerge)) return NO_MERGES;
    return editedMerges(node, {
      wanted: to,
      mustHold: (key) => !sameData(from[key], to[key]) || this.comesBack([...path, key]),
      dataIfUnedited: (value, data) => this.dataIfUnedited(value, data),
      placeOf: (key) => this.parsed.placeOf([...path, key]),
    });
  }

  private visitMap(node: Collection, from: DataMap, to: DataMap, path: Path): void {
    const { targets, inherited, droppedKeys } = this.mergesOf(node, from, to, path);
    const written = new Map<string, Entry>();
    for (const entry of node.entries) if (!targets.has(entry)) written.set(entry.key, entry);

    const removed = new Map<Entry, Path>();
    for (const entry of node.entries) {
      const { key } = entry;
      const merged = targets.get(entry);
      const was = fieldOf(from, key) ?? null;
      const wanted = fieldOf(to, key);
      if (merged !== undefined) {
        this.visit(entry.value, toData(entry.value), merged, path, { parent: node, entry });
      } else if (
        wanted === undefined ||
        (sameData(wanted, fieldOf(inherited, key)) && !sameData(was, wanted))
      ) {
        this.noteAnchorsGone(entry.value);
        removed.set(entry, [...path, key]);
      } else if (written.get(key) === entry && !this.needsNoEdit(was, wanted)) {
        const position = { parent: node, entry, replacesMergedKey: droppedKeys.has(key) };
        this.visit(entry.value, was, wanted, [...path, key], position);
      }
    }

    const keys = Object.keys(to);
    const fresh = keys.filter((key) => !written.has(key) && !sameData(to[key], fieldOf(inherited, key)));
    if (removed.size + fresh.length === 0) return;
    // kubectl lets a merge key overwrite the keys before it, so nothing goes in front of one.
    const leading = fresh[0] === keys[0] && targets.size === 0 ? fresh.splice(0, 1) : [];
    const contentOf = (some: string[]): DataMap =>
      Object.fromEntries(some.map((key) => [key, to[key] ?? null]));
    this.change(node, removed, [
      { before: node.entries[0], content: contentOf(leading) },
      { content: contentOf(fresh) },
    ]);
  }

  private visitList(node: Collection, from: DataList, to: DataList, path: Path): void {
    const oldIndexes = matchItems(from, to, this.options.identify);
    const removed = new Map<Entry, Path>();
    const added: Addition[] = [];
    let next = 0;
    const takeFresh = (): Data[] => {
      const start = next;
      while (next < to.length && oldIndexes[next] === undefined) next++;
      return to.slice(start, next);
    };

    let fresh = takeFresh();
    node.entries.forEach((entry, index) => {
      if (oldIndexes[next] !== index) {
        this.noteAnchorsGone(entry.value);
        removed.set(entry, [...path, index]);
        return;
      }
      added.push({ before: entry, content: fresh });
      const [was = null, wanted = null] = [from[index], to[next]];
      if (!this.needsNoEdit(was, wanted))
        this.visit(entry.value, was, wanted, [...path, next], { parent: node, entry });
      next++;
      fresh = takeFresh();
    });
    this.change(node, removed, [...added, { content: fresh }]);
  }

  private change(node: Collection, removed: ReadonlyMap<Entry, Path>, additions: readonly Addition[]): void {
    const added = additions.filter(({ content }) => hasEntries(content));
    if (removed.size + added.length === 0) return;
    const setAside = [...removed].filter(([, path]) => this.comesBack(path)).map(([entry]) => entry);
    const changes: EntryChanges = { removed: new Set(removed.keys()), setAside: new Set(setAside), added };
    this.edits.push((node.flow ? editFlow : editBlock)(this.layout, node, changes));
  }

  private noteAnchorsGone(node: Node): void {
    walk(node, (inner) => {
      if (this.parsed.aliased.has(inner)) this.changedAnchors.set(inner, undefined);
    });
  }
}

function fieldOf(map: DataMap, key: string): Data | undefined {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

/** For each item of `to`, the index in `from` of the item that it continues. The indexes rise. */
function matchItems(from: DataList, to: DataList, identify: EditOptions['identify']): (number | undefined)[] {
  const indexes = groupBy([...from.keys()].reverse(), (index) => identify(from[index] ?? null));
  let last = -1;
  return to.map((item) => {
    const stack: number[] = indexes.get(identify(item)) ?? [];
    let index = stack.pop();
    while (index !== undefined && index <= last) index = stack.pop();
    last = index ?? last;
    return index;
  });
}
