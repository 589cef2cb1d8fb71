import type { ErrorCode, YAMLError } from 'yaml';
import { LIMITS } from '../limits.js';
import { SyntaxFault } from '../tree.js';

type Explanation = readonly [cause: string, fix: string];

const INDENT = 'Line it up with its neighbours; indent a continued value further than its key.';
const QUOTE = 'Put the value in quotes.';
export const NO_BREAK_SPACE: Explanation = ['a no-break space stands for a space', 'Type an ordinary space.'];

// The parser's own messages can quote the text, so they are never shown.
const EXPLANATIONS: Partial<Record<ErrorCode, Explanation>> = {
  BAD_DQ_ESCAPE: ['a backslash starts an unknown escape', 'Double the backslash, or use single quotes.'],
  BAD_INDENT: ['the indentation is wrong, or a bracket is not closed', INDENT],
  BAD_SCALAR_START: ['a value starts with a reserved character', QUOTE],
  BLOCK_AS_IMPLICIT_KEY: [
    'a value holds ": ", or the next line is indented too far',
    `${QUOTE} Or: ${INDENT}`,
  ],
  MISSING_CHAR: ['a quote, bracket, comma, colon or space is missing', `Add it. Or: ${INDENT}`],
  MULTILINE_IMPLICIT_KEY: ['a key has no colon and space after it', 'Write "key: value".'],
  TAB_AS_INDENT: ['a tab is used as indentation', 'Indent with spaces.'],
};

// What comes along when text is pasted or merged.
const PASTED_BY_MISTAKE: readonly (readonly [RegExp, ...Explanation])[] = [
  [/^(?:<{7} |={7}\s|>{7} )/, 'a merge conflict is unresolved', 'Resolve it, and remove its markers.'],
  [/^```/, 'a Markdown code fence was pasted with it', 'Remove the lines of backticks.'],
  [/(?<=^ {0,200}|[:-])\u00a0/, ...NO_BREAK_SPACE],
  [/(?<=^[ \t]{0,200})\/[/*]/, 'JSON and YAML have no such comments', 'Remove it; in YAML, use #.'],
];

export function explain({ code, pos }: YAMLError, text: string): SyntaxFault {
  const lineStart = text.lastIndexOf('\n', pos[0] - 1) + 1;
  const line = text.slice(lineStart, text.indexOf('\n', pos[0]) + 1 || undefined);
  for (const [pattern, cause, fix] of PASTED_BY_MISTAKE) {
    const offset = line.search(pattern);
    if (offset !== -1) return invalid(cause, fix, lineStart + offset);
  }
  const [cause, fix] = EXPLANATIONS[code] ?? ['something is out of place', 'Correct the syntax here.'];
  return invalid(cause, fix, pos[0]);
}

export function invalid(cause: string, fix: string, offset: number): SyntaxFault {
  return new SyntaxFault('bad-yaml', `not valid YAML: ${cause}`, fix, offset);
}

export function tooDeep(offset: number): SyntaxFault {
  const cause = `values are nested more than ${LIMITS.depth} deep`;
  return new SyntaxFault('limit-exceeded', cause, 'Flatten the document.', offset);
}

export function tooLarge(limit: string, offset: number): SyntaxFault {
  const cause = `the document has more than ${limit}`;
  return new SyntaxFault('limit-exceeded', cause, 'Split it into several documents.', offset);
}
