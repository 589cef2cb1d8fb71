// What an app's stops have saved, by the reconciler's gauge, and whether anyone called meanwhile.

import { type ResourceHours, resourceHours } from './cost.js';
import { HOUR, hoursBySlot, MINUTE, type Period } from './period.js';
import type { Usage } from './usage.js';

export interface StoppedTime {
  readonly hours: number;
  readonly podHours: number;
  readonly freed: ResourceHours;
  /** Undefined if the autoscaler has no sample of that time. */
  readonly called: boolean | undefined;
}

/** Undefined for an app that was never seen stopped. */
export function whileStopped(
  { freed, calledWhileStopped, revisions }: Usage,
  period: Period,
): StoppedTime | undefined {
  const minutes = freed.get('minutes');
  if (!minutes) return undefined;
  // The first and the last slot lie partly outside the period, and that part must not count.
  const hoursPerMinute = hoursBySlot(period).map((hours, slot) =>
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
    freed: resourceHours({ cpu: total('cpu'), memory: total('memory'), gpu: total('gpu') }, 1),
    called: calledWhileStopped.includes(1) || (wasWatched ? false : undefined),
  };
}
