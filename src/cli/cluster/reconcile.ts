import { fail } from '../../base/diagnostics/diagnostic.js';
import { readFleet } from '../../cluster/api/read.js';
import { readSavedFleet } from '../../cluster/api/saved-list.js';
import type { Client } from '../../cluster/api/transport/client.js';
import { keepReconciling, reconcileAndWait, reconcileOnce } from '../../cluster/reconcile/io/reconcile.js';
import {
  dryRunOn,
  type Reconciliation,
  type RevisionOutcome,
  summaryOf,
  unappliedWishWarnings,
  writeErrors,
} from '../../cluster/reconcile/outcome.js';
import { type Question, withKinds } from '../../cluster/status/question.js';
import { EXIT, note, printDiagnostics, printReport } from '../output.js';
import { type Columns, eventPrinter, showWaiting, tableOf } from './columns.js';
import { type Options, questionOf } from './options.js';
import { withCluster } from './session.js';
import { stateFileFor } from './wait-state.js';

export interface ReconcileOptions extends Options {
  readonly listen?: string;
}

const COLUMNS: Columns<RevisionOutcome> = {
  heading: ['NAMESPACE', 'SERVICE', 'REVISION', 'ACTION', 'REASON'],
  row: ({ namespace, service, name, action, reason, shield, minScale, error }) => [
    namespace,
    service,
    name,
    action,
    [reason, shield && `(no-gc: ${shield})`, minScale && `(min-scale: ${minScale})`, error && `(${error})`]
      .filter(Boolean)
      .join(' '),
  ],
};

export async function reconcile(names: readonly string[], options: ReconcileOptions): Promise<number> {
  if (options.listen !== undefined && !options.watch) {
    fail(
      'bad-usage',
      '--listen is for a reconciler that keeps running',
      'Add --watch, or leave out --listen.',
    );
  }
  if (options.from !== undefined) {
    const question = questionOf(names, options);
    return show(dryRunOn(readSavedFleet(options.from, question.scope), question), question, options);
  }
  const state = await stateFileFor({ names }, options);
  return withCluster(options, async (client, defaultNamespace) => {
    const question = questionOf(names, { ...options, state }, defaultNamespace);
    if (options.watch) return watch(client, question, options);
    if (options.wait) return wait(client, question, options);
    const fleet = await readFleet(client, question.scope);
    if (options.dryRun) return show(dryRunOn(fleet, question), question, options);
    const exit = show(await reconcileOnce(client, fleet, question), question, options);
    if (client.limits.signal.aborted) throw client.interruption();
    return exit;
  });
}

async function wait(client: Client, asked: Question, options: Options): Promise<number> {
  const question = withKinds(asked, undefined, true);
  const result = await reconcileAndWait(client, question, {
    onProgress: showWaiting,
    onCutShort: (done) => show(done, question, options),
  });
  const exit = show(result, question, options);
  printDiagnostics(result.errors);
  return exit || (result.errors.length > 0 ? EXIT.difference : EXIT.done);
}

async function watch(client: Client, question: Question, options: ReconcileOptions): Promise<number> {
  const printOutcomes = eventPrinter(options.output, COLUMNS, (outcome) => outcome);
  await keepReconciling(client, question, {
    dryRun: options.dryRun,
    listen: options.listen,
    onListening: (port) => note(`Serving /livez, /readyz and /metrics on port ${port}.`),
    onWatching: () =>
      note(`Watching ${question.scope.namespace ?? 'all namespaces'} at ${client.connection.server.origin}.`),
    onWrite: (outcome) => printOutcomes([outcome]),
  });
  return EXIT.done;
}

function show({ fleet, revisions }: Reconciliation, question: Question, options: Options): number {
  printReport(options.output, { revisions }, () => tableOf(COLUMNS, revisions));
  if (options.output === 'table') note(summaryOf(revisions));
  if (!options.wait) printDiagnostics(unappliedWishWarnings(fleet, question));
  const errors = writeErrors(revisions);
  printDiagnostics(errors);
  return errors.length > 0 ? EXIT.failed : EXIT.done;
}
