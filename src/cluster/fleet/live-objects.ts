// Only the facts that a decision needs are kept of each object, so that a large cluster fits in memory.

import { SERVING_GROUP } from '../../base/knative/names.js';
import { addressOfRef } from '../../base/knative/references.js';
import { groupOf, labelsOf, typeOf } from '../../base/kube/object.js';
import { type DataMap, isPresent, valueAt } from '../../base/values.js';
import { PARENT_KINDS } from '../../kinds/all.js';
import { HELM_RELEASE } from '../../kinds/helm-release/kind.js';
import { type LiveHelmRelease, readHelmRelease } from '../../kinds/helm-release/live.js';
import type { LiveFacts, ParentKind } from '../../kinds/live/facts.js';
import type { ParentKindName, Settings } from '../../state/types.js';
import { type Identity, liveIdentityOf } from './identity.js';
import { KNATIVE_POD_LABELS, type Pod, readPod } from './pod.js';
import { type Revision, readRevision } from './revision.js';
import { readService, type Service } from './service.js';

export type LiveObject = Service | Revision | Pod | DomainMapping | Parent | LiveHelmRelease;

export interface DomainMapping extends Identity {
  readonly kind: 'DomainMapping';
  /** The name that it leads to: a Service's own, or that of one of its tags. */
  readonly service: string;
}

export function readDomainMapping(object: DataMap): DomainMapping | undefined {
  const address = addressOfRef(valueAt(object, ['spec', 'ref']));
  return address && { kind: 'DomainMapping', ...liveIdentityOf(object), service: address.name };
}

/** A parent is an app, such as a model, whose own controller makes its pods. Its kind reads the object. */
export interface Parent extends Identity, LiveFacts {
  readonly kind: ParentKindName;
  readonly labels: DataMap;
  /** What the object says, in the words of a rule. */
  readonly settings: Settings;
}

export function readParent(object: DataMap, { name, live, settingsOf }: ParentKind): Parent {
  const settings = settingsOf(object);
  const facts = live.factsOf(object, settings);
  return { kind: name, ...liveIdentityOf(object), ...facts, labels: labelsOf(object), settings };
}

/** What an object of any kind is to kpark. */
export function liveObjectsIn(object: DataMap): LiveObject[] {
  if (object.kind !== 'Pod') return [readCustomObject(object)].filter(isPresent);
  const ofParents = PARENT_KINDS.map(({ name, live }) => readPod(object, name, live.podLabels));
  return [readPod(object, 'Service', KNATIVE_POD_LABELS), ...ofParents].filter(isPresent);
}

function readCustomObject(object: DataMap): LiveObject | undefined {
  const type = typeOf(object);
  const parentKind = PARENT_KINDS.find(({ covers }) => covers(type));
  if (parentKind) return readParent(object, parentKind);
  if (HELM_RELEASE.covers(type)) return readHelmRelease(object);
  if (groupOf(type) !== SERVING_GROUP) return undefined;
  if (type.kind === 'Service') return readService(object);
  if (type.kind === 'Revision') return readRevision(object);
  return type.kind === 'DomainMapping' ? readDomainMapping(object) : undefined;
}
