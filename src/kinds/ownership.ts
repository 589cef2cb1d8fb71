// Whose an object is, and what a state file makes of it. Manifests and live objects get the same answer.

import { labelsOf, nameOf, namespaceOf } from '../base/kube/object.js';
import { type Data, type DataMap, holds, type KeyPath, textAt, valueAt, withValue } from '../base/values.js';
import { wishFor } from '../state/rules/wish.js';
import type { AppIdentity, AppState, DesiredState, Settings, Wish } from '../state/types.js';
import type { AppKind } from './kind.js';
import { isManaged, MANAGED_BY } from './ledger.js';
import type { Cause } from './live/cause.js';
import { withCallersKept } from './open-stop.js';

/** What a state file makes of one object. */
export interface Standing {
  /** With the source's labels, so that a rule matches a rendered object just as it matched the source. */
  readonly identity: AppIdentity;
  /** The object without kpark's changes. */
  readonly source: DataMap;
  /** What the rules state. Undefined if none matches. */
  readonly wish: Wish | undefined;
  /** The state if no rule gave one: stopped only if its source says so, or another state file stopped it. */
  readonly unruled: AppState;
  /** The wish with its defaults filled in. Undefined if the object is to be left as it is. */
  readonly settings: Settings | undefined;
  /** The state file to name on it. */
  readonly owner: string;
}

/** How far a wish has come on a cluster. */
export interface Arrival {
  readonly wish: Settings;
  /** The first setting that the cluster lacks, as the state file would spell it. */
  readonly unapplied: string | undefined;
  /** What holds it up, if that shows. */
  readonly obstacle?: Cause | undefined;
}

/** Each setting that shows on an object, as the state file spells it. */
const SETTING_PATHS = [
  ['state'],
  ['revisions', 'keep'],
  ['wake'],
  ['warm'],
  ['visibility'],
  ['scale', 'min'],
  ['scale', 'max'],
  ['scale', 'initial'],
  ['domainMappings'],
] as const;

export function standingOf(
  kind: AppKind,
  object: DataMap,
  state: DesiredState,
  namespace?: string,
): Standing {
  const source = kind.restore(object);
  const identity = {
    kind: kind.name,
    name: nameOf(object),
    namespace: namespaceOf(object) ?? namespace,
    labels: labelsOf(source),
  };
  const wish = wishFor(state, identity);
  const isOurs = isOwnedBy(state, object);
  const unruled = kind.settingsOf(isOurs ? source : object).state ?? 'running';
  const standing = (stated: Settings | undefined): Standing => {
    const settings = stated && withCallersKept(kind.withDefaults?.(source, stated) ?? stated);
    return { identity, source, wish, unruled, settings, owner: state.name };
  };

  // Removing a rule is a wish too: the object goes back to its source.
  if (isOurs) return standing(wish ?? {});
  if (!wish || !isManaged(kind.ledger, object)) return standing(wish);

  // Another state file's stop stands until a rule here gives a state.
  if (unruled === 'stopped' && wish.state === undefined) return standing(undefined);
  const owner = textAt(object, MANAGED_BY);
  if (owner === undefined) return standing(wish);
  // That file's other settings stand too. While any does, that file stays the owner, or the next render would undo them.
  const [ours, merged] = [standing(wish), standing(withInherited(wish, kind, object, source))];
  const inherits = firstDifference(kind, resultOf(kind, ours), resultOf(kind, merged)) !== undefined;
  return inherits ? { ...merged, owner } : ours;
}

/** What the object becomes. Undefined if it is left out, or left as it is. */
export function resultOf(kind: AppKind, { source, settings, owner }: Standing): DataMap | undefined {
  if (!settings || settings.state === 'absent') return undefined;
  const granted = kind.grant(source, settings);
  const isMarked = granted !== source && (isManaged(kind.ledger, granted) || addsKparkLabel(granted, source));
  return isMarked ? withOwner(granted, owner) : granted;
}

/** The first setting that a live object has yet to get, as the state file would spell it. */
export function unappliedSetting(kind: AppKind, live: DataMap, standing: Standing): string | undefined {
  if (standing.settings?.state === 'absent') return 'state: absent';
  return firstDifference(kind, live, resultOf(kind, standing));
}

export function isOwnedBy(state: DesiredState, object: DataMap): boolean {
  return holds(object, MANAGED_BY, state.name);
}

export function withOwner(object: DataMap, owner: string): DataMap {
  return withValue(object, MANAGED_BY, owner);
}

// Clearing another tool's stop adds no kpark.dev label and leaves nothing to undo, so that object gets no owner.
function addsKparkLabel(granted: DataMap, source: DataMap): boolean {
  const before = labelsOf(source);
  return Object.entries(labelsOf(granted)).some(
    ([key, value]) => key.startsWith('kpark.dev/') && value !== before[key],
  );
}

/** Each setting in which `to` differs from `from`, with its value in `to`. */
function differences(kind: AppKind, from: DataMap, to: DataMap): [KeyPath, Data | undefined][] {
  const [before, after] = [from, to].map((object) => kind.settingsOf(object) as DataMap);
  const paths = SETTING_PATHS.filter((path) => valueAt(before, path) !== valueAt(after, path));
  return paths.map((path) => [path, valueAt(after, path)]);
}

function firstDifference(kind: AppKind, from?: DataMap, to?: DataMap): string | undefined {
  const [path, value] = (from && to && differences(kind, from, to)[0]) ?? [];
  return path && `${path.join('.')}: ${value ?? '(unset)'}`;
}

/** The wish, and beneath it the settings that hold for the object only because kpark changed it. */
function withInherited(wish: Wish, kind: AppKind, object: DataMap, source: DataMap): Settings {
  const changed = differences(kind, source, object);
  // A seal keeps DomainMappings by default. That must not count as a choice to keep them for an app that wakes.
  const isSealed = changed.some(([[field], value]) => field === 'wake' && value === 'never');
  return changed
    .filter(([[field]]) => field !== 'state' && !(isSealed && field === 'domainMappings'))
    .reduce(
      (all, [path, value]) => withValue(all, path, valueAt(all, path) ?? value),
      wish as object as DataMap,
    );
}
