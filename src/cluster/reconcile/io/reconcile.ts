// The three ways to reconcile: once, until the stops are finished, and without end.
import type { Diagnostic } from '../../../base/diagnostics/diagnostic.js';
import type { Client } from '../../api/transport/client.js';
import { followFleet } from '../../api/watch.js';
import { assembleFleet, type Fleet } from '../../fleet/fleet.js';
import { reportsOn } from '../../status/fleet-reports.js';
import { waitForApps } from '../../status/io/wait.js';
import { type Question, requireAnswerable } from '../../status/question.js';
import { type Report, stopOutlook } from '../../status/report.js';
import type { Reconciliation, RevisionOutcome } from '../outcome.js';
import { Monitor } from './monitor.js';
import { RETRY_PERIOD, Sweeper } from './sweeper.js';

export async function reconcileOnce(
  client: Client,
  fleet: Fleet,
  question: Question,
): Promise<Reconciliation> {
  requireAnswerable(fleet, question);
  const sweeper = new Sweeper(client, { question });
  const swept = await sweeper.sweep(fleet);
  return { fleet: swept, revisions: sweeper.outcomes(swept) };
}

export interface WaitListener {
  readonly onProgress: (waiting: readonly Report[]) => void;
  /** Told what was written before a failure ended the wait. */
  readonly onCutShort: (done: Reconciliation) => void;
}

/** `errors` has one for each app whose stop didn't finish. */
export async function reconcileAndWait(
  client: Client,
  question: Question,
  { onProgress, onCutShort }: WaitListener,
): Promise<Reconciliation & { readonly errors: readonly Diagnostic[] }> {
  const sweeper = new Sweeper(client, { question });
  const withStopOutlook = (report: Report): Report => {
    const outlook = stopOutlook(report);
    const blocked = outlook === 'pending' && report.app && sweeper.wasRefused(report.app);
    return { ...report, outlook: blocked ? 'stuck' : outlook };
  };
  try {
    const { fleet, errors } = await waitForApps(client, question, onProgress, async (seen) => {
      const swept = await sweeper.sweep(seen);
      return { fleet: swept, reports: reportsOn(swept, question).map(withStopOutlook) };
    });
    return { fleet, revisions: sweeper.outcomes(fleet), errors };
  } catch (thrown) {
    const fleet = assembleFleet([], []);
    const revisions = sweeper.outcomes(fleet);
    if (revisions.length > 0) onCutShort({ fleet, revisions });
    throw thrown;
  }
}

export interface WatchOptions {
  readonly dryRun: boolean | undefined;
  /** Where to serve health and metrics, as `[HOST]:PORT`. */
  readonly listen: string | undefined;
  readonly onListening: (port: number) => void;
  readonly onWatching: () => void;
  readonly onWrite: (outcome: RevisionOutcome) => void;
}

export async function keepReconciling(
  client: Client,
  question: Question,
  options: WatchOptions,
): Promise<void> {
  const { dryRun, listen } = options;
  const monitor = new Monitor(question);
  const onWrite = (outcome: RevisionOutcome): void => {
    monitor.count(outcome);
    options.onWrite(outcome);
  };
  const sweeper = new Sweeper(client, { question, dryRun, onWrite });
  const onFleet = async (fleet: Fleet): Promise<undefined> => {
    if (!monitor.fleet) options.onWatching();
    monitor.fleet = fleet;
    sweeper.forgetAllBut(fleet);
    await sweeper.sweep(fleet);
  };
  if (listen !== undefined) options.onListening(await monitor.serve(listen, client.limits.signal));
  await followFleet(client, question.scope, RETRY_PERIOD, onFleet, monitor.health);
}
