import { styleText } from 'node:util';
import { Option } from 'commander';
import { type Diagnostic, isError } from '../base/diagnostics/diagnostic.js';
import { formatDiagnostic, printable } from '../base/diagnostics/wording.js';
import { toYaml } from '../yaml/write.js';
import { type Rows, tableFormatter } from './table.js';

export const EXIT = { done: 0, difference: 1, failed: 2 } as const;

export type Colour = 'bold' | 'red' | 'green' | 'yellow' | 'cyan';

export type Format = 'table' | 'json' | 'yaml';

export function formatOption(...more: readonly string[]): Option {
  return new Option('-o, --output <format>', 'report format')
    .choices(['table', ...more, 'json', 'yaml'])
    .default('table');
}

export function paint(stream: NodeJS.WriteStream, colour: Colour, text: string): string {
  // Under FORCE_COLOR, styleText alone would colour a diff that is piped to "git apply".
  return stream.isTTY ? styleText(colour, text, { stream }) : text;
}

export function print(text: string): void {
  process.stdout.write(text);
}

/** For lines that hold users' text. */
export function printLines(lines: readonly string[]): void {
  print(lines.map((line) => `${printable(line)}\n`).join(''));
}

/** One line for the person at the terminal. It goes to stderr, since stdout is for results. */
export function note(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

/** Shows a line that the next one replaces, on a terminal only. An empty one clears it. */
export function showProgress(line: string): void {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === 'dumb') return;
  // Erases the line, and leaves the cursor at its start, for whatever is printed next.
  stderr.write(`\u001b[2K${printable(line).slice(0, (stderr.columns || 80) - 1)}\r`);
}

export function printDiagnostics(diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of diagnostics) {
    const colour = diagnostic.severity === 'error' ? 'red' : 'yellow';
    process.stderr.write(formatDiagnostic(diagnostic, (label) => paint(process.stderr, colour, label)));
  }
}

/** Prints `report` as JSON or YAML, or else the rows, of which the first is the heading. */
export function printReport(format: Format, report: object, rows: () => Rows): void {
  if (format === 'table') print(tableFormatter()(rows()));
  else if (format === 'json') print(`${JSON.stringify(report, null, 2)}\n`);
  else print(toYaml(JSON.parse(JSON.stringify(report))));
}

/** An error fails the command, whatever else it has found. */
export function setExitCode(diagnostics: readonly Diagnostic[], isDifferent = false): void {
  if (diagnostics.some(isError)) process.exitCode = EXIT.failed;
  else if (isDifferent) process.exitCode = EXIT.difference;
}
