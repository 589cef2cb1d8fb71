import { Failure, isError } from '../../base/diagnostics/diagnostic.js';
import { count, formatPlace } from '../../base/diagnostics/wording.js';
import { qualifiedName } from '../../base/kube/object.js';
import { parseSelector, selects } from '../../base/kube/selector.js';
import { installsChart } from '../../kinds/all.js';
import { type App, isShownUnasked } from '../../kinds/app.js';
import { judgeApps } from '../../repo/list.js';
import { describeUpcoming, stateAt, type Upcoming, upcomingFor } from '../../state/calendar/forecast.js';
import { type Instant, parseTime } from '../../state/calendar/time.js';
import { describeRule } from '../../state/rules/rule.js';
import { APP_KINDS, type AppKindName, type DesiredState } from '../../state/types.js';
import type { Command } from '../command.js';
import { type InputFlags, inputCommand, listOption, nowOption, openRepository } from '../flags.js';
import { type Format, formatOption, note, printDiagnostics, printReport, setExitCode } from '../output.js';
import { type Column, tableOf } from '../table.js';

interface Flags extends InputFlags {
  readonly output: Format;
  readonly selector?: string;
  readonly kind?: readonly (AppKindName | 'all')[];
  readonly at?: Instant;
  readonly now?: Instant;
}

/** An app, with what the list adds to it. */
interface Row extends App {
  /** Only with `-R`. */
  readonly target: string | undefined;
  readonly next: Upcoming | null;
}

export function addList(program: Command): void {
  inputCommand(program, 'list')
    .description("Show each app's desired state, the rule behind it, and its next change")
    .option('-l, --selector <selector>', 'only apps with these labels')
    .addOption(listOption('--kind <kinds>', 'only apps of these kinds', [...APP_KINDS, 'all']))
    .option('--at <time>', 'show the state after a tick at this time', (text) => parseTime(text))
    .addOption(formatOption())
    .addOption(nowOption())
    .examples(
      'kpark list -R',
      'kpark list apps -n shop -o json',
      'kpark list -l env=preview --at 2027-01-04T21:00:00Z',
    )
    .action(run);
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const { at, recursive, kind: kinds } = flags;
  const requirements = flags.selector ? parseSelector(flags.selector) : [];
  const amend = at === undefined ? undefined : (state: DesiredState) => stateAt(state, at);
  const { verdicts, diagnostics } = await judgeApps(openRepository(paths, flags, { amend }), recursive);
  if (diagnostics.some(isError) && !recursive) throw new Failure(diagnostics);

  const now = at ?? flags.now ?? Date.now();
  const selected = verdicts.flatMap(({ target, decided }) => {
    if (!decided) return [];
    return decided.apps
      .filter(({ labels }) => selects(requirements, labels))
      .toSorted((a, b) => (qualifiedName(a) < qualifiedName(b) ? -1 : 1))
      .map((app) => ({
        ...app,
        target: recursive ? target.name : undefined,
        next: upcomingFor(decided.state, app, now),
      }));
  });
  const isShown = (app: App): boolean =>
    kinds ? kinds.includes('all') || kinds.includes(app.kind) : !installsChart(app) || isShownUnasked(app);
  const rows = selected.filter(isShown);
  printDiagnostics(diagnostics);
  printReport(flags.output, { apps: rows.map(reported) }, () => tableOf(columnsFor(rows), rows));
  if (!kinds && rows.length < selected.length)
    note(
      `This leaves out ${count(selected.length - rows.length, 'app')} of other kinds. Add --kind all to see every app.`,
    );
  setExitCode(diagnostics);
}

/** The fields of `-o json`. Only `target` and `warm` are left out where they have no value. */
function reported(app: Row): object {
  const rule = app.wish?.decidedBy;
  return {
    target: app.target,
    kind: app.kind,
    namespace: app.namespace ?? null,
    name: app.name,
    desired: app.state,
    wake: app.wake ?? null,
    warm: app.warm,
    rule: rule
      ? { match: describeRule(rule), place: formatPlace(rule.place), override: Boolean(app.wish?.override) }
      : null,
    reason: app.wish?.reason ?? null,
    next: app.next,
    url: app.url ?? null,
    place: formatPlace(app.place),
  };
}

function decidingRule({ wish }: App): string | undefined {
  const rule = wish?.decidedBy;
  return rule && `${describeRule(rule)} (${wish.override ? 'override, ' : ''}line ${rule.place.line})`;
}

/** Some columns show only if an app needs them. */
function columnsFor(apps: readonly Row[]): Column<Row>[] {
  return [
    ['TARGET', ({ target }) => target, apps.some(({ target }) => target)],
    ['KIND', ({ kind }) => kind, apps.some(({ kind }) => kind !== 'Service')],
    ['NAMESPACE', ({ namespace }) => namespace],
    ['NAME', ({ name }) => name],
    ['DESIRED', ({ state }) => state],
    ['WAKE', ({ wake }) => wake, apps.some(({ wake }) => wake === 'never' || wake === 'anyone')],
    ['WARM', ({ warm }) => warm?.toString(), apps.some(({ warm }) => warm !== undefined)],
    ['RULE', decidingRule],
    ['NEXT', ({ next }) => next && describeUpcoming(next)],
    ['URL', ({ url }) => url],
    ['REASON', ({ wish }) => wish?.reason],
  ];
}
