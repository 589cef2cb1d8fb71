import { type DataMap, sameData } from '../../base/values.js';
import type { TextFile } from '../../yaml/document.js';
import { editRules, overrideField, withFields } from '../file/edit-rules.js';
import { parseState } from '../file/parse.js';
import type { Rule } from '../types.js';
import { dueChanges, ruleAt } from './due.js';
import type { Instant } from './time.js';

export interface Ticked {
  readonly file: TextFile;
  /** One phrase for each change, in the imperative. */
  readonly changes: readonly string[];
}

/** Brings the state file up to `now`. The result depends on no earlier tick, so a missed one does no harm. */
export function tick(file: TextFile, now: Instant): Ticked {
  const { rules } = parseState(file);
  return {
    file: editRules(file, (written) => written.map((fields, index) => writtenAt(fields, rules[index], now))),
    changes: rules.flatMap((rule) => [...new Set(dueChanges(rule, now).map(({ phrase }) => phrase))]),
  };
}

/** A field that doesn't change keeps its spelling. */
function writtenAt(fields: DataMap, rule: Rule | undefined, now: Instant): DataMap {
  if (!rule || dueChanges(rule, now).length === 0) return fields;
  const { state, overrides } = ruleAt(rule, now);
  const override = overrideField(overrides);
  return withFields(fields, {
    ...(state !== rule.state && { state }),
    ...(!sameData(override, overrideField(rule.overrides)) && { override }),
  });
}
