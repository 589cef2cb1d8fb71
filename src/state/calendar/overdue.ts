import { type Diagnostic, warning } from '../../base/diagnostics/diagnostic.js';
import type { DesiredState } from '../types.js';
import { dueChanges } from './due.js';
import { formatTime, type Instant } from './time.js';

// Scheduled jobs run late at times.
const GRACE = 3_600_000;

/** A warning for each change that a tick should have made more than an hour ago. */
export function overdueTicks(state: DesiredState, now: Instant): Diagnostic[] {
  return state.rules
    .flatMap((rule) => dueChanges(rule, now).map((change) => ({ rule, ...change })))
    .filter(({ since }) => now - since > GRACE)
    .map(({ rule, phrase, since }) =>
      warning(
        'overdue-tick',
        `a tick has been due since ${formatTime(since)}: ${phrase}`,
        'Pull the latest state file. If that is the one, mend the job that runs "kpark tick" and commits.',
        rule.place,
      ),
    );
}
