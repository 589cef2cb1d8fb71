import {
  ANNOTATION,
  AUTOSCALING_PREFIX,
  CONFIG_AUTOSCALER,
  KPA_CLASS,
  SETTING,
} from '../base/knative/names.js';
import { numberAt, SCALE_PATHS, templateAnnotation } from '../base/knative/service.js';
import { type Named, typeOf } from '../base/kube/object.js';
import type { ResourceRequests } from '../base/kube/resource-requests.js';
import { type DataMap, listAt, mapAt, textAt, valueAt } from '../base/values.js';
import { readService, routedRevisions, type Service } from '../cluster/fleet/service.js';
import { KNATIVE_SERVICE } from '../kinds/knative-service/kind.js';
import { createdAt } from '../kinds/live/facts.js';
import { type Instant, readDuration } from '../state/calendar/time.js';
import { MINUTE } from './period.js';

/** A Knative Service, with the facts that bear on whether it is idle. */
export interface Candidate extends Named {
  readonly labels: DataMap;
  readonly created: Instant | undefined;
  readonly stopped: boolean;
  /** Undefined where the cluster's default counts. */
  readonly minScale: number | undefined;
  /** What one pod requests. */
  readonly resources: ResourceRequests;
  /** Its autoscaler's class, if that isn't Knative's own. */
  readonly otherClass: string | undefined;
  /** For how many milliseconds a request shows in the load gauge. */
  readonly window: number;
  /** The Revisions that a request can reach. */
  readonly routedRevisions: readonly string[];
  /** Since when its traffic has been on those Revisions, at least. */
  readonly settledAt: Instant | undefined;
  /** The resource that made it, and would undo a stop. */
  readonly owner: Owner | undefined;
}

export interface Owner extends Named {
  readonly kind: string;
}

/** The Knative Services among `objects`. With `config-autoscaler` among them, its defaults count. */
export function candidatesIn(objects: readonly DataMap[]): Candidate[] {
  const config = objects.find(
    (object) => object.kind === 'ConfigMap' && textAt(object, ['metadata', 'name']) === CONFIG_AUTOSCALER,
  );
  return objects
    .filter((object) => KNATIVE_SERVICE.covers(typeOf(object)))
    .map((service) => readCandidate(service, mapAt(config, ['data'])));
}

function readCandidate(object: DataMap, defaults: DataMap): Candidate {
  const service = readService(object);
  const setting = (annotation: string, key: string): string | undefined =>
    textAt(object, templateAnnotation(annotation)) ?? textAt(defaults, [key]);
  const autoscalerClass = setting(ANNOTATION.class, SETTING.podAutoscalerClass);
  return {
    namespace: service.namespace,
    name: service.name,
    labels: service.labels,
    created: createdAt(object),
    stopped: service.stopped || service.hasOpenStop,
    minScale: numberAt(object, SCALE_PATHS.min),
    resources: service.podRequests,
    otherClass: autoscalerClass === KPA_CLASS ? undefined : autoscalerClass,
    window: readDuration(setting(`${AUTOSCALING_PREFIX}window`, 'stable-window') ?? '') ?? MINUTE,
    routedRevisions: [...routedRevisions(service)],
    settledAt: service.ready.status === 'True' ? service.ready.since : undefined,
    owner: ownerOf(object, service),
  };
}

function ownerOf(object: DataMap, { namespace, helmRelease }: Service): Owner | undefined {
  const references = listAt(object, ['metadata', 'ownerReferences']);
  const controller = references.find((each) => valueAt(each, ['controller']) === true);
  if (!controller) return helmRelease && { kind: 'HelmRelease', ...helmRelease };
  return { kind: textAt(controller, ['kind']) ?? '', namespace, name: textAt(controller, ['name']) ?? '' };
}
