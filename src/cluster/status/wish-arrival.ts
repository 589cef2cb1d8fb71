// Whether what a state file asks of a live app has reached the cluster.

import type { DataMap } from '../../base/values.js';
import { appKindNamed } from '../../kinds/all.js';
import { helmReleaseArrival } from '../../kinds/helm-release/live.js';
import { KNATIVE_SERVICE } from '../../kinds/knative-service/kind.js';
import { type Arrival, isOwnedBy, standingOf, unappliedSetting } from '../../kinds/ownership.js';
import { kindsOf } from '../../state/rules/kinds.js';
import type { AppKindName, DesiredState, Settings } from '../../state/types.js';
import type { LiveApp } from '../fleet/fleet.js';
import { notTerminating } from '../fleet/identity.js';
import type { Service } from '../fleet/service.js';

/** Undefined if the state file leaves the Service alone. */
export function serviceArrival(
  { service, mappings, helmRelease }: LiveApp,
  state: DesiredState,
): Arrival | undefined {
  // A Service that KServe or a HelmRelease made isn't in the input of a render, so no rule for Services is about it.
  if (service.kserveOwner) return undefined;
  const ofHelmRelease =
    service.helmRelease &&
    helmReleaseArrival(service.helmRelease, helmRelease, settingsByHelmRelease(service), state);
  if (ofHelmRelease || service.stoppedWith !== undefined) return ofHelmRelease;
  // A rule that names a HelmRelease's Service never arrives. It still counts, so that a wait for it fails.
  const isNamed =
    state.named.get(service.name)?.flatMap(kindsOf).includes('Service') || isOwnedBy(state, service.manifest);
  if (service.helmRelease && !isNamed) return undefined;

  const arrival = arrivalOf('Service', service.manifest, state);
  if (!arrival || arrival.unapplied) return arrival;
  const { wish } = arrival;
  const awaitsPruning =
    wish.state === 'stopped' && wish.domainMappings === 'drop' && notTerminating(mappings).length > 0;
  return awaitsPruning ? { wish, unapplied: 'domainMappings: drop' } : arrival;
}

export function arrivalOf(
  kindName: AppKindName,
  manifest: DataMap,
  state: DesiredState,
): Arrival | undefined {
  const kind = appKindNamed(kindName);
  const standing = standingOf(kind, manifest, state);
  const { settings, unruled } = standing;
  if (!settings) return undefined;
  const wish = { ...settings, state: settings.state ?? unruled };
  return { wish, unapplied: unappliedSetting(kind, manifest, standing) };
}

/** A Service of a HelmRelease counts as stopped only by that HelmRelease's patch. */
function settingsByHelmRelease({ manifest, stoppedWith, hasOpenStop }: Service): Settings {
  if (stoppedWith === undefined) return { state: 'running' };
  const settings = KNATIVE_SERVICE.settingsOf(manifest);
  return { ...settings, state: 'stopped', ...(hasOpenStop && { wake: 'anyone' }) };
}
