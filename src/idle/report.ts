import type { ResourceRequests } from '../base/kube/resource-requests.js';
import { byName } from '../cluster/fleet/identity.js';
import type { Candidate } from './candidate.js';
import { costOf, type Prices, type ResourceHours, resourceHours } from './cost.js';
import { dueMinutesBySlot, type Period } from './period.js';
import { type Advice, advise } from './proposals.js';
import type { ProposedSchedule } from './timetable.js';
import type { History } from './usage.js';
import { type IdleVerdict, type Judgement, judge } from './verdict.js';
import { type WallClock, wallClockOf } from './wall-clock.js';

export interface Inquiry {
  readonly apps: readonly Candidate[];
  /** All the apps of their namespaces. */
  readonly neighbours: readonly Candidate[];
  readonly history: History;
  readonly timeZone: string;
  readonly prices: Prices | undefined;
}

export interface Analysis extends Advice {
  readonly period: Period;
  readonly dueMinutes: readonly number[];
  readonly clock: WallClock;
  readonly prices: Prices | undefined;
}

/** An app in the JSON report. Users script against these fields. */
export interface IdleEntry {
  readonly namespace: string;
  readonly name: string;
  readonly verdict: IdleVerdict;
  readonly idlePodHours: number | null;
  readonly requests: ResourceRequests;
  readonly saving: number | null;
  readonly schedule: ProposedSchedule | null;
  readonly wakeAnyone: { readonly saving: number | null } | null;
  readonly whileStopped: {
    readonly hours: number;
    readonly podHours: number;
    readonly saved: number | null;
    readonly called: boolean | null;
  } | null;
  readonly message: string;
}

export function analyse({ apps, neighbours, history, timeZone, prices }: Inquiry): Analysis {
  const { period } = history;
  const clock = wallClockOf(period, timeZone);
  const advice = advise(rankByWaste(judge(apps, history, clock), prices), neighbours);
  return { ...advice, period, dueMinutes: dueMinutesBySlot(period), clock, prices };
}

/** The most wasteful first: by money, then GPUs, CPU, memory and pods. `unknown` apps come last. */
function rankByWaste(judgements: readonly Judgement[], prices: Prices = {}): Judgement[] {
  const weightsOf = ({ app, idlePodHours }: Judgement): number[] => {
    const held = resourceHours(app.resources, idlePodHours ?? 0);
    return [costOf(held, prices), held.gpu, held.cpu, held.memory, idlePodHours ?? -1];
  };
  return judgements.toSorted((a, b) => {
    const [left, right] = [weightsOf(a), weightsOf(b)];
    return right.map((weight, index) => weight - (left[index] ?? 0)).find(Boolean) ?? byName(a.app, b.app);
  });
}

export function entryOf(judgement: Judgement, prices: Prices | undefined): IdleEntry {
  const { app, verdict, idlePodHours, savedPodHours, wake, whileStopped, message, fix } = judgement;
  const saved = savedPodHours === undefined ? undefined : resourceHours(app.resources, savedPodHours);
  const worthOf = (held: ResourceHours | undefined): number | null =>
    held && prices ? hundredths(costOf(held, prices)) : null;
  return {
    namespace: app.namespace,
    name: app.name,
    verdict,
    idlePodHours: idlePodHours === undefined ? null : hundredths(idlePodHours),
    requests: app.resources,
    // Scripts take a saving above 0 to mean `idle` or `part-time`.
    saving: worthOf(wake ? resourceHours(app.resources, 0) : saved),
    schedule: judgement.schedule ?? null,
    wakeAnyone: wake ? { saving: worthOf(saved) } : null,
    whileStopped: whileStopped
      ? {
          hours: hundredths(whileStopped.hours),
          podHours: hundredths(whileStopped.podHours),
          saved: worthOf(whileStopped.freed),
          called: whileStopped.called ?? null,
        }
      : null,
    message: fix ? `${message}. ${fix}` : message,
  };
}

export function hundredths(value: number): number {
  return Number(value.toFixed(2));
}
