import { printable } from '../base/diagnostics/wording.js';

export type Rows = readonly (readonly string[])[];

export type Column<T> = readonly [
  heading: string,
  cell: (item: T) => string | null | undefined,
  isShown?: boolean,
];

const INDENT = '    ';

export function tableOf<T>(columns: readonly Column<T>[], items: readonly T[]): Rows {
  const shown = columns.filter(([, , isShown = true]) => isShown);
  return [
    shown.map(([heading]) => heading),
    ...items.map((item) => shown.map(([, cell]) => cell(item) || '-')),
  ];
}

/** Lines up rows as kubectl does. From call to call, columns only widen, since printed rows stay as they are. */
export function tableFormatter(): (rows: Rows) => string {
  let widths: readonly number[] = [];
  return (rows) => {
    const cells = rows.map((row) => row.map(printable));
    for (const row of cells) widths = row.map(({ length }, column) => Math.max(length, widths[column] ?? 0));
    const lines = cells.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('   '));
    return lines.map((line) => `${line.trimEnd()}\n`).join('');
  };
}

/** A table for a terminal of this width. The columns that don't fit go under each row, with their headings. */
export function foldedTable([heading = [], ...rows]: Rows, width: number): string {
  const linesOf = (columns: number): string[] =>
    tableFormatter()([heading, ...rows].map((row) => row.slice(0, columns))).split('\n');
  const last = heading.findLastIndex((_, at) => linesOf(at + 1).every(({ length }) => length <= width));
  const fitting = Math.max(1, last + 1);
  const [first, ...lines] = linesOf(fitting);
  const wrapped = new RegExp(`\\S.{0,${Math.max(0, width - INDENT.length - 1)}}(?= |$)|\\S+`, 'g');
  const folded = rows.flatMap((row, index) => {
    const rest = row.flatMap((cell, at) => (at < fitting || cell === '-' ? [] : `${heading[at]} ${cell}`));
    return [
      lines[index],
      ...(printable(rest.join('   ')).match(wrapped) ?? []).map((line) => INDENT + line.trimEnd()),
    ];
  });
  return [first, ...folded, ''].join('\n');
}
