// The savings of many apps, added up for whoever pays.
import { groupBy } from '../base/values.js';
import type { Candidate } from './candidate.js';
import { type Analysis, entryOf, hundredths, type IdleEntry } from './report.js';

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
