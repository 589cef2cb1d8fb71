import { type Diagnostic, error } from '../../../base/diagnostics/diagnostic.js';
import { readFleet } from '../../api/list.js';
import type { Client } from '../../api/transport/client.js';
import { followFleet } from '../../api/watch.js';
import type { Fleet } from '../../fleet/fleet.js';
import { type Answer, reportsOn } from '../fleet-reports.js';
import { deployedElsewhere } from '../helm-releases.js';
import { forbiddenKindErrors, type Question, requireAnswerable, stateFor } from '../question.js';
import { describeApp, type Report } from '../report.js';

/** Knative reports some failures in passing, such as a pin to a Revision that it is about to create. */
const STUCK_GRACE = 5_000;
const WAIT_HEARTBEAT = 1_000;

export interface WaitResult extends Answer {
  /** One for each app that didn't arrive, or that the wait couldn't see. */
  readonly errors: readonly Diagnostic[];
}

/** Answers again after each change, until every app has arrived or is stuck, or the time is up. */
export async function waitForApps(
  client: Client,
  question: Question,
  onProgress: (waiting: readonly Report[]) => void,
  answer = async (fleet: Fleet): Promise<Answer> => ({ fleet, reports: reportsOn(fleet, question) }),
): Promise<WaitResult> {
  const stillWaiting = waitingFilter();
  let last: Answer | undefined;
  let hadApps = false;
  const isOver = async (fleet: Fleet): Promise<boolean> => {
    if (!last) requireAnswerable(fleet, question);
    last = await answer(fleet);
    hadApps ||= last.reports.some((report) => isInReach(report, question));
    const waiting = stillWaiting(last.reports);
    onProgress(waiting);
    return waiting.length === 0;
  };

  let over = false;
  try {
    await followFleet(client, question.scope, WAIT_HEARTBEAT, async (fleet) => {
      // A watch may be lagging, so only a fresh read ends the wait.
      over = (await isOver(fleet)) && (await isOver(await readFleet(client, question.scope)));
      return over ? 'enough' : undefined;
    });
  } finally {
    onProgress([]);
  }
  if (!last) throw client.interruption();
  const unwatched = [...deployedElsewhere(last.fleet, question), ...forbiddenKindErrors(last.fleet)];
  const errors = [
    ...(hadApps || unwatched.length > 0 ? unwatched : [noApp(question)]),
    ...last.reports.flatMap((report) => whyNotArrived(report, client.limits.signal) ?? []),
  ];
  const unconfirmed = !over && errors.length === 0;
  return { ...last, errors: unconfirmed ? client.interruption().diagnostics : errors };
}

/** Returns a function that picks the reports still worth waiting for. */
function waitingFilter(): (reports: readonly Report[]) => Report[] {
  const stuckSince = new Map<string, number>();
  return (reports) =>
    reports.filter(({ status, outlook }) => {
      const key = describeApp(status);
      if (outlook !== 'stuck') stuckSince.delete(key);
      else if (!stuckSince.has(key)) stuckSince.set(key, Date.now());
      const since = stuckSince.get(key);
      return since === undefined ? outlook === 'pending' : Date.now() - since < STUCK_GRACE;
    });
}

function whyNotArrived({ status, outlook }: Report, signal: AbortSignal): Diagnostic | undefined {
  if (outlook === 'reached') return undefined;
  const state = `${describeApp(status)}, which is ${status.phase}: ${status.message}`;
  const mend = "Waiting won't mend this. Remove the cause, then run it again.";
  if (outlook === 'stuck') return error('gave-up', `gave up on ${state}`, mend);
  const fix =
    status.phase === 'missing'
      ? "Check the name and -n. kpark can't follow a name that the GitOps tool changes, as by Flux's namePrefix."
      : 'Run it again to go on waiting, or raise --timeout.';
  return error('timeout', `${signal.reason} waiting for ${state}`, fix);
}

/** A Service that the state file passes over is nothing to wait for, unless it is named. */
function isInReach({ app }: Report, { scope, state }: Question): boolean {
  return !state || !app || scope.names !== undefined || stateFor(app.service, state) !== undefined;
}

function noApp({ scope: { namespace } }: Question): Diagnostic {
  const where = namespace === undefined ? '' : ` in the namespace "${namespace}"`;
  return error('unknown-app', `found no app to wait for${where}`, 'Check -n, -l and --state.');
}
