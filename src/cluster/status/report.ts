import { LABEL } from '../../base/knative/names.js';
import { type ResourceRequests, sumRequests } from '../../base/kube/resource-requests.js';
import type { StatusReason } from '../../kinds/live/cause.js';
import type { Arrival } from '../../kinds/ownership.js';
import type { Upcoming } from '../../state/calendar/forecast.js';
import type { Instant } from '../../state/calendar/time.js';
import type { DesiredState, Settings } from '../../state/types.js';
import type { LiveApp, LiveParent } from '../fleet/fleet.js';
import type { PodFacts } from '../fleet/pod.js';
import { whyUnsettled } from '../fleet/routing.js';
import { type AppStatus, assessService, parentStatus, serviceStatus } from './app-status.js';
import type { Assessment } from './phase.js';
import { assessParent } from './phases/parent.js';
import { parentArrival, serviceArrival } from './wish-arrival.js';

export interface WishedStatus extends AppStatus {
  /** Whether the cluster has what the state file asks for. Only for an app that a rule matches. */
  readonly applied?: boolean;
  /** What holds that wish up, if it shows. */
  readonly blockedBy?: StatusReason;
  /** The state file's `reason`. */
  readonly desiredReason?: string;
  /** Only with `-R`. */
  readonly target?: string;
  readonly next?: Upcoming | null;
}

/** Whether a wait for an app is over, is worth going on with, or can't end well. */
export type Outlook = 'reached' | 'pending' | 'stuck';

export interface Report {
  readonly status: WishedStatus;
  readonly outlook: Outlook;
  /** When the phase began, if the cluster shows it. */
  readonly since?: Instant | undefined;
  /** What its pods request together. */
  readonly resources?: ResourceRequests;
  /** Only for a Knative Service that the cluster has. */
  readonly app?: LiveApp;
}

const PRIVATE_BY_HAND = `private only on the cluster, so a stop and a start would make it public: add the label ${LABEL.visibility} to its manifest`;

export function reportOnService(app: LiveApp, state: DesiredState | undefined): Report {
  const assessment = assessService(app);
  const own = reportOf(serviceStatus(app, assessment), assessment, app.service.ready.since, app.pods);
  const report = withArrival({ ...own, app }, state && serviceArrival(app, state));
  // Flux may yet roll back what the Service shows.
  const outlook = report.outlook === 'reached' && app.helmRelease?.isUpgrading ? 'pending' : report.outlook;
  const risk = state && app.service.isPrivateByHand ? `; ${PRIVATE_BY_HAND}` : '';
  return { ...report, outlook, status: { ...report.status, message: report.status.message + risk } };
}

export function reportOnParent(live: LiveParent, state: DesiredState | undefined): Report {
  const assessment = assessParent(live);
  const report = reportOf(parentStatus(live, assessment), assessment, live.parent.since, live.pods);
  return withArrival(report, state && parentArrival(live, state));
}

/** The outlook for `reconcile --wait`, which waits for wishes and stops, but not for running apps. */
export function stopOutlook({ app, status, outlook }: Report): Outlook {
  if (status.phase === 'missing' || status.applied === false) return outlook;
  if (status.desired === 'running') return 'reached';
  if (!app) return outlook;
  // An open stop is finished once its own Revision serves, with a pod or without.
  if (!app.service.stopped) return whyUnsettled(app.service) ? outlook : 'reached';
  // A DomainMapping is in the way from the start, but the Revisions can go all the same.
  if (status.phase !== 'failed' && whyUnsettled(app.service)) return 'pending';
  const podsAreGone = status.reason === 'partial-view' && status.pods !== null;
  return podsAreGone ? 'reached' : outlook;
}

export function withWish(status: AppStatus, wish: Settings | undefined, applied: boolean): WishedStatus {
  const desired = wish?.state ?? status.desired;
  return { ...status, desired, applied, ...(wish?.reason && { desiredReason: wish.reason }) };
}

function reportOf(
  status: AppStatus,
  assessment: Assessment,
  readySince: Instant | undefined,
  pods: readonly PodFacts[] = [],
): Report {
  const arrived = assessment.phase === 'running' || assessment.phase === 'stopped';
  return {
    status,
    outlook: arrived ? 'reached' : assessment.stuck ? 'stuck' : 'pending',
    // Until the controller has seen a change, its conditions are about the phase before.
    since: assessment.reason === 'not-observed' ? undefined : (assessment.since ?? readySince),
    resources: sumRequests(pods.map(({ resources }) => resources)),
  };
}

function withArrival(report: Report, arrival: Arrival | undefined): Report {
  if (!arrival) return report;
  const status = withWish(report.status, arrival.wish, arrival.unapplied === undefined);
  if (status.applied) return { ...report, status };

  const { unapplied, obstacle } = arrival;
  const lag = `"${unapplied}" hasn't reached the cluster${obstacle ? `: ${obstacle.message}` : ''}`;
  const cause =
    report.outlook === 'reached'
      ? { reason: 'wish-not-applied' as const, message: lag }
      : { message: `${lag}; ${status.message}` };
  return {
    ...report,
    status: { ...status, ...cause, ...(obstacle && { blockedBy: obstacle.reason }) },
    outlook: obstacle?.stuck ? 'stuck' : 'pending',
  };
}
