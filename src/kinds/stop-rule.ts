import {
  type Data,
  type DataMap,
  holds,
  isPresent,
  type KeyPath,
  valueAt,
  withValue,
} from '../base/values.js';
import type { Settings } from '../state/types.js';
import { type RestoreRecord, slotOf } from './record.js';

/** What one step did to an object, for the record. */
export interface Step {
  readonly object: DataMap;
  readonly was?: DataMap;
  readonly added?: readonly string[];
  readonly wrote?: DataMap;
}

/** One change that a stop makes, and its undoing. */
export interface StopRule {
  /** Its names in the record. */
  readonly slots: readonly string[];
  /** Without it, the rule applies to every stop. */
  readonly when?: ((source: DataMap, wish: Settings) => boolean) | undefined;
  readonly apply: (object: DataMap, wish: Settings) => Step;
  /** A value that someone has edited since stays as they left it. */
  readonly undo: (object: DataMap, record: RestoreRecord) => DataMap;
}

export interface Assignment {
  /** The path to the value, in each of its spellings. */
  readonly paths: readonly KeyPath[];
  readonly value: Data;
  /** For a value that follows from the wish. The record holds it too, unless it is `value`. */
  readonly valueFor?: (object: DataMap, wish: Settings) => Data;
  readonly when?: StopRule['when'];
  /** Sets its slots apart from other rules'. Only the rules of record version 1 have none. */
  readonly scope?: string;
}

/** The usual rule: it sets one value. */
export function assign(assignment: Assignment): StopRule {
  const { paths, value, valueFor, when, scope } = assignment;
  const slots = paths.map((path) => slotOf(path, scope));
  // A rule that applies to every stop is always undone, so the record needn't list the keys that it added.
  const isImplied = !when && !scope;

  const apply = (object: DataMap, wish: Settings): Step => {
    const written = valueFor?.(object, wish) ?? value;
    // In version 1, null stands for no key, so an empty spelling couldn't be put back.
    const isOutOfReach = (path: KeyPath): boolean =>
      !isImplied && !scope && paths.length > 1 && valueAt(object, path) === null;
    const targets = spellingsIn(object, paths).filter((path) => !isOutOfReach(path));
    const was = valuesAt(object, targets, scope);
    return {
      object: targets.reduce((result, path) => withValue(result, path, written), object),
      was: written === value ? was : { ...was, [wishedSlotOf(assignment)]: written },
      added: isImplied ? [] : targets.map((path) => slotOf(path, scope)).filter((slot) => !(slot in was)),
    };
  };

  const undo = (object: DataMap, record: RestoreRecord): DataMap => {
    const { version, was, added } = record;
    const overwritten = slots.map((slot): Overwritten | undefined => {
      if (!isImplied && !(slot in was) && !added.includes(slot)) return undefined;
      const isAbsent = version === 1 && !isImplied && was[slot] === null;
      return { by: writtenBy(assignment, record), original: isAbsent ? undefined : was[slot] };
    });
    return putBack(object, paths, overwritten);
  };

  return { slots: valueFor ? [...slots, wishedSlotOf(assignment)] : slots, when, apply, undo };
}

/** The value that the assignment wrote in the stop of this record. */
export function writtenBy(assignment: Assignment, { was }: RestoreRecord): Data {
  return (assignment.valueFor && was[wishedSlotOf(assignment)]) ?? assignment.value;
}

function wishedSlotOf({ paths: [path = []], scope }: Assignment): string {
  return slotOf([`new-${slotOf(path)}`], scope);
}

/** The spellings to write: each that is there, or else the first. */
export function spellingsIn(object: DataMap, paths: readonly KeyPath[]): readonly KeyPath[] {
  const present = paths.filter((path) => valueAt(object, path) !== undefined);
  return present.length > 0 ? present : paths.slice(0, 1);
}

/** The values that are there, by slot. */
export function valuesAt(object: DataMap, paths: readonly KeyPath[], scope?: string): DataMap {
  const values: Record<string, Data> = {};
  for (const path of paths) {
    const value = valueAt(object, path);
    if (value !== undefined) values[slotOf(path, scope)] = value;
  }
  return values;
}

interface Overwritten {
  readonly by: Data;
  readonly original: Data | undefined;
}

/** Restores each spelling that still holds what kpark wrote. `overwritten` has an item for each path. */
export function putBack(
  object: DataMap,
  paths: readonly KeyPath[],
  overwritten: readonly (Overwritten | undefined)[],
): DataMap {
  // If someone has changed the key's spelling since, the original value is restored under the new spelling.
  const vacated = overwritten.filter((_, index) => valueAt(object, paths[index] ?? []) === undefined);
  const moved = vacated.find((entry) => entry?.original !== undefined) ?? vacated.find(isPresent);
  return paths.reduce((result, path, index) => {
    const own = overwritten[index];
    const entry = own?.original === undefined ? (moved ?? own) : own;
    return entry && holds(object, path, entry.by) ? withValue(result, path, entry.original) : result;
  }, object);
}
