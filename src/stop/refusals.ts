// What an order may not come to. Each check is on the apps as they would render, whichever rule is the cause.
import { fail } from '../base/diagnostics/diagnostic.js';
import { qualifiedName } from '../base/kube/object.js';
import type { App, Caller } from '../kinds/app.js';
import type { Wake, Wish } from '../state/types.js';
import type { FoundApp } from './choose.js';
import type { Order } from './order.js';

const OPENNESS: Readonly<Record<Wake, number>> = { never: 0, 'in-cluster': 1, anyone: 2 };

export function refuseHeld(app: FoundApp, hold: Wish): never {
  const { decidedBy: rule, override, reason } = hold;
  const place = rule?.placeOf?.(override ? 'override' : reason ? 'reason' : 'state');
  const fix = `Ask whoever stopped it. "kpark start ${qualifiedName(app)}" with no time lifts the hold, and --force runs the app for this time alone.`;
  return fail('held-app', `"${qualifiedName(app)}" is ${describeHold(hold)}`, fix, place);
}

export function describeHold({ state, reason }: Wish): string {
  return `held ${state}${reason ? ` (${reason})` : ''}`;
}

export function refuseOtherState(app: App, { state }: Order): void {
  if ((app.state === 'running') === (state === 'running')) return;
  const fix = 'Edit the state file by hand; "kpark list" shows the rule that decides.';
  fail('bad-state', `"${qualifiedName(app)}" would still be ${app.state}`, fix, placeOfRule(app));
}

export function refuseIgnoredSettings(app: App, { domainMappings, warm, events }: Order): void {
  if (warm && app.wake && app.wake !== 'anyone')
    fail('bad-usage', `--warm would do nothing under "wake: ${app.wake}"`, 'Add --wake anyone.');
  if (app.wake !== 'anyone' || (domainMappings !== 'drop' && events !== 'pause')) return;
  const flag = events === 'pause' ? '--events pause' : '--domain-mappings drop';
  const cause = `"${qualifiedName(app)}" would have "wake: anyone", which turns no caller away, so ${flag} would do nothing`;
  fail('bad-usage', cause, 'Leave that out, or pass --wake in-cluster or --wake never.');
}

/** An order's settings reach even an app whose own rule stops it for a reason. */
export function refuseOpenedStop(was: App, is: App): void {
  if (!was.wake || !is.wake || is.wake === 'never') return;
  const count = ({ callers }: App, fate: Caller['fate']): number =>
    callers.filter((caller) => caller.fate === fate).length;
  if (OPENNESS[is.wake] <= OPENNESS[was.wake] && count(is, 'kept') <= count(was, 'kept')) return;
  const settings = [
    `wake: ${was.wake}`,
    ...(count(was, 'dropped') > 0 ? ['domainMappings: drop'] : []),
    ...(count(was, 'paused') > 0 ? ['events: pause'] : []),
  ];
  const cause = `this would let more requests wake "${qualifiedName(was)}", which has a stop of its own (${was.wish?.reason})`;
  const fix = `To keep it as it is, put {${settings.join(', ')}} in this rule, and don't name it. To open it, name it in a stop whose --reason repeats that one.`;
  fail('stop-would-open', cause, fix, placeOfRule(was));
}

function placeOfRule({ wish, place }: App): App['place'] {
  return wish?.decidedBy?.place ?? place;
}
