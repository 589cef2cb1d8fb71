// The report on many apps: their order, their figures in money, and the totals.
import { GIB, hundredths, type ResourceRequests } from '../base/kube/resource-requests.js';
import { groupBy } from '../base/values.js';
import { byName } from '../cluster/fleet/identity.js';
import type { Candidate } from './candidate.js';
import type { Period } from './period.js';
import { type Advice, advise } from './proposals.js';
import type { ProposedSchedule } from './timetable.js';
import type { History } from './usage.js';
import { type IdleVerdict, type Judgement, judge } from './verdict.js';
import { type WallClock, wallClockOf } from './wall-clock.js';

/** Per core-hour, GiB-hour and GPU-hour. */
export type Prices = Partial<ResourceRequests>;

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

/** Gives the name of an app's group, which is empty if it is in none. */
export type Grouping = (app: Candidate) => string;

/** Users script against these fields. Money is null without prices. */
export interface Total {
  /** What the proposals would have saved. */
  readonly saving: number | null;
  /** What the stops so far have freed, and its worth. */
  readonly podHours: number;
  readonly saved: number | null;
}

export interface Totals {
  readonly total: Total;
  /** The apps that are in no group come last, with no name. */
  readonly groups: readonly (Total & { readonly name: string | null })[] | undefined;
}

export function analyse({ apps, neighbours, history, timeZone, prices }: Inquiry): Analysis {
  const { period } = history;
  const clock = wallClockOf(period, timeZone);
  const judgements = apps.map((app) => judge(app, history, clock));
  return { ...advise(rankByWaste(judgements, prices), neighbours), period, clock, prices };
}

function costOf(held: ResourceRequests, hours: number, { cpu = 0, memory = 0, gpu = 0 }: Prices): number {
  return held.cpu * hours * cpu + (held.memory / GIB) * hours * memory + held.gpu * hours * gpu;
}

/** The most wasteful first: by money, then GPUs, CPU, memory and pods. `unknown` apps come last. */
function rankByWaste(judgements: readonly Judgement[], prices: Prices = {}): Judgement[] {
  const weightsOf = ({ app: { podRequests }, idlePodHours }: Judgement): number[] => {
    const hours = idlePodHours ?? 0;
    const { gpu, cpu, memory } = podRequests;
    return [costOf(podRequests, hours, prices), gpu * hours, cpu * hours, memory * hours, idlePodHours ?? -1];
  };
  return judgements.toSorted((a, b) => {
    const [left, right] = [weightsOf(a), weightsOf(b)];
    return right.map((weight, index) => weight - (left[index] ?? 0)).find(Boolean) ?? byName(a.app, b.app);
  });
}

export function entryOf(judgement: Judgement, prices: Prices | undefined): IdleEntry {
  const { app, verdict, idlePodHours, savedPodHours, wake, whileStopped, message, fix } = judgement;
  const worthOf = (held: ResourceRequests, hours: number | undefined): number | null =>
    prices && hours !== undefined ? hundredths(costOf(held, hours, prices)) : null;
  return {
    namespace: app.namespace,
    name: app.name,
    verdict,
    idlePodHours: idlePodHours === undefined ? null : hundredths(idlePodHours),
    requests: app.podRequests,
    // Scripts take a saving above 0 to mean `idle` or `part-time`.
    saving: worthOf(app.podRequests, wake ? 0 : savedPodHours),
    schedule: judgement.schedule ?? null,
    wakeAnyone: wake ? { saving: worthOf(app.podRequests, savedPodHours) } : null,
    whileStopped: whileStopped
      ? {
          hours: hundredths(whileStopped.hours),
          podHours: hundredths(whileStopped.podHours),
          saved: worthOf(whileStopped.freed, 1),
          called: whileStopped.called ?? null,
        }
      : null,
    message: fix ? `${message}. ${fix}` : message,
  };
}

/** It adds the apps' rounded figures, so that the groups add up to the total to the cent. */
export function totalsOf({ judgements, prices }: Analysis, grouping: Grouping | undefined): Totals {
  function totalOf(members: typeof judgements): Total {
    const entries = members.map((judgement) => entryOf(judgement, prices));
    const sum = (figureOf: (entry: IdleEntry) => number | null | undefined): number =>
      hundredths(entries.reduce((total, entry) => total + (figureOf(entry) ?? 0), 0));
    return {
      saving: prices ? sum((entry) => (entry.wakeAnyone ?? entry).saving) : null,
      podHours: sum(({ whileStopped }) => whileStopped?.podHours),
      saved: prices ? sum(({ whileStopped }) => whileStopped?.saved) : null,
    };
  }
  const total = totalOf(judgements);
  if (grouping === undefined) return { total, groups: undefined };
  const groups = [...groupBy(judgements, ({ app }) => grouping(app))]
    .sort(([a], [b]) => Number(!a) - Number(!b) || (a < b ? -1 : 1))
    .map(([name, members]) => ({ name: name || null, ...totalOf(members) }));
  return { total, groups };
}
