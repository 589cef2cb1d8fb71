import { count } from '../base/diagnostics/wording.js';
import { qualifiedName } from '../base/kube/object.js';
import { hasAnyStop } from '../cluster/fleet/service.js';
import { formatTime } from '../state/calendar/time.js';
import { type Evidence, type Explanation, findBlindSpot, unwatchedTime } from './blind-spots.js';
import type { Candidate } from './candidate.js';
import { watchedMinutes } from './coverage.js';
import { formatLength, HOUR, WEEK } from './period.js';
import { type ProposedSchedule, runsAt, scheduleOf, timetableFor } from './timetable.js';
import { blankUsage, type History, type StoppedTime, whileStopped } from './usage.js';
import { HOURS_IN_WEEK, type WallClock } from './wall-clock.js';

/** One pod for less than this share of the period is nothing worth saving. */
const LEAST_WORTHWHILE_SHARE = 0.05;

/** If more of the slots have requests, "wake: anyone" would make too many callers wait for a pod. */
const MOST_SHARE_TO_WAKE = 0.2;

const STOPPED: Conclusion = {
  verdict: 'busy',
  idlePodHours: 0,
  savedPodHours: 0,
  message: 'stopped already, so there is nothing to save',
  fix: 'If it is on a schedule, look again while it runs.',
};

const SAMPLED: Conclusion = {
  verdict: 'unknown',
  message:
    'seems unused for long, but Knative asked only some of its many pods, and can have missed a request',
  fix: 'Check the logs of the app. Or, to have each request counted from now on, lower min-scale to 4 or set target-burst-capacity to -1.',
};

export type IdleVerdict = 'idle' | 'part-time' | 'busy' | 'unknown';

interface Conclusion extends Explanation {
  readonly verdict: IdleVerdict;
  /** The pod-hours in slots without a request. Undefined if the verdict is `unknown`. */
  readonly idlePodHours?: number;
  /** Those of them that a stop, or the schedule, would have saved. */
  readonly savedPodHours?: number;
  readonly schedule?: ProposedSchedule;
  /** For a `busy` app whose few requests can wake it. */
  readonly wake?: 'anyone' | undefined;
}

export interface Judgement extends Evidence, Conclusion {
  readonly whileStopped: StoppedTime | undefined;
}

export function judge(app: Candidate, history: History, clock: WallClock): Judgement {
  const { period, usages } = history;
  const usage = usages.get(qualifiedName(app)) ?? blankUsage(period);
  const evidence = { ...history, app, usage, watched: watchedMinutes(app, usage, period) };
  return { ...evidence, ...conclude(evidence, clock), whileStopped: whileStopped(usage, period) };
}

function conclude(evidence: Evidence, clock: WallClock): Conclusion {
  const { app, usage, period } = evidence;
  const { slotHours } = period;
  const podHoursWhere = (counts: (slot: number) => boolean): number =>
    slotHours.reduce((sum, hours, slot) => (counts(slot) ? sum + hours * (usage.pods[slot] ?? 0) : sum), 0);
  const isWorthwhile = (podHours: number): boolean =>
    podHours >= (period.length / HOUR) * LEAST_WORTHWHILE_SHARE;
  const idlePodHours = podHoursWhere((slot) => !usage.requested[slot]);
  const busy = { verdict: 'busy', idlePodHours, savedPodHours: 0 } as const;

  if (hasAnyStop(app)) return STOPPED;
  const blindSpot = findBlindSpot(evidence);
  if (blindSpot) return { verdict: 'unknown', ...blindSpot };
  if (!isWorthwhile(idlePodHours)) return { ...busy, message: 'held hardly any pods without requests' };
  if (!usage.requested.includes(1)) {
    if (usage.sampled.includes(1)) return SAMPLED;
    return { verdict: 'idle', idlePodHours, savedPodHours: idlePodHours, message: describeIdle(evidence) };
  }

  const lastSlot = period.slots[usage.requested.lastIndexOf(1)] ?? period.end;
  const lastRequest = `last used around ${formatTime(lastSlot - period.step)}`;
  if (period.length < WEEK) return { ...busy, message: `${lastRequest}; a schedule takes a week of data` };
  const timetable = timetableFor(usage.requested, period, clock);
  if (!timetable) {
    const message = `${lastRequest}, in no pattern that recurs`;
    const areFew = usage.requested.filter(Boolean).length <= period.slots.length * MOST_SHARE_TO_WAKE;
    return areFew && app.minScale !== 0
      ? { ...busy, message, savedPodHours: idlePodHours, wake: 'anyone' }
      : { ...busy, message, fix: 'A longer --since may show a pattern.' };
  }
  const isOff = (slot: number): boolean => !runsAt(timetable, clock.hours[slot] ?? 0);
  const savedPodHours = podHoursWhere(isOff);
  if (!isWorthwhile(savedPodHours)) return { ...busy, message: 'held hardly any pods through long gaps' };
  // Sampling matters only in the hours in which the schedule would stop the app.
  if (usage.sampled.some((isSampled, slot) => isSampled && isOff(slot))) return SAMPLED;
  const message = `needed for ${count(timetable.filter(Boolean).length, 'hour')} of the week's ${HOURS_IN_WEEK}`;
  const schedule = scheduleOf(timetable, clock.timeZone);
  return { verdict: 'part-time', idlePodHours, savedPodHours, schedule, message };
}

function describeIdle(evidence: Evidence): string {
  const unwatched = unwatchedTime(evidence);
  const holes = unwatched > 0 ? `, of which ${formatLength(unwatched)} had no data` : '';
  return `no request in ${formatLength(evidence.period.length)}${holes}`;
}
