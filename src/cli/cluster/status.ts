import { distinct, fail, isError } from '../../base/diagnostics/diagnostic.js';
import { readFleet, readFleetPage } from '../../cluster/api/read.js';
import { readSavedFleet } from '../../cluster/api/saved-list.js';
import type { Client } from '../../cluster/api/transport/client.js';
import { followFleet } from '../../cluster/api/watch.js';
import type { Paging } from '../../cluster/fleet/scope.js';
import { type AppChange, changesSince, type Sightings, touchesPhases } from '../../cluster/status/changes.js';
import { type DeclaringTarget, declaredApps } from '../../cluster/status/declared-apps.js';
import {
  type Answer,
  answerOf,
  helmReleaseWarningsOn,
  pageOfSavedList,
  reportsOn,
  reportsOnPresent,
} from '../../cluster/status/fleet-reports.js';
import { waitForApps } from '../../cluster/status/io/wait.js';
import type { Phase } from '../../cluster/status/phase.js';
import {
  forbiddenKindWarnings,
  type Question,
  requireChosenKinds,
  withKinds,
} from '../../cluster/status/question.js';
import { isModelKind } from '../../kinds/kserve/model.js';
import { judgeApps } from '../../repo/list.js';
import { isRendered } from '../../repo/target.js';
import { isInstalledChart } from '../../repo/unseen.js';
import { overdueTicks } from '../../state/calendar/due.js';
import type { AppKindName } from '../../state/types.js';
import { openRepository } from '../flags.js';
import { EXIT, type Format, note, print, printDiagnostics, printReport } from '../output.js';
import { foldedTable, type Rows } from '../table.js';
import { eventPrinter, showWaiting, tableOf } from './columns.js';
import { type Options, questionOf } from './options.js';
import { withCluster } from './session.js';
import { statusColumns } from './status-columns.js';
import { stateFileFor } from './wait-state.js';

const WATCH_HEARTBEAT = 60_000;

export interface StatusOptions extends Omit<Options, 'output'> {
  readonly output: Format | 'wide';
  readonly kind?: readonly AppKindName[];
  readonly phase?: readonly Phase[];
  readonly recursive?: boolean;
  readonly path?: string[];
}

interface Invocation extends Options, Pick<StatusOptions, 'kind' | 'phase'> {
  readonly wide: boolean;
  /** Only with `-R`. */
  readonly targets: readonly DeclaringTarget[] | undefined;
  readonly paging: Paging | undefined;
}

export async function status(names: readonly string[], options: StatusOptions): Promise<number> {
  if (options.path && !options.recursive) fail('bad-usage', '--path is about the targets of -R', 'Add -R.');
  if (!options.recursive)
    return answer(names, { ...options, state: await stateFileFor({ names, kinds: options.kind }, options) });
  const repository = openRepository(
    options.path ?? [],
    { namespace: options.namespace },
    { namespaceChooses: true },
  );
  const { verdicts, diagnostics } = await judgeApps(repository, true);
  // A chart that a GitOps tool installs gets names and values there, which this build of it lacks.
  const targets = verdicts.flatMap(({ target, decided, contents }) =>
    decided && contents && (isRendered(target) || !isInstalledChart(repository, contents))
      ? { name: target.name, decided, hasStateFile: target.stateFile.found !== 'new' }
      : [],
  );
  printDiagnostics(
    distinct([...diagnostics, ...targets.flatMap(({ decided }) => overdueTicks(decided.state, Date.now()))]),
  );
  const exit = await answer(names, options, targets);
  return diagnostics.some(isError) ? EXIT.failed : exit;
}

async function answer(
  names: readonly string[],
  options: StatusOptions,
  targets?: readonly DeclaringTarget[],
): Promise<number> {
  const output = options.output === 'wide' ? 'table' : options.output;
  const invocation = {
    ...options,
    output,
    targets,
    wide: options.output === 'wide',
    paging: pagingOf(names, options),
  };
  const { from, paging } = invocation;
  if (from !== undefined) {
    const question = ask(names, invocation);
    const fleet = readSavedFleet(from, question.scope);
    return show(
      paging ? pageOfSavedList(fleet, question, paging) : answerOf(fleet, question),
      question,
      invocation,
    );
  }
  return withCluster(invocation, async (client, defaultNamespace) => {
    const question = ask(names, invocation, defaultNamespace);
    if (invocation.watch) return watch(client, question, invocation);
    if (invocation.wait) return wait(client, question, invocation);
    if (!paging)
      return show(answerOf(await readFleet(client, question.scope), question), question, invocation);
    const page = await readFleetPage(client, question.scope, paging);
    return show(
      { fleet: page, reports: reportsOnPresent(page, question), next: page.next },
      question,
      invocation,
    );
  });
}

function ask(names: readonly string[], invocation: Invocation, defaultNamespace?: string): Question {
  if (invocation.targets) {
    // The context's namespace is only for manifests that name none.
    const asked = { ...questionOf(names, invocation).scope, kinds: invocation.kind };
    return declaredApps(invocation.targets, asked, defaultNamespace, Date.now());
  }
  const question = questionOf(names, invocation, defaultNamespace);
  if (question.state) printDiagnostics(overdueTicks(question.state, Date.now()));
  return withKinds(question, invocation.kind ?? (invocation.paging && ['Service']), invocation.wait);
}

async function wait(client: Client, question: Question, invocation: Invocation): Promise<number> {
  const result = await waitForApps(client, question, showWaiting);
  show(result, question, invocation);
  printDiagnostics(result.errors);
  return result.errors.length > 0 ? EXIT.difference : EXIT.done;
}

async function watch(client: Client, question: Question, invocation: Invocation): Promise<number> {
  const columns = statusColumns(question, invocation.wide);
  const printChanges = eventPrinter<AppChange>(invocation.output, columns, ({ event, status }) => ({
    event,
    ...status,
  }));
  let sightings: Sightings | undefined;
  await followFleet(client, question.scope, WATCH_HEARTBEAT, (fleet) => {
    requireChosenKinds(fleet, question);
    if (!sightings) printDiagnostics(forbiddenKindWarnings(fleet));
    const since = changesSince(sightings, reportsOn(fleet, question));
    sightings = since.sightings;
    printChanges(
      since.changes.filter((change) => !invocation.phase || touchesPhases(change, invocation.phase)),
    );
    return undefined;
  });
  return EXIT.done;
}

function pagingOf(names: readonly string[], options: StatusOptions): Paging | undefined {
  if (options.limit === undefined && !options.continue) return undefined;
  if (names.length > 0)
    fail('bad-usage', "named apps can't be paged", 'Leave out the names, or --limit and --continue.');
  if (options.kind?.some((kind) => kind !== 'Service'))
    fail('bad-usage', 'only Knative Services can be paged', 'Leave out --kind, or --limit and --continue.');
  return {
    limit: options.limit === undefined ? undefined : parseLimit(options.limit),
    continue: options.continue || undefined,
  };
}

function parseLimit(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  return fail('bad-usage', `--limit "${text}" isn't a count`, 'Give a whole number of 1 or more.');
}

function show(
  { fleet, reports, next }: Answer,
  question: Question,
  { output, wide, phase, paging, wait }: Invocation,
): number {
  const { scope } = question;
  const shown = reports.filter(({ status }) => phase?.includes(status.phase) ?? true);
  const apps = shown.map((report) => report.status);
  const hasModel = apps.some(({ kind }) => isModelKind(kind));
  const rows = (): Rows => tableOf(statusColumns(question, wide, hasModel), shown);
  // In a pipe, each app keeps to one line, for grep.
  const width = output === 'table' && apps.length > 0 && process.stdout.columns;
  if (width) print(foldedTable(rows(), width));
  else printReport(output, { apps, continue: next }, rows);
  printDiagnostics([
    ...(wait ? [] : forbiddenKindWarnings(fleet)),
    ...(paging ? [] : helmReleaseWarningsOn(fleet, question)),
  ]);
  if (output !== 'table') return EXIT.done;
  const where = scope.namespace ? ` in the namespace ${scope.namespace}` : '';
  if (next) note(`For the next page, add: --continue ${next}`);
  else if (apps.length === 0)
    note(phase ? `No app${where} is ${phase.join(' or ')}.` : `No apps found${where}.`);
  return EXIT.done;
}
