// A DomainMapping keeps a cluster-local Service public, and only removing it changes that.

import { SERVING_GROUP } from '../base/knative/names.js';
import { DEFAULT_KIND } from '../state/rules/kinds.js';
import type { App } from './app.js';
import type { FollowerKind } from './kind.js';
import { allAgree, destinationsIn, isDomainMapping, linksDisagree } from './links.js';

export const DOMAIN_MAPPING: FollowerKind = {
  covers: isDomainMapping,
  mention: SERVING_GROUP,
  role: 'domain',
  destinationsOf: ({ spec = null }) => destinationsIn(spec, ['spec']),
  couldAffectRender: () => true,
  follow: ({ manifest, links }) => (allAgree(links, drops) ? undefined : manifest.data),
  checks: [({ manifest, links }) => linksDisagree(manifest, links, drops)],
};

function drops({ kind, settings: { state, domainMappings } = {} }: App): boolean {
  return state === 'absent' ? kind === DEFAULT_KIND : state === 'stopped' && domainMappings === 'drop';
}
