import { count } from '../../base/diagnostics/wording.js';
import type { Report } from '../../cluster/status/report.js';
import { formatTime } from '../../state/calendar/time.js';
import { toYaml } from '../../yaml/write.js';
import { type Format, print, showProgress } from '../output.js';
import { type Column, tableFormatter, tableOf } from '../table.js';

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
  const first = waiting[0]?.status;
  showProgress(first ? `Waiting for ${count(waiting.length, 'app')}. ${first.name}: ${first.message}` : '');
}
