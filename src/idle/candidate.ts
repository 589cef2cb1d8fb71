import {
  ANNOTATION,
  AUTOSCALING_PREFIX,
  CONFIG_AUTOSCALER,
  KPA_CLASS,
  SETTING,
} from '../base/knative/names.js';
import { numberAt, SCALE_PATHS, templateAnnotation } from '../base/knative/service.js';
import { type Named, nameOf, typeOf } from '../base/kube/object.js';
import { type DataMap, listAt, mapAt, textAt, valueAt } from '../base/values.js';
import { readService, type Service } from '../cluster/fleet/service.js';
import { KNATIVE_SERVICE } from '../kinds/knative-service/kind.js';
import { createdAt } from '../kinds/live/facts.js';
import { type Instant, readDuration } from '../state/calendar/time.js';
import { MINUTE } from './period.js';

/** A Knative Service, with the further facts that bear on whether it is idle. */
export interface Candidate extends Service {
  readonly created: Instant | undefined;
  /** Undefined where the cluster's default counts. */
  readonly minScale: number | undefined;
  /** Its autoscaler's class, if that isn't Knative's own. */
  readonly otherClass: string | undefined;
  /** For how many milliseconds a request shows in the load gauge. */
  readonly window: number;
  /** The resource that made it, and would undo a stop. */
  readonly owner: Owner | undefined;
}

export interface Owner extends Named {
  readonly kind: string;
}

/** The Knative Services among `objects`. With `config-autoscaler` among them, its defaults count. */
export function candidatesIn(objects: readonly DataMap[]): Candidate[] {
  const config = objects.find(
    (object) => object.kind === 'ConfigMap' && nameOf(object) === CONFIG_AUTOSCALER,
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
    ...service,
    created: createdAt(object),
    minScale: numberAt(object, SCALE_PATHS.min),
    otherClass: autoscalerClass === KPA_CLASS ? undefined : autoscalerClass,
    window: readDuration(setting(`${AUTOSCALING_PREFIX}window`, 'stable-window') ?? '') ?? MINUTE,
    owner: ownerOf(object, service),
  };
}

function ownerOf(object: DataMap, { namespace, helmRelease }: Service): Owner | undefined {
  const references = listAt(object, ['metadata', 'ownerReferences']);
  const controller = references.find((each) => valueAt(each, ['controller']) === true);
  if (!controller) return helmRelease && { kind: 'HelmRelease', ...helmRelease };
  return { kind: textAt(controller, ['kind']) ?? '', namespace, name: textAt(controller, ['name']) ?? '' };
}
