import type { DesiredState, Rule } from '../types.js';
import { DEFAULT_KIND } from './kinds.js';
import { withRules } from './ranking.js';

/** States of Knative Services that beat the whole state file, by `name` or `namespace/name`. */
export type ForcedStates = ReadonlyMap<string, 'running' | 'stopped'>;

/** Each becomes a rule of its own, so that it changes the state and nothing else. */
export function withForcedStates(state: DesiredState, forcedStates: ForcedStates): DesiredState {
  const forced = [...forcedStates].map(([app, forcedState], position): Rule => {
    const [name, namespace] = app.split('/').reverse();
    return {
      name,
      namespace,
      overrides: [{ state: forcedState }],
      isForced: true,
      index: -1 - position,
      place: {},
      matches: (other) => other.name === name && (other.kind ?? DEFAULT_KIND) === DEFAULT_KIND,
    };
  });
  return withRules(state, [...state.rules, ...forced]);
}
