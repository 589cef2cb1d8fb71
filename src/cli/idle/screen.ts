import { count, printable, someOf } from '../../base/diagnostics/wording.js';
import { qualifiedName } from '../../base/kube/object.js';
import { formatRequests, GIB, type ResourceRequests } from '../../base/kube/resource-requests.js';
import { groupBy } from '../../base/values.js';
import type { Scope } from '../../cluster/fleet/scope.js';
import { hasAnyStop } from '../../cluster/fleet/service.js';
import { formatLength, WEEK } from '../../idle/period.js';
import type { Proposal } from '../../idle/proposals.js';
import { type Analysis, entryOf, type Totals } from '../../idle/report.js';
import type { Judgement } from '../../idle/verdict.js';
import { flowText } from '../../yaml/write.js';
import { paint } from '../output.js';
import { type Column, tableFormatter, tableOf } from '../table.js';
import { LEAST_ROOM, LEGEND, stripsFor } from './strip.js';

const COLUMN_GAP = 3;
const USUAL_COLUMNS = 80;
const INDENT = '  ';

/** The table, then the notes, the commands and rules to paste, and the totals. */
export function drawReport(
  analysis: Analysis,
  totals: Totals,
  { namespace }: Scope,
  stream: NodeJS.WriteStream,
): string {
  const { proposals } = analysis;
  // An app that is stopped now is listed only under "While stopped".
  const judgements = analysis.judgements.filter(
    ({ app, whileStopped }) => !(hasAnyStop(app) && whileStopped),
  );
  const judged = { ...analysis, judgements };
  const titled = (title: string, lines: readonly string[]): string[] =>
    lines.length === 0 ? [] : [paint(stream, 'bold', title), ...lines.map(printable)];
  const nameOf = ({ app }: Judgement): string => (namespace === undefined ? qualifiedName(app) : app.name);
  const lines = appLines(judged, namespace === undefined, !stream.isTTY);
  const table = stream.isTTY ? withStrips(lines, judged, stream) : lines;
  const sections = [
    judgements.length > 0 ? table : [],
    titled('While stopped:', stoppedLines(analysis, nameOf)),
    titled('Notes:', notesOn(judgements, nameOf)),
    titled(
      'To stop the idle apps, run this beside their manifests:',
      proposals.filter((each) => !each.schedule && !each.wake).map(stopCommand),
    ),
    titled(
      'To let the seldom used apps sleep between requests, which then wait for a pod, run this:',
      proposals.filter((each) => each.wake).map(stopCommand),
    ),
    titled(
      'To schedule the part-time apps, add this to spec.apps in their state file:',
      proposals.filter((each) => each.schedule).flatMap(ruleLines),
    ),
    summaryOf(analysis),
    totalLines(totals),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}

function appLines({ judgements, prices }: Analysis, withNamespace: boolean, withMessage: boolean): string[] {
  // An entry's own message has the fix too, which the notes give here.
  const entries = judgements.map((each) => ({ ...entryOf(each, prices), message: each.message }));
  return linesOf(entries, [
    ['NAMESPACE', ({ namespace }) => namespace, withNamespace],
    ['NAME', ({ name }) => name],
    ['VERDICT', ({ verdict }) => verdict],
    ['IDLE POD-H', ({ idlePodHours }) => (idlePodHours === null ? null : amount(idlePodHours))],
    ['EACH POD', ({ requests }) => formatRequests(requests)],
    ['SAVING', (entry) => money((entry.wakeAnyone ?? entry).saving || null), prices !== undefined],
    ['MESSAGE', ({ message }) => message, withMessage],
  ]);
}

/** What the stops so far have saved, the greatest first, and who still calls. */
function stoppedLines({ judgements, prices }: Analysis, nameOf: (judgement: Judgement) => string): string[] {
  const stops = judgements
    .flatMap((judgement) => {
      const { whileStopped } = entryOf(judgement, prices);
      return whileStopped ? [{ name: nameOf(judgement), ...whileStopped }] : [];
    })
    .sort((a, b) => (b.saved ?? 0) - (a.saved ?? 0) || b.podHours - a.podHours);
  if (stops.length === 0) return [];
  return linesOf(stops, [
    ['NAME', ({ name }) => name],
    ['HOURS', ({ hours }) => amount(hours)],
    ['POD-H FREED', ({ podHours }) => amount(podHours)],
    ['CALLED', ({ called }) => (called === null ? 'unknown' : called ? 'yes' : 'no')],
    ['SAVED', ({ saved }) => money(saved), prices !== undefined],
  ]).map((line) => INDENT + line);
}

function totalLines({ total, groups = [] }: Totals): string[] {
  const rows = [...groups, { ...total, name: 'TOTAL' }];
  return linesOf(rows, [
    ['', ({ name }) => name ?? '(none)'],
    ['SAVING', ({ saving }) => money(saving)],
    ['POD-H FREED', ({ podHours }) => amount(podHours)],
    ['SAVED', ({ saved }) => money(saved)],
  ]);
}

/** Each strip stands beside its row, or under it if the terminal is too narrow. */
function withStrips(lines: readonly string[], analysis: Analysis, stream: NodeJS.WriteStream): string[] {
  const width = Math.max(...lines.map(({ length }) => length)) + COLUMN_GAP;
  const columns = stream.columns || USUAL_COLUMNS;
  const isBeside = columns - width >= LEAST_ROOM;
  const strips = stripsFor(analysis, columns - (isBeside ? width : INDENT.length));
  const leadOf = (line: string): string => (isBeside ? line.padEnd(width) : `${line}\n${INDENT}`);
  const table = lines.map((line, index) => (leadOf(line) + strips[index]).trimEnd());
  return [...table, '', `${LEGEND}  (${analysis.clock.timeZone})`];
}

function linesOf<T>(items: readonly T[], columns: readonly Column<T>[]): string[] {
  return tableFormatter()(tableOf(columns, items)).trimEnd().split('\n');
}

/** Apps with the same remark share a note. */
function notesOn(judgements: readonly Judgement[], nameOf: (judgement: Judgement) => string): string[] {
  const withFix = judgements.filter(({ fix }) => fix);
  return [...groupBy(withFix, ({ message }) => message)].flatMap(([message, group]) => [
    `  ${someOf(group.map(nameOf))}: ${message}`,
    `    fix: ${group[0].fix}`,
  ]);
}

function stopCommand(proposal: Proposal): string {
  const app = qualifiedName(proposal);
  // A saved list can hold any name.
  const word = /^\w[\w./-]*$/.test(app) ? app : `-- '${app.replaceAll("'", "'\\''")}'`;
  const flags = [proposal.kind && `--kind ${proposal.kind}`, proposal.wake && `--wake ${proposal.wake}`];
  return `  kpark stop ${[...flags.filter(Boolean), word].join(' ')}`;
}

function ruleLines({ kind, namespace, name, schedule }: Proposal): string[] {
  return Object.entries({ name, namespace, kind, state: 'running', schedule })
    .filter(([, value]) => value !== undefined)
    .map(([key, value], index) => `    ${index === 0 ? '-' : ' '} ${key}: ${flowText(value ?? null, false)}`);
}

function summaryOf({ judgements, proposals, period }: Analysis): string[] {
  const since = formatLength(period.length);
  if (proposals.length === 0)
    return [`Nothing to propose for ${count(judgements.length, 'app')} over the last ${since}.`];
  const pods = judgements.reduce((sum, { savedPodHours = 0 }) => sum + savedPodHours, 0);
  const saved = (key: keyof ResourceRequests): number =>
    judgements.reduce((sum, { app, savedPodHours = 0 }) => sum + app.podRequests[key] * savedPodHours, 0);
  const hoursByUnit = { pod: pods, core: saved('cpu'), GiB: saved('memory') / GIB, GPU: saved('gpu') };
  const held = Object.entries(hoursByUnit)
    .filter(([, hours]) => hours > 0)
    .map(([unit, hours]) => `${amount(hours)} ${unit}-hours`);
  return [
    `Over the last ${since} this would have saved ${held.join(', ')}.`,
    "An app that works without requests, such as a queue's consumer, looks idle too.",
    ...(period.length < WEEK ? ['So can one with a weekly job, in less than a week of data.'] : []),
  ];
}

function amount(value: number): string {
  return String(Number(value.toFixed(value < 10 ? 2 : 0)));
}

function money(value: number | null): string | undefined {
  return value?.toFixed(2);
}
