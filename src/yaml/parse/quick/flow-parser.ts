// biome-ignore-all lint/suspicious/noControlCharactersInRegex: each has special cases in YAML, so none is taken
import { CST } from 'yaml';
import { readPlain } from '../../scalar.js';
import { type Collection, type Entry, ITEMS, type Node, type Scalar, walk } from '../../tree.js';
import { Anchors } from '../anchors.js';
import { type ItemParser, isSimpleObject, LazyItems } from './list-items.js';
import { Scanner } from './scanner.js';

// What the quick parser takes. Repeated groups are bounded, so that a long text can't overflow the stack.
const GAP = /[ \n]*(?:(?:\r\n|(?<=[ \n])#[^\0-\x1f]*(?=\r?\n))[ \n]*){0,9999}/y;
const GAP_WITH_TABS = /[ \t\n]*(?:(?:\r\n|(?<=[ \n])#[^\0-\x1f]*(?=\r?\n))[ \t\n]*){0,9999}/y;
const PLAIN_IN_FLOW =
  /(?!---|\.\.\.)(?:[^\0- ?:,[\]{}#&*!|>'"%@`\xa0\ufeff-]|-(?=[\w.-]))[^\0- :,[\]{}?]*(?:(?::| +(?!#))[^\0- :,[\]{}?]+){0,9999}/y;
const AS_WRITTEN = /"[^"\\\0-\x1f]*"|'[^'\0-\x1f]*'(?!')/y;
const AS_IN_JSON = /"[^"\\\0-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\0-\x1f]*){0,9999}"/y;
const DOUBLE_QUOTED = /"[^"\\\0-\x1f]*(?:(?:\\[ -~]|\\?(?:\r?\n){1,99} )[^"\\\0-\x1f]*){0,9999}"/y;
const SINGLE_QUOTED = /'[^'\0-\x1f]*(?:(?:''|(?:\r?\n){1,99} )[^'\0-\x1f]*){0,9999}'(?!')/y;
const ANCHOR = /&[\w-]+(?=[ \r\n])/y;
const ALIAS = /\*[\w-]+(?![^ \r\n,\]}])/y;

/** Reads scalars, aliases, and `{...}` and `[...]` collections, which is also all of JSON. */
export class FlowParser extends Scanner {
  /** Tabs may indent only a document that is all flow. */
  protected gap = GAP_WITH_TABS;

  protected flowInBlock(depth: number): Collection {
    this.gap = GAP;
    return this.flow(depth);
  }

  protected flow(depth: number, readEntry?: () => Entry): Collection {
    this.enter(depth);
    const start = this.at++;
    const isList = this.text[start] === '[';
    const close = isList ? ']' : '}';
    const entries: Entry[] = [];
    while (this.nextCharacter() !== close) {
      this.countEntry();
      entries.push(readEntry?.() ?? (isList ? this.flowItem(depth) : this.flowPair(depth)));
      const next = this.nextCharacter();
      if (next === ',') this.at++;
      else if (next !== close) this.decline();
    }
    return { kind: isList ? 'list' : 'map', start, end: ++this.at, flow: true, entries };
  }

  private flowItem(depth: number): Entry {
    const value = this.flowValue(depth);
    return { start: value.start, afterIndicator: value.start, key: '', value };
  }

  private flowPair(depth: number): Entry {
    const { start, value: name, style } = this.scalar(PLAIN_IN_FLOW);
    const key = String(name);
    this.skipSpaces();
    if (this.text[this.at++] !== ':' || (style === 'plain' && this.text[this.at] !== ' ')) this.decline();
    const afterIndicator = this.at;
    const holdsItems = this.nextCharacter() === '[' && depth === 1 && key === ITEMS;
    return { start, afterIndicator, key, value: holdsItems ? this.flowItems() : this.flowValue(depth) };
  }

  private flowValue(depth: number): Node {
    const first = this.text[this.at];
    if (first === '{' || first === '[') return this.flow(depth + 1);
    if (first === '*') return this.alias();
    if (first !== '&') return this.scalar(PLAIN_IN_FLOW);
    return this.anchored(() => this.flowValue(depth));
  }

  private flowItems(): Collection {
    const parseItem: ItemParser = (start, anchors) => {
      const parser = new FlowParser(this.text, anchors, start);
      const item = parser.flowItem(2);
      parser.checkSize();
      return { item, next: parser.at };
    };
    return this.flow(2, this.itemReader(parseItem));
  }

  /** Reads each item of a List within limits of its own, unless anchors may tie it to the others. */
  protected itemReader(parseItem: ItemParser): () => Entry {
    const items = new LazyItems((start) => parseItem(start, new Anchors()).item);
    return () => {
      const anchors = new Anchors(this.anchors);
      const { item, next } = parseItem(this.at, anchors);
      this.at = next;
      if (!anchors.areUsed && isSimpleObject(item.value)) {
        this.origin += next - item.start;
        return items.put(item);
      }
      this.anchors.adopt(anchors);
      walk(item.value, () => this.countEntry());
      return item;
    };
  }

  protected anchored(read: () => Node): Node {
    const name = this.take(ANCHOR).slice(1);
    this.skipSpaces();
    if (this.text[this.at] === '&' || this.text[this.at] === '*') this.decline();
    return this.anchors.define(name, read);
  }

  protected alias(): Node {
    const start = this.at;
    return this.anchors.alias(this.take(ALIAS).slice(1), start, this.at);
  }

  protected scalar(plain: RegExp): Scalar {
    const start = this.at;
    const first = this.text[start];
    const style = first === '"' ? 'double' : first === "'" ? 'single' : 'plain';
    const value = style === 'plain' ? readPlain(this.take(plain)) : this.quoted(style);
    return { kind: 'scalar', start, end: this.at, value, style };
  }

  private quoted(style: 'single' | 'double'): string {
    const start = this.at;
    if (this.sees(AS_WRITTEN)) {
      this.at = AS_WRITTEN.lastIndex;
      return this.text.slice(start + 1, this.at - 1);
    }
    if (this.sees(AS_IN_JSON)) return JSON.parse(this.take(AS_IN_JSON));
    const source = this.take(style === 'single' ? SINGLE_QUOTED : DOUBLE_QUOTED);
    this.checkSize();
    const token = { type: `${style}-quoted-scalar`, offset: start, indent: 0, source } as const;
    return CST.resolveAsScalar(token, true, () => this.decline()).value;
  }

  private nextCharacter(): string | undefined {
    if (this.text.charCodeAt(this.at) <= 0x20) this.skip(this.gap);
    return this.text[this.at];
  }
}
