// What time does to one rule. A tick, a forecast and the check for late ticks all go by this.
import { type Diagnostic, warning } from '../../base/diagnostics/diagnostic.js';
import { describeRule } from '../rules/rule.js';
import type { DesiredState, Override, Rule } from '../types.js';
import { lastFlip, scheduledState } from './schedule.js';
import { formatTime, type Instant, NEVER, parseTime } from './time.js';

interface DueChange {
  /** What a tick does, in the imperative, as in "Stop web on schedule". */
  readonly phrase: string;
  /** This searches a schedule's past, which a tick has no need of. */
  readonly since: () => Instant;
}

// Scheduled jobs run late at times.
const GRACE = 3_600_000;

export function dueChanges(rule: Rule, now: Instant): DueChange[] {
  const { state, schedule, overrides } = rule;
  const apps = describeRule(rule);
  const changes = overrides.flatMap((each) => {
    const [begins, ends] = [beginningOf(each), endOf(each)];
    if (ends <= now) return { phrase: `Lift the expired override of ${apps}`, since: () => ends };
    return begins <= now ? { phrase: `Begin the planned override of ${apps}`, since: () => begins } : [];
  });
  const scheduled = schedule && scheduledState(schedule, now);
  if (!schedule || scheduled === state) return changes;
  const since = (): Instant => [lastFlip(schedule, now)].find(Number.isFinite) ?? now;
  return [{ phrase: `${scheduled === 'stopped' ? 'Stop' : 'Start'} ${apps} on schedule`, since }, ...changes];
}

/** A warning for each change that a tick should have made more than an hour ago. */
export function overdueTicks(state: DesiredState, now: Instant): Diagnostic[] {
  const fix =
    'Pull the latest state file. If that is the one, mend the job that runs "kpark tick" and commits.';
  return state.rules.flatMap((rule) =>
    dueChanges(rule, now)
      .filter(({ since }) => now - since() > GRACE)
      .map(({ phrase, since }) => `a tick has been due since ${formatTime(since())}: ${phrase}`)
      .map((cause) => warning('overdue-tick', cause, fix, rule.place)),
  );
}

/** The rule as a tick at `now` leaves it. */
export function ruleAt(rule: Rule, now: Instant): Rule {
  const state = rule.schedule ? scheduledState(rule.schedule, now) : rule.state;
  return { ...rule, state, overrides: overridesAt(rule, now) };
}

export function overridesAt({ overrides }: Rule, now: Instant): Override[] {
  return overrides
    .filter((each) => endOf(each) > now)
    .map((each) => (beginningOf(each) <= now ? begun(each) : each));
}

export function begun(override: Override): Override {
  return { ...override, from: undefined };
}

/** When a rule's overrides begin and end, as far as they say. */
export function timesOf({ overrides }: Rule): Instant[] {
  return overrides.flatMap((each) => [beginningOf(each), endOf(each)]).filter(Number.isFinite);
}

/** Infinity unless the override is still only planned. */
function beginningOf({ from }: Override): Instant {
  return from === undefined ? NEVER : parseTime(from);
}

/** Infinity unless the override is timed. */
export function endOf({ until }: Override): Instant {
  return until === undefined ? NEVER : parseTime(until);
}
