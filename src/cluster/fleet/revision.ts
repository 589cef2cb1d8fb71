import { ANNOTATION, FIELD_MANAGER, LABEL, SERVING_GROUP, SPELLINGS } from '../../base/knative/names.js';
import { numberAt, templateAnnotation } from '../../base/knative/service.js';
import { ANNOTATIONS, annotation, labelsOf } from '../../base/kube/object.js';
import { type DataMap, listAt, mapAt, textAt, valueAt, withValue } from '../../base/values.js';
import { SERVICE_LEDGER, usesHpa, wakeOf } from '../../kinds/knative-service/stop-rules.js';
import { recordOf } from '../../kinds/ledger.js';
import { type Condition, conditionOf, createdAt, instantOf, labelOf } from '../../kinds/live/facts.js';
import { isOfOpenStop } from '../../kinds/open-stop.js';
import type { Instant } from '../../state/calendar/time.js';
import { type Identity, liveIdentityOf, managersOf } from './identity.js';
import { restoration } from './lowered-scale.js';

const MIN_SCALE = SPELLINGS.minScale.map(annotation);
const INITIAL_SCALE = SPELLINGS.initialScale.map(annotation);

/** The labels and annotations that Knative or `reconcile` adds to those of the template. */
const ADDED_KEYS = new Set(
  [
    ...['configuration', 'configurationGeneration', 'configurationUID', 'service', 'serviceUID'],
    ...['route', 'routes', 'routingState', 'routingStateModified', 'creator', 'lastPinned', 'no-gc'],
  ].map((key) => `${SERVING_GROUP}/${key}`),
);

export interface Revision extends Identity {
  readonly kind: 'Revision';
  readonly service: string;
  readonly serviceUid: string | undefined;
  readonly inReserve: boolean;
  /** The Routes that lead to it, other than its Service's own. */
  readonly otherRoutes: readonly string[];
  readonly generation: number;
  readonly namedByUser: boolean;
  readonly created: Instant | undefined;
  /** When it last entered or left the traffic. */
  readonly lastActive: Instant;
  /** Who set `no-gc`, if it is set. */
  readonly noGc: 'kpark' | 'user' | undefined;
  readonly hpa: boolean;
  /** Undefined where the cluster's default counts. */
  readonly minScale: number | undefined;
  readonly initialScale: number | undefined;
  /** If `reconcile` has lowered its `min-scale`, the annotations that undo that. `minScale` is the original. */
  readonly lowered: DataMap | undefined;
  /** It turned Ready without a pod, so that proves nothing of its code. */
  readonly startsEmpty: boolean;
  /** No request starts a pod of it. */
  readonly sealed: boolean;
  /**
   * Whether a stop or a running app's `scale` left its mark on the template. A HelmRelease's open stop is
   * an `open-patch`, since it has no record of the release's own values.
   */
  readonly mark: 'stop' | 'open-stop' | 'open-patch' | 'scale' | undefined;
  /** The template that it was made from, with its digests. It is JSON, since text takes the least memory. */
  readonly template: string;
  readonly readyReplicas: number;
  readonly ready: Condition;
  readonly scaled: Condition;
}

export function readRevision(live: DataMap): Revision | undefined {
  const service = labelOf(live, LABEL.service);
  if (service === undefined) return undefined;
  const lowered = restoration(live);
  const object = Object.entries(lowered ?? {}).reduce(
    (own, [key, value]) => withValue(own, annotation(key), value ?? undefined),
    live,
  );
  const identity = liveIdentityOf(object);
  const annotations = mapAt(object, ANNOTATIONS);
  const generation = Number(labelOf(object, LABEL.configurationGeneration)) || 0;
  const namedByUser = Number(identity.name.split('-').at(-1)) !== generation;
  const minScale = numberAt(object, MIN_SCALE);
  const initialScale = numberAt(object, INITIAL_SCALE);
  const created = createdAt(object);
  // A Revision has the shape of a Service's template.
  const asService = { spec: { template: object } };
  const lastActive = instantOf(textAt(annotations, [ANNOTATION.routingStateModified])) ?? created ?? 0;
  return {
    kind: 'Revision',
    ...identity,
    service,
    serviceUid: labelOf(object, LABEL.serviceUid),
    inReserve: labelOf(object, LABEL.routingState) === 'reserve',
    otherRoutes: (textAt(annotations, [ANNOTATION.routes]) ?? '')
      .split(',')
      .filter((route) => route && route !== service),
    generation,
    namedByUser,
    created,
    lastActive,
    noGc: String(annotations[ANNOTATION.noGc]).toLowerCase() === 'true' ? noGcOwner(object) : undefined,
    hpa: usesHpa(asService),
    minScale,
    initialScale,
    lowered,
    startsEmpty: !minScale && initialScale === 0,
    sealed: wakeOf(asService) === 'never',
    mark: markOf(asService, initialScale),
    template: JSON.stringify(templateOf(object, namedByUser ? identity.name : null)),
    readyReplicas: Number(valueAt(object, ['status', 'actualReplicas'])) || 0,
    ready: conditionOf(object, 'Ready'),
    scaled: conditionOf(object, 'ScaleTargetScaled'),
  };
}

// The field manager tells who set it. An annotation of kpark's own would be copied to the pods, and restart them.
function noGcOwner(object: DataMap): Revision['noGc'] {
  const owners = managersOf(object, annotation(ANNOTATION.noGc));
  return owners.length > 0 && owners.every((owner) => owner === FIELD_MANAGER) ? 'kpark' : 'user';
}

function markOf(asService: DataMap, initialScale: number | undefined): Revision['mark'] {
  if (valueAt(asService, templateAnnotation(ANNOTATION.stoppedWith)) !== undefined)
    return initialScale === 0 ? 'stop' : 'open-patch';
  const record = recordOf(SERVICE_LEDGER, asService);
  if (!record) return undefined;
  if (record.wrote) return 'scale';
  return isOfOpenStop(record) ? 'open-stop' : 'stop';
}

function templateOf(object: DataMap, name: string | null): DataMap {
  const own = (map: DataMap): DataMap =>
    Object.fromEntries(Object.entries(map).filter(([key]) => !ADDED_KEYS.has(key)));
  const digests = ['initContainerStatuses', 'containerStatuses']
    .flatMap((field) => listAt(object, ['status', field]))
    .map((container) => textAt(container, ['imageDigest']) ?? '');
  const metadata = { name, labels: own(labelsOf(object)), annotations: own(mapAt(object, ANNOTATIONS)) };
  return { metadata, spec: mapAt(object, ['spec']), digests };
}
