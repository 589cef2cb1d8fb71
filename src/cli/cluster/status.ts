import { distinct, fail } from '../../base/diagnostics/diagnostic.js';
import { formatRequests } from '../../base/kube/resource-requests.js';
import { readFleet, readFleetPage } from '../../cluster/api/list.js';
import { readSavedFleet } from '../../cluster/api/saved-list.js';
import type { Client } from '../../cluster/api/transport/client.js';
import { followFleet } from '../../cluster/api/watch.js';
import { coversKind, type Paging } from '../../cluster/fleet/scope.js';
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
import type { Report } from '../../cluster/status/report.js';
import { isModelKind, MODEL_KINDS } from '../../kinds/kserve/model.js';
import { judgeApps } from '../../repo/list.js';
import { isRendered } from '../../repo/target.js';
import { isInstalledChart } from '../../repo/unseen.js';
import { overdueTicks } from '../../state/calendar/due.js';
import { describeUpcoming } from '../../state/calendar/forecast.js';
import { formatTime } from '../../state/calendar/time.js';
import type { AppKindName } from '../../state/types.js';
import { openRepository } from '../flags.js';
import { EXIT, type Format, note, print, printDiagnostics, printReport, setExitCode } from '../output.js';
import { type Column, foldedTable, type Rows, tableOf } from '../table.js';
import { type ClusterFlags, questionOf } from './options.js';
import { eventPrinter, showWaiting } from './progress.js';
import { withCluster } from './session.js';
import { stateFileFor } from './wait-state.js';

const WATCH_HEARTBEAT = 60_000;

export interface StatusOptions extends ClusterFlags {
  readonly output: Format | 'wide';
  readonly kind?: readonly AppKindName[];
  readonly phase?: readonly Phase[];
  readonly recursive?: boolean;
  readonly path?: string[];
  readonly limit?: string;
  readonly continue?: string;
}

export async function status(names: readonly string[], options: StatusOptions): Promise<void> {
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
  await answer(names, options, targets);
  setExitCode(diagnostics);
}

async function answer(
  names: readonly string[],
  options: StatusOptions,
  targets?: readonly DeclaringTarget[],
): Promise<void> {
  const paging = pagingOf(names, options);
  const ask = (defaultNamespace?: string): Question => {
    if (targets) {
      // The context's namespace is only for manifests that name none.
      const asked = { ...questionOf(names, options).scope, kinds: options.kind };
      return declaredApps(targets, asked, defaultNamespace, Date.now());
    }
    const question = questionOf(names, options, defaultNamespace);
    if (question.state) printDiagnostics(overdueTicks(question.state, Date.now()));
    return withKinds(question, options.kind ?? (paging && ['Service']), options.wait);
  };

  if (options.from !== undefined) {
    const question = ask();
    const fleet = readSavedFleet(options.from, question.scope);
    const found = paging ? pageOfSavedList(fleet, question, paging) : answerOf(fleet, question);
    return show(found, question, options);
  }
  return withCluster(options, async (client, defaultNamespace) => {
    const question = ask(defaultNamespace);
    if (options.watch) return watch(client, question, options);
    if (options.wait) return wait(client, question, options);
    if (!paging) return show(answerOf(await readFleet(client, question.scope), question), question, options);
    const { fleet, next } = await readFleetPage(client, question.scope, paging);
    return show({ fleet, reports: reportsOnPresent(fleet, question), page: { next } }, question, options);
  });
}

async function wait(client: Client, question: Question, options: StatusOptions): Promise<void> {
  const result = await waitForApps(client, question, showWaiting);
  show(result, question, options);
  printDiagnostics(result.errors);
  if (result.errors.length > 0) process.exitCode = EXIT.difference;
}

async function watch(client: Client, question: Question, { output, phase }: StatusOptions): Promise<void> {
  const fieldsOf = ({ event, status }: AppChange): object => ({ event, ...status });
  const printChanges = eventPrinter(formatOf(output), statusColumns(question, output === 'wide'), fieldsOf);
  let sightings: Sightings | undefined;
  await followFleet(client, question.scope, WATCH_HEARTBEAT, (fleet) => {
    requireChosenKinds(fleet, question);
    if (!sightings) printDiagnostics(forbiddenKindWarnings(fleet));
    const since = changesSince(sightings, reportsOn(fleet, question));
    sightings = since.sightings;
    printChanges(since.changes.filter((change) => !phase || touchesPhases(change, phase)));
    return undefined;
  });
}

function pagingOf(names: readonly string[], options: StatusOptions): Paging | undefined {
  const { limit, continue: token } = options;
  if (limit === undefined && !token) return undefined;
  if (names.length > 0 || options.kind?.some((kind) => kind !== 'Service'))
    fail('bad-usage', 'only a list of Knative Services can be paged', 'Leave out the names and --kind.');
  if (limit !== undefined && !/^[1-9]\d{0,8}$/.test(limit))
    fail('bad-usage', `--limit "${limit}" isn't a count`, 'Give a whole number of 1 or more.');
  return { limit: Number(limit) || undefined, continue: token || undefined };
}

function formatOf(output: StatusOptions['output']): Format {
  return output === 'wide' ? 'table' : output;
}

function show({ fleet, reports, page }: Answer, question: Question, options: StatusOptions): void {
  const { output, phase, wait } = options;
  const format = formatOf(output);
  const shown = reports.filter(({ status }) => phase?.includes(status.phase) ?? true);
  const apps = shown.map((report) => report.status);
  const hasModel = apps.some(({ kind }) => isModelKind(kind));
  const columns = statusColumns(question, output === 'wide', hasModel);
  const rows = (): Rows => (apps.length > 0 ? tableOf(columns, shown) : []);
  // In a pipe, each app keeps to one line, for grep.
  const width = format === 'table' && apps.length > 0 && process.stdout.columns;
  if (width) print(foldedTable(rows(), width));
  else printReport(format, { apps, continue: page?.next }, rows);
  printDiagnostics([
    ...(wait ? [] : forbiddenKindWarnings(fleet)),
    ...(page ? [] : helmReleaseWarningsOn(fleet, question)),
  ]);
  if (format !== 'table') return;
  const where = question.scope.namespace ? ` in the namespace ${question.scope.namespace}` : '';
  if (page?.next) note(`For the next page, add: --continue ${page.next}`);
  else if (apps.length === 0)
    note(phase ? `No app${where} is ${phase.join(' or ')}.` : `No apps found${where}.`);
}

function statusColumns({ scope, declared }: Question, wide: boolean, hasModel = false): Column<Report>[] {
  return [
    ['TARGET', ({ status }) => status.target, declared !== undefined],
    ['NAMESPACE', ({ status }) => status.namespace, scope.namespace === undefined || declared !== undefined],
    ['KIND', ({ status }) => status.kind, hasModel || MODEL_KINDS.some((kind) => coversKind(scope, kind))],
    ['NAME', ({ status }) => status.name],
    ['DESIRED', ({ status }) => status.desired],
    ['PHASE', ({ status }) => status.phase],
    ['SINCE', ({ since }) => (since === undefined ? undefined : formatTime(since)), wide],
    ['WAKE', ({ status }) => status.wake, wide],
    ['PODS', ({ status: { pods } }) => (pods ? `${pods.ready}/${pods.total}` : '?')],
    ['REQUESTS', ({ resources }) => (resources ? formatRequests(resources) : '?'), wide],
    ['NEXT', ({ status: { next } }) => next && describeUpcoming(next), declared !== undefined],
    ['REVISION', trafficCell, wide || !declared],
    ['URL', ({ status }) => status.url, wide || !declared],
    ['MESSAGE', messageCell],
  ];
}

function messageCell({ status: { message, desiredReason } }: Report): string {
  return desiredReason ? `${message}; reason: ${desiredReason}` : message;
}

function trafficCell({ status }: Report): string {
  const shares = new Map<string, number>();
  for (const { revision, percent } of status.traffic) {
    if (percent > 0) shares.set(revision, (shares.get(revision) ?? 0) + percent);
  }
  return [...shares].map(([name, share]) => (shares.size > 1 ? `${name}=${share}%` : name)).join(',');
}
