import { printable } from '../../base/diagnostics/format.js';
import { count } from '../../base/diagnostics/wording.js';
import type { Report } from '../../cluster/status/report.js';
import { formatTime } from '../../state/calendar/time.js';
import { toYaml } from '../../yaml/write.js';
import { type Format, print } from '../output.js';
import { type Rows, tableFormatter } from '../table.js';

export type Column<T> = readonly [
  heading: string,
  cell: (item: T) => string | null | undefined,
  isShown?: boolean,
];

export function tableOf<T>(columns: readonly Column<T>[], items: readonly T[]): Rows {
  const shown = columns.filter(([, , isShown = true]) => isShown);
  const rows = items.map((item) => shown.map(([, cell]) => cell(item) || '-'));
  return rows.length === 0 ? [] : [shown.map(([heading]) => heading), ...rows];
}

/** Returns a function that prints events as they come: as table rows, JSON lines or YAML documents. */
export function eventPrinter<T>(
  format: Format,
  columns: readonly Column<T>[],
  fieldsOf: (event: T) => object,
): (events: readonly T[]) => void {
  const formatTable = tableFormatter();
  let isFirst = true;

  return (events) => {
    if (events.length === 0) return;
    const time = formatTime(Date.now());
    const document = (event: T): string => {
      const json = JSON.stringify({ time, ...fieldsOf(event) });
      return format === 'json' ? `${json}\n` : `---\n${toYaml(JSON.parse(json))}`;
    };
    const rows = tableOf([['TIME', () => time], ...columns], events).slice(isFirst ? 0 : 1);
    print(format === 'table' ? formatTable(rows) : events.map(document).join(''));
    isFirst = false;
  };
}

export function showWaiting(waiting: readonly Report[]): void {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === 'dumb') return;
  const first = waiting[0]?.status;
  const line = first ? `Waiting for ${count(waiting.length, 'app')}. ${first.name}: ${first.message}` : '';
  // Erases the line, and leaves the cursor at its start, for whatever is printed next.
  stderr.write(`\u001b[2K${printable(line).slice(0, (stderr.columns || 80) - 1)}\r`);
}
