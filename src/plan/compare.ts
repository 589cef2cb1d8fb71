// Which apps differ between two versions of a repository.

import type { Diagnostic } from '../base/diagnostics/diagnostic.js';
import { mayShareNamespace } from '../base/kube/object.js';
import { groupBy } from '../base/values.js';
import { isShownUnasked } from '../kinds/app.js';
import { losesStop, lostStop, moveAsTheyWere, type Stop, stopOf } from '../render/lost-stops.js';
import { appKey } from '../state/rules/rule.js';
import type { AppKindName, AppState } from '../state/types.js';
import { type DecidedTarget, type Note, notesOn, type Outcome } from './notes.js';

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
  return pairUp(before, after)
    .filter((pair) => pair.some((side) => side && isShownUnasked(side.app)))
    .map(changeOf)
    .filter(({ from, to, notes }) => from !== to || notes.length > 0)
    .sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

/** The stopped apps that have come under another state file, and would run there unasked. */
export function lostStops(before: readonly DecidedTarget[], after: readonly DecidedTarget[]): Diagnostic[] {
  return pairUp(before, after).flatMap(([was, is]) => {
    if (!was?.stateFile || !is || was.stateFile === is.stateFile) return [];
    const stop = stopAt(was);
    if (!stop || !losesStop(stop, is.app, is.decided.state)) return [];
    return lostStop(is.app, stop, was.stateFile, is.stateFile);
  });
}

function outcomesOf(target: DecidedTarget): Outcome[] {
  const { decided, fileOf = String } = target;
  return decided.appDecisions.map(({ kind, app, result }) => ({
    ...target,
    file: fileOf(app.place.file ?? ''),
    app,
    holds: result ? kind.settingsOf(result) : {},
  }));
}

function stopAt({ app, decided }: Outcome): Stop | undefined {
  return stopOf(app, decided.state);
}

/** Tries the surest signs first. Each app that is paired is out of the later rounds. */
function pairUp(before: readonly DecidedTarget[], after: readonly DecidedTarget[]): Pair[] {
  const [gone, come] = [new Set(before.flatMap(outcomesOf)), new Set(after.flatMap(outcomesOf))];
  const pairs = new Map([...come].map((side): [Outcome, Pair] => [side, [undefined, side]]));
  const pairBy = (
    partsOf: (side: Outcome) => unknown[],
    fits = (_was: Outcome, _is: Outcome) => true,
  ): void => {
    const keyOf = (side: Outcome): string => JSON.stringify(partsOf(side));
    const waiting = groupBy(gone, keyOf);
    for (const is of come) {
      const was = waiting.get(keyOf(is))?.find((each) => gone.has(each) && fits(each, is));
      if (!was) continue;
      pairs.set(is, [was, is]);
      gone.delete(was);
      come.delete(is);
    }
  };
  const nameOf = ({ app }: Outcome): string => appKey(app);

  pairBy((side) => [nameOf(side), side.target, side.file]);
  pairBy((side) => [nameOf(side), side.target]);
  // A new state file can move an app to another target, or give it a namespace, though its manifest stays.
  pairBy((side) => [nameOf(side), side.file]);
  pairBy(
    ({ app, file }) => [file, app.kind, app.name],
    ({ app: one }, { app: other }) =>
      [one, other].every((app) => !app.namesNamespace) && !(one.namespace && other.namespace),
  );
  const [goneByName, comeByName] = [groupBy(gone, nameOf), groupBy(come, nameOf)];
  const stopsIn = (all: typeof goneByName, side: Outcome) => all.get(nameOf(side))?.map(stopAt) ?? [];
  pairBy(
    (side) => [nameOf(side), stopAt(side)],
    (side) => moveAsTheyWere(stopsIn(goneByName, side), stopsIn(comeByName, side)),
  );
  pairBy((side) => [nameOf(side)]);
  pairBy(
    ({ app }) => [app.kind, app.name],
    (was, is) => mayShareNamespace(was.app.namespace, is.app.namespace),
  );
  return [...pairs.values(), ...[...gone].map((side): Pair => [side, undefined])];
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
