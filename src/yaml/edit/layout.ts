import { type Entry, isCollection, type Node, type Span } from '../tree.js';

/** A document's lines, and the style that new text has to follow. */
export class Layout {
  /** The document, with a final line end whether or not it had one. */
  readonly text: string;
  readonly eol: string;
  readonly endsInEol: boolean;
  readonly isJson: boolean;
  /** One step of block indentation. */
  readonly indent: string;

  constructor(text: string, root: Node) {
    this.eol = text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
    this.endsInEol = text.endsWith('\n');
    this.text = this.endsInEol ? text : text + this.eol;
    const pairs = root.kind === 'map' ? root.entries : [];
    this.isJson = text[root.start] === '{' && pairs.every(({ start }) => text[start] === '"');
    const nested = pairs.find(({ value }) => value.kind === 'map' && !value.flow);
    this.indent = ' '.repeat(
      Math.max(1, nested ? this.column(nested.value.start) - this.column(nested.start) : 2),
    );
  }

  lineStart(offset: number): number {
    const start = offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1;
    return start < offset && this.text[start] === '\ufeff' ? start + 1 : start;
  }

  nextLine(offset: number): number {
    return this.text.indexOf('\n', offset) + 1;
  }

  /** The most spaces that begin a line below `offset`, as far as the first line with text. */
  indentationAfter(offset: number): number {
    const blank = /\s*/y;
    blank.lastIndex = this.nextLine(offset);
    const lines = (blank.exec(this.text)?.[0] ?? '').split(/\r?\n/);
    return lines.reduce((most, { length }) => Math.max(most, length), 0);
  }

  column(offset: number): number {
    return offset - this.lineStart(offset);
  }

  /** The whitespace before `offset`, if nothing else is before it on its line. */
  margin(offset: number): string | undefined {
    let start = offset;
    while (this.text[start - 1] === ' ' || this.text[start - 1] === '\t') start--;
    const before = this.text[start - 1] ?? '\n';
    return before === '\n' || before === '\ufeff' ? this.text.slice(start, offset) : undefined;
  }

  slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  lines(lines: readonly string[], column: number): string {
    return lines.map((line) => ' '.repeat(column) + line + this.eol).join('');
  }

  /** The comments in a span that holds these whole entries. */
  comments(span: Span, entries: readonly Entry[]): string[] {
    const found: string[] = [];
    let at = span.start;
    const skip = (start: number, end: number): void => {
      found.push(...(this.text.slice(at, start).match(/(?<!\S)#[^\r\n]*/g) ?? []));
      at = end;
    };
    const skipEntry = ({ start, afterIndicator, value }: Entry): void => {
      skip(start, afterIndicator);
      const isBlockText = value.kind === 'scalar' && value.style === 'block';
      if (isCollection(value)) value.entries.forEach(skipEntry);
      else skip(isBlockText ? this.nextLine(value.start) : value.start, value.end);
    };
    entries.forEach(skipEntry);
    skip(span.end, span.end);
    return found;
  }
}
