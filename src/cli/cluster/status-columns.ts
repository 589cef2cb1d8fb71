import { formatRequests } from '../../base/kube/resource-requests.js';
import { coversKind } from '../../cluster/fleet/scope.js';
import type { Question } from '../../cluster/status/question.js';
import type { Report } from '../../cluster/status/report.js';
import { MODEL_KINDS } from '../../kinds/kserve/model.js';
import { describeUpcoming } from '../../state/calendar/forecast.js';
import { formatTime } from '../../state/calendar/time.js';
import type { Columns } from './columns.js';

type Column = readonly [heading: string, cell: (report: Report) => string | undefined, isShown?: boolean];

export function statusColumns(
  { scope, declared }: Question,
  wide: boolean,
  hasModel = false,
): Columns<Report> {
  const all: readonly Column[] = [
    ['TARGET', ({ status }) => status.target, declared !== undefined],
    ['NAMESPACE', ({ status }) => status.namespace, scope.namespace === undefined || declared !== undefined],
    ['KIND', ({ status }) => status.kind, hasModel || MODEL_KINDS.some((kind) => coversKind(scope, kind))],
    ['NAME', ({ status }) => status.name],
    ['DESIRED', ({ status }) => status.desired],
    ['PHASE', ({ status }) => status.phase],
    ['SINCE', ({ since }) => (since === undefined ? undefined : formatTime(since)), wide],
    ['WAKE', ({ status }) => status.wake, wide],
    ['PODS', ({ status: { pods } }) => (pods ? `${pods.ready}/${pods.total}` : '?')],
    [
      'REQUESTS',
      ({ status, resources }) => (status.pods ? resources && formatRequests(resources) : '?'),
      wide,
    ],
    ['NEXT', ({ status: { next } }) => (next ? describeUpcoming(next) : undefined), declared !== undefined],
    ['REVISION', trafficCell, wide || !declared],
    ['URL', ({ status }) => status.url ?? undefined, wide || !declared],
    [
      'MESSAGE',
      ({ status: { message, desiredReason } }) =>
        desiredReason ? `${message}; reason: ${desiredReason}` : message,
    ],
  ];
  const shown = all.filter(([, , isShown = true]) => isShown);
  return {
    heading: shown.map(([heading]) => heading),
    row: (report) => shown.map(([, cell]) => cell(report) || '-'),
  };
}

function trafficCell({ status }: Report): string {
  const shares = new Map<string, number>();
  for (const { revision, percent } of status.traffic) {
    if (percent > 0) shares.set(revision, (shares.get(revision) ?? 0) + percent);
  }
  return [...shares].map(([name, share]) => (shares.size > 1 ? `${name}=${share}%` : name)).join(',');
}
