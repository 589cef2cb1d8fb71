import { LABEL } from '../../base/knative/names.js';
import { qualifiedName } from '../../base/kube/object.js';
import { type ResourceRequests, sumRequests } from '../../base/kube/resource-requests.js';
import type { StatusReason } from '../../kinds/live/cause.js';
import type { Arrival } from '../../kinds/ownership.js';
import type { Upcoming } from '../../state/calendar/forecast.js';
import type { Instant } from '../../state/calendar/time.js';
import type { AppKindName, DesiredState, Settings, Wake } from '../../state/types.js';
import { fleetOf, type LiveApp, type LiveParent, type Snapshot } from '../fleet/fleet.js';
import type { Parent } from '../fleet/live-objects.js';
import type { Pod } from '../fleet/pod.js';
import { type Service, type TrafficTarget, whyUnsettled } from '../fleet/service.js';
import { missingPinsOf } from '../revisions/pins.js';
import type { Assessment, Phase } from './phase.js';
import { assessParent } from './phases/parent.js';
import { assessOpenStop, assessRunning } from './phases/running-service.js';
import { assessStopped, standingPins } from './phases/stopped-service.js';
import { remarksOn } from './remarks.js';
import { arrivalOf, serviceArrival } from './wish-arrival.js';

/** The state of one app. */
export interface AppStatus {
  readonly kind: AppKindName;
  readonly namespace: string;
  readonly name: string;
  /** By the app's own mark of a stop. Only a state file can ask for `absent`. */
  readonly desired: 'running' | 'stopped' | 'absent';
  readonly phase: Phase;
  readonly reason: StatusReason;
  /** The cause and anything else worth knowing, in plain words. The wording may change. */
  readonly message: string;
  /** Which requests wake it. Only for an app that has the mark of a stop. */
  readonly wake?: Wake;
  /** Only for a stop that leaves warm pods. */
  readonly warm?: number;
  readonly url: string | null;
  /** Of all its Revisions, terminating pods included. `null` if pods couldn't be listed. */
  readonly pods: { readonly ready: number; readonly total: number } | null;
  readonly latestRevision: string | null;
  /** Where requests go now. */
  readonly traffic: readonly { readonly revision: string; readonly percent: number; readonly tag?: string }[];
  /** Revisions that a start would route to, and that don't exist. */
  readonly missingPins: readonly string[];
}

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
  /** What its pods request together. Undefined if they couldn't be listed. */
  readonly resources?: ResourceRequests | undefined;
  /** Only for a Knative Service that the cluster has. */
  readonly app?: LiveApp;
}

export type AppId = Pick<AppStatus, 'kind' | 'namespace' | 'name'>;

/** What a report takes from an app of any kind. */
type Subject = AppId & Partial<Pick<Parent, 'settings' | 'url' | 'since'>>;

const PRIVATE_BY_HAND = `private only on the cluster, so a stop and a start would make it public: add the label ${LABEL.visibility} to its manifest`;

/** The status of each Knative Service in the snapshot, in order of namespace and name. */
export function appStatuses(snapshot: Snapshot): AppStatus[] {
  return fleetOf(snapshot).apps.map((app) => reportOnService(app, undefined).status);
}

/** Tells apps apart, in maps and in messages. */
export function describeApp(app: AppId): string {
  return app.kind === 'Service' ? qualifiedName(app) : `${app.kind} ${qualifiedName(app)}`;
}

export function assessService(app: LiveApp): Assessment {
  if (app.service.hasOpenStop) return assessOpenStop(app);
  return app.service.stopped ? assessStopped(app) : assessRunning(app);
}

export function reportOnService(app: LiveApp, state: DesiredState | undefined): Report {
  const { service } = app;
  const assessment = assessService(app);
  const subject = { ...service, settings: shownSettingsOf(service), since: service.ready.since };
  const own = reportOf(subject, assessment, app.unseen.includes('Pod') ? undefined : app.pods);
  const status = {
    ...own.status,
    message: [assessment.message, ...Object.values(remarksOn(app, assessment))].join('; '),
    latestRevision: service.latestCreated ?? null,
    traffic: service.traffic.map(shownTarget),
    missingPins: missingPinsOf(app),
  };
  const report = withArrival({ ...own, status, app }, state && serviceArrival(app, state));
  // Flux may yet roll back what the Service shows.
  const outlook = report.outlook === 'reached' && app.helmRelease?.isUpgrading ? 'pending' : report.outlook;
  const risk = state && service.isPrivateByHand ? `; ${PRIVATE_BY_HAND}` : '';
  return { ...report, outlook, status: { ...report.status, message: report.status.message + risk } };
}

export function reportOnParent(live: LiveParent, state: DesiredState | undefined): Report {
  const { parent, pods } = live;
  const assessment = assessParent(live);
  const message = pods ? assessment.message : `${assessment.message}; couldn't see Pods`;
  const report = reportOf(parent, { ...assessment, message }, pods);
  return withArrival(report, state && arrivalOf(parent.kind, parent.manifest, state));
}

/** `pods` is undefined if they couldn't be listed. */
export function reportOf(subject: Subject, assessment: Assessment, pods: readonly Pod[] | undefined): Report {
  const { kind, namespace, name, settings: { state, wake, warm } = {}, url = null } = subject;
  const { phase, reason, message, stuck, since = subject.since } = assessment;
  return {
    status: {
      kind,
      namespace,
      name,
      desired: state === 'stopped' ? 'stopped' : 'running',
      phase,
      reason,
      message,
      ...(wake && { wake }),
      ...(warm && { warm }),
      url,
      pods: pods ? { ready: pods.filter(({ ready }) => ready).length, total: pods.length } : null,
      latestRevision: null,
      traffic: [],
      missingPins: [],
    },
    outlook: phase === 'running' || phase === 'stopped' ? 'reached' : stuck ? 'stuck' : 'pending',
    // Until the controller has seen a change, its conditions are about the phase before.
    since: reason === 'not-observed' ? undefined : since,
    resources: pods && sumRequests(pods.map(({ resources }) => resources)),
  };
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

/** The stop as requests meet it: a pin that still stands defeats a seal. */
function shownSettingsOf(service: Service): Settings {
  const { stopped, hasOpenStop, sealed, warm } = service;
  if (!stopped) return hasOpenStop ? { state: 'stopped', wake: 'anyone', warm } : {};
  return { state: 'stopped', wake: sealed && standingPins(service).length === 0 ? 'never' : 'in-cluster' };
}

function shownTarget({ revision = '', percent, tag }: TrafficTarget): AppStatus['traffic'][number] {
  return { revision, percent, ...(tag && { tag }) };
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
