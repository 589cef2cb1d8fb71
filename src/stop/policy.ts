// What an order makes of the rule that it goes into. A timed one adds an override. A plain one sets the state.
import { courseOf, type Stretch } from '../state/calendar/course.js';
import { endOf, ruleAt } from '../state/calendar/due.js';
import { nextFlip, nextStop, scheduledState } from '../state/calendar/schedule.js';
import { type Instant, NEVER, parseTime, timeOf } from '../state/calendar/time.js';
import { overrideField, withFields } from '../state/file/edit-rules.js';
import { holdOf } from '../state/rules/holds.js';
import { kindsOf, settingsFor } from '../state/rules/kinds.js';
import { isExact } from '../state/rules/ranking.js';
import { inForce, matchingRules, STARTED_BY_HAND, unexplainedException } from '../state/rules/wish.js';
import { type DesiredState, type Override, type Rule, STOP_SETTINGS, type Wish } from '../state/types.js';
import type { FoundApp } from './choose.js';
import { isPlain, type Order } from './order.js';

/** Fields to set on the rule, or to remove where they are undefined. */
export type Changes = Parameters<typeof withFields>[1];

type RuleEdit = Pick<Rule, 'state' | 'reason' | 'overrides'>;

interface Situation {
  readonly order: Order;
  /** The rule as it is. If it has yet to be written, it only chooses apps. */
  readonly own: Rule;
  /** The course of each of the rule's apps, were it so edited, and after a tick at `at` if that is given. */
  readonly courses: (edit: RuleEdit, at?: Instant) => readonly (readonly Stretch[])[];
}

/** For the rule of an app that the order names, which may hold it. */
export function changesForNamed(state: DesiredState, own: Rule, app: FoundApp, order: Order): Changes {
  const hold = holdOf(state, app);
  // A stop only ends a forced start of an absent app.
  if (hold?.state === 'absent' && order.state === 'stopped')
    return { override: overrideField(own.overrides.filter((each) => each.state === 'absent')) };
  return changesFor(state, own, [app], { ...order, reason: reasonUnder(hold, order) });
}

/** A further stop adds to a hold's reason, and never replaces it. */
function reasonUnder(hold: Wish | undefined, { state, reason }: Order): string | undefined {
  if (state === 'running' || !hold?.reason) return reason;
  // The order removes the override that has the reason.
  if (!reason) return hold.override && hold.reason;
  if (reason.includes(hold.reason)) return reason;
  return hold.reason.includes(reason) ? hold.reason : `${hold.reason}; ${reason}`;
}

export function changesFor(state: DesiredState, own: Rule, apps: readonly FoundApp[], order: Order): Changes {
  // A stronger rule wins whatever this one says.
  const isWeaker = (rule: Rule): boolean =>
    isExact(own) ? rule !== own : !isExact(rule) && rule.index < own.index;
  const beneath = apps.map((app) => ({ app, weaker: matchingRules(state, app).filter(isWeaker) }));
  // A stop that came with the input takes no settings from here, unless a rule here gives the state too.
  const mustSayState = order.state === 'stopped' && STOP_SETTINGS.some((field) => order[field] !== undefined);
  const courses: Situation['courses'] = (edit, at) =>
    beneath.map(({ app, weaker }) => {
      const rules = [...weaker, { ...own, ...edit }].map((rule) => (at ? ruleAt(rule, at) : rule));
      return courseOf(state, rules, mustSayState ? { ...app, unruled: 'running' } : app, order.now);
    });
  if (!isPlain(order)) return { override: overrideField(withTimedOrder({ order, own, courses })) };

  const { overrides, ...fields } = plainEdit({ order, own, courses });
  const closes = order.wake !== undefined && order.wake !== 'anyone';
  // A plain order's settings stay in the rule, for the next stop too. A timed one's are in its override.
  const settings = withFields({}, { ...settingsFor(kindsOf(own), order) });
  return { ...fields, ...(closes && { warm: undefined }), ...settings, override: overrideField(overrides) };
}

function plainEdit(situation: Situation): RuleEdit {
  const { order, own, courses } = situation;
  const { state, now, reason } = order;
  // The order outdates the overrides, and another state with the reason that was given for it.
  const isOutdated = own.state && !own.schedule && (own.state !== state || own.reason === STARTED_BY_HAND);
  const cleared = { overrides: [], ...(isOutdated && { state: undefined, reason: undefined }) };
  const left = courses(cleared);

  const scheduled = scheduledIn(left);
  if (scheduled.length > 0 && state === 'running')
    return { ...cleared, overrides: bridgeToSchedule(scheduled, now).map((each) => ({ ...each, reason })) };
  // A stop may be an emergency, so it outlasts the schedule. A pattern takes an override only to keep what it says itself.
  if (scheduled.length > 0 && (isExact(own) || own.schedule || own.state === 'running')) {
    const earlier = inForce(own).findLast((each) => each.state === state && !each.until);
    return { overrides: [{ state, reason: reason ?? earlier?.reason }] };
  }

  // A pattern's stop is also for the apps to come.
  const mustBeSaid = reason !== undefined || (state === 'stopped' && !isExact(own));
  const isMet = left.flat().every((each) => each.state === state && !unexplainedException(each.wish));
  return isMet && !mustBeSaid ? cleared : stated(situation, cleared);
}

function stated({ order, own, courses }: Situation, cleared: RuleEdit): RuleEdit {
  const { state, now } = order;
  const left = { ...own, ...cleared };
  const isException = state === 'running' && isExact(own) && !left.reason;
  const reason = order.reason ?? (isException ? STARTED_BY_HAND : undefined);
  const edit = { ...cleared, ...(left.state !== state && { state }), ...(reason && { reason }) };
  // Without a reason, only an override beats another rule's, whether that is in force or planned.
  const ends = courses(edit)
    .flat()
    .filter((stretch) => stretch.state !== state && stretch.wish.override)
    .map(({ until }) => Math.max(until, now));
  return ends.length > 0 ? { ...edit, overrides: [{ state, until: timeOf(latest(ends)) }] } : edit;
}

function withTimedOrder({ order, own, courses }: Situation): Override[] {
  const { state, from, until, reason } = order;
  const settings = settingsFor(kindsOf(own), order);
  const added = { state, from: timeOf(from), until: timeOf(until), reason, ...settings };
  if (state === 'stopped' || from === undefined || until !== undefined) return adding(own.overrides, added);

  // A planned start with no end does then what a plain one does now: it ends a stop, and hands over to a schedule.
  const ended = own.overrides.map((each) =>
    !each.until && inForceFrom(each) < from ? { ...each, until: added.from } : each,
  );
  const scheduled = scheduledIn(courses({ overrides: ended }, from));
  if (scheduled.length === 0) return adding(ended, added);
  const [bridge] = bridgeToSchedule(scheduled, from);
  return bridge ? adding(ended, { ...added, until: bridge.until }) : ended;
}

/** Leaves out each override that the new one hides from beginning to end, so that renewals don't pile up. */
function adding(overrides: readonly Override[], added: Override): Override[] {
  const isHidden = (each: Override): boolean =>
    inForceFrom(added) <= inForceFrom(each) &&
    endOf(added) >= endOf(each) &&
    [...STOP_SETTINGS, 'reason' as const].every(
      (field) => added[field] !== undefined || each[field] === undefined,
    );
  return [...overrides.filter((each) => !isHidden(each)), added];
}

function inForceFrom({ from }: Override): Instant {
  return from === undefined ? Number.NEGATIVE_INFINITY : parseTime(from);
}

/** The first stretch of each app that has a schedule, though an override may hold the app off it. */
function scheduledIn(courses: readonly (readonly Stretch[])[]): Stretch[] {
  return courses.flatMap(([first]) => (first?.wish.schedule ? first : []));
}

/** The override that runs scheduled apps until they would run by themselves. None if they do already. */
function bridgeToSchedule(scheduled: readonly Stretch[], now: Instant): Override[] {
  // A stop that is due counts, though no tick has made it yet.
  const asleep = scheduled.filter(
    ({ state, schedule }) => state !== 'running' || (schedule && scheduledState(schedule, now) !== state),
  );
  if (asleep.length === 0) return [];
  return [{ state: 'running', until: timeOf(latest(asleep.map(({ wish }) => handoverTime(wish, now)))) }];
}

/** When the schedule takes the app over: at its next start, or without starts, at its next stop. */
function handoverTime({ override, schedule }: Wish, now: Instant): Instant {
  if (schedule && schedule.start === undefined) return nextStop(schedule, now);
  const free = override ? Math.max(now, endOf(override)) : now;
  if (!schedule || free === NEVER) return NEVER;
  const isAwakeThen = override && scheduledState(schedule, free) === 'running';
  return isAwakeThen ? free : nextFlip(schedule, free);
}

function latest(times: readonly Instant[]): Instant {
  return times.reduce((a, b) => Math.max(a, b));
}
