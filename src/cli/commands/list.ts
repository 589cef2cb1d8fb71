import type { Command } from 'commander';
import { Failure, isError } from '../../base/diagnostics/diagnostic.js';
import { formatPlace } from '../../base/diagnostics/format.js';
import { count } from '../../base/diagnostics/wording.js';
import { qualifiedName } from '../../base/kube/object.js';
import { parseSelector, selects } from '../../base/kube/selector.js';
import { installsChart } from '../../kinds/all.js';
import type { App } from '../../kinds/app.js';
import { isShownUnasked } from '../../kinds/app.js';
import { judgeApps } from '../../repo/list.js';
import { describeUpcoming, stateAt, type Upcoming, upcomingFor } from '../../state/calendar/forecast.js';
import { type Instant, parseTime } from '../../state/calendar/time.js';
import { describeRule } from '../../state/rules/rule.js';
import {
  APP_KINDS,
  type AppKindName,
  type AppState,
  type DesiredState,
  type Wake,
} from '../../state/types.js';
import { listOption } from '../choice-options.js';
import {
  addInputFlags,
  type InputFlags,
  openRepository,
  PATHS_HELP,
  recursiveOption,
} from '../input-flags.js';
import { nowOption } from '../now-option.js';
import { EXIT, examples, type Format, formatOption, note, printDiagnostics, printReport } from '../output.js';
import type { Rows } from '../table.js';

interface Flags extends InputFlags {
  readonly output: Format;
  readonly selector?: string;
  readonly kind?: readonly (AppKindName | 'all')[];
  readonly at?: Instant;
  readonly now?: Instant;
}

interface Listed {
  /** Only with `-R`. */
  readonly target: string | undefined;
  readonly kind: AppKindName;
  readonly namespace: string | null;
  readonly name: string;
  readonly desired: AppState;
  readonly wake: Wake | null;
  /** Only for a stop that leaves warm pods. */
  readonly warm: number | undefined;
  readonly rule: { readonly match: string; readonly place: string; readonly override: boolean } | null;
  readonly reason: string | null;
  readonly next: Upcoming | null;
  readonly url: string | null;
  readonly place: string;
}

interface Row extends Listed {
  /** Of its rule. */
  readonly line: number | undefined;
}

interface Column {
  readonly cell: (app: Row) => string | null | undefined;
  /** For a column that shows only if some app needs it. */
  readonly isNeededBy?: (app: Listed) => boolean;
}

const COLUMNS: Readonly<Record<string, Column>> = {
  TARGET: { cell: ({ target }) => target, isNeededBy: ({ target }) => target !== undefined },
  KIND: { cell: ({ kind }) => kind, isNeededBy: ({ kind }) => kind !== 'Service' },
  NAMESPACE: { cell: ({ namespace }) => namespace },
  NAME: { cell: ({ name }) => name },
  DESIRED: { cell: ({ desired }) => desired },
  WAKE: { cell: ({ wake }) => wake, isNeededBy: ({ wake }) => wake === 'never' || wake === 'anyone' },
  WARM: { cell: ({ warm }) => warm?.toString(), isNeededBy: ({ warm }) => warm !== undefined },
  RULE: {
    cell: ({ rule, line }) => rule && `${rule.match} (${rule.override ? 'override, ' : ''}line ${line})`,
  },
  NEXT: { cell: ({ next }) => next && describeUpcoming(next) },
  URL: { cell: ({ url }) => url },
  REASON: { cell: ({ reason }) => reason },
};

export function addList(program: Command): void {
  addInputFlags(program.command('list'))
    .description("Show each app's desired state, the rule behind it, and its next change")
    .argument('[path...]', PATHS_HELP)
    .addOption(recursiveOption())
    .option('-l, --selector <selector>', 'only apps with these labels')
    .addOption(listOption('--kind <kinds>', 'only apps of these kinds', [...APP_KINDS, 'all']))
    .option('--at <time>', 'show the state after a tick at this time', (text) => parseTime(text))
    .addOption(formatOption())
    .addOption(nowOption())
    .addHelpText(
      'after',
      examples(
        'kpark list -R',
        'kpark list apps -n shop -o json',
        'kpark list -l env=preview --at 2027-01-04T21:00:00Z',
      ),
    )
    .action(run);
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const { at, recursive, kind: kinds } = flags;
  const requirements = flags.selector ? parseSelector(flags.selector) : [];
  const amend = at === undefined ? undefined : (state: DesiredState) => stateAt(state, at);
  const { verdicts, diagnostics } = await judgeApps(openRepository(paths, flags, { amend }), recursive);
  if (diagnostics.some(isError) && !recursive) throw new Failure(diagnostics);

  const selected = verdicts.flatMap(({ target, decided }) => {
    if (!decided) return [];
    return decided.apps
      .filter(({ labels }) => selects(requirements, labels))
      .toSorted((a, b) => (qualifiedName(a) < qualifiedName(b) ? -1 : 1))
      .map((app) => ({ app, state: decided.state, target: recursive ? target.name : undefined }));
  });
  const now = at ?? flags.now ?? Date.now();
  const rows = selected
    .filter(
      ({ app }) =>
        kinds?.some((kind) => kind === 'all' || kind === app.kind) ??
        (!installsChart(app) || isShownUnasked(app)),
    )
    .map(({ app, state, target }) => ({
      ...describe(app, state, now, target),
      line: app.wish?.decidedBy?.place.line,
    }));
  printDiagnostics(diagnostics);
  printReport(flags.output, { apps: rows.map(({ line, ...app }) => app) }, () => table(rows));
  if (!kinds && rows.length < selected.length)
    note(
      `This leaves out ${count(selected.length - rows.length, 'app')} of other kinds. Add --kind all to see every app.`,
    );
  if (diagnostics.some(isError)) process.exitCode = EXIT.failed;
}

function describe(app: App, state: DesiredState, now: Instant, target: string | undefined): Listed {
  const rule = app.wish?.decidedBy;
  return {
    target,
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
    next: upcomingFor(state, app, now),
    url: app.url ?? null,
    place: formatPlace(app.place),
  };
}

function table(apps: readonly Row[]): Rows {
  const columns = Object.entries(COLUMNS).filter(
    ([, { isNeededBy }]) => !isNeededBy || apps.some(isNeededBy),
  );
  return [
    columns.map(([heading]) => heading),
    ...apps.map((app) => columns.map(([, { cell }]) => cell(app) ?? '-')),
  ];
}
