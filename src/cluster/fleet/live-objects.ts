// Only the facts that a decision needs are kept of each object, so that a large cluster fits in memory.

import { SERVING_GROUP } from '../../base/knative/names.js';
import { groupOf, typeOf } from '../../base/kube/object.js';
import { type DataMap, isPresent } from '../../base/values.js';
import { PARENT_KINDS } from '../../kinds/all.js';
import { HELM_RELEASE } from '../../kinds/helm-release/kind.js';
import { type LiveHelmRelease, readHelmRelease } from '../../kinds/helm-release/live.js';
import { type DomainMapping, readDomainMapping } from './domain-mapping.js';
import { type Parent, type ParentPod, readParent, readParentPod } from './parent.js';
import { type Pod, readPod } from './pod.js';
import { type Revision, readRevision } from './revision.js';
import { readService, type Service } from './service.js';

export type LiveObject = Service | Revision | Pod | DomainMapping | Parent | ParentPod | LiveHelmRelease;

/** What an object of any kind is to kpark. A pod can be both a Revision's and a parent's. */
export function liveObjectsIn(object: DataMap): LiveObject[] {
  const readings = object.kind === 'Pod' ? readAnyPod(object) : [readCustomObject(object)];
  return readings.filter(isPresent);
}

function readAnyPod(pod: DataMap): (LiveObject | undefined)[] {
  return [readPod(pod), ...PARENT_KINDS.map((kind) => readParentPod(pod, kind))];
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
