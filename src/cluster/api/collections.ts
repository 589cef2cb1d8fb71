// The lists that a fleet is made of, each as narrow as the API allows.

import { LABEL } from '../../base/knative/names.js';
import type { DataMap } from '../../base/values.js';
import { PARENT_KINDS } from '../../kinds/all.js';
import { HELM_RELEASE_API, readHelmRelease } from '../../kinds/helm-release/live.js';
import type { KindApi, ParentKind, PodLabels } from '../../kinds/live/facts.js';
import type { AppKindName } from '../../state/types.js';
import type { UnseenKind } from '../fleet/fleet.js';
import { type LiveObject, readDomainMapping, readParent } from '../fleet/live-objects.js';
import { KNATIVE_POD_LABELS, readPod } from '../fleet/pod.js';
import { readRevision } from '../fleet/revision.js';
import { coversKind, coversServices, readsParents, type Scope } from '../fleet/scope.js';
import { readService, type Service } from '../fleet/service.js';
import { pathOf } from './paths.js';
import type { ApiRequest } from './transport/connection.js';

/** More names than this would make too long a URL, so the lists are narrowed after reading. */
const MOST_NAMES = 100;

export interface ApiCollection<T = LiveObject> {
  readonly request: ApiRequest;
  /** Undefined for an object that has no bearing on any app. */
  readonly read: (object: DataMap) => T | undefined;
  /** If set, a 403 leaves the list empty, and these kinds count as unseen. Otherwise a 403 fails the command. */
  readonly unseenIfForbidden?: readonly UnseenKind[];
  /** A cluster may have no such kind, and so no such objects. */
  readonly mayBeUnknown?: boolean;
}

/** Read the apps after their belongings, so that no Revision is newer than the Service that it is judged by. */
export function collectionsIn(scope: Scope): [belongings: ApiCollection[], apps: ApiCollection[]] {
  const parentKinds = PARENT_KINDS.filter(({ name }) => readsParents(scope, name));
  const parentPods = parentKinds.flatMap(({ name, live }) => podsIn(scope, name, live.podLabels));
  const hasServices = coversServices(scope);
  // A parent that has pods of its own also runs without Knative.
  const ofKnative = (collections: ApiCollection[]): ApiCollection[] =>
    hasServices ? collections.map((each) => ({ mayBeUnknown: parentPods.length > 0, ...each })) : [];
  return [
    [...ofKnative([...belongingsIn(scope), ...helmReleasesFor(scope)]), ...parentPods],
    [...ofKnative([servicesIn(scope)]), ...parentKinds.map((kind) => parentsIn(scope, kind))],
  ];
}

export function servicesIn(scope: Scope): ApiCollection<Service> {
  return { request: appsRequest('Service', scope), read: readService };
}

/** All that belongs to the scope's Knative Services. */
export function belongingsIn(scope: Scope): ApiCollection[] {
  const query = { labelSelector: labelledWithApp(LABEL.service, scope) };
  return [
    { request: { path: pathOf('Revision', scope.namespace), query }, read: readRevision },
    podsIn(scope, 'Service', KNATIVE_POD_LABELS),
    {
      request: { path: pathOf('DomainMapping', scope.namespace) },
      read: readDomainMapping,
      unseenIfForbidden: ['DomainMapping'],
      mayBeUnknown: true,
    },
  ];
}

/** A HelmRelease may deploy into another namespace than its own, and an account may be allowed to list only one. */
function helmReleasesFor({ namespace, withHelmReleases }: Scope): ApiCollection[] {
  if (!withHelmReleases) return [];
  const here = { path: pathOf(HELM_RELEASE_API, namespace) };
  const elsewhere = {
    path: pathOf(HELM_RELEASE_API, undefined),
    query: { fieldSelector: `metadata.namespace!=${namespace}` },
  };
  return (namespace === undefined ? [here] : [here, elsewhere]).map((request) => ({
    request,
    read: readHelmRelease,
    unseenIfForbidden: [],
    mayBeUnknown: true,
  }));
}

function parentsIn(scope: Scope, kind: ParentKind): ApiCollection {
  return {
    request: appsRequest(kind.live.api, scope),
    read: (object) => readParent(object, kind),
    unseenIfForbidden: coversKind(scope, kind.name) ? [kind.name] : [],
    mayBeUnknown: true,
  };
}

function podsIn(scope: Scope, ownerKind: AppKindName, labels: PodLabels): ApiCollection {
  const others = Object.entries(labels.also ?? {}).map((pair) => pair.join('='));
  const labelSelector = [labelledWithApp(labels.name, scope), ...others].join(',');
  const request = { path: pathOf('Pod', scope.namespace), query: { labelSelector } };
  return { request, read: (pod) => readPod(pod, ownerKind, labels), unseenIfForbidden: ['Pod'] };
}

function appsRequest(kind: 'Service' | KindApi, { namespace, names, selector }: Scope): ApiRequest {
  const fieldSelector = names?.length === 1 ? `metadata.name=${names[0]}` : undefined;
  return { path: pathOf(kind, namespace), query: { labelSelector: selector, fieldSelector } };
}

// A Service's own labels aren't copied to its Revisions or pods, so the scope's selector is of no use here.
function labelledWithApp(key: string, { names }: Scope): string {
  return names?.length && names.length <= MOST_NAMES ? `${key} in (${names.join(',')})` : key;
}
