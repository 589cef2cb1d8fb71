import { withDetail } from '../../base/diagnostics/wording.js';
import { ANNOTATION, LABEL } from '../../base/knative/names.js';
import { isPrivate, isStopped, PATH, templateAnnotation, templateName } from '../../base/knative/service.js';
import { annotation, label, labelsOf, type Named } from '../../base/kube/object.js';
import { podRequests, type ResourceRequests } from '../../base/kube/resource-requests.js';
import { type Data, type DataMap, isPresent, listAt, mapAt, textAt, valueAt } from '../../base/values.js';
import { helmReleaseNamedOn } from '../../kinds/helm-release/live.js';
import { KNATIVE_SERVICE } from '../../kinds/knative-service/kind.js';
import { SERVICE_LEDGER } from '../../kinds/knative-service/stop-rules.js';
import { kserveOwnerOf } from '../../kinds/kserve/model.js';
import { recordOf } from '../../kinds/ledger.js';
import type { Cause } from '../../kinds/live/cause.js';
import { type Condition, conditionOf } from '../../kinds/live/facts.js';
import type { RestoreRecord } from '../../kinds/record.js';
import { type Identity, liveIdentityOf, managersOf } from './identity.js';

export interface TrafficTarget {
  readonly revision: string | undefined;
  readonly percent: number;
  readonly tag: string | undefined;
  readonly followsLatest: boolean;
}

export interface Service extends Identity {
  readonly kind: 'Service';
  readonly labels: DataMap;
  /** As much of it as a state file's rules read or change. */
  readonly manifest: DataMap;
  /** It has the label of a stop. An open stop has none, since its app goes on serving. */
  readonly stopped: boolean;
  readonly hasOpenStop: boolean;
  /** The warm pods that its open stop leaves. */
  readonly warm: number;
  readonly sealed: boolean;
  /** Its visibility label was set by hand. A stop would take that label over, and a start remove it. */
  readonly isPrivateByHand: boolean;
  /** What one pod of its template requests. */
  readonly podRequests: ResourceRequests;
  /** The HelmRelease whose post-renderer stopped it. */
  readonly stoppedWith: string | undefined;
  /** The HelmRelease that deploys it. */
  readonly helmRelease: Named | undefined;
  /** The KServe resource that made it, as `KIND NAME`. */
  readonly kserveOwner: string | undefined;
  readonly observed: boolean;
  readonly ready: Condition;
  readonly scaled: Condition;
  readonly latestCreated: string | undefined;
  readonly latestReady: string | undefined;
  readonly templateName: string | undefined;
  readonly record: RestoreRecord | 'unreadable' | undefined;
  readonly wantedTraffic: readonly TrafficTarget[];
  readonly traffic: readonly TrafficTarget[];
  readonly url: string | undefined;
}

export function readService(object: DataMap): Service {
  const identity = liveIdentityOf(object);
  const generation = valueAt(object, ['metadata', 'generation']);
  const kserveOwner = kserveOwnerOf(object);
  // KServe copies its resource's labels and annotations here, so they say nothing of this Service.
  const own = kserveOwner ? {} : object;
  const stopped = isStopped(own);
  const { wake, warm = 0 } = KNATIVE_SERVICE.settingsOf(own);
  // A HelmRelease's patch leaves no record.
  const isPatched = valueAt(own, templateAnnotation(ANNOTATION.stoppedWith)) !== undefined;
  const hasRecord = valueAt(own, templateAnnotation(ANNOTATION.restore)) !== undefined;
  return {
    kind: 'Service',
    ...identity,
    labels: labelsOf(object),
    manifest: {
      metadata: { name: identity.name, namespace: identity.namespace, labels: labelsOf(object) },
      spec: {
        template: { metadata: mapAt(object, PATH.templateMetadata) },
        traffic: listAt(object, PATH.traffic),
      },
    },
    stopped,
    hasOpenStop: isPatched ? !stopped : wake === 'anyone',
    warm,
    sealed: wake === 'never',
    isPrivateByHand: !stopped && isPrivateByHand(own),
    podRequests: podRequests(valueAt(object, PATH.templateSpec)),
    stoppedWith: textAt(object, templateAnnotation(ANNOTATION.stoppedWith)),
    helmRelease: helmReleaseNamedOn(own),
    kserveOwner,
    observed:
      typeof generation === 'number' && generation === valueAt(object, ['status', 'observedGeneration']),
    ready: conditionOf(object, 'Ready'),
    scaled: conditionOf(object, 'ScaleTargetScaled'),
    latestCreated: textAt(object, ['status', 'latestCreatedRevisionName']),
    latestReady: textAt(object, ['status', 'latestReadyRevisionName']),
    templateName: templateName(object),
    record: hasRecord ? (recordOf(SERVICE_LEDGER, object) ?? 'unreadable') : undefined,
    wantedTraffic: listAt(object, PATH.traffic).map(readTarget),
    traffic: listAt(object, ['status', 'traffic']).map(readTarget),
    url: textAt(object, ['status', 'url']),
  };
}

/** Why Knative hasn't finished with the Service's current spec. Undefined once it is settled. */
export function whyUnsettled(service: Service): Cause | undefined {
  const { latestCreated, latestReady, templateName, ready } = service;
  if (service.terminating) return { reason: 'being-deleted', message: 'the Service is being deleted' };
  // Until then, the status describes the previous spec.
  if (!service.observed) return { reason: 'not-observed', message: "Knative hasn't seen the change yet" };

  const newest = templateName ?? latestCreated;
  if (!newest || newest !== latestCreated || newest !== latestReady) {
    return { reason: 'revision-not-ready', message: `${newest ?? 'the first Revision'} isn't ready yet` };
  }
  const leaving = service.traffic.find((target) => target.followsLatest && target.revision !== newest);
  if (leaving) {
    return { reason: 'rollout', message: `traffic is moving from ${leaving.revision} to ${newest}` };
  }
  if (ready.status === 'True') return undefined;
  return { reason: 'route-not-ready', message: withDetail("the route isn't ready yet", ready.detail) };
}

/** The Revisions that a request can reach, a tag's with no share of the traffic included. */
export function routedRevisions(service: Service): Set<string> {
  return revisionsIn(service.traffic);
}

/** The Revisions with a share of the traffic. */
export function servingRevisions(service: Service): Set<string> {
  return revisionsIn(service.traffic.filter(({ percent }) => percent > 0));
}

export function revisionsIn(targets: readonly TrafficTarget[]): Set<string> {
  return new Set(targets.map(({ revision }) => revision).filter(isPresent));
}

export function hasAnyStop({ stopped, hasOpenStop }: Service): boolean {
  return stopped || hasOpenStop;
}

export function keepsMappings({ labels }: Service): boolean {
  return labels[LABEL.domainMappings] === 'keep';
}

function isPrivateByHand(object: DataMap): boolean {
  if (!isPrivate(object)) return false;
  // A client-side apply doesn't become the manager of a value that was there already.
  const applied = textAt(object, annotation('kubectl.kubernetes.io/last-applied-configuration')) ?? '';
  const deployers = managersOf(object, ['spec']).filter((name) => !/^kubectl-(edit|patch)$/.test(name));
  const setters = managersOf(object, label(LABEL.visibility));
  return (
    setters.length > 0 &&
    !setters.some((name) => deployers.includes(name)) &&
    !applied.includes(`"${LABEL.visibility}"`)
  );
}

function readTarget(target: Data): TrafficTarget {
  return {
    revision: textAt(target, ['revisionName']) || undefined,
    percent: Number(valueAt(target, ['percent'])) || 0,
    tag: textAt(target, ['tag']),
    followsLatest: valueAt(target, ['latestRevision']) === true,
  };
}
