// What a kind tells of its objects on a cluster, so that the cluster's side needn't know the kind.

import type { DataMap } from '../../base/values.js';
import type { Instant } from '../../state/calendar/time.js';
import type { ParentKindName } from '../../state/types.js';
import type { AppKind } from '../kind.js';
import type { Cause } from './cause.js';

/** A parent is an app whose own controller makes what runs, as KServe does for a model. */
export interface ParentKind extends AppKind {
  readonly name: ParentKindName;
  readonly live: LiveKind;
}

export interface LiveKind {
  readonly api: { readonly group: string; readonly version: string; readonly plural: string };
  /** How its pods name it. */
  readonly podLabels: {
    /** The label that holds the parent's name. */
    readonly name: string;
    /** What else a pod must have, where other programs use that label too. */
    readonly also?: Readonly<Record<string, string>>;
  };
  readonly factsOf: (object: DataMap) => LiveFacts;
}

export interface LiveFacts {
  /** As much of it as a state file's rules read or change. A wish has arrived if granting it changes no setting. */
  readonly manifest: DataMap;
  /** Why the controller has yet to do what the object says. It is `stuck` if it never will. */
  readonly lag: Cause | undefined;
  /** Why it doesn't work, though it should run. */
  readonly failure: Cause | undefined;
  /** What its controller says, which may be of an earlier release. */
  readonly isReady: boolean;
  /** While it runs, it has a pod at all times, only when it is called, or none of its own. */
  readonly hasPods: 'always' | 'on-demand' | 'never';
  /** How many pods its parts keep without requests, together. */
  readonly warmPods: number;
  /** When it last became ready, or ceased to be. */
  readonly since: Instant | undefined;
  readonly url: string | undefined;
}
