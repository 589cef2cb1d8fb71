import {
  Composer,
  CST,
  isAlias,
  isMap,
  isPair,
  isScalar,
  Lexer,
  type Pair,
  type ParsedNode,
  Parser,
  type Scalar as YamlScalar,
} from 'yaml';
import { LIMITS, mebibytes } from '../limits.js';
import { readPlain } from '../scalar.js';
import { type Entry, type Node, type Scalar, type Span, SyntaxFault, type Tree } from '../tree.js';
import { Anchors } from './anchors.js';
import { explain, invalid, NO_BREAK_SPACE, tooDeep, tooLarge } from './syntax-errors.js';

const STYLES: Record<string, Scalar['style']> = {
  PLAIN: 'plain',
  QUOTE_SINGLE: 'single',
  QUOTE_DOUBLE: 'double',
};
const TYPED_TAG = /:(?:int|float|bool|null)$/;
const BEFORE_ENTRY = new Set(['space', 'newline', 'comment', 'comma']);

/**
 * Parses one document of any style, or a span of it, with the `yaml` package.
 * This is the plain way to read YAML: every shortcut is tested against it.
 */
export function parseFull(
  text: string,
  span: Span = { start: 0, end: text.length },
  anchors = new Anchors(),
): Tree {
  const part = text.slice(span.start, span.end);
  if (part.length > LIMITS.documentBytes) throw tooLarge(mebibytes(LIMITS.documentBytes), span.start);
  if (part.length > LIMITS.tokens) countTokens(part, span.start);

  const strict = compose(new Lexer().lex(part), span, text);
  const reading = strict instanceof SyntaxFault ? compose(lenientLexer().lex(part), span, text) : strict;
  // If the lenient lexer fails too, the strict one's error is shown, since it is nearer to the mistake.
  if (reading instanceof SyntaxFault) throw strict;
  return { root: new TreeBuilder(text, anchors).build(reading, span.start), aliased: anchors.aliased };
}

function compose(lexemes: Iterable<string>, span: Span, text: string): ParsedNode | null | SyntaxFault {
  // Kubernetes accepts duplicate keys, and the package's check for them is quadratic.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false, keepSourceTokens: true });
  const [document, second] = composer.compose(tokens(lexemes, span.start), true, span.end);
  if (document?.errors[0]) return explain(document.errors[0], text);
  if (second) return invalid('a second document begins', 'Put a "---" line before it.', second.range[0]);
  return document?.contents ?? null;
}

// Lexing alone keeps nothing, so an oversized document is refused before it takes up memory.
function countTokens(part: string, offset: number): void {
  let count = 0;
  let flowDepth = 0;
  for (const lexeme of new Lexer().lex(part)) {
    if (lexeme === '[' || lexeme === '{') flowDepth++;
    if (lexeme === ']' || lexeme === '}') flowDepth--;
    // The lexer announces each scalar with a lexeme that is not in the text.
    if (lexeme !== CST.SCALAR && ++count > LIMITS.tokens)
      throw tooLarge(`${LIMITS.tokens} YAML tokens`, offset);
    if (flowDepth > LIMITS.depth) throw tooDeep(offset);
  }
}

// Deep nesting overflows the composer's stack, and that can abort the process.
function* tokens(lexemes: Iterable<string>, offset: number): Generator<CST.Token> {
  const parser = new Parser();
  parser.offset = offset;
  for (const lexeme of lexemes) {
    yield* parser.next(lexeme);
    if (parser.stack.length > LIMITS.depth + 2) throw tooDeep(parser.offset);
  }
  yield* parser.end();
}

class TreeBuilder {
  constructor(
    private readonly text: string,
    private readonly anchors: Anchors,
  ) {}

  build(parsed: ParsedNode | null, emptyAt: number): Node {
    if (parsed === null) return { kind: 'scalar', start: emptyAt, end: emptyAt, value: null, style: 'plain' };
    if (isAlias(parsed)) return this.anchors.alias(parsed.source, parsed.range[0], parsed.range[1]);
    const read = (): Node => (isScalar(parsed) ? this.scalar(parsed, emptyAt) : this.collection(parsed));
    return parsed.anchor ? this.anchors.define(parsed.anchor, read) : read();
  }

  private scalar(parsed: YamlScalar.Parsed, emptyAt: number): Node {
    const style = STYLES[parsed.type ?? 'PLAIN'] ?? 'block';
    const isTyped = parsed.tag ? TYPED_TAG.test(parsed.tag) : style === 'plain';
    const value = isTyped ? readPlain(parsed.source) : parsed.source;
    let [start, end] = parsed.range;
    if (start === end && !parsed.anchor && !parsed.tag) start = end = emptyAt;
    if (style === 'block' && this.text[end - 1] === '\n') end -= this.text[end - 2] === '\r' ? 2 : 1;
    return { kind: 'scalar', start, end, value, style };
  }

  private collection(parsed: Exclude<ParsedNode, YamlScalar.Parsed | { source: string }>): Node {
    const dashes =
      parsed.srcToken?.type === 'block-seq'
        ? parsed.srcToken.items.flatMap(({ start }) => start.filter(({ type }) => type === 'seq-item-ind'))
        : [];
    const entries = parsed.items.map((item, i) =>
      isPair(item) ? this.pair(item) : this.item(item, dashes[i]),
    );
    const flow = parsed.flow === true;
    const [start, end] = flow ? parsed.range : [entries[0]?.start ?? 0, entries.at(-1)?.value.end ?? 0];
    return { kind: isMap(parsed) ? 'map' : 'list', start, end, flow, entries };
  }

  private item(parsed: ParsedNode, dash: CST.SourceToken | undefined): Entry {
    const start = dash?.offset ?? parsed.range[0];
    const afterIndicator = dash ? start + 1 : start;
    return { start, afterIndicator, key: '', value: this.build(parsed, afterIndicator) };
  }

  private pair({ key: parsedKey, value, srcToken }: Pair<ParsedNode, ParsedNode | null>): Entry {
    const keyNode = this.build(parsedKey, parsedKey.range[0]);
    const key = keyNode.kind === 'alias' ? keyNode.target : keyNode;
    if (key.kind !== 'scalar') throw invalid('a key is a map or a list', 'Put it in quotes.', keyNode.start);
    // A key that is indented with no-break spaces is valid YAML, but lands in another map.
    if (this.text[keyNode.start] === '\u00a0') throw invalid(...NO_BREAK_SPACE, keyNode.start);
    const colon = srcToken?.sep?.find(({ type }) => type === 'map-value-ind');
    const afterIndicator = colon ? colon.offset + 1 : keyNode.end;
    return {
      start: srcToken?.start.find(({ type }) => !BEFORE_ENTRY.has(type))?.offset ?? keyNode.start,
      afterIndicator,
      key: String(key.value),
      value: this.build(value, afterIndicator),
    };
  }
}

/** Fields that the package keeps private. It is bundled, and the tests fail if a new version renames them. */
interface LexerState {
  readonly buffer: string;
  readonly pos: number;
  readonly flowLevel: number;
}

/** Inside brackets and quotes Kubernetes takes any indentation. YAML doesn't, and the package has no option. */
function lenientLexer(): Lexer {
  let leastIndent = 0;
  return Object.defineProperty(new Lexer(), 'indentNext', {
    get(this: LexerState): number {
      const first = this.buffer[this.pos];
      return this.flowLevel > 0 || first === '"' || first === "'" ? 0 : leastIndent;
    },
    set(indent: number): void {
      leastIndent = indent;
    },
  });
}
