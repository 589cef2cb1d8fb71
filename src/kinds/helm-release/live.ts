// A HelmRelease on a cluster. It has no row in `status`, and only explains why a wish hasn't reached its Services.

import { type Diagnostic, warning } from '../../base/diagnostics/diagnostic.js';
import { withDetail } from '../../base/diagnostics/wording.js';
import { ANNOTATION } from '../../base/knative/names.js';
import {
  annotation,
  labelsOf,
  type Named,
  nameOf,
  namespaceOf,
  qualifiedName,
} from '../../base/kube/object.js';
import { type DataMap, listAt, textAt, valueAt, withValue } from '../../base/values.js';
import { kindsOf } from '../../state/rules/kinds.js';
import type { DesiredState, Settings } from '../../state/types.js';
import { type Cause, stuck } from '../live/cause.js';
import { type Condition, conditionOf, type KindApi, labelOf } from '../live/facts.js';
import { type Arrival, standingOf, unappliedSetting } from '../ownership.js';
import { SCALE_IT_DOWN } from './checks.js';
import { GROUP, HELM_RELEASE, POST_RENDERERS } from './kind.js';

export const HELM_RELEASE_API: KindApi = { group: GROUP, version: 'v2', plural: 'helmreleases' };

/** Flux puts these on all that a HelmRelease deploys. */
export const HELM_RELEASE_LABEL = { name: `${GROUP}/name`, namespace: `${GROUP}/namespace` } as const;

export interface LiveHelmRelease extends Named {
  readonly kind: 'HelmRelease';
  /** As much of it as a state file's rules read or change. Its values may be secret, and are left out. */
  readonly manifest: DataMap;
  /** Undefined if it deploys to another cluster. */
  readonly targetNamespace: string | undefined;
  readonly isSuspended: boolean;
  /** Flux has begun on its current spec, and may still roll that back. */
  readonly isUpgrading: boolean;
  /** Flux has finished with its current spec, for better or worse. */
  readonly isObserved: boolean;
  readonly isStalled: boolean;
  readonly wasRolledBack: boolean;
  readonly ready: Condition;
}

export function readHelmRelease(object: DataMap): LiveHelmRelease {
  const [name, namespace = 'default'] = [nameOf(object), namespaceOf(object)];
  const record = annotation(ANNOTATION.restore);
  const isCurrent = (field: string): boolean =>
    valueAt(object, ['status', field]) === valueAt(object, ['metadata', 'generation']);
  const isSuspended = valueAt(object, ['spec', 'suspend']) === true;
  const isRemote = valueAt(object, ['spec', 'kubeConfig']) !== undefined;
  const manifest = {
    metadata: { name, namespace, labels: labelsOf(object) },
    spec: { postRenderers: listAt(object, POST_RENDERERS) },
  };
  return {
    kind: 'HelmRelease',
    name,
    namespace,
    manifest: withValue(manifest, record, valueAt(object, record)),
    targetNamespace: isRemote ? undefined : (textAt(object, ['spec', 'targetNamespace']) ?? namespace),
    isSuspended,
    isUpgrading: !isSuspended && isCurrent('lastAttemptedGeneration') && !isCurrent('observedGeneration'),
    isObserved: isCurrent('observedGeneration'),
    isStalled: conditionOf(object, 'Stalled').status === 'True',
    wasRolledBack: textAt(object, ['status', 'history', 0, 'action']) === 'rollback',
    ready: conditionOf(object, 'Ready'),
  };
}

/** The HelmRelease that deploys an object. */
export function helmReleaseNamedOn(object: DataMap): Named | undefined {
  const name = labelOf(object, HELM_RELEASE_LABEL.name);
  const namespace = labelOf(object, HELM_RELEASE_LABEL.namespace);
  return name && namespace ? { name, namespace } : undefined;
}

/**
 * Whether a HelmRelease's wish has reached a Service that has these `actual` settings. Undefined if the state file leaves
 * the HelmRelease alone, or if that can't be told without reading it.
 */
export function helmReleaseArrival(
  name: Named,
  helmRelease: LiveHelmRelease | undefined,
  actual: Settings,
  state: DesiredState,
): Arrival | undefined {
  const needsLabels = state.rules.some((rule) => rule.selector && kindsOf(rule).includes('HelmRelease'));
  if (!helmRelease && needsLabels) return undefined;
  const manifest = helmRelease?.manifest ?? { metadata: { ...name } };
  const standing = standingOf(HELM_RELEASE, manifest, state);

  // A start takes away the rule, and then the HelmRelease's mark, before Flux has started the Service.
  const isStarting = standing.unruled === 'running' && actual.state === 'stopped';
  const unruled = helmRelease && (standing.settings || isStarting) ? standing.unruled : undefined;
  const wish = { ...standing.settings, state: standing.settings?.state ?? unruled };
  if (wish.state === undefined) return undefined;

  const unapplied = firstUnapplied(wish, actual);
  const isUpToFlux = unapplied && helmRelease && !unappliedSetting(HELM_RELEASE, manifest, standing);
  return { wish, unapplied, obstacle: isUpToFlux ? obstacleIn(helmRelease, actual) : undefined };
}

/** For a HelmRelease of which no Service was found. */
export function nothingToStop(helmRelease: LiveHelmRelease, state: DesiredState): Diagnostic[] {
  const { settings } = standingOf(HELM_RELEASE, helmRelease.manifest, state);
  if (settings?.state !== 'stopped' || !helmRelease.isObserved || helmRelease.ready.status !== 'True')
    return [];
  const cause = `${describeHelmRelease(helmRelease)} has no Knative Service in "${helmRelease.targetNamespace}", so its stop stops nothing`;
  return [warning('nothing-to-stop', cause, SCALE_IT_DOWN)];
}

export function describeHelmRelease(helmRelease: Named): string {
  return `the HelmRelease ${qualifiedName(helmRelease)}`;
}

function firstUnapplied(wish: Settings, actual: Settings): string | undefined {
  if (wish.state !== actual.state) return `state: ${wish.state}`;
  if (wish.state !== 'stopped') return undefined;
  const { wake = 'in-cluster', revisions: { keep = actual.revisions?.keep } = {} } = wish;
  if (wake !== actual.wake) return `wake: ${wake}`;
  return keep === actual.revisions?.keep ? undefined : `revisions.keep: ${keep}`;
}

/** Why a wish is on the HelmRelease but not on its Service. Flux can report Ready although it never will be. */
function obstacleIn(helmRelease: LiveHelmRelease, actual: Settings): Cause | undefined {
  const { ready, isStalled } = helmRelease;
  const title = describeHelmRelease(helmRelease);
  if (helmRelease.isSuspended) return stuck('release-suspended', `${title} is suspended`);
  if (ready.status === 'False') {
    const message = withDetail(`${title} isn't ready`, ready.detail);
    return { reason: 'release-not-ready', message, stuck: helmRelease.isObserved && isStalled };
  }
  if (!helmRelease.isObserved || ready.status !== 'True') return undefined;
  if (helmRelease.wasRolledBack)
    return stuck('release-rolled-back', `Flux rolled ${title} back, and won't try again`);
  return actual.state === 'stopped'
    ? stuck('stop-left-behind', `${title} is Ready, but Helm left an earlier stop in place`)
    : stuck('stop-ignored', `${title} is Ready, but its stop isn't on the Service`);
}
