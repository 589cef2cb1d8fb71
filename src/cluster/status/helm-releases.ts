// Findings about a HelmRelease's wish that `status` can't show in the row of any Service.
import { type Diagnostic, error, warning } from '../../base/diagnostics/diagnostic.js';
import { someOf } from '../../base/diagnostics/wording.js';
import { qualifiedName } from '../../base/kube/object.js';
import { parseSelector, selects } from '../../base/kube/selector.js';
import { HELM_RELEASE } from '../../kinds/helm-release/kind.js';
import {
  describeHelmRelease,
  HELM_RELEASE_API,
  HELM_RELEASE_LABEL,
  type LiveHelmRelease,
  nothingToStop,
} from '../../kinds/helm-release/live.js';
import { standingOf } from '../../kinds/ownership.js';
import type { DesiredState } from '../../state/types.js';
import type { Fleet } from '../fleet/fleet.js';
import { coversServices, type Scope } from '../fleet/scope.js';
import { type Question, stateFor } from './question.js';
import { serviceArrival } from './wish-arrival.js';

export function helmReleaseWarnings(
  fleet: Fleet,
  scope: Scope,
  state: DesiredState | undefined,
): Diagnostic[] {
  if (!state) return [];
  const withServices = new Set(fleet.apps.map(({ helmRelease }) => helmRelease));
  const empty = fleet.helmReleases
    .filter((each) => !withServices.has(each) && showsServicesOf(each, scope))
    .flatMap((each) => (stateFor(each, state) ? nothingToStop(each, state) : []));
  return [...empty, ...unreadHelmReleases(fleet, state)];
}

/** An error for each HelmRelease of the scope's namespace that has a wish, and whose Services are in another. */
export function deployedElsewhere({ helmReleases }: Fleet, { scope, state }: Question): Diagnostic[] {
  if (!state || scope.names || scope.selector !== undefined) return [];
  return helmReleases.flatMap((each) => {
    const { namespace, targetNamespace: target = namespace } = each;
    if (namespace !== scope.namespace || target === namespace) return [];
    if (!stateFor(each, state) || !standingOf(HELM_RELEASE, each.manifest, state).settings) return [];
    const cause = `can't wait for ${describeHelmRelease(each)} here, since it deploys to "${target}"`;
    return error('other-namespace', cause, `Use -n ${target}, or -A.`);
  });
}

function showsServicesOf({ name, namespace, targetNamespace }: LiveHelmRelease, scope: Scope): boolean {
  if (!coversServices(scope) || scope.names || targetNamespace === undefined) return false;
  if ((scope.namespace ?? targetNamespace) !== targetNamespace) return false;
  // Of its Services' labels, only the two that Flux adds are known.
  const labels = { [HELM_RELEASE_LABEL.name]: name, [HELM_RELEASE_LABEL.namespace]: namespace };
  const requirements = scope.selector === undefined ? [] : parseSelector(scope.selector);
  return requirements.every(({ key }) => key in labels) && selects(requirements, labels);
}

/** A start leaves no rule, so only the HelmRelease shows whether such a Service is about to start. */
function unreadHelmReleases({ apps }: Fleet, state: DesiredState): Diagnostic[] {
  const unread = apps
    .filter(({ service, helmRelease }) => !helmRelease && service.stoppedWith !== undefined)
    .filter((app) => stateFor(app.service, state) && !serviceArrival(app, state))
    .flatMap(({ service }) => (service.helmRelease ? qualifiedName(service.helmRelease) : []));
  if (unread.length === 0) return [];
  const cause = `couldn't see whether these HelmReleases are meant to start: ${someOf([...new Set(unread)])}`;
  const fix = `Allow list and watch on ${HELM_RELEASE_API.plural}.${HELM_RELEASE_API.group}, or give each a rule with a state.`;
  return [warning('partial-view', cause, fix)];
}
