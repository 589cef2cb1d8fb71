// What an order may not ask for, and what it may not come to. The latter is judged on the apps as they would render,
// whichever rule is the cause.
import { fail } from '../base/diagnostics/diagnostic.js';
import { qualifiedName } from '../base/kube/object.js';
import { type App, type Caller, startCommand } from '../kinds/app.js';
import { decideAll } from '../render/decide.js';
import { begun } from '../state/calendar/due.js';
import { holdOf, lasting, staysDown } from '../state/rules/holds.js';
import { settingsFor } from '../state/rules/kinds.js';
import { isExact, withRules } from '../state/rules/ranking.js';
import { appKey } from '../state/rules/rule.js';
import { isFirm, resolve } from '../state/rules/wish.js';
import { type DesiredState, type Rule, STOP_SETTINGS, type Wake, type Wish } from '../state/types.js';
import type { FoundApp, Manifests } from './choose.js';
import { type Edit, isPlain, liftsHolds, type Order } from './order.js';

type IsNamed = (app: App) => boolean;

const OPENNESS: Readonly<Record<Wake, number>> = { never: 0, 'in-cluster': 1, anyone: 2 };

export function refuseUselessSettings(order: Order, apps: readonly FoundApp[]): void {
  const kinds = apps.map(({ kind }) => kind);
  const taken = settingsFor(kinds, order);
  const refuse = (flag: string, fix: string): never =>
    fail('bad-usage', `--${flag} means nothing for the kind ${kinds[0]}`, fix);
  if (taken.wake !== order.wake) refuse(`wake ${order.wake}`, 'Pass "anyone" or "never".');
  const useless = STOP_SETTINGS.find((field) => taken[field] !== order[field]);
  if (useless) refuse(useless.replace(/[A-Z]/, '-$&').toLowerCase(), 'Leave it out.');
}

/** Whether the order goes into this named app's rule. A timed start of a held app is refused, unless it is forced. */
export function passesHold(app: FoundApp, state: DesiredState, order: Order): boolean {
  const hold = holdOf(state, app);
  if (!hold || isPlain(order) || liftsHolds(order)) return true;
  if (order.state === 'stopped') return false;
  const { decidedBy: rule, override, reason } = hold;
  const place = rule?.placeOf?.(override ? 'override' : reason ? 'reason' : 'state');
  const fix = `Ask whoever stopped it. ${startCommand(app)} with no time lifts the hold, and --force runs the app for this time alone.`;
  return fail('held-app', `"${qualifiedName(app)}" is ${describeHold(hold)}`, fix, place);
}

export function describeHold({ state, reason }: Wish): string {
  return `held ${state}${reason ? ` (${reason})` : ''}`;
}

/** `apps` are the chosen ones, once the order has begun. */
export function refuseUnmet(order: Order, apps: readonly App[], isNamed: IsNamed): void {
  const named = apps.filter(isNamed);
  for (const app of named) {
    if ((app.state === 'running') === (order.state === 'running')) continue;
    const fix = 'Edit the state file by hand; "kpark list" shows the rule that decides.';
    fail('bad-state', `"${qualifiedName(app)}" would still be ${app.state}`, fix, placeOfRule(app));
  }
  // A pattern's settings are of use as long as one of its apps takes them.
  const areAllOpen = apps.every(({ wake }) => wake === undefined || wake === 'anyone');
  for (const app of areAllOpen ? apps : named) refuseIgnoredSettings(app, order);
}

function refuseIgnoredSettings(app: App, { domainMappings, warm, events }: Order): void {
  if (warm && app.wake && app.wake !== 'anyone')
    fail('bad-usage', `--warm would do nothing under "wake: ${app.wake}"`, 'Add --wake anyone.');
  if (app.wake !== 'anyone' || (domainMappings !== 'drop' && events !== 'pause')) return;
  const flag = events === 'pause' ? '--events pause' : '--domain-mappings drop';
  const cause = `"${qualifiedName(app)}" would have "wake: anyone", which turns no caller away, so ${flag} would do nothing`;
  fail('bad-usage', cause, 'Leave that out, or pass --wake in-cluster or --wake never.');
}

/** Looks at each stop that has a reason, as it is now and as it will last. Only whoever repeats that reason may open it. */
export function keepFirmStopsClosed(targets: readonly Manifests[], edit: Edit, isNamed: IsNamed): void {
  const { order, before, after } = edit;
  if (!before.exact.some(({ reason, overrides }) => reason ?? overrides[0])) return;
  const inTheEnd = (rule: Rule): Rule => ({ ...rule, overrides: lasting(rule).overrides.map(begun) });
  for (const view of [(rule: Rule): Rule => rule, inTheEnd]) {
    for (const { inventory, namespace } of targets) {
      const appsUnder = (state: DesiredState): readonly App[] =>
        decideAll(inventory, withRules(state, state.rules.map(view)), { namespace }).apps;
      const later = new Map(appsUnder(after).map((app) => [appKey(app), app]));
      for (const app of appsUnder(before)) {
        const own = resolve(before, app.wish?.rules.filter(isExact) ?? [], app.kind);
        const isMeant = isNamed(app) && order.reason?.includes(own.reason ?? '');
        if (isFirm(own) && staysDown(own) && !isMeant) refuseOpenedStop(app, later.get(appKey(app)) ?? app);
      }
    }
  }
}

/** An order's settings reach even an app whose own rule stops it for a reason. */
function refuseOpenedStop(was: App, is: App): void {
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
