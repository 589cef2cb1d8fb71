// What `stop` and `start` print: a line for each app, notes under it, and then what is left to do.

import { count } from '../base/diagnostics/wording.js';
import { qualifiedName } from '../base/kube/object.js';
import { isPresent } from '../base/values.js';
import type { App } from '../kinds/app.js';
import { courseOf } from '../state/calendar/course.js';
import { nextChange } from '../state/calendar/forecast.js';
import { formatTime } from '../state/calendar/time.js';
import { holdOf } from '../state/rules/holds.js';
import { appKey, describeOverride, describeRule } from '../state/rules/rule.js';
import { matchingRules, wishFor } from '../state/rules/wish.js';
import type { DesiredState } from '../state/types.js';
import { type Chosen, kindFlags } from './choose.js';
import { consequencesOfStop } from './consequences.js';
import { describeCourse } from './headline.js';
import { isPlain, type Order } from './order.js';
import { describeHold } from './refusals.js';

export interface OrderOutcome {
  readonly order: Order;
  /** As the user typed them. */
  readonly names: readonly string[];
  readonly chosen: Chosen;
  readonly before: DesiredState;
  readonly after: DesiredState;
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
    return [headline(present.get(appKey(app)) ?? app, app, report), ...notes.map((note) => `  ${note}`)];
  });
  return [...aboutApps, ...[otherKinds(report), takesPruning(report), takesTick(report)].filter(isPresent)];
}

function headline(present: App, app: App, { order, before, after }: OrderOutcome): string {
  const { kind, name, namespace } = app;
  const cuts = [order.from, order.until].filter(isPresent);
  const course = courseOf(after, matchingRules(after, app), app, order.now, cuts);
  const states = { was: wishFor(before, app)?.state ?? app.unruled, now: present.state, begun: app.state };
  return `${describeRule({ kind, name, namespace })}: ${describeCourse(course, states, order)}`;
}

function removedOverrides(app: App, { order, before, after }: OrderOutcome): string | undefined {
  const overridesIn = (state: DesiredState): string[] =>
    matchingRules(state, app).flatMap(({ overrides }) => overrides.map(describeOverride));
  const removed = overridesIn(before).filter((each) => !overridesIn(after).includes(each));
  if (!isPlain(order) || removed.length === 0) return undefined;
  return `This removes ${count(removed.length, 'override')}: ${removed.join(', ')}.`;
}

function aboutHold(app: App, report: OrderOutcome): string | undefined {
  const [was, is] = [report.before, report.after].map((state) =>
    holdOf(state, matchingRules(state, app), app.kind),
  );
  if (!isNamed(app, report)) return undefined;
  const name = report.names.find((each) => each === qualifiedName(app)) ?? app.name;
  if (is) return `It is ${describeHold(is)}. Only "kpark start ${name}" with no time lifts that.`;
  return was && `This lifts its hold${was.reason ? ` (${was.reason})` : ''}.`;
}

function isNamed(app: App, { chosen }: OrderOutcome): boolean {
  return chosen.named.some((named) => appKey(named) === appKey(app));
}

function wasAbsent(app: App, { before, chosen }: OrderOutcome): string | undefined {
  const isBack =
    chosen.patterns.length > 0 && app.state !== 'absent' && wishFor(before, app)?.state === 'absent';
  return isBack ? 'It was absent, and is now in the output again.' : undefined;
}

/** An order for many apps writes one rule, which others may beat, now or at a later tick. */
function strongerRule(app: App, report: OrderOutcome): string | undefined {
  const { order, after } = report;
  if (isNamed(app, report)) return undefined;
  // An app that no rule decides yet is passed over only for its own planned override.
  const rule = app.wish?.decidedBy ?? app.wish?.rules.findLast(({ overrides }) => overrides.length > 0);
  const remedy = `Name the app to ${order.state === 'stopped' ? 'stop' : 'start'} it all the same.`;
  if (rule && app.state !== order.state) {
    const reason = app.wish?.reason ? ` (${app.wish.reason})` : '';
    return `The rule "${describeRule(rule)}" on line ${rule.place.line} decides${reason}. ${remedy}`;
  }
  const change =
    order.state === 'stopped' && isPlain(order) && nextChange(after, app, app.unruled, order.now);
  return change && change.state === 'running'
    ? `A stronger rule will start it at ${formatTime(change.at)}. Name the app to keep it stopped.`
    : undefined;
}

function otherKinds({ chosen }: OrderOutcome): string | undefined {
  const others = [
    ...new Set([...chosen.namesakes, ...chosen.patterns.flatMap(({ passedOver }) => passedOver)]),
  ];
  if (others.length === 0) return undefined;
  const flags = kindFlags(others.map(({ kind }) => kind)).join(' ');
  return `This leaves out ${count(others.length, 'app')} of another kind. For those, run it again with ${flags}.`;
}

function takesPruning({ order, next }: OrderOutcome): string | undefined {
  const drops = next.some(({ callers }) => callers.some(({ fate }) => fate === 'dropped'));
  return drops || order.domainMappings === 'drop'
    ? 'Dropping a DomainMapping takes pruning: unless your GitOps tool prunes it, the domain stays public.'
    : undefined;
}

function takesTick({ order, before, after }: OrderOutcome): string | undefined {
  if (isPlain(order) || JSON.stringify(before.rules) === JSON.stringify(after.rules)) return undefined;
  const times = [order.from, order.until].filter(isPresent).map(formatTime);
  return `This takes a tick: nothing changes at ${times.join(' or ')} until "kpark tick" runs and its edit is committed.`;
}
