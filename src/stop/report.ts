// What `stop` and `start` print: a line for each app, notes under it, and then what is left to do.

import { count, formatPlace } from '../base/diagnostics/wording.js';
import { isPresent } from '../base/values.js';
import { installsChart } from '../kinds/all.js';
import { type App, type Caller, losesEvents, startCommand } from '../kinds/app.js';
import { upcomingFor } from '../state/calendar/forecast.js';
import { formatTime } from '../state/calendar/time.js';
import { holdOf } from '../state/rules/holds.js';
import { appKey, describeOverride, describeRule } from '../state/rules/rule.js';
import { matchingRules, wishFor } from '../state/rules/wish.js';
import type { DesiredState } from '../state/types.js';
import { type Chosen, kindFlags } from './choose.js';
import { headline } from './headline.js';
import { type Edit, isPlain } from './order.js';
import { describeHold } from './refusals.js';

interface OrderOutcome extends Edit {
  readonly chosen: Chosen;
  readonly isNamed: (app: App) => boolean;
  /** The chosen apps as they now render. */
  readonly now: readonly App[];
  /** The same apps once the order has begun. */
  readonly next: readonly App[];
}

export function reportOn(report: OrderOutcome): string[] {
  const present = new Map(report.now.map((app) => [appKey(app), app]));
  const aboutApps = report.next.flatMap((app) => {
    const notes = [
      removedOverrides(app, report),
      aboutHold(app, report),
      wasAbsent(app, report),
      strongerRule(app, report),
      ...(report.order.state === 'stopped' && app.state === 'stopped' ? consequencesOfStop(app) : []),
    ].filter(isPresent);
    return [headline(app, present.get(appKey(app)) ?? app, report), ...notes.map((note) => `  ${note}`)];
  });
  return [...aboutApps, ...[otherKinds(report), takesTick(report)].filter(isPresent)];
}

function removedOverrides(app: App, { order, before, after }: OrderOutcome): string | undefined {
  const overridesIn = (state: DesiredState): string[] =>
    matchingRules(state, app).flatMap(({ overrides }) => overrides.map(describeOverride));
  const removed = overridesIn(before).filter((each) => !overridesIn(after).includes(each));
  if (!isPlain(order) || removed.length === 0) return undefined;
  return `This removes ${count(removed.length, 'override')}: ${removed.join(', ')}.`;
}

function aboutHold(app: App, report: OrderOutcome): string | undefined {
  if (!report.isNamed(app)) return undefined;
  const [was, is] = [holdOf(report.before, app), holdOf(report.after, app)];
  if (is?.state === 'absent' && app.state === 'running')
    return 'It is held absent again after that, but stays in an output until the next render.';
  if (is) return `It is ${describeHold(is)}. Only ${startCommand(app)} with no time lifts that.`;
  return was && `This lifts its hold${was.reason ? ` (${was.reason})` : ''}.`;
}

function wasAbsent(app: App, { before, chosen }: OrderOutcome): string | undefined {
  const isBack =
    chosen.patterns.length > 0 && app.state !== 'absent' && wishFor(before, app)?.state === 'absent';
  return isBack ? 'It was absent, and is now in the output again.' : undefined;
}

/** An order for many apps writes one rule, which others may beat, now or at a later tick. */
function strongerRule(app: App, report: OrderOutcome): string | undefined {
  const { order, after } = report;
  if (report.isNamed(app)) return undefined;
  // An app that no rule decides yet is passed over only for its own planned override.
  const rule = app.wish?.decidedBy ?? app.wish?.rules.findLast(({ overrides }) => overrides.length > 0);
  if (rule && app.state !== order.state) {
    const reason = app.wish?.reason ? ` (${app.wish.reason})` : '';
    const remedy =
      order.state === 'running' && holdOf(after, app)
        ? `It is held. Only ${startCommand(app)} with no time lifts that.`
        : `Name the app to ${order.state === 'stopped' ? 'stop' : 'start'} it all the same.`;
    return `The rule "${describeRule(rule)}" on line ${rule.place.line} decides${reason}. ${remedy}`;
  }
  const change = order.state === 'stopped' && isPlain(order) && upcomingFor(after, app, order.now);
  return change && change.state === 'running'
    ? `A stronger rule will start it at ${change.at}. Name the app to keep it stopped.`
    : undefined;
}

/** A sentence or two for each thing that a stop means for those who call the app. */
function consequencesOfStop(app: App): string[] {
  if (app.warm) return [`It keeps ${count(app.warm, 'warm pod')}, and serves whoever could call it before.`];
  if (app.wake === 'anyone')
    return ['It only gives up its warm pods: whoever could call it before wakes it.'];
  const callers = app.callers.map(
    (caller) => `${caller.kind} "${caller.name}" (${formatPlace(caller.place)}) ${fateOf(caller, app)}.`,
  );
  const scope = installsChart(app) ? ['Only the Knative Services of its chart stop, if it has any.'] : [];
  return [...scope, ...whoWakes(app), ...app.caveats.map((text) => `${text}.`), ...callers];
}

function whoWakes({ settings, wake, wish }: App): string[] {
  if (wake !== 'never')
    return ['A request from inside the cluster still wakes it. With --wake never, none does.'];
  if (settings?.wake !== 'never') return ['Nothing wakes it.'];
  if (wish?.wake === 'never') return ['Nothing wakes it: a request gets 504, or 404 at its public URL.'];
  return [
    'It is sealed, since its template has less than all of the traffic: nothing wakes it, and a request gets 504 rather than run that template.',
    'To let requests wake it, add --wake in-cluster.',
  ];
}

function fateOf(caller: Caller, app: App): string {
  const [{ kind, role, fate }, { wake }] = [caller, app];
  if (fate === 'dropped')
    return 'is left out of the output, and stays public unless your GitOps tool prunes it';
  if (fate === 'paused') return 'pauses, and resumes with the app';
  if (role === 'sender')
    return `goes on sending, and its events ${losesEvents(caller, app) ? 'are lost once their retries end' : 'wake the app'}`;
  if (wake !== 'never') return 'still leads to it, so a request from outside wakes the app';
  // The seal is on the stop's Revision, and a Route can name another.
  return `still leads to it, and its requests get 504${kind === 'Route' ? ' unless it names an older Revision' : ''}`;
}

function otherKinds({ chosen: { passedOver: others } }: OrderOutcome): string | undefined {
  if (others.length === 0) return undefined;
  const flags = kindFlags(others.map(({ kind }) => kind)).join(' ');
  return `This leaves out ${count(others.length, 'app')} of another kind. For those, run it again with ${flags}.`;
}

function takesTick({ order, before, after }: OrderOutcome): string | undefined {
  if (isPlain(order) || JSON.stringify(before.rules) === JSON.stringify(after.rules)) return undefined;
  const times = [order.from, order.until].filter(isPresent).map(formatTime);
  return `The change at ${times.join(' and at ')} takes a tick: "kpark tick" has to run then, and its edit be committed.`;
}
