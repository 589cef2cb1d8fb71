import { unicodeEscape } from '../base/diagnostics/wording.js';

export type ScalarValue = null | boolean | number | string;
export type Quoting = 'plain' | 'single' | 'double';

const WORDS = new Map<string, ScalarValue>([
  ...spellings(null, ['', '~', 'null']),
  ...spellings(true, ['y', 'yes', 'true', 'on']),
  ...spellings(false, ['n', 'no', 'false', 'off']),
]);
const LONGEST_WORD = 'false'.length;
const LAST_DIGIT = '9'.charCodeAt(0);
const MAY_BE_NUMBER = /^[-+.\d][\w.+-]*$/;
const PREFIXED_INTEGER = /^[-+]?(0[xX][\da-fA-F]+|0[bB][01]+|0[oO]?[0-7]+)$/;
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;

/** Reads an unquoted scalar as Kubernetes does: `yes` and `0755` as in YAML 1.1, dates and `12:30` as text. */
export function readPlain(text: string): ScalarValue {
  const word = text.length <= LONGEST_WORD ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  return text.charCodeAt(0) <= LAST_DIGIT && MAY_BE_NUMBER.test(text) ? readNumber(text) : text;
}

function spellings(value: ScalarValue, words: readonly string[]): [string, ScalarValue][] {
  return words
    .flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)])
    .map((word) => [word, value]);
}

function readNumber(text: string): number | string {
  const digits = text.includes('_') ? text.replaceAll('_', '') : text;
  const integer = PREFIXED_INTEGER.exec(digits)?.[1];
  if (integer) return (digits.startsWith('-') ? -1 : 1) * Number(integer.replace(/^0(?=\d)/, '0o'));
  return DECIMAL.test(digits) ? Number(digits) : text;
}

// Narrower than YAML allows: text that every reader, in block or flow context, takes as text.
const SAFE_UNQUOTED = /^(?!Inf$)(?:[A-Za-z_/][\w./@= -]*(?<! )|\d+[hms])$/;
const NEEDS_ESCAPE = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/u;
const EACH_TO_ESCAPE = new RegExp(NEEDS_ESCAPE, 'gu');

/** Writes a scalar on one line, in the preferred quoting if that keeps its value. */
export function writeScalar(value: ScalarValue, preferred: Quoting = 'plain'): string {
  if (typeof value !== 'string') return String(value);
  if (preferred === 'plain' && SAFE_UNQUOTED.test(value) && readPlain(value) === value) return value;
  const prefersSingle = preferred === 'single' || (preferred === 'plain' && value.includes('"'));
  if (prefersSingle && !NEEDS_ESCAPE.test(value)) return `'${value.replaceAll("'", "''")}'`;
  return JSON.stringify(value).replace(EACH_TO_ESCAPE, unicodeEscape);
}
