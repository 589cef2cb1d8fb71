// What a kind tells of its objects on a cluster, and how to read the fields that such objects share.

import { label } from '../../base/kube/object.js';
import { type Data, type DataMap, listAt, textAt } from '../../base/values.js';
import type { Instant } from '../../state/calendar/time.js';
import type { ParentKindName, Settings } from '../../state/types.js';
import type { AppKind } from '../kind.js';
import type { Cause } from './cause.js';

/** A parent is an app whose own controller makes what runs, as KServe does for a model. */
export interface ParentKind extends AppKind {
  readonly name: ParentKindName;
  readonly live: LiveKind;
}

export interface LiveKind {
  readonly api: KindApi;
  readonly podLabels: PodLabels;
  readonly factsOf: (object: DataMap, settings: Settings) => LiveFacts;
}

export type KindApi = Readonly<Record<'group' | 'version' | 'plural', string>>;

/** How an app's pods name it. */
export interface PodLabels {
  /** The label that holds the app's name. */
  readonly name: string;
  /** What else a pod must have, where other programs use that label too. */
  readonly also?: Readonly<Record<string, string>>;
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

export interface Condition {
  readonly status: string | undefined;
  readonly reason: string | undefined;
  /** The controller's reason and message, on one line. */
  readonly detail: string;
  readonly since: Instant | undefined;
}

export function conditionOf(object: Data, type: string): Condition {
  const condition = listAt(object, ['status', 'conditions']).find((each) => textAt(each, ['type']) === type);
  const reason = textAt(condition, ['reason']);
  // After its first line, a message can hold the container's log.
  const detail = [reason, textAt(condition, ['message'])?.split('\n', 1)[0]];
  return {
    status: textAt(condition, ['status']),
    reason,
    detail: detail.filter(Boolean).join(': '),
    since: instantOf(textAt(condition, ['lastTransitionTime'])),
  };
}

export function labelOf(object: Data, key: string): string | undefined {
  return textAt(object, label(key));
}

export function createdAt(object: Data): Instant | undefined {
  return instantOf(textAt(object, ['metadata', 'creationTimestamp']));
}

export function instantOf(time = ''): Instant | undefined {
  return Date.parse(time) || undefined;
}
