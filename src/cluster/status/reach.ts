// A state file with a `spec.source.namespace` is about that namespace. Other teams' apps, and the same app in
// another environment, may well match its rules, which no render ever applies to them.
import { type Diagnostic, warning } from '../../base/diagnostics/diagnostic.js';
import type { DataMap } from '../../base/values.js';
import { isOwnedBy } from '../../kinds/ownership.js';
import { globMatcher } from '../../state/rules/glob.js';
import type { DesiredState } from '../../state/types.js';
import type { Named } from '../fleet/identity.js';
import type { Scope } from '../fleet/scope.js';

interface Reachable extends Named {
  readonly manifest: DataMap;
  readonly helmRelease?: Named | undefined;
}

export function reachesNamespace({ source, rules }: DesiredState, namespace: string): boolean {
  if (source.namespace === undefined || source.namespace === namespace) return true;
  return rules.some((rule) => rule.namespace !== undefined && globMatcher(rule.namespace)(namespace));
}

/** The state file, or undefined if this live app is in a namespace that the file isn't about. */
export function stateFor(app: Reachable, state: DesiredState | undefined): DesiredState | undefined {
  if (!state || isOwnedBy(state, app.manifest)) return state;
  const objects = app.helmRelease ? [app, app.helmRelease] : [app];
  return objects.some(({ namespace }) => reachesNamespace(state, namespace)) ? state : undefined;
}

export function otherNamespaceWarnings({ namespace }: Scope, state: DesiredState | undefined): Diagnostic[] {
  if (!state || namespace === undefined || reachesNamespace(state, namespace)) return [];
  const own = state.source.namespace;
  const message = `the state file is for the namespace "${own}", so in "${namespace}" it counts only for apps that it has marked`;
  return [warning('other-namespace', message, `Add -n ${own}, or -A.`)];
}
