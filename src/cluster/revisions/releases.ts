// A release is one version of an app. Each stop and each start makes a Revision, but no new release.

import { canonicalJson } from '../../base/json.js';
import { ANNOTATION, AUTOSCALING_PREFIX } from '../../base/knative/names.js';
import { numberAt, PATH, SCALE_PATHS } from '../../base/knative/service.js';
import { ANNOTATIONS, labelsOf } from '../../base/kube/object.js';
import { type Data, type DataMap, mapAt, valueAt } from '../../base/values.js';
import { KNATIVE_SERVICE } from '../../kinds/knative-service/kind.js';
import { type LiveApp, ownsRevision } from '../fleet/fleet.js';
import type { Revision } from '../fleet/revision.js';
import type { Service } from '../fleet/service.js';

interface Fingerprints {
  /** The template, without any value that a stop may overwrite. */
  readonly code: string;
  /** Its name and annotations, but for those that Knative or kpark wrote. */
  readonly metadata: string;
  /** Null if a seal wrote it over the cluster's default, which the Revision then doesn't show. */
  readonly timeout: Data;
  /** Whether the template had a record that gives back all of the user's values. */
  readonly isRestored: boolean;
}

/** A watch decides again after every event, and most Revisions are then the same objects as before. */
const known = new WeakMap<Revision, Fingerprints>();

/** Equal for two Revisions of one release. */
export function releaseOf(revision: Revision): string {
  const { code, metadata, timeout } = fingerprintsOf(revision);
  return code + metadata + timeout;
}

/** Whether a start from the Revision `stop` runs the release of `other`. */
export function runsOnStart(stop: Revision, other: Revision): boolean {
  const [ours, theirs] = [fingerprintsOf(stop), fingerprintsOf(other)];
  const hasSameSettings =
    ours.metadata === theirs.metadata && (ours.timeout ?? theirs.timeout) === theirs.timeout;
  return ours.code === theirs.code && (hasSameSettings || !ours.isRestored);
}

/** The Service's own Revisions, but for those that a stop made. */
export function releaseRevisions(app: LiveApp): Revision[] {
  return app.revisions.filter((revision) => ownsRevision(app.service, revision) && !isOfStop(app, revision));
}

export function isOfStop(app: LiveApp, revision: Revision): boolean {
  // A release that ships during an open stop serves, and may have no other Revision.
  if (revision.mark === 'open-patch')
    return app.revisions.some((other) => !other.mark && runsOnStart(revision, other));
  return revision.mark ? revision.mark === 'stop' : isOfFlyteStop(app, revision);
}

/** Whether the Service's template took over from a stop of any kind, or has yet to. */
export function followsStop(app: LiveApp): boolean {
  const { latestCreated, latestReady } = app.service;
  const earlier = app.revisions.filter(({ name }) => name !== latestCreated).sort(newestFirst);
  const previous = earlier.find(({ name }) => name === latestReady) ?? earlier[0];
  if (!previous) return false;
  return previous.mark ? previous.mark !== 'scale' : isOfFlyteStop(app, previous);
}

export function newestFirst(a: Revision, b: Revision): number {
  return b.generation - a.generation;
}

/** A named Revision that is used again keeps its generation, so the time in traffic comes first. */
export function latestRoutedFirst(a: Revision, b: Revision): number {
  return Number(a.inReserve) - Number(b.inReserve) || b.lastActive - a.lastActive || newestFirst(a, b);
}

// Flyte's stop only sets min-scale and initial-scale to 0, as a release may too. It counts as a stop if
// another Revision has the same code without those values.
function isOfFlyteStop({ service, revisions }: LiveApp, revision: Revision): boolean {
  if (!mayBeOfStop(service, revision)) return false;
  if (revision.name === service.latestCreated && service.stopped) return true;
  return revisions.some((other) => !other.startsEmpty && runsOnStart(revision, other));
}

/** Whether it has the two zeros of a stop, although the app doesn't ask for them. */
export function mayBeOfStop(service: Service, revision: Revision): boolean {
  return revision.startsEmpty && !asksToStartEmpty(service);
}

function asksToStartEmpty({ stopped, record, manifest }: Service): boolean {
  if (stopped && record === undefined) return false;
  const source = KNATIVE_SERVICE.restore(manifest);
  return numberAt(source, SCALE_PATHS.initial) === 0 && !numberAt(source, SCALE_PATHS.min);
}

function fingerprintsOf(revision: Revision): Fingerprints {
  const fingerprints = known.get(revision) ?? takeFingerprints(revision);
  known.set(revision, fingerprints);
  return fingerprints;
}

function takeFingerprints({ service, template: json, mark }: Revision): Fingerprints {
  const template: DataMap = JSON.parse(json);
  const source = mapAt(
    KNATIVE_SERVICE.restore({ metadata: { name: service }, spec: { template } }),
    PATH.template,
  );
  const annotations = mapAt(source, ANNOTATIONS);
  const { timeoutSeconds: timeout = null, ...spec } = mapAt(source, ['spec']);
  const inert = Object.entries(annotations).filter(
    ([key]) => !key.startsWith(AUTOSCALING_PREFIX) && key !== ANNOTATION.stoppedWith,
  );
  const code = canonicalJson([labelsOf(source), Object.fromEntries(inert), spec, source.digests ?? null]);
  const metadata = canonicalJson([valueAt(source, ['metadata', 'name']) ?? null, annotations]);
  // A placeholder in the record stays unfilled, where the release had its value.
  const isRestored =
    mark !== undefined && !(ANNOTATION.stoppedWith in annotations) && !`${metadata}${timeout}`.includes('${');
  return { code, metadata, timeout, isRestored };
}
