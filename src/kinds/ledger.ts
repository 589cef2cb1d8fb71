// Makes changes to an object so that they can be undone from the object alone.

import { type Diagnostic, error } from '../base/diagnostics/diagnostic.js';
import { ANNOTATION, LABEL } from '../base/knative/names.js';
import { ANNOTATIONS, annotation, LABELS, label, nameOf } from '../base/kube/object.js';
import { type DataMap, isEmpty, type KeyPath, type Path, valueAt, withValue } from '../base/values.js';
import type { Manifest } from '../manifests/objects.js';
import type { Settings } from '../state/types.js';
import { formatRecord, parseRecord, type RestoreRecord, slotOf } from './record.js';
import { type Step, type StopRule, valuesAt } from './stop-rule.js';

/** A kind's stop rules, and where it keeps their record. */
export interface Ledger {
  readonly rules: readonly StopRule[];
  readonly recordAt: KeyPath;
  /** The maps and lists that kpark creates when it needs them, innermost first. */
  readonly created: readonly KeyPath[];
  /** Slots that no stop rule has. */
  readonly extraSlots?: readonly string[];
}

export const MANAGED_BY = label(LABEL.managedBy);

/** For a kind that keeps the record among its own annotations. */
export function ledgerOf(rules: readonly StopRule[], ...created: readonly KeyPath[]): Ledger {
  return { rules, recordAt: annotation(ANNOTATION.restore), created: [...created, LABELS, ANNOTATIONS] };
}

export function applyRules(ledger: Ledger, source: DataMap, wish: Settings): DataMap {
  const total = { object: source, was: {}, added: [] as string[] };
  for (const { apply } of ledger.rules.filter(({ when }) => when?.(source, wish) ?? true)) {
    const { object, was, added = [] } = apply(total.object, wish);
    total.object = object;
    Object.assign(total.was, was);
    total.added.push(...added);
  }
  return withRecord(ledger, source, total);
}

/** The step's object, with what it takes to get `source` back. */
export function withRecord({ recordAt, created }: Ledger, source: DataMap, step: Step): DataMap {
  const { object, was = {}, added = [], wrote } = step;
  const wereEmpty = created.filter((path) => isEmpty(valueAt(source, path) ?? null));
  return withValue(object, recordAt, formatRecord({ was, added, empty: valuesAt(source, wereEmpty), wrote }));
}

/** Undoes the recorded changes, and removes the record and the owner. `undoMore` undoes a kind's other changes. */
export function undoRules(
  ledger: Ledger,
  object: DataMap,
  undoMore: (object: DataMap, record?: RestoreRecord) => DataMap = (same) => same,
): DataMap {
  if (!isManaged(ledger, object)) return object;
  const record = recordOf(ledger, object);
  const isOfStop = record && !record.wrote;
  const started = isOfStop
    ? ledger.rules.reduceRight((result, { undo }) => undo(result, record), object)
    : object;
  const unmarked = [MANAGED_BY, ledger.recordAt].reduce(
    (result, path) => withValue(result, path, undefined),
    undoMore(started, record),
  );
  return withoutEmptied(ledger, unmarked, object, record?.empty);
}

/** Removes each map or list that has lost its last entry since `before`, unless the source had it empty. */
export function withoutEmptied(
  ledger: Ledger,
  object: DataMap,
  before: DataMap,
  empty: DataMap = {},
): DataMap {
  return ledger.created.reduce((result, path) => {
    const value = valueAt(result, path);
    const wasEmptied = value !== undefined && isEmpty(value) && value !== valueAt(before, path);
    return wasEmptied ? withValue(result, path, empty[slotOf(path)]) : result;
  }, object);
}

/** Whether a state file, this one or another, has changed the object. */
export function isManaged({ recordAt }: Ledger, object: DataMap): boolean {
  return valueAt(object, MANAGED_BY) !== undefined || valueAt(object, recordAt) !== undefined;
}

/** Undefined if there is none, or if it is damaged, or holds a value that this kpark couldn't put back. */
export function recordOf(ledger: Ledger, object: DataMap): RestoreRecord | undefined {
  const record = parseRecord(valueAt(object, ledger.recordAt) ?? null);
  if (!record) return undefined;
  const { was, added, wrote = {}, empty } = record;
  const isKnown = (slot: string): boolean =>
    ledger.extraSlots?.includes(slot) || ledger.rules.some(({ slots }) => slots.includes(slot));
  const isWhole =
    [...Object.keys({ ...was, ...wrote }), ...added].every(isKnown) &&
    Object.keys(empty).every((slot) => ledger.created.some((path) => slotOf(path) === slot));
  return isWhole ? record : undefined;
}

export function recordErrors(ledger: Ledger, { data, placeOf }: Manifest): Diagnostic[] {
  if (valueAt(data, ledger.recordAt) === undefined || recordOf(ledger, data)) return [];
  const cause = `the restore record of "${nameOf(data)}" is damaged, or was written by a newer kpark`;
  const fix = 'Upgrade kpark, or render again from the source manifest.';
  return [error('bad-record', cause, fix, placeOf(ledger.recordAt))];
}

/** Whether the object's record holds the value at `path`, or one around it. */
export function isRecorded({ recordAt }: Ledger, object: DataMap, path: Path): boolean {
  const { was = {} } = parseRecord(valueAt(object, recordAt) ?? null) ?? {};
  const keys = path.map((step) => slotOf([String(step)]));
  return Object.keys(was).some((slot) => keys.includes(slot.slice(slot.lastIndexOf('.') + 1)));
}
