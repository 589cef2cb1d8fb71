import type { AppKindName } from '../state/types.js';
import { AUTOSCALER_SETTINGS } from './autoscaler-settings.js';
import { DOMAIN_MAPPING } from './domain-mapping.js';
import { EVENT_SENDERS } from './event-senders.js';
import { FRONTS } from './fronts.js';
import { HELM_RELEASE } from './helm-release/kind.js';
import type { AppKind, FollowerKind } from './kind.js';
import { KNATIVE_SERVICE } from './knative-service/kind.js';
import { SIGNS_OF_MODE } from './kserve/checks.js';
import { KSERVE_KINDS } from './kserve/kind.js';
import type { ParentKind } from './live/facts.js';

export const ALL_APP_KINDS: readonly AppKind[] = [KNATIVE_SERVICE, ...KSERVE_KINDS, HELM_RELEASE];

/** The kinds whose own objects `status` reads, beside Knative's. */
export const PARENT_KINDS = ALL_APP_KINDS.filter((kind): kind is ParentKind => 'live' in kind);

export const ALL_FOLLOWER_KINDS: readonly FollowerKind[] = [
  DOMAIN_MAPPING,
  ...AUTOSCALER_SETTINGS,
  ...EVENT_SENDERS,
  ...FRONTS,
  ...SIGNS_OF_MODE,
];

export function appKindNamed(name: AppKindName): AppKind {
  return ALL_APP_KINDS.find((kind) => kind.name === name) ?? KNATIVE_SERVICE;
}

export function installsChart({ kind }: { readonly kind: AppKindName }): boolean {
  return appKindNamed(kind).chartPathOf !== undefined;
}
