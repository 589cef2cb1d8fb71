// The phase of a Knative Service that is meant to be stopped.
import { count, listOf } from '../../../base/diagnostics/wording.js';
import { CLUSTER_LOCAL, LABEL } from '../../../base/knative/names.js';
import { isPrivate } from '../../../base/knative/service.js';
import { type Cause, stuck } from '../../../kinds/live/cause.js';
import { type LiveApp, revisionNamed } from '../../fleet/fleet.js';
import { namesOf, notTerminating } from '../../fleet/identity.js';
import type { Pod } from '../../fleet/pod.js';
import type { Revision } from '../../fleet/revision.js';
import {
  keepsMappings,
  revisionsIn,
  routedRevisions,
  type Service,
  whyUnsettled,
} from '../../fleet/service.js';
import { revisionFates } from '../../revisions/fates.js';
import type { Assessment } from '../phase.js';
import { serviceFailure } from './running-service.js';

export const UNCONFIRMED = stuck('partial-view', "settled, but the stop can't be confirmed");

export function assessStopped(app: LiveApp): Assessment {
  const failure = serviceFailure(app.service);
  if (failure) return { phase: 'failed', ...failure };

  const unsettled = whyUnsettled(app.service);
  const obstacle = mappedDomains(app) ?? (unsettled ? undefined : obstacleOnceSettled(app));
  if (obstacle) return { phase: 'degraded', ...obstacle };

  const remainder =
    unsettled ?? leavingRoutes(app) ?? leavingPods(app.pods, describePods(app.pods)) ?? unseenKinds(app);
  if (remainder) return { phase: 'stopping', ...remainder };
  return { phase: 'stopped', reason: 'no-pods', message: 'no pods' };
}

/** The older Revisions that a stopped Service's traffic still names. No stop of its template reaches them. */
export function standingPins({ wantedTraffic, latestCreated }: Service): string[] {
  return [...revisionsIn(wantedTraffic)].filter((name) => name !== latestCreated);
}

function describePods(pods: readonly Pod[]): string {
  return `${count(pods.length, 'pod')} of ${listOf(pods.map(({ revision }) => revision))}`;
}

function obstacleOnceSettled(app: LiveApp): Cause | undefined {
  return publicRoute(app) ?? routedPods(app) ?? pinsDespiteSeal(app) ?? hpaPods(app) ?? wokenDespiteSeal(app);
}

function mappedDomains({ service, mappings }: LiveApp): Cause | undefined {
  const domains = namesOf(notTerminating(mappings));
  if (domains.length === 0 || keepsMappings(service)) return undefined;
  const limit = service.stoppedWith === undefined ? '' : ", which a HelmRelease's stop can't do";
  return stuck('domain-mapping', `still public at ${listOf(domains)}: remove the DomainMapping${limit}`);
}

function publicRoute({ service }: LiveApp): Cause | undefined {
  if (isPrivate(service.manifest) || hasLocalUrl(service)) return undefined;
  const message = `still public: the Service lacks the label ${LABEL.visibility}=${CLUSTER_LOCAL}`;
  return stuck('still-public', message);
}

function routedPods(app: LiveApp): Cause | undefined {
  const { service } = app;
  const routed = routedRevisions(service);
  const pods = notTerminating(app.pods).filter(
    ({ revision }) => routed.has(revision) || revisionNamed(app, revision)?.otherRoutes.length,
  );
  if (pods.length === 0) return undefined;

  const held = podsOf(app, ({ hpa, minScale = 0 }, pod) => pods.includes(pod) && (hpa || minScale > 0));
  if (held.length > 0) {
    return stuck('routed-pods', `traffic holds ${describePods(held)}, which never scales to zero`);
  }
  const sealed = pods.filter(({ revision }) => service.sealed && revision === service.latestCreated);
  if (sealed.length > 0) {
    const message = `${describePods(sealed)} in spite of "wake: never": run "kpark doctor"`;
    return { reason: 'seal-broken', message, since: firstStart(sealed) };
  }
  const message = `${describePods(pods)}: woken from inside the cluster, or scale to zero is off`;
  return { reason: 'woken', message, since: firstStart(pods) };
}

function pinsDespiteSeal({ service }: LiveApp): Cause | undefined {
  const pins = service.sealed ? standingPins(service) : [];
  if (pins.length === 0) return undefined;
  return stuck('pinned-traffic', `a request still wakes ${listOf(pins)}, in spite of "wake: never"`);
}

function hpaPods(app: LiveApp): Cause | undefined {
  const onHpa = podsOf(app, ({ hpa, inReserve }) => hpa && inReserve);
  if (onHpa.length === 0) return undefined;
  const kept = revisionFates(app).filter(({ action }) => action === 'keep');
  const pods = onHpa.filter(({ revision }) => namesOf(kept).includes(revision));
  if (pods.length === 0) return undefined;
  const message = kept.some(({ reason }) => reason === 'earlier-release')
    ? `an HPA holds ${describePods(pods)}, which Git can't make again: "revisions: {keep: 0}" lets reconcile delete it`
    : `an HPA holds ${describePods(pods)}, which is protected from deletion`;
  return stuck('hpa-pods', message);
}

// A pod from before the stop is on its way out. A later one was started by a request.
function wokenDespiteSeal(app: LiveApp): Cause | undefined {
  if (!app.service.sealed) return undefined;
  const pods = podsOf(app, ({ inReserve, lastActive }, { created = 0 }) => inReserve && created > lastActive);
  if (pods.length === 0) return undefined;
  const message = `${describePods(pods)}, started after the stop: an older Revision still wakes by its own name`;
  return { reason: 'woken', message, since: firstStart(pods) };
}

// A change of label doesn't raise the generation, so a Service can look settled with its old URL.
function leavingRoutes({ service, mappings }: LiveApp): Cause | undefined {
  const domains = keepsMappings(service) ? [] : namesOf(mappings);
  if (service.url !== undefined && !hasLocalUrl(service)) domains.push(service.url);
  if (domains.length === 0) return undefined;
  return { reason: 'still-public', message: `Knative is removing the route for ${listOf(domains)}` };
}

export function leavingPods(pods: readonly Pod[], description: string): Cause | undefined {
  if (pods.length === 0) return undefined;
  return pods.every(({ terminating }) => terminating)
    ? { reason: 'pods-terminating', message: `${description} terminating` }
    : { reason: 'pods-remain', message: `${description} left` };
}

function unseenKinds({ unseen, service }: LiveApp): Cause | undefined {
  return unseen.every((kind) => kind === 'DomainMapping' && keepsMappings(service)) ? undefined : UNCONFIRMED;
}

function hasLocalUrl({ url = '', name, namespace }: Service): boolean {
  return `${url}.`.includes(`://${name}.${namespace}.svc.`);
}

function podsOf(app: LiveApp, matches: (revision: Revision, pod: Pod) => boolean): Pod[] {
  return notTerminating(app.pods).filter((pod) => {
    const revision = revisionNamed(app, pod.revision);
    return revision !== undefined && matches(revision, pod);
  });
}

function firstStart(pods: readonly Pod[]): number | undefined {
  return Math.min(...pods.map(({ created = 0 }) => created)) || undefined;
}
