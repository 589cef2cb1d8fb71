import { describe, expect, test } from 'vitest';
import { appStatuses } from '../../../src/cluster/status/report.js';
import { builders, HPA, keep, latest, NO_GC, pin, restoring, SEAL, STOPPED, STOPPED_BY } from '../objects.js';
import { remarksOf } from '../remarks.js';

const { service, revision, pod, mapping } = builders();
const TERMINATING = { deletionTimestamp: '2027-01-01T00:00:00Z' };

const statusOf = (items, unseen = []) => appStatuses({ items, unseen })[0];
const active = (number, options = {}) => revision(number, { routing: 'active', ...options });
const stopped = (newest, { labels = {}, ...rest } = {}) =>
  service(newest, { labels: { ...STOPPED, ...labels }, ...rest });
const condition = (type, status, reason, message) => ({ conditions: [{ type, status, reason, message }] });
const container = (fields) => ({ status: { containerStatuses: [{ name: 'app', ...fields }] } });
const waiting = (reason, message) => container({ state: { waiting: { reason, message } } });
const crashing = (terminated) =>
  container({ state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState: { terminated } });

describe('a stuck pod shows while Knative says Ready', () => {
  test.each([
    ['image-pull', waiting('ErrImagePull', 'not found'), /ErrImagePull: not found/],
    ['image-pull', waiting('InvalidImageName'), /InvalidImageName/],
    ['container-config', waiting('CreateContainerConfigError', 'secret "db" not found'), /secret "db" not/],
    ['crash-loop', crashing({ exitCode: 3 }), /app.* 3/],
    ['crash-loop', container({ state: { terminated: { exitCode: 1 } }, restartCount: 2 }), /app.* 1/],
    ['out-of-memory', crashing({ exitCode: 137, reason: 'OOMKilled' }), /OOMKilled/],
    ['unschedulable', { status: condition('PodScheduled', 'False', 'Unschedulable', '0/3 nodes') }, /0\/3/],
    [
      'image-pull',
      { status: { initContainerStatuses: waiting('ErrImagePull').status.containerStatuses } },
      /ErrImagePull/,
    ],
  ])('%s (%#)', (reason, trouble, message) => {
    const items = [service(1), active(1), pod(1, trouble)];
    expect(statusOf(items)).toMatchObject({
      phase: 'failed',
      reason,
      message: expect.stringMatching(message),
    });
    expect(statusOf([...items, pod(1, { id: 'b' })])).toMatchObject({ phase: 'degraded', reason });
  });

  test("a container's log stays out of the message", () => {
    const failed = condition('Ready', 'False', 'ExitCode1', 'Container failed with:\npassword=hunter2');
    for (const items of [
      [active(1, { status: failed })],
      [pod(1, crashing({ exitCode: 1, message: 'hunter2' }))],
    ]) {
      const status = statusOf([service(1), ...items]);
      expect(status.phase).toBe('failed');
      expect(status.message).not.toContain('hunter2');
    }
  });
});

const split = { traffic: [pin('web-1', 90), latest('web-2', 10)] };
const unobserved = { observedGeneration: 0 };
const revisionMissing = condition('Ready', 'False', 'RevisionMissing');
const noQuota = condition('ScaleTargetScaled', 'False', 'FailedCreate', 'exceeded quota');
const pullFails = waiting('ImagePullBackOff');

test.each([
  ['a pod is only starting', [service(1), pod(1, waiting('ContainerCreating'))], 'running', 'ready'],
  ["an unrouted Revision's pod is stuck", [service(2), pod(1, pullFails)], 'running', 'ready'],
  ['a pin with traffic is stuck', [service(2, { status: split }), pod(1, pullFails)], 'failed', 'image-pull'],
  [
    'a fix is not yet observed',
    [service(1, { status: unobserved }), pod(1, pullFails)],
    'deploying',
    'not-observed',
  ],
  ['only an unrouted pod is ready', [service(2), pod(1), pod(2, pullFails)], 'failed', 'image-pull'],
  ["the Revision can't scale", [service(1), active(1, { status: noQuota })], 'failed', 'scaling-failed'],
  ['a pin is missing', [service(1, { status: revisionMissing })], 'failed', 'service-failed'],
  ['it has no status yet', [{ ...service(1), status: undefined }], 'deploying', 'not-observed'],
  ['it is being deleted', [service(1, { metadata: TERMINATING })], 'deploying', 'being-deleted'],
  [
    'its named Revision is to come',
    [service(1, { template: { name: 'web-b' } })],
    'deploying',
    'revision-not-ready',
  ],
])('a running app when %s', (_, items, phase, reason) => {
  expect(statusOf(items)).toMatchObject({ desired: 'running', phase, reason });
});

const FRONT_ROUTE = { 'serving.knative.dev/routes': 'front,web' };
const publicUrl = { url: 'http://web.default.example.com' };
const onlyStopLabel = { labels: { 'flyte.org/app-stopped': 'true' } };

test.each([
  ['Ready is False', [stopped(1, { status: revisionMissing })], 'failed', 'service-failed'],
  [
    'Ready was False',
    [stopped(1, { status: { ...revisionMissing, ...unobserved } })],
    'stopping',
    'not-observed',
  ],
  ['a pod is terminating', [stopped(2), pod(1, TERMINATING)], 'stopping', 'pods-terminating'],
  ['a routed pod is terminating', [stopped(2), pod(2, TERMINATING)], 'stopping', 'pods-terminating'],
  ['an evicted pod lingers', [stopped(2), pod(1, { status: { phase: 'Failed' } })], 'stopped', 'no-pods'],
  ['a request woke it', [stopped(2), active(2), pod(2)], 'degraded', 'woken'],
  [
    'an HPA holds a stale Revision',
    [
      service(2, { labels: { ...STOPPED, 'kpark.dev/keep-revisions': '0' } }),
      revision(1, { annotations: HPA }),
      pod(1),
    ],
    'stopping',
    'pods-remain',
  ],
  [
    'an HPA holds an earlier release',
    [stopped(2), revision(1, { annotations: HPA }), pod(1)],
    'degraded',
    'hpa-pods',
  ],
  [
    'an HPA holds a protected Revision',
    [stopped(2), revision(1, { annotations: { ...HPA, ...NO_GC } }), pod(1)],
    'degraded',
    'hpa-pods',
  ],
  ['its URL is still public', [stopped(1, { status: publicUrl })], 'stopping', 'still-public'],
  ['it lacks the visibility label', [service(1, onlyStopLabel)], 'degraded', 'still-public'],
  [
    'a domain is mapped',
    [stopped(1, { status: unobserved }), mapping('a.org')],
    'degraded',
    'domain-mapping',
  ],
  [
    'a domain maps its Route',
    [stopped(1), mapping('a.org', { ref: { kind: 'Route' } })],
    'degraded',
    'domain-mapping',
  ],
  [
    'a domain maps one of its tags',
    [
      stopped(1, { spec: { traffic: [{ tag: 'beta' }] } }),
      mapping('a.org', { ref: { apiVersion: 'v1', name: 'beta-web' } }),
    ],
    'degraded',
    'domain-mapping',
  ],
  [
    'another Route holds a pod',
    [
      stopped(2),
      active(1, { annotations: { ...FRONT_ROUTE, 'autoscaling.knative.dev/min-scale': '1' } }),
      pod(1),
    ],
    'degraded',
    'routed-pods',
  ],
  ['a mapping is being deleted', [stopped(1), mapping('a.org', TERMINATING)], 'stopping', 'still-public'],
  [
    "the mapping is another app's",
    [stopped(1), mapping('a.org', { ref: { name: 'api' } })],
    'stopped',
    'no-pods',
  ],
  ["the pod is another namespace's", [stopped(2), pod(1, { namespace: 'other' })], 'stopped', 'no-pods'],
])('a stopped app when %s', (_, items, phase, reason) => {
  expect(statusOf(items)).toMatchObject({ desired: 'stopped', phase, reason });
});

test.each([
  [[stopped(1), active(1, { annotations: FRONT_ROUTE })], { otherRoutes: expect.stringContaining('front') }],
  [[stopped(1), pod(1, pullFails)], { failingPods: expect.stringMatching(/^web-1 .*ImagePullBackOff/) }],
  [[stopped(2, { labels: keep(1) }), revision(1), pod(1)], { keptPods: expect.stringContaining('web-1') }],
  [[stopped(2), pod(1, pullFails)], { failingPods: expect.stringMatching(/^web-1 .*ImagePullBackOff/) }],
])('the message says what the phase does not (%#)', (items, remarks) => {
  expect(remarksOf(items)).toEqual(remarks);
  expect(statusOf(items).message).toContain(Object.values(remarksOf(items))[0]);
});

test('an app that is waking differs from a ready one in its message alone', () => {
  const [waking, ready] = [waiting('ContainerCreating'), {}].map((state) =>
    statusOf([service(1), pod(1, state)]),
  );
  expect(waking.reason).toBe(ready.reason);
  expect(waking.message).not.toBe(ready.message);
});

test('a mapping kept by choice is told of, and does not degrade the app', () => {
  const items = [stopped(1, { labels: { 'kpark.dev/domain-mappings': 'keep' } }), mapping('a.org')];
  expect(statusOf(items).phase).toBe('stopped');
  expect(remarksOf(items)).toEqual({ keptDomains: expect.stringContaining('a.org') });
});

test('a mapping that a seal keeps is put down to no choice', () => {
  const labels = { 'kpark.dev/domain-mappings': 'keep' };
  const { keptDomains } = remarksOf([
    stopped(1, { labels, template: { annotations: SEAL } }),
    mapping('a.org'),
  ]);
  expect(keptDomains).toBe('requests to a.org get 504');
});

test.each(['Pod', 'DomainMapping'])('no app is called stopped without a sight of each %s', (kind) => {
  expect(statusOf([stopped(1)], [kind])).toMatchObject({
    phase: 'stopping',
    reason: 'partial-view',
    message: expect.stringContaining(kind),
  });
});

test('a snapshot with replicas but no pods is taken to have left the pods out', () => {
  const status = statusOf([stopped(2), revision(1, { status: { actualReplicas: 2 } })]);
  expect(status).toMatchObject({ phase: 'stopping', pods: null });
});

test("a start's missing pins are reported, but not the Revision that it will create", () => {
  const template = restoring({
    name: 'web-next',
    traffic: ['web-1', 'web-2', 'web-next'].map((name) => pin(name)),
  });
  expect(statusOf([stopped(3, { template }), revision(1)])).toMatchObject({
    missingPins: ['web-2'],
    message: expect.stringContaining('web-2'),
  });
});

test('an unreadable record is reported', () => {
  const template = { annotations: { 'kpark.dev/restore': '{"v":99}' } };
  expect(remarksOf([stopped(1, { template })])).toHaveProperty('unreadableRecord');
});

test('only Knative Services are apps, in order of namespace and name', () => {
  const app = (namespace, name) => builders({ namespace, name }).service(1);
  const plain = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'plain' } };
  const statuses = appStatuses({ items: [app('b', 'a'), app('a', 'z'), plain, null, 7, app('a', 'y')] });
  expect(statuses.map(({ namespace, name }) => `${namespace}/${name}`)).toEqual(['a/y', 'a/z', 'b/a']);
});

describe('a seal', () => {
  const sealed = (options = {}) => stopped(2, { template: { annotations: SEAL }, ...options });
  const left = revision(1, {
    annotations: { 'serving.knative.dev/routingStateModified': '2027-01-02T00:00:00Z' },
  });
  const born = (day) => ({ creationTimestamp: `2027-01-0${day}T00:00:00Z` });

  test('shows as wake, which only a stopped app has', () => {
    expect([sealed(), stopped(2), service(2)].map((app) => statusOf([app]).wake)).toEqual([
      'never',
      'in-cluster',
      undefined,
    ]);
  });

  test('is said to turn callers away until a start has all the traffic', () => {
    const stop = active(2, { annotations: { ...STOPPED_BY.kpark, ...SEAL } });
    const started = (...traffic) => [service(3, { status: { traffic } }), stop, active(3), pod(3)];
    expect(remarksOf(started(latest('web-2', 60), latest('web-3', 40)))).toEqual({
      sealedTraffic: expect.stringMatching(/504.*rollout.*60%/),
    });
    expect(remarksOf(started(latest('web-3')))).toEqual({});
    expect(remarksOf([sealed(), stop])).toEqual({});
  });

  test.each([
    ['its own Revision has a pod', [active(2), pod(2)], 'degraded', 'seal-broken'],
    ['a pod from before the stop remains', [left, pod(1, born(1))], 'stopping', 'pods-remain'],
    ['an older Revision got a pod since', [left, pod(1, born(3))], 'degraded', 'woken'],
  ])('when %s', (_, items, phase, reason) => {
    expect(statusOf([sealed(), ...items])).toMatchObject({ phase, reason });
  });
});

describe("what a HelmRelease's stop can't do", () => {
  const traffic = [pin('web-1')];
  const pinned = (more = {}) =>
    stopped(2, {
      template: { annotations: { ...STOPPED_BY.helm, ...more } },
      spec: { traffic },
      status: { traffic },
    });
  const floored = active(1, { annotations: { 'autoscaling.knative.dev/min-scale': '1' } });

  test.each([
    ['a pin that holds pods', [pinned(), floored, pod(1)], 'degraded', 'routed-pods', ['pinsOfHelmRelease']],
    ['an idle pin', [pinned(), active(1)], 'stopped', 'no-pods', ['pinsOfHelmRelease']],
    [
      'an idle pin behind a seal',
      [pinned(SEAL), active(1)],
      'degraded',
      'pinned-traffic',
      ['pinsOfHelmRelease'],
    ],
    [
      'a DomainMapping',
      [stopped(2, { template: { annotations: STOPPED_BY.helm } }), mapping('a.org')],
      'degraded',
      'domain-mapping',
      [],
    ],
  ])('%s', (_, items, phase, reason, remarks) => {
    expect(statusOf(items)).toMatchObject({
      phase,
      reason,
      wake: 'in-cluster',
      message: expect.stringContaining('HelmRelease'),
    });
    expect(Object.keys(remarksOf(items))).toEqual(expect.arrayContaining(remarks));
  });
});

test.each([
  { metadata: { generation: '1' } },
  { metadata: { generation: undefined } },
  { status: { observedGeneration: '1' } },
  { status: { observedGeneration: undefined } },
  { metadata: { generation: undefined }, status: { observedGeneration: undefined } },
])('generations that prove nothing confirm no stop (%#)', (fields) => {
  expect(statusOf([stopped(1, fields), active(1)])).toMatchObject({
    phase: 'stopping',
    reason: 'not-observed',
  });
});
