import type { Cause } from '../../kinds/live/cause.js';

export const PHASES = [
  'running',
  'deploying',
  'stopping',
  'stopped',
  'degraded',
  'failed',
  'missing',
] as const;

/** Where an app stands. `missing` is for an app that a state file names and the cluster lacks. */
export type Phase = (typeof PHASES)[number];

/** An app's phase, and its cause. */
export interface Assessment extends Cause {
  readonly phase: Phase;
  /** The Revision whose pods the message tells of. */
  readonly culprit?: string;
}
