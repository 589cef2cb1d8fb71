// A parent is an app, such as a model, whose own controller makes its pods. Its kind reads the object.

import { labelsOf } from '../../base/kube/object.js';
import type { DataMap } from '../../base/values.js';
import type { LiveFacts, ParentKind } from '../../kinds/live/facts.js';
import { labelOf } from '../../kinds/live/fields.js';
import type { ParentKindName, Settings } from '../../state/types.js';
import { type Identity, liveIdentityOf } from './identity.js';
import { type PodFacts, podFactsOf } from './pod.js';

export interface Parent extends Identity, LiveFacts {
  readonly kind: ParentKindName;
  readonly labels: DataMap;
  /** What the object says, in the words of a rule. */
  readonly settings: Settings;
}

export interface ParentPod extends PodFacts {
  readonly kind: 'ParentPod';
  readonly parentKind: ParentKindName;
  readonly parent: string;
}

export function readParent(object: DataMap, { name, live, settingsOf }: ParentKind): Parent {
  return {
    kind: name,
    ...liveIdentityOf(object),
    ...live.factsOf(object),
    labels: labelsOf(object),
    settings: settingsOf(object),
  };
}

export function readParentPod(
  pod: DataMap,
  { name, live: { podLabels } }: ParentKind,
): ParentPod | undefined {
  const parent = podLabels && labelOf(pod, podLabels.name);
  const others = Object.entries(podLabels?.also ?? {});
  if (!parent || others.some(([key, value]) => labelOf(pod, key) !== value)) return undefined;
  const facts = podFactsOf(pod);
  return facts && { kind: 'ParentPod', ...facts, parentKind: name, parent };
}
