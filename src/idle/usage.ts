import type { Diagnostic } from '../base/diagnostics/diagnostic.js';
import type { ResourceRequests } from '../base/kube/resource-requests.js';
import { HOUR, MINUTE, type Period } from './period.js';

/** What the gauges say of one app. Each list has a number for each slot of the period. */
export interface Usage {
  /** 1 if any Revision had a request. */
  readonly requested: Uint8Array;
  /** The mean number of ready pods, of all Revisions. */
  readonly pods: Float32Array;
  /** 1 if the autoscaler knew the load of only some of a Revision's pods, and so could miss a request. */
  readonly sampled: Uint8Array;
  /** By name, each Revision that has any sample. */
  readonly revisions: Map<string, RevisionUsage>;
  /** By resource, what a stop freed, summed over the slot's minutes. The key `minutes` counts those minutes. */
  readonly freed: Map<string, Float64Array>;
  /** 1 if a request came while it was stopped. */
  readonly calledWhileStopped: Uint8Array;
}

export interface RevisionUsage {
  /** The minutes in which a request to it would have been seen. */
  readonly watched: Uint8Array;
  /** 1 if it had a ready pod. */
  readonly hadPods: Uint8Array;
}

export interface History {
  readonly period: Period;
  /** By the app's `namespace/name`. */
  readonly usages: ReadonlyMap<string, Usage>;
  /** The usual time between two scrapes of the autoscaler, in milliseconds. Undefined if there was none. */
  readonly scrapeInterval: number | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

/** The usage of an app of which nothing is known yet. */
export function blankUsage({ slots: { length } }: Period): Usage {
  return {
    requested: new Uint8Array(length),
    pods: new Float32Array(length),
    sampled: new Uint8Array(length),
    revisions: new Map(),
    freed: new Map(),
    calledWhileStopped: new Uint8Array(length),
  };
}

/** Adds the Revision to `usage` if it isn't there yet. */
export function revisionIn({ revisions, pods: { length } }: Usage, name: string): RevisionUsage {
  const revision = revisions.get(name) ?? {
    watched: new Uint8Array(length),
    hadPods: new Uint8Array(length),
  };
  revisions.set(name, revision);
  return revision;
}

/** What an app's stops have saved, by the reconciler's gauge, and whether anyone called meanwhile. */
export interface StoppedTime {
  readonly hours: number;
  readonly podHours: number;
  /** Each resource, times the hours for which it was free. */
  readonly freed: ResourceRequests;
  /** Undefined if the autoscaler has no sample of that time. */
  readonly called: boolean | undefined;
}

/** Undefined for an app that was never seen stopped. */
export function whileStopped(usage: Usage, { slotHours }: Period): StoppedTime | undefined {
  const { freed, calledWhileStopped, revisions } = usage;
  const minutes = freed.get('minutes');
  if (!minutes) return undefined;
  // The first and the last slot lie partly outside the period, and that part must not count.
  const hoursPerMinute = slotHours.map((hours, slot) =>
    Math.min(MINUTE / HOUR, hours / (minutes[slot] || 1)),
  );
  const total = (name: string): number =>
    freed.get(name)?.reduce((sum, amount, slot) => sum + amount * (hoursPerMinute[slot] ?? 0), 0) ?? 0;
  const wasWatched = [...revisions.values()].some(({ watched }) =>
    watched.some((seen, slot) => seen && minutes[slot]),
  );
  return {
    hours: total('minutes'),
    podHours: total('pods'),
    freed: { cpu: total('cpu'), memory: total('memory'), gpu: total('gpu') },
    called: calledWhileStopped.includes(1) || (wasWatched ? false : undefined),
  };
}
