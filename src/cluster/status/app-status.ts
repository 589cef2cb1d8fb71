import { qualifiedName } from '../../base/kube/object.js';
import type { StatusReason } from '../../kinds/live/cause.js';
import type { AppKindName, Wake } from '../../state/types.js';
import { fleetOf, type LiveApp, type LiveParent, type Snapshot } from '../fleet/fleet.js';
import type { PodFacts } from '../fleet/pod.js';
import { missingPinsOf } from '../revisions/pins.js';
import type { Assessment, Phase } from './phase.js';
import { assessOpenStop, assessRunning } from './phases/running-service.js';
import { assessStopped, standingPins } from './phases/stopped-service.js';
import { remarksOn } from './remarks.js';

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

export const NO_REVISIONS = { latestRevision: null, traffic: [], missingPins: [] } as const;

/** The status of each Knative Service in the snapshot, in order of namespace and name. */
export function appStatuses(snapshot: Snapshot): AppStatus[] {
  return fleetOf(snapshot).apps.map((app) => serviceStatus(app, assessService(app)));
}

/** Tells apps apart, in maps and in messages. */
export function describeApp(app: Pick<AppStatus, 'kind' | 'namespace' | 'name'>): string {
  return app.kind === 'Service' ? qualifiedName(app) : `${app.kind} ${qualifiedName(app)}`;
}

export function assessService(app: LiveApp): Assessment {
  if (app.service.hasOpenStop) return assessOpenStop(app);
  return app.service.stopped ? assessStopped(app) : assessRunning(app);
}

export function serviceStatus(app: LiveApp, assessment: Assessment): AppStatus {
  const { service, pods, unseen } = app;
  const wake = shownWakeOf(service);
  return {
    kind: 'Service',
    namespace: service.namespace,
    name: service.name,
    desired: wake ? 'stopped' : 'running',
    phase: assessment.phase,
    reason: assessment.reason,
    message: [assessment.message, ...Object.values(remarksOn(app, assessment))].join('; '),
    ...(wake && { wake }),
    ...(service.warm > 0 && { warm: service.warm }),
    url: service.url ?? null,
    pods: unseen.includes('Pod') ? null : countPods(pods),
    latestRevision: service.latestCreated ?? null,
    traffic: service.traffic.map(({ revision = '', percent, tag }) => ({
      revision,
      percent,
      ...(tag && { tag }),
    })),
    missingPins: missingPinsOf(app),
  };
}

export function parentStatus(
  { parent, pods }: LiveParent,
  { phase, reason, message }: Assessment,
): AppStatus {
  return {
    kind: parent.kind,
    namespace: parent.namespace,
    name: parent.name,
    desired: parent.settings.state === 'stopped' ? 'stopped' : 'running',
    phase,
    reason,
    message: pods ? message : `${message}; couldn't see Pods`,
    ...(parent.settings.wake && { wake: parent.settings.wake }),
    ...(parent.settings.warm && { warm: parent.settings.warm }),
    url: parent.url ?? null,
    pods: pods ? countPods(pods) : null,
    ...NO_REVISIONS,
  };
}

function shownWakeOf(service: LiveApp['service']): Wake | undefined {
  if (!service.stopped) return service.hasOpenStop ? 'anyone' : undefined;
  return service.sealed && standingPins(service).length === 0 ? 'never' : 'in-cluster';
}

function countPods(pods: readonly PodFacts[]): AppStatus['pods'] {
  return { ready: pods.filter((pod) => pod.ready).length, total: pods.length };
}
