import { type Diagnostic, fail } from '../../base/diagnostics/diagnostic.js';
import { readFleet } from '../../cluster/api/list.js';
import { readSavedFleet } from '../../cluster/api/saved-list.js';
import type { Client } from '../../cluster/api/transport/client.js';
import { followFleet } from '../../cluster/api/watch.js';
import type { Fleet } from '../../cluster/fleet/fleet.js';
import { Monitor } from '../../cluster/reconcile/io/monitor.js';
import { RETRY_PERIOD, Sweeper } from '../../cluster/reconcile/io/sweeper.js';
import {
  dryRunOn,
  type RevisionOutcome,
  summaryOf,
  unappliedWishWarnings,
  writeErrors,
} from '../../cluster/reconcile/outcome.js';
import { reportsOn } from '../../cluster/status/fleet-reports.js';
import { waitForApps } from '../../cluster/status/io/wait.js';
import { type Question, requireAnswerable, withKinds } from '../../cluster/status/question.js';
import { type Report, stopOutlook } from '../../cluster/status/report.js';
import { EXIT, note, printDiagnostics, printReport, setExitCode } from '../output.js';
import { type Column, tableOf } from '../table.js';
import { type Options, questionOf } from './options.js';
import { eventPrinter, showWaiting } from './progress.js';
import { withCluster } from './session.js';
import { stateFileFor } from './wait-state.js';

export interface ReconcileOptions extends Options {
  readonly listen?: string;
}

const COLUMNS: readonly Column<RevisionOutcome>[] = [
  ['NAMESPACE', ({ namespace }) => namespace],
  ['SERVICE', ({ service }) => service],
  ['REVISION', ({ name }) => name],
  ['ACTION', ({ action }) => action],
  ['REASON', reasonCell],
];

export async function reconcile(names: readonly string[], options: ReconcileOptions): Promise<void> {
  if (options.listen !== undefined && !options.watch) {
    const fix = 'Add --watch, or leave out --listen.';
    fail('bad-usage', '--listen is for a reconciler that keeps running', fix);
  }
  if (options.from !== undefined) {
    const question = questionOf(names, options);
    return showDryRun(readSavedFleet(options.from, question.scope), question, options);
  }
  const state = await stateFileFor({ names }, options);
  return withCluster(options, async (client, defaultNamespace) => {
    const question = questionOf(names, { ...options, state }, defaultNamespace);
    if (options.watch) return watch(client, question, options);
    if (options.wait) return wait(client, withKinds(question, undefined, true), options);
    const fleet = await readFleet(client, question.scope);
    if (options.dryRun) return showDryRun(fleet, question, options);

    requireAnswerable(fleet, question);
    const sweeper = new Sweeper(client, { question });
    const swept = await sweeper.sweep(fleet);
    show(sweeper.outcomesIn(swept), options, unappliedWishWarnings(swept, question));
    if (client.limits.signal.aborted) throw client.interruption();
  });
}

async function wait(client: Client, question: Question, options: Options): Promise<void> {
  const sweeper = new Sweeper(client, { question });
  const withStopOutlook = (report: Report): Report => {
    const outlook = stopOutlook(report);
    const blocked = outlook === 'pending' && report.app && sweeper.wasRefused(report.app);
    return { ...report, outlook: blocked ? 'stuck' : outlook };
  };
  try {
    const { fleet, errors } = await waitForApps(client, question, showWaiting, async (seen) => {
      const swept = await sweeper.sweep(seen);
      return { fleet: swept, reports: reportsOn(swept, question).map(withStopOutlook) };
    });
    show(sweeper.outcomesIn(fleet), options);
    printDiagnostics(errors);
    // A write that failed has set a worse code.
    if (errors.length > 0) process.exitCode ??= EXIT.difference;
  } catch (thrown) {
    // What was written before the failure is shown all the same.
    const written = sweeper.outcomesIn({ apps: [], strays: [] });
    if (written.length > 0) show(written, options);
    throw thrown;
  }
}

async function watch(client: Client, question: Question, options: ReconcileOptions): Promise<void> {
  const monitor = new Monitor(question);
  if (options.listen !== undefined) {
    const port = await monitor.serve(options.listen, client.limits.signal);
    note(`Serving /livez, /readyz and /metrics on port ${port}.`);
  }
  const printOutcomes = eventPrinter(options.output, COLUMNS, (outcome) => outcome);
  const onWrite = (outcome: RevisionOutcome): void => {
    monitor.count(outcome);
    printOutcomes([outcome]);
  };
  const sweeper = new Sweeper(client, { question, dryRun: options.dryRun, onWrite });
  const onFleet = async (fleet: Fleet): Promise<undefined> => {
    if (!monitor.fleet)
      note(`Watching ${question.scope.namespace ?? 'all namespaces'} at ${client.connection.server.origin}.`);
    monitor.fleet = fleet;
    sweeper.forgetAllBut(fleet);
    await sweeper.sweep(fleet);
  };
  await followFleet(client, question.scope, RETRY_PERIOD, onFleet, (pulse) => monitor.watches.push(pulse));
}

function showDryRun(fleet: Fleet, question: Question, options: Options): void {
  show(dryRunOn(fleet, question), options, unappliedWishWarnings(fleet, question));
}

function show(revisions: readonly RevisionOutcome[], options: Options, warnings: Diagnostic[] = []): void {
  printReport(options.output, { revisions }, () => (revisions.length > 0 ? tableOf(COLUMNS, revisions) : []));
  if (options.output === 'table') note(summaryOf(revisions));
  const errors = writeErrors(revisions);
  printDiagnostics([...warnings, ...errors]);
  setExitCode(errors);
}

function reasonCell({ reason, shield, minScale, error }: RevisionOutcome): string {
  const details = [shield && `no-gc: ${shield}`, minScale && `min-scale: ${minScale}`, error].filter(Boolean);
  return [reason, ...details.map((detail) => `(${detail})`)].join(' ');
}
