import {
  attempt,
  type Diagnostic,
  distinct,
  Failure,
  isError,
  warning,
} from '../../base/diagnostics/diagnostic.js';
import { qualifiedName } from '../../base/kube/object.js';
import { groupBy } from '../../base/values.js';
import { isShownUnasked } from '../../kinds/app.js';
import { findingsOf } from '../../kinds/kind.js';
import { futureStates } from '../../state/calendar/forecast.js';
import { appKey } from '../../state/rules/rule.js';
import type { DesiredState } from '../../state/types.js';
import { type Decided, decideAll, type RenderOptions } from '../decide.js';
import { emit } from '../emit.js';
import type { Inventory } from '../scan.js';
import { brokenMac } from '../sops.js';
import { emptyRules, RULE_ADVICE } from './rules.js';

/** All that a render would report, now or after a tick with nobody watching, and what would defeat a stop. */
export function validate(inventory: Inventory, state: DesiredState, options?: RenderOptions): Diagnostic[] {
  const now = decideAndTryEdits(inventory, state, options);
  const futures = futureStates(state).map((future) => decideAndTryEdits(inventory, future, options));
  const known = new Set(now.diagnostics.map(({ message }) => message));
  const findings = [now, ...futures].flatMap((decided) => [
    ...decided.diagnostics.map((found) => (known.has(found.message) ? found : asFindingAfterTick(found))),
    ...(decided.diagnostics.some(isError) ? [] : adviceOn(decided)),
  ]);
  // A tick removes each rule that it empties, so only the present ones count.
  return distinct([...findings, ...emptyRules(now)]);
}

/** The errors with which a render or a switch will fail after some tick. */
export function faultsAfterTicks({ inventory, state }: Decided, options?: RenderOptions): Diagnostic[] {
  return futureStates(state)
    .flatMap((future) => decideAndTryEdits(inventory, future, options).diagnostics.filter(isError))
    .map(asFindingAfterTick);
}

/** The decisions, and among their diagnostics each edit that the text doesn't allow. */
function decideAndTryEdits(inventory: Inventory, state: DesiredState, options?: RenderOptions): Decided {
  const decided = decideAll(inventory, state, options);
  if (decided.diagnostics.some(isError)) return decided;
  const emitted = attempt(() => emit(decided));
  if (!(emitted instanceof Failure)) return decided;
  return { ...decided, diagnostics: [...decided.diagnostics, ...emitted.diagnostics] };
}

function adviceOn(decided: Decided): Diagnostic[] {
  const { appDecisions, followerDecisions } = decided;
  return [
    ...appDecisions.flatMap((each) => findingsOf(each.kind.advice, each)),
    ...followerDecisions.flatMap((each) => findingsOf(each.kind.advice, each)),
    ...findingsOf([...RULE_ADVICE, duplicateApps], decided),
    ...[...appDecisions, ...followerDecisions].flatMap(brokenMac),
  ];
}

function asFindingAfterTick(finding: Diagnostic): Diagnostic {
  return isError(finding)
    ? { ...finding, message: `after a tick, render will fail: ${finding.message}` }
    : finding;
}

function duplicateApps({ apps }: Decided): Diagnostic[] {
  return [...groupBy(apps, appKey).values()].flatMap(([{ place }, ...repeats]) =>
    repeats.filter(isShownUnasked).map((app) => {
      const cause = `"${qualifiedName(app)}" is also defined at ${place.file}:${place.line}`;
      return warning('duplicate-service', cause, 'Remove one, or render them apart.', app.place);
    }),
  );
}
