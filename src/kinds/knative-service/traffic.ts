// A pinned Revision keeps its pods for good, even behind a tag with no traffic.

import { PATH, templateName, trafficOf } from '../../base/knative/service.js';
import {
  type Data,
  type DataMap,
  isMap,
  listAt,
  sameData,
  textAt,
  valueAt,
  withValue,
} from '../../base/values.js';
import type { RestoreRecord } from '../record.js';
import type { StopRule } from '../stop-rule.js';

type Traffic = readonly DataMap[];

export const UNPIN_TRAFFIC: StopRule = {
  slots: ['traffic'],
  when: (service) => pinsOf(service).length > 0,
  apply(service) {
    const traffic = trafficOf(service);
    return { object: withValue(service, PATH.traffic, unpinTraffic(traffic)), was: { traffic } };
  },
  undo(service, record) {
    const [original, current] = [recordedTraffic(record), listAt(service, PATH.traffic)];
    if (original.length === 0 || current.length === 0 || !current.every(isMap)) return service;
    return withValue(service, PATH.traffic, repinTraffic(current, original));
  },
};

export function namesIn(traffic: Traffic, field: 'revisionName' | 'tag'): string[] {
  return traffic.flatMap((target) => textAt(target, [field]) || []);
}

export function pinsOf(service: DataMap): string[] {
  return namesIn(trafficOf(service), 'revisionName');
}

/** The Revisions that a start will route to by name. */
export function recordedPins(record: RestoreRecord): string[] {
  return namesIn(recordedTraffic(record), 'revisionName');
}

/** The Revisions that the traffic names, other than the template's own. */
export function olderPinsOf(service: DataMap): string[] {
  return pinsOf(service).filter((pin) => pin !== templateName(service));
}

/** False after a rollback, during a canary, or where a placeholder hides the shares. */
export function templateHasAllTraffic(service: DataMap): boolean {
  const traffic = trafficOf(service);
  const own = traffic.filter(({ revisionName }) => !revisionName || revisionName === templateName(service));
  return own.length === traffic.length || shareOf(own) === 100;
}

function shareOf(traffic: Traffic): number {
  return traffic.reduce((sum, target) => sum + Number(target.percent ?? 0), 0);
}

function recordedTraffic({ was }: RestoreRecord): Traffic {
  return listAt(was, ['traffic']).filter(isMap);
}

/** Sends everything to the latest Revision. Untagged targets merge: with two, the route never turns ready. */
function unpinTraffic(traffic: Traffic): Traffic {
  const untagged = traffic.filter(isUntagged);
  const total = shareOf(untagged);
  if (untagged.length < 2) return traffic.map(unpin);
  return traffic
    .filter((target, index) => !isUntagged(target) || index === traffic.findIndex(isUntagged))
    .map((target) => (isUntagged(target) ? { ...unpin(target), percent: total } : unpin(target)));
}

export function canUnpin(service: DataMap): boolean {
  const merged = pinsOf(service).length > 0 ? trafficOf(service).filter(isUntagged) : [];
  return merged.length < 2 || merged.every(({ percent = 0 }) => typeof percent === 'number');
}

/** Undoes `unpinTraffic`. Where the stopped traffic was edited, the edit wins and the other pins return. */
function repinTraffic(current: Traffic, original: Traffic): Traffic {
  const stopped = unpinTraffic(original);
  if (sameRoutes(current, stopped)) return original;

  const untagged = original.filter(isUntagged);
  const splitReturns = sameRoutes(current.filter(isUntagged), stopped.filter(isUntagged));
  const isOneToOne = untagged.length === 1 && current.filter(isUntagged).length === 1;
  const byTag = new Map(original.map((target) => [target.tag, target]));
  return current.flatMap<DataMap>((target) => {
    if (!isUntagged(target)) return repin(target, byTag.get(target.tag));
    if (splitReturns) return untagged;
    return isOneToOne ? repin(target, untagged[0]) : target;
  });
}

function tagOf(target: Data): string {
  return String(valueAt(target, ['tag']) ?? '');
}

function isUntagged(target: DataMap): boolean {
  return tagOf(target) === '';
}

function unpin(target: DataMap): DataMap {
  if (!target.revisionName) return target;
  return { ...withValue(target, ['revisionName'], undefined), latestRevision: true };
}

function repin(target: DataMap, original: DataMap | undefined): DataMap {
  if (target.revisionName || !original?.revisionName) return target;
  const pinned = { ...target, revisionName: original.revisionName };
  return withValue(pinned, ['latestRevision'], original.latestRevision);
}

// The API server fills in defaults, so only tag, percent and pin can be compared with what was applied.
function sameRoutes(a: Traffic, b: Traffic): boolean {
  const route = (target: DataMap): Data => [tagOf(target), target.percent ?? 0, target.revisionName || ''];
  return sameData(a.map(route), b.map(route));
}
