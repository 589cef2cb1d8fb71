// For kubectl a merge key overwrites the keys written before it, and for kustomize it doesn't.
// An edit has to hold for both, so a merge key loses the keys that would undo it.

import { fail, type Place } from '../../base/diagnostics/diagnostic.js';
import { type Data, type DataMap, isList, isMap, isSingleValue, valueAt } from '../../base/values.js';
import { mergedKeys, toData } from '../parse/to-data.js';
import { type Collection, type Entry, isMerge, type Node } from '../tree.js';

/** What becomes of a map's merge keys. */
export interface Merges {
  readonly targets: ReadonlyMap<Entry, Data>;
  /** The keys that they will bring in. */
  readonly inherited: DataMap;
  /** The keys that were taken out of them. */
  readonly droppedKeys: ReadonlySet<string>;
}

interface MergeContext {
  /** What the map should hold. */
  readonly wanted: DataMap;
  /** Whether the edit is about this key. */
  readonly mustHold: (key: string) => boolean;
  /** What a node will stand for if its own text stays. */
  readonly dataIfUnedited: (node: Node, from: Data) => Data | undefined;
  readonly placeOf: (key: string) => Place;
}

export const NO_MERGES: Merges = { targets: new Map(), inherited: {}, droppedKeys: new Set() };

export function editedMerges(
  { entries }: Collection,
  { wanted, mustHold, dataIfUnedited, placeOf }: MergeContext,
): Merges {
  const written = new Map(entries.map(({ key, start }) => [key, start]));
  const droppedKeys = new Set<string>();

  const targetOf = (merge: Entry): Data => {
    const overwrites = (key: string): boolean => (written.get(key) ?? merge.start) < merge.start;
    const mayBring = (key: string): boolean =>
      Object.hasOwn(wanted, key) && !(overwrites(key) && mustHold(key));
    const from = toData(merge.value);
    for (const key of Object.keys(mergedKeys(from)).filter((each) => !mayBring(each))) {
      // Taking out a whole map or list would, for kubectl, change values that the edit is not about.
      if (!isSingleValue(valueAt(wanted, [key]) ?? null)) refuse(key, placeOf(key));
      droppedKeys.add(key);
    }

    // An alias stays if it can, and so follows the edits of its anchor.
    const followed = dataIfUnedited(merge.value, from);
    return isMap(followed) && Object.keys(followed).every(mayBring) ? followed : onlyKeys(from, mayBring);
  };

  const targets = new Map(entries.filter(isMerge).map((merge) => [merge, targetOf(merge)]));
  return { targets, inherited: mergedKeys([...targets.values()].map(mergedKeys).reverse()), droppedKeys };
}

function refuse(key: string, place: Place): never {
  const cause = `kubectl takes "${key}" from the merge key after it, and kustomize doesn't`;
  return fail('cannot-edit', cause, 'Move the "<<" line to the top of its map.', place);
}

function onlyKeys(merged: Data, keeps: (key: string) => boolean): Data {
  if (isList(merged)) return merged.map((map) => onlyKeys(map, keeps));
  return isMap(merged) ? Object.fromEntries(Object.entries(merged).filter(([key]) => keeps(key))) : merged;
}
