// Which apps differ between two versions of a repository.

import type { Diagnostic } from '../base/diagnostics/diagnostic.js';
import { qualifiedName } from '../base/kube/object.js';
import { groupBy } from '../base/values.js';
import { isShownUnasked } from '../kinds/app.js';
import type { Decided } from '../render/decide.js';
import { losesStop, lostStop, moveAsTheyWere, type Stop, stopOf } from '../render/lost-stops.js';
import type { AppKindName, AppState } from '../state/types.js';
import { type Note, notesOn, type Outcome } from './notes.js';

export interface DecidedTarget {
  readonly target: string;
  readonly decided: Decided;
  /** Gives a file of its apps the path that it has in both versions. */
  readonly fileOf?: (file: string) => string;
  /** Whether it has a state file that `render -R` goes by. */
  readonly isRendered: boolean;
  /** From the current folder, in either version. Undefined if it has none. */
  readonly stateFile?: string | undefined;
}

export interface PlannedChange {
  readonly target: string;
  readonly kind: AppKindName;
  readonly namespace: string | null;
  readonly name: string;
  /** Null on the side that doesn't have the app. */
  readonly from: AppState | null;
  readonly to: AppState | null;
  readonly notes: readonly Note[];
}

type Pair =
  readonly [before: Outcome | undefined, after: Outcome] | readonly [before: Outcome, after: undefined];

export function compareTargets(
  before: readonly DecidedTarget[],
  after: readonly DecidedTarget[],
): PlannedChange[] {
  const order = (change: PlannedChange): string => [change.target, change.namespace, change.name].join('\0');
  return pairUp(before.flatMap(outcomesOf), after.flatMap(outcomesOf))
    .filter((pair) => pair.some((side) => side && isShownUnasked(side.app)))
    .map(changeOf)
    .filter(({ from, to, notes }) => from !== to || notes.length > 0)
    .sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

/** The stopped apps that have come under another state file, and would run there unasked. */
export function lostStops(before: readonly DecidedTarget[], after: readonly DecidedTarget[]): Diagnostic[] {
  return pairUp(before.flatMap(outcomesOf), after.flatMap(outcomesOf)).flatMap(([was, is]) => {
    if (!was?.stateFile || !is || was.stateFile === is.stateFile) return [];
    const stop = stopOf(was.app, was.rules);
    return stop && losesStop(stop, is.app, is.rules)
      ? lostStop(is.app, stop, was.stateFile, is.stateFile)
      : [];
  });
}

function outcomesOf({
  decided: { appDecisions, state },
  fileOf = String,
  ...target
}: DecidedTarget): Outcome[] {
  return appDecisions.map(({ kind, app, result }) => ({
    ...target,
    rules: state,
    file: fileOf(app.place.file ?? ''),
    app,
    holds: result ? kind.settingsOf(result) : {},
  }));
}

/** A new state file can move an app to another target, or give it a namespace, though its manifest stays. */
const KEYS: readonly ((side: Outcome) => readonly unknown[])[] = [
  ({ target, app, file }) => [target, app.kind, qualifiedName(app), file],
  ({ target, app }) => [target, app.kind, qualifiedName(app)],
  ({ app, file }) => [file, app.kind, qualifiedName(app)],
];

function pairUp(before: readonly Outcome[], after: readonly Outcome[]): Pair[] {
  const earlier = new Map<Outcome, Outcome>();
  const left = new Set(before);
  const pairBy = (
    partsOf: (side: Outcome) => readonly unknown[],
    fits = (_a: Outcome, _b: Outcome) => true,
  ): void => {
    const keyOf = (side: Outcome): string => JSON.stringify(partsOf(side));
    const waiting = groupBy([...left], keyOf);
    for (const side of after.filter((each) => !earlier.has(each))) {
      const match = waiting.get(keyOf(side))?.find((each) => left.has(each) && fits(each, side));
      if (match && left.delete(match)) earlier.set(side, match);
    }
  };
  for (const key of KEYS) pairBy(key);
  pairBy(
    ({ app, file }) => [file, app.kind, app.name],
    ({ app: one }, { app: other }) =>
      [one, other].every((app) => !app.namesNamespace) && !(one.namespace && other.namespace),
  );
  const nameOf = ({ app }: Outcome): string => `${app.kind} ${qualifiedName(app)}`;
  const stopAt = ({ app, rules }: Outcome): Stop | undefined => stopOf(app, rules);
  const [gone, come] = [[...left], after.filter((each) => !earlier.has(each))].map((all) =>
    groupBy(all, nameOf),
  );
  const stopsIn = (all: typeof gone, side: Outcome) => all?.get(nameOf(side))?.map(stopAt) ?? [];
  pairBy(
    (side) => [nameOf(side), stopAt(side)],
    (side) => moveAsTheyWere(stopsIn(gone, side), stopsIn(come, side)),
  );
  pairBy((side) => [nameOf(side)]);
  return [
    ...after.map((side): Pair => [earlier.get(side), side]),
    ...[...left].map((side): Pair => [side, undefined]),
  ];
}

function changeOf([before, after]: Pair): PlannedChange {
  const { target, app } = after ?? (before as Outcome);
  return {
    target,
    kind: app.kind,
    namespace: app.namespace ?? null,
    name: app.name,
    from: before?.app.state ?? null,
    to: after?.app.state ?? null,
    notes: notesOn(before, after),
  };
}
