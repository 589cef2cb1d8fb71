// The line that `stop` and `start` print for an app. It tells the app's whole course, so that it stays true.
import { isPresent } from '../base/values.js';
import type { App } from '../kinds/app.js';
import { courseOf, type Stretch } from '../state/calendar/course.js';
import { formatTime } from '../state/calendar/time.js';
import { describeRule } from '../state/rules/rule.js';
import { matchingRules, wishFor } from '../state/rules/wish.js';
import type { Edit, Order } from './order.js';

/** `app` is as it renders once the order has begun, and `present` as it renders now. */
export function headline(app: App, present: App, { order, before, after }: Edit): string {
  const { from, until, now } = order;
  const name = describeRule({ kind: app.kind, name: app.name, namespace: app.namespace });
  const course = courseOf(after, matchingRules(after, app), app, now, [from, until].filter(isPresent));
  const isUnmoved = app.state !== order.state && app.state === (wishFor(before, app)?.state ?? app.unruled);
  const opening = isUnmoved ? `still ${app.state}` : app.state;
  if (from === undefined) return `${name}: ${describeToEnd(course, opening, order)}`;

  const waiting = joined(course.filter((stretch) => stretch.from < from));
  const begun = course.filter((stretch) => stretch.from >= from);
  const meanwhile = describe(waiting, waiting.length === 1 ? `${present.state} now` : present.state, order);
  return `${name}: ${meanwhile}. From ${formatTime(from)}: ${describeToEnd(begun, opening, order)}`;
}

function describeToEnd(course: readonly Stretch[], opening: string, order: Order): string {
  const stretches = joined(course, course[0]?.state === order.state ? order.until : undefined);
  const [last, previous] = stretches.toReversed();
  if (last?.wish.override && last.wish.schedule) {
    const end = last.state === 'running' ? '' : ' until "kpark start"';
    return `${describe(stretches, opening, order)}, and off its schedule${end}`;
  }
  // "Stopped until noon" needs no ", then running".
  const states = [last, previous].map((stretch) => !stretch?.schedule && stretch?.state);
  const isLastImplied = states.includes('running') && states.includes('stopped');
  return describe(stretches, opening, order, isLastImplied);
}

function describe(stretches: readonly Stretch[], opening: string, { now }: Order, skipsLast = false): string {
  return stretches
    .map(({ state, schedule }, index) => {
      const [previous, next] = [stretches[index - 1], stretches[index + 1]];
      const end = next ? ` until ${next.from === now ? 'the next tick' : formatTime(next.from)}` : '';
      if (!previous) return `${opening}${schedule ? ', and on its schedule' : ''}${end}`;
      if (schedule) return `back on its schedule${end}`;
      return `${!previous.schedule && previous.state === state ? 'still ' : ''}${state}${end}`;
    })
    .slice(0, skipsLast ? -1 : undefined)
    .join(', then ');
}

/** Joins neighbours that are alike, except at `cut`. */
function joined(course: readonly Stretch[], cut?: number): Stretch[] {
  const stretches: Stretch[] = [];
  for (const stretch of course) {
    const last = stretches.at(-1);
    const isAlike =
      last?.schedule || stretch.schedule
        ? last?.schedule === stretch.schedule
        : last?.state === stretch.state && stretch.from !== cut;
    if (last && isAlike) stretches[stretches.length - 1] = { ...stretch, from: last.from };
    else stretches.push(stretch);
  }
  return stretches;
}
