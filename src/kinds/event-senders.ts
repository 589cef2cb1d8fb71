// Eventing goes on sending to a stopped app. One that wakes loses nothing; a sealed one loses each event
// once its retries end. No sender is ever dropped, since pruning one can delete its consumer group.

import { type Diagnostic, warning } from '../base/diagnostics/diagnostic.js';
import { annotation, groupOf, isType } from '../base/kube/object.js';
import { type DataMap, textAt } from '../base/values.js';
import type { App } from './app.js';
import type { Check, Follower, FollowerDecision, FollowerKind, Link } from './kind.js';
import { applyRules, isManaged, type Ledger, ledgerOf, recordErrors, undoRules } from './ledger.js';
import { allAgree, destinationsIn, linksDisagree, titleOf } from './links.js';
import { isOwnedBy, withOwner } from './ownership.js';
import { shapeErrors } from './shape.js';
import { type Assignment, assign } from './stop-rule.js';

const PAUSABLE_GROUP = 'sources.knative.dev';
const EVENTING_GROUP =
  /(?:^|\.)(?:(?:eventing|sources|messaging|flows)\.knative\.dev|camel\.apache\.org|triggermesh\.io)$/;
const SCALER_CLASSES = ['autoscaling.eventing.knative.dev/class', 'autoscaling.knative.dev/class'].map(
  annotation,
);

const ANY_SENDER: FollowerKind = {
  covers: (type) => EVENTING_GROUP.test(groupOf(type)),
  mention: 'knative.dev',
  role: 'sender',
  destinationsOf: ({ spec = null }) => destinationsIn(spec, ['spec']),
  couldAffectRender: (apps) =>
    apps.some((app) => app.settings && (app.wake === 'never' || app.state === 'absent' || pauses(app))),
  advice: [wakesApp],
};

/** An object is of the first of these kinds that covers its type. */
export const EVENT_SENDERS: readonly FollowerKind[] = [
  // The offsets stay, so nothing is lost within the topic's retention.
  pausable('KafkaSource', { paths: [['spec', 'consumers']], value: 0 }, scaledByKeda),
  // 30 February never comes.
  pausable('PingSource', { paths: [['spec', 'schedule']], value: '0 0 30 2 *' }),
  ANY_SENDER,
];

function pausable(kind: string, pause: Assignment, ...checks: Check<FollowerDecision>[]): FollowerKind {
  const ledger = ledgerOf([assign({ ...pause, scope: 'pause' })]);
  const obstacles: Check<Follower> = ({ manifest, links }) => {
    const sinks = links.filter(isSink);
    if (!isManaged(ledger, manifest.data) && !sinks.some(({ app }) => pauses(app))) return [];
    return [
      ...linksDisagree(manifest, sinks, pauses),
      ...recordErrors(ledger, manifest),
      ...shapeErrors(manifest, ['a map', ledger.created], ['a single value', pause.paths]),
    ];
  };
  return {
    ...ANY_SENDER,
    covers: isType(PAUSABLE_GROUP, kind),
    ledger,
    follow: (follower) =>
      obstacles(follower).length > 0 ? follower.manifest.data : follow(ledger, follower),
    checks: [obstacles, pausedWithoutApp, ...checks],
  };
}

function follow(ledger: Ledger, { manifest: { data }, links, state }: Follower): DataMap {
  const sinks = links.filter(isSink);
  if (allAgree(sinks, pauses)) return withOwner(applyRules(ledger, undoRules(ledger, data), {}), state.name);
  // Resuming could lose events, so a sender stays paused unless this render knows that it should resume.
  const resumes = (app: App): boolean =>
    app.state === 'running' ||
    app.wish?.events === 'keep' ||
    (isOwnedBy(state, data) && app.settings !== undefined);
  return allAgree(sinks, resumes) ? undoRules(ledger, data) : data;
}

function pauses({ state, settings }: App): boolean {
  return state !== 'running' && settings?.events === 'pause';
}

/** A dead letter sink is no reason to pause. */
export function isSink({ path }: Link): boolean {
  return path[1] === 'sink';
}

function wakesApp({ manifest, links }: FollowerDecision): Diagnostic[] {
  const fix =
    'Put "events: pause" or "events: keep" in its rule. For a stop that nothing wakes, add "wake: never".';
  return links
    .filter(
      ({ app, isCutOff }) => app.wake === 'in-cluster' && !isCutOff && !app.wish?.events && !app.wish?.wake,
    )
    .map(({ app, path }) => {
      const cause = `events from ${titleOf(manifest)} would wake "${app.name}" while it is stopped`;
      return warning('sink-wakes-app', cause, fix, manifest.placeOf(path));
    });
}

function pausedWithoutApp({ manifest, links, state }: FollowerDecision): Diagnostic[] {
  if (!isOwnedBy(state, manifest.data) || links.some(isSink)) return [];
  const cause = `${titleOf(manifest)} stays paused, since its sink is no app of the input`;
  const fix = 'Render it with its app, or from its source.';
  return [warning('paused-without-app', cause, fix, manifest.place)];
}

function scaledByKeda({ manifest, links }: FollowerDecision): Diagnostic[] {
  const path = SCALER_CLASSES.find((each) => textAt(manifest.data, each)?.startsWith('keda.'));
  if (!path || !allAgree(links.filter(isSink), pauses)) return [];
  const cause = `KEDA scales ${titleOf(manifest)}, so its pause won't hold`;
  const fix =
    'Set this annotation to "disabled" for good, since taking that off again resumes nothing. Or use "events: keep".';
  return [warning('pause-ignored', cause, fix, manifest.placeOf(path))];
}
