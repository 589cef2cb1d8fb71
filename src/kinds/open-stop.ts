// An open stop is one with `wake: anyone`. The app gives up its warm pods, all but `warm`, and goes on
// serving, so it takes none of the changes that close an app.

import { SPELLINGS } from '../base/knative/names.js';
import { type Data, type DataMap, type KeyPath, textAt } from '../base/values.js';
import type { Settings } from '../state/types.js';
import { type Ledger, recordOf } from './ledger.js';
import type { RestoreRecord } from './record.js';
import type { Assignment, StopRule } from './stop-rule.js';

/** The scope of an open stop's slots. Only they mark such a stop, and an older kpark refuses a record with them. */
export const OPEN_SCOPE = 'anyone';

export function isOpenStop({ state, wake }: Settings = {}): boolean {
  return state === 'stopped' && wake === 'anyone';
}

/** An open stop turns no caller away, whatever the rules say of them. */
export function withCallersKept(wish: Settings): Settings {
  if (!isOpenStop(wish)) return wish;
  return { ...wish, events: 'keep', domainMappings: wish.domainMappings === 'keep' ? 'keep' : undefined };
}

export function isOfOpenStop({ was, added }: RestoreRecord): boolean {
  return [...Object.keys(was), ...added].some((slot) => slot.startsWith(`${OPEN_SCOPE}.`));
}

export function openStopRecordOf(ledger: Ledger, object: DataMap): RestoreRecord | undefined {
  const record = recordOf(ledger, object);
  return record && isOfOpenStop(record) ? record : undefined;
}

/** The minimum that an open stop leaves. If the app's `own` is a placeholder, only `warm` is known. */
export function minimumUnder({ warm = 0 }: Settings, own: Data): number {
  return /^\d+$/.test(String(own)) ? Math.min(warm, Number(own)) : warm;
}

/** A retention period among these annotations would keep the last pod for up to an hour. */
export function noRetention(annotations: KeyPath, scope = OPEN_SCOPE): Assignment {
  const paths = SPELLINGS.podRetention.map((key) => [...annotations, key]);
  const retains = (source: DataMap): boolean =>
    paths.some((path) => /[1-9$]/.test(textAt(source, path) ?? ''));
  return { paths, value: '0s', when: (source, wish) => isOpenStop(wish) && retains(source), scope };
}

/** The same rule, for every stop but an open one. */
export function unlessOpen(rule: StopRule): StopRule {
  return {
    ...rule,
    when: (source, wish) => !isOpenStop(wish) && (rule.when?.(source, wish) ?? true),
    undo: (object, record) => (isOfOpenStop(record) ? object : rule.undo(object, record)),
  };
}
