// The state file between the steps of one order, and the ways in which a step changes its rules.
import type { DataMap } from '../base/values.js';
import { editRules, overrideField, withFields } from '../state/file/edit-rules.js';
import { salvageState } from '../state/file/salvage.js';
import { kindField, kindsOf, unusedFields, wakeFor } from '../state/rules/kinds.js';
import {
  type AppKindName,
  type DesiredState,
  type Rule,
  STOP_SETTINGS,
  type StopSettings,
} from '../state/types.js';
import type { TextFile } from '../yaml/document.js';
import type { Pattern } from './choose.js';

/** A state file, and what it says. */
export interface Draft {
  readonly file: TextFile;
  readonly state: DesiredState;
}

/** Fields to set, or to remove where they are undefined. */
export type Changes = Parameters<typeof withFields>[1];

/** The index of a rule that is not yet in the file. */
export const UNWRITTEN = -1;

function draftOf(file: TextFile): Draft {
  return { file, state: salvageState(file).state };
}

export function unwritten(fields: Pattern['fields']): Rule {
  return { ...fields, index: UNWRITTEN, place: {}, overrides: [], matches: () => false };
}

export function save(file: TextFile, edits: readonly { own: Rule; changes: Changes }[]): Draft {
  const added = edits
    .filter(({ own }) => own.index === UNWRITTEN)
    .map(({ own: { name, selector, namespace, kind }, changes }) =>
      withFields({}, { name, selector, namespace, kind, ...changes }),
    );
  const changesAt = new Map(edits.map(({ own, changes }) => [own.index, changes]));
  return draftOf(
    editRules(file, (written) => [
      ...written.map((fields, index) => withFields(fields, changesAt.get(index) ?? {})),
      ...added,
    ]),
  );
}

/** Turns each of these rules into one for each group of its kinds. Together they say what it said. */
export function splitByKind(
  draft: Draft,
  rules: readonly Rule[],
  groupsOf: (kinds: readonly AppKindName[]) => AppKindName[][],
): Draft {
  if (rules.length === 0) return draft;
  const narrowed = (fields: DataMap, rule: Rule, kinds: readonly AppKindName[]): DataMap =>
    withFields(fields, {
      kind: kindField(kinds),
      ...Object.fromEntries(unusedFields(kinds).map((field) => [field, undefined])),
      ...settingsFor(kinds, rule),
      override: overrideField(rule.overrides.map((each) => ({ ...each, ...settingsFor(kinds, each) }))),
    });
  return draftOf(
    editRules(draft.file, (written) =>
      written.flatMap((fields, index) => {
        const rule = rules.find((each) => each.index === index);
        return rule ? groupsOf(kindsOf(rule)).map((kinds) => narrowed(fields, rule, kinds)) : [fields];
      }),
    ),
  );
}

/** What these kinds make of the settings of a stop. One that they don't take is undefined. */
export function settingsFor(kinds: readonly AppKindName[], given: StopSettings): StopSettings {
  const unused = unusedFields(kinds);
  const settings = STOP_SETTINGS.map((field) => [field, unused.includes(field) ? undefined : given[field]]);
  return { ...Object.fromEntries(settings), wake: wakeFor(kinds, given.wake) };
}

export function moveLast(draft: Draft, rules: readonly Rule[]): Draft {
  if (rules.length === 0) return draft;
  const isMoved = (index: number): boolean => rules.some((rule) => rule.index === index);
  return draftOf(
    editRules(draft.file, (written) => [
      ...written.filter((_, index) => !isMoved(index)),
      ...written.filter((_, index) => isMoved(index)),
    ]),
  );
}
