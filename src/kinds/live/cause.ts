import type { Instant } from '../../state/calendar/time.js';

/** Why an app is in its phase. Reasons are stable, so scripts may match on them. */
export type StatusReason =
  | 'ready'
  | 'idle'
  | 'no-pods'
  | 'warm-pods'
  | 'not-found'
  | 'wish-not-applied'
  // On its way
  | 'being-deleted'
  | 'not-observed'
  | 'revision-not-ready'
  | 'rollout'
  | 'route-not-ready'
  | 'pods-remain'
  | 'pods-terminating'
  | 'partial-view'
  | 'model-not-ready'
  // In the way of a stop
  | 'domain-mapping'
  | 'hpa-pods'
  | 'no-room'
  | 'pinned-traffic'
  | 'routed-pods'
  | 'seal-broken'
  | 'still-public'
  | 'stop-ignored'
  | 'woken'
  // Between a HelmRelease and its Services
  | 'release-not-ready'
  | 'release-rolled-back'
  | 'release-suspended'
  | 'stop-left-behind'
  // Failing
  | 'container-config'
  | 'crash-loop'
  | 'image-pull'
  | 'model-failed'
  | 'out-of-memory'
  | 'revision-failed'
  | 'scaling-failed'
  | 'service-failed'
  | 'unschedulable';

export interface Cause {
  readonly reason: StatusReason;
  /** In plain words, without a full stop, so that it can be joined to others. */
  readonly message: string;
  /** Waiting won't help: someone has to change something. */
  readonly stuck?: boolean;
  /** When it began, if the app's own `Ready` condition doesn't tell. */
  readonly since?: Instant | undefined;
}

export function stuck(reason: StatusReason, message: string): Cause {
  return { reason, message, stuck: true };
}
