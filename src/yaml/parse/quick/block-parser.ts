// biome-ignore-all lint/suspicious/noControlCharactersInRegex: each has special cases in YAML, so none is taken
import { readPlain } from '../../scalar.js';
import { type Collection, type Entry, ITEMS, type Node, type Scalar } from '../../tree.js';
import { FlowParser } from './flow-parser.js';
import { type ItemParser, parseItemFully } from './list-items.js';
import { DECLINED } from './scanner.js';

// What the quick parser takes. Repeated groups are bounded, so that a long text can't overflow the stack.
const OPENING = /---(?: +#[^\0-\x1f]*| *)\r?\n/y;
const BLANK_REST = /(?:#[^\0-\x08\n-\x1f]*)?(?:\r?\n|$)/y;
const LINE_REST = /(?: +#[^\0-\x08\n-\x1f]*| *)(?:\r?\n|$)/y;
const KEY =
  /(?:(?!\.\.\.)[\w/.$][^\0- :]{0,499}(?::[^\0- :]{1,99}){0,4}|<<|"[^"\\\0-\x1f]{1,999}"|'[^'\0-\x1f]{1,999}'):(?![^ \r\n])/y;
const DASH = /-(?![^ \r\n])/y;
const PLAIN =
  /(?:[^\0- ?:,[\]{}#&*!|>'"%@`\ufeff-]|-(?=[^\0- ]))[^\0- :]*(?:(?::+| +(?!#))[^\0- :]+){0,9999}/y;
const PLAIN_CONTINUED = /[^\0- #:]+(?:(?::+|#+| +(?!#))[^\0- :]+){0,9999}/y;
const ONE_LINE_BREAK = /^\r?\n +$/;
const LITERAL_HEADER = /\|-?\r?\n/y;
const LITERAL_LINE = /[^\0-\x08\n-\x1f]*(?=\r?\n)/y;

const NEWLINE = 0x0a;
const HASH = 0x23;

/** Reads everyday YAML: all but tags, `?` keys, `>` blocks and the rarer ways to break a line. */
export class BlockParser extends FlowParser {
  private lineStart = this.at;

  document(): Node {
    this.skipToContent();
    if (this.column() === 0 && this.sees(OPENING)) {
      this.skip(OPENING);
      this.skipToContent();
    }
    const root = this.text[this.at] === '{' ? this.ending(this.flow(1)) : this.block(1);
    if (this.column() >= 0) this.decline();
    this.checkSize();
    return root;
  }

  private block(depth: number, readItem?: () => Entry): Collection {
    this.enter(depth);
    const start = this.at;
    const column = this.column();
    const isList = this.seesDash();
    const entries: Entry[] = [];
    let last: Entry;
    do {
      this.countEntry();
      last = isList ? (readItem?.() ?? this.item(column, depth)) : this.pair(column, depth);
      entries.push(last);
    } while (this.column() === column && (!isList || this.seesDash()));
    if (this.column() > column) this.decline();
    return { kind: isList ? 'list' : 'map', start, end: last.value.end, flow: false, entries };
  }

  private item(column: number, depth: number): Entry {
    const start = this.at++;
    this.skipSpaces();
    const opensBlock = this.sees(KEY) || this.seesDash();
    if (!opensBlock) this.at = start + 1;
    const value = opensBlock ? this.block(depth + 1) : this.value(column, depth);
    return { start, afterIndicator: start + 1, key: '', value };
  }

  private pair(column: number, depth: number): Entry {
    const start = this.at;
    this.skip(KEY);
    const afterIndicator = this.at;
    const isQuoted = this.text[start] === '"' || this.text[start] === "'";
    const key = isQuoted
      ? this.text.slice(start + 1, afterIndicator - 2)
      : String(readPlain(this.text.slice(start, afterIndicator - 1)));
    return { start, afterIndicator, key, value: this.value(column, depth, key) };
  }

  /** What follows a dash, or the colon of `key`, in a collection at `column`. */
  private value(column: number, depth: number, key?: string): Node {
    const start = this.at;
    this.skipSpaces();
    const first = this.text[this.at];
    if (first === undefined || first === '\n' || first === '\r' || first === '#') {
      this.finishLine(start);
      return (
        this.below(column, depth, key) ?? { kind: 'scalar', start, end: start, value: null, style: 'plain' }
      );
    }
    if (first === '|') return this.literal(column);
    if (first === '[' || first === '{') return this.ending(this.flowInBlock(depth + 1));
    if (first === '*') return this.ending(this.alias());
    if (first === '&') return this.anchored(() => this.filled(this.value(column, depth, key)));
    const scalar = this.ending(this.scalar(PLAIN));
    return this.column() > column && scalar.style === 'plain' ? this.continued(scalar, column) : scalar;
  }

  private below(column: number, depth: number, key?: string): Collection | undefined {
    const isListOfKey = key !== undefined && this.column() === column && this.seesDash();
    if (this.column() <= column && !isListOfKey) return undefined;
    return this.block(depth + 1, depth === 1 && key === ITEMS ? this.blockItemReader() : undefined);
  }

  private filled(node: Node): Node {
    return node.start < node.end ? node : this.decline();
  }

  /** A plain scalar that goes on in the next lines, as kubectl writes a long one. */
  private continued({ start, end }: Scalar, column: number): Scalar {
    const lines = [this.text.slice(start, end)];
    while (this.column() > column) {
      if (!ONE_LINE_BREAK.test(this.text.slice(end, this.at))) this.decline();
      this.countEntry();
      lines.push(this.take(PLAIN_CONTINUED));
      end = this.at;
      this.finishLine(end);
    }
    return { kind: 'scalar', start, end, value: lines.join(' '), style: 'plain' };
  }

  private literal(parentColumn: number): Scalar {
    const start = this.at;
    const strips = this.take(LITERAL_HEADER).includes('-');
    const lines: string[] = [];
    let indent = 0;
    let end = start;
    while (this.at < this.text.length) {
      const lineStart = this.at;
      const line = this.take(LITERAL_LINE);
      const spaces = line.search(/[^ ]/);
      if (lines.length === 0) indent = spaces;
      if (indent <= parentColumn || (spaces === -1 && line !== '')) this.decline();
      if (line !== '' && spaces < indent) {
        this.at = lineStart;
        break;
      }
      if (line !== '') end = this.at;
      this.checkSize();
      lines.push(line.slice(indent));
      this.at = this.text.indexOf('\n', this.at) + 1;
    }
    while (lines.at(-1) === '') lines.pop();
    if (lines.length === 0) this.decline();
    this.skipToContent();
    return { kind: 'scalar', start, end, value: lines.join('\n') + (strips ? '' : '\n'), style: 'block' };
  }

  private blockItemReader(): () => Entry {
    const { text } = this;
    const column = this.column();
    const parseItem: ItemParser = (start, anchors) => {
      const parser = new BlockParser(text, anchors, start - column);
      parser.at = start;
      try {
        const item = parser.item(column, 2);
        parser.checkSize();
        return { item, next: parser.column() < 0 ? parser.at : parser.lineStart };
      } catch (thrown) {
        if (thrown !== DECLINED) throw thrown;
        return parseItemFully(text, start - column, column, anchors);
      }
    };
    const readItem = this.itemReader(parseItem);
    return () => {
      const item = readItem();
      this.skipToContent();
      return item;
    };
  }

  /** -1 at the end of the text, so that every open collection closes. */
  private column(): number {
    return this.at < this.text.length ? this.at - this.lineStart : -1;
  }

  private seesDash(): boolean {
    return this.text[this.at] === '-' && this.sees(DASH);
  }

  /** A node that must be the last on its line. */
  private ending<T extends Node>(node: T): T {
    this.finishLine(node.end);
    return node;
  }

  private finishLine(from: number): void {
    this.at = from;
    if (this.text.charCodeAt(from) === NEWLINE) this.at++;
    else this.skip(LINE_REST);
    this.skipToContent();
  }

  private skipToContent(): void {
    for (;;) {
      this.lineStart = this.at;
      this.skipSpaces();
      if (this.at === this.text.length || this.text.charCodeAt(this.at) > HASH || !this.sees(BLANK_REST))
        return;
      this.at = BLANK_REST.lastIndex;
    }
  }
}
