// The text of a message: its phrases, and how it is printed.
import type { Diagnostic, Place } from './diagnostic.js';

export function withDetail(message: string, detail: string | undefined): string {
  return detail ? `${message} (${detail.replace(/\.$/, '')})` : message;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function listOf(names: Iterable<string>): string {
  return [...new Set(names)].sort().join(', ');
}

const MOST_LISTED = 5;

/** For a list that may be long. */
export function someOf(names: readonly string[]): string {
  const more = names.length - MOST_LISTED;
  return listOf(names.slice(0, MOST_LISTED)) + (more > 0 ? ` and ${more} more` : '');
}

/** Escapes what could move a terminal's cursor, change its colours or reorder a line, and the `##[` that GitHub obeys anywhere in a log. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]|(?<=##)\[/gu, unicodeEscape);
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

export function formatPlace({ file, line, column }: Place): string {
  return [file, line, column].filter((part) => part !== undefined).join(':');
}

/** Two lines: `file:line:column: severity[code]: cause`, then the fix. */
export function formatDiagnostic(diagnostic: Diagnostic, highlight: (label: string) => string): string {
  const { severity, code, message, hint } = diagnostic;
  const place = printable(formatPlace(diagnostic));
  const label = highlight(`${severity}[${code}]`);
  return `${place && `${place}: `}${label}: ${printable(message)}\n  fix: ${printable(hint)}\n`;
}
