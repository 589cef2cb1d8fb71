import type { Instant } from '../state/calendar/time.js';
import type { AppKindName, DesiredState, StopSettings } from '../state/types.js';

/** What `kpark stop` or `kpark start` asks for. */
export interface Order extends StopSettings {
  readonly state: 'running' | 'stopped';
  readonly now: Instant;
  readonly from?: Instant;
  readonly until?: Instant;
  readonly reason?: string;
  /** Lets a timed start run a held app. */
  readonly force?: boolean;
}

/** Which apps an order is for. */
export interface Choice {
  /** Each is `NAME` or `NAMESPACE/NAME`, and either part may be a glob. */
  readonly names: readonly string[];
  /** Narrows each glob. With no names, it chooses by itself. */
  readonly selector?: string;
  /** Of each name that gives none. */
  readonly namespace?: string;
  /** Without them, a name finds any kind, and a glob or a selector only Knative Services. */
  readonly kinds?: readonly AppKindName[];
  /** False where the paths to look in default to the current folder. */
  readonly arePathsNamed?: boolean;
}

/** An order, and the state file before and after it. */
export interface Edit {
  readonly order: Order;
  readonly before: DesiredState;
  readonly after: DesiredState;
}

export function isPlain({ from, until }: Order): boolean {
  return from === undefined && until === undefined;
}

/** Whether it may lift the holds of the apps that it names. */
export function liftsHolds(order: Order): boolean {
  return order.state === 'running' && (isPlain(order) || order.force === true);
}
