// What is worth knowing of a Knative Service, beside the cause of its phase.

import { count, listOf } from '../../base/diagnostics/wording.js';
import { ANNOTATION } from '../../base/knative/names.js';
import { groupBy } from '../../base/values.js';
import { describeHelmRelease } from '../../kinds/helm-release/live.js';
import { type LiveApp, revisionNamed } from '../fleet/fleet.js';
import { namesOf } from '../fleet/identity.js';
import { hasAnyStop, keepsMappings, routedRevisions, servingRevisions } from '../fleet/service.js';
import { revisionFates } from '../revisions/fates.js';
import { isTemplateProven, lastWorkingOf } from '../revisions/last-working.js';
import { missingPinsOf } from '../revisions/pins.js';
import { isOfStop } from '../revisions/releases.js';
import { minScaleChange } from '../revisions/room.js';
import type { Assessment } from './phase.js';
import { standingPins } from './phases/stopped-service.js';

/** Undefined or empty where it doesn't apply. */
type Remark = (app: LiveApp, assessment: Assessment) => string | undefined;

const REMARKS = {
  olderRevisionServes(app, { reason }) {
    const { service } = app;
    const serving = [...servingRevisions(service)];
    const newest = service.latestCreated;
    const isExplained = reason === 'rollout' || reason === 'no-room';
    if (isExplained || !newest || serving.length === 0 || serving.includes(newest)) return undefined;
    const revisions = serving.map((name) => revisionNamed(app, name));
    return revisions.every((revision) => revision && isOfStop(app, revision))
      ? `traffic is still on ${listOf(serving)}, which a stop made`
      : `${listOf(serving)} serving in place of ${newest}`;
  },

  sealedTraffic(app, { reason }) {
    const { stopped, traffic } = app.service;
    const sealed = traffic.filter(({ revision }) => !stopped && revisionNamed(app, revision)?.sealed);
    const share = sealed.reduce((sum, { percent }) => sum + percent, 0);
    if (share === 0) return undefined;
    const until = reason === 'rollout' ? ' until the rollout ends' : '';
    return `callers get 504${until}, since ${share}% of the traffic is still on a sealed Revision`;
  },

  keptPods(app, { reason }) {
    const fates = reason === 'pods-remain' ? revisionFates(app) : [];
    const kept = namesOf(fates.filter((fate) => ['earlier-release', 'within-keep'].includes(fate.reason)));
    const names = listOf(kept.filter((name) => app.pods.some(({ revision }) => revision === name)));
    return names && `Knative scales down ${names}, which reconcile keeps to roll back to`;
  },

  crowdedStart(app) {
    const start = app.service.hasOpenStop ? undefined : revisionNamed(app, app.service.latestCreated);
    if (!start || minScaleChange(app, start) !== 'lower') return undefined;
    return `"kpark reconcile" lets ${start.name} take over from the stop's warm pods`;
  },

  loweredScale({ service, revisions }) {
    const routed = hasAnyStop(service) ? undefined : routedRevisions(service);
    const names = listOf(namesOf(revisions.filter(({ name, lowered }) => lowered && routed?.has(name))));
    return names && `${names} keeps too few warm pods until "kpark reconcile" restores its min-scale`;
  },

  failingPods({ pods }, { culprit }) {
    const failing = pods.filter(({ problem, revision }) => problem && revision !== culprit);
    return [...groupBy(failing, ({ revision }) => revision)]
      .map(([name, own]) => `${name} has ${count(own.length, 'pod')}, and ${own[0].problem?.message}`)
      .join('; ');
  },

  failedStart(app, { phase }) {
    const isFailing = !app.service.stopped && (phase === 'failed' || phase === 'degraded');
    const name = isFailing ? lastWorkingName(app) : undefined;
    return name && `the last Revision that worked is ${name}`;
  },

  unprovenTemplate(app) {
    const name = app.service.stopped ? lastWorkingName(app) : undefined;
    if (!name || isTemplateProven(app)) return undefined;
    return `a start will run a template that has never worked, and the last Revision that has is ${name}`;
  },

  pinsOfHelmRelease({ service }) {
    const pins = service.stoppedWith === undefined ? '' : listOf(standingPins(service));
    return pins && `a HelmRelease's stop can't move the pin to ${pins}: take it out in its values`;
  },

  helmReleaseUpgrades({ helmRelease }) {
    return helmRelease?.isUpgrading
      ? `Flux is still upgrading ${describeHelmRelease(helmRelease)}`
      : undefined;
  },

  keptDomains({ service, mappings }) {
    if (!service.stopped || !keepsMappings(service) || mappings.length === 0) return undefined;
    const domains = listOf(namesOf(mappings));
    // A seal keeps DomainMappings by default, so there it was nobody's choice.
    return service.sealed ? `requests to ${domains} get 504` : `still public at ${domains}, by choice`;
  },

  otherRoutes({ service, revisions }) {
    const routes = service.stopped ? revisions.flatMap((revision) => revision.otherRoutes) : [];
    return routes.length > 0 ? `another Route leads to it, and may be public: ${listOf(routes)}` : undefined;
  },

  missingPins(app) {
    const pins = missingPinsOf(app);
    return pins.length > 0 ? `a start will fail: it pins ${listOf(pins)}, which doesn't exist` : undefined;
  },

  unreadableRecord({ service }) {
    if (service.record !== 'unreadable') return undefined;
    return `${ANNOTATION.restore} is unreadable, so every Revision is kept`;
  },

  kserveOwner({ service }) {
    return service.kserveOwner && `part of ${service.kserveOwner}`;
  },

  unseenKinds({ unseen }) {
    return unseen.length > 0 ? `couldn't see ${unseen.map((kind) => `${kind}s`).join(' or ')}` : undefined;
  },
} satisfies Record<string, Remark>;

/** The remarks that apply, by name, in the order in which a message gives them. */
export function remarksOn(app: LiveApp, assessment: Assessment): Record<string, string> {
  const all = Object.entries<Remark>(REMARKS).map(([name, remark]) => [name, remark(app, assessment)]);
  return Object.fromEntries(all.filter(([, text]) => text));
}

function lastWorkingName(app: LiveApp): string | undefined {
  const lastWorking = app.service.kserveOwner ? undefined : lastWorkingOf(app);
  return lastWorking?.isCertain ? lastWorking.revision.name : undefined;
}
