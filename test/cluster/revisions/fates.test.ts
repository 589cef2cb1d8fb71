import { describe, expect, test } from 'vitest';
import { planRevisions } from '../../../src/cluster/revisions/fates.js';
import {
  builders,
  HPA,
  keep,
  latest,
  modelBuilders,
  NO_GC,
  NOT_READY,
  noGcBy,
  pin,
  restoring,
  running,
  SEAL,
  STOPPED,
  STOPPED_BY,
  ZEROS,
} from '../objects.js';

const { service, revision, pod } = builders();
const TERMINATING = { deletionTimestamp: '2027-01-01T00:00:00Z' };

const stopped = ({ labels = {}, ...rest } = {}) => service(9, { labels: { ...STOPPED, ...labels }, ...rest });
const fateOf = (...items) => planRevisions({ items });
const reasonsOf = (...items) => fateOf(...items).map(({ reason }) => reason);
const pinning = { template: restoring({ traffic: [pin('web-1')] }) };
const unreadable = { template: { annotations: { 'kpark.dev/restore': '{"v":1,' } } };

test('a stale Revision is deleted, with its preconditions', () => {
  expect(fateOf(stopped({ labels: keep(0) }), revision(1, { resourceVersion: '7' }))).toEqual([
    {
      namespace: 'default',
      service: 'web',
      name: 'web-1',
      uid: 'uid-web-1',
      resourceVersion: '7',
      action: 'delete',
      reason: 'superseded',
    },
  ]);
});

test.each([
  ['other-owner', {}, { labels: { 'serving.knative.dev/serviceUID': 'earlier' } }],
  ['being-deleted', {}, TERMINATING],
  ['not-in-reserve', {}, { routing: 'pending' }],
  ['no-gc', {}, { annotations: NO_GC }],
  ['no-gc', {}, { annotations: { 'serving.knative.dev/no-gc': 'True' } }],
  ['latest', { status: { latestCreatedRevisionName: 'web-1' } }, {}],
  ['latest', { status: { latestReadyRevisionName: 'web-1' } }, {}],
  ['latest', { template: { name: 'web-1' } }, {}],
  ['in-traffic', { spec: { traffic: [pin('web-1', 0, 'old')] } }, {}],
  ['in-traffic', { status: { traffic: [latest('web-9'), pin('web-1', 0, 'old')] } }, {}],
  ['pinned-for-start', pinning, {}],
  ['unreadable-record', unreadable, {}],
  ['not-settled', { status: { observedGeneration: 0 } }, {}],
  ['not-settled', { metadata: { generation: undefined }, status: { observedGeneration: undefined } }, {}],
  ['not-settled', { status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } }, {}],
  ['not-settled', { status: { latestReadyRevisionName: 'web-8' } }, {}],
  ['not-settled', { status: { traffic: [latest('web-8', 1), latest('web-9', 99)] } }, {}],
  ['not-settled', { metadata: TERMINATING }, {}],
])('a Revision is kept, pods and all, as %s (%#)', (reason, serviceOptions, revisionOptions) => {
  expect(fateOf(stopped(serviceOptions), revision(1, revisionOptions), pod(1))).toMatchObject([
    { action: 'keep', reason },
  ]);
});

test('a record with a slot that this kpark lacks is unreadable, as it is to render', () => {
  const template = { annotations: { 'kpark.dev/restore': '{"v":2,"was":{"future.pins":"web-1"}}' } };
  expect(reasonsOf(stopped({ template }), revision(1))).toEqual(['unreadable-record']);
});

test('a Revision without a Service is kept', () => {
  expect(fateOf(revision(1))).toMatchObject([{ action: 'keep', reason: 'no-service' }]);
});

test("the Revision that a start's template names is not needed, since a start creates it", () => {
  expect(
    reasonsOf(stopped({ labels: keep(0), template: restoring({ name: 'web-1' }) }), revision(1)),
  ).toEqual(['superseded']);
});

describe.each(Object.keys(STOPPED_BY))('by default, after a stop by %s', (by) => {
  const of = (number, image, options = {}) => revision(number, { spec: running(image), ...options });
  const stop = (number, image, options = {}) =>
    of(number, image, { annotations: STOPPED_BY[by], ...options });
  const digest = (imageDigest) => ({
    status: { conditions: [{ type: 'Ready', status: 'True' }], containerStatuses: [{ imageDigest }] },
  });
  const [KEPT, GOES, OLD] = ['earlier-release', 'holds-pods', 'superseded'];

  test.each([
    ['an unchanged app loses its pods at once', [of(1, 'a'), pod(1), stop(9, 'a')], [GOES]],
    ['each earlier release stays', [of(1, 'a'), of(2, 'b'), of(3, 'c'), stop(9, 'c')], [KEPT, KEPT, OLD]],
    ['earlier stops and repeats go', [of(1, 'a'), stop(2, 'a'), of(3, 'a'), stop(9, 'b')], [OLD, OLD, KEPT]],
    [
      'a release that came with the stop spares the one that served',
      [of(1, 'a'), pod(1), stop(9, 'b')],
      [KEPT],
    ],
    ['so it does on an HPA', [of(1, 'a', { annotations: HPA }), pod(1), stop(9, 'b')], [KEPT]],
    ['a moved tag is another release', [of(1, 'a', digest('1')), pod(1), stop(9, 'a', digest('2'))], [KEPT]],
    ['a tag that stayed is not', [of(1, 'a', digest('1')), pod(1), stop(9, 'a', digest('1'))], [GOES]],
    [
      'the try that worked stands for its release',
      [of(1, 'a'), of(2, 'a', { status: NOT_READY }), of(3, 'b'), stop(9, 'b')],
      [KEPT, OLD, OLD],
    ],
  ])('%s', (_, items, reasons) => {
    expect(reasonsOf(stopped(), ...items)).toEqual([...reasons, 'latest']);
  });
});

test("a seal is of the same release, although it hides the cluster's default timeout", () => {
  const seal = {
    ...ZEROS,
    ...SEAL,
    'kpark.dev/restore': JSON.stringify({
      v: 2,
      added: ['seal.class', 'seal.metric', 'seal.target', 'seal.timeoutSeconds'],
    }),
  };
  const timed = (number, timeoutSeconds, annotations) =>
    revision(number, { spec: { timeoutSeconds }, annotations });
  expect(reasonsOf(stopped(), timed(1, 600), pod(1), timed(9, 1, seal))).toEqual(['holds-pods', 'latest']);
});

describe('revisions.keep', () => {
  const three = [revision(1), revision(2), revision(3)];

  test.each([
    ['a running app keeps all', service(9), ['app-running', 'app-running', 'app-running']],
    ['0 keeps none', stopped({ labels: keep(0) }), ['superseded', 'superseded', 'superseded']],
    ['the newest stay', stopped({ labels: keep(2) }), ['superseded', 'within-keep', 'within-keep']],
    ['it prunes a running app', service(9, { labels: keep(1) }), ['superseded', 'superseded', 'within-keep']],
  ])('%s', (_, app, reasons) => {
    expect(reasonsOf(app, ...three)).toEqual(reasons);
  });

  test.each(['', '-1', 'all', '1.5', '0x0'])('the label "%s" keeps all', (text) => {
    expect(reasonsOf(stopped({ labels: keep(text) }), revision(1))).toEqual(['bad-keep-label']);
  });

  test('a named Revision that was used again counts as new', () => {
    const left = (time) => ({ annotations: { 'serving.knative.dev/routingStateModified': time } });
    const revisions = [revision(1, left('2027-01-02T00:00:00Z')), revision(2, left('2027-01-01T00:00:00Z'))];
    expect(reasonsOf(stopped({ labels: keep(1) }), ...revisions)).toEqual(['within-keep', 'superseded']);
  });

  describe('and a stopped app whose Revisions hold pods', () => {
    const of = (number, image, options = {}) => revision(number, { spec: running(image), ...options });
    const onCpu = { annotations: { 'autoscaling.knative.dev/metric': 'cpu' } };
    const [KEPT, GOES, OLD] = ['within-keep', 'holds-pods', 'superseded'];

    test.each([
      ['the release that was serving stays', 1, [of(1, 'a'), of(2, 'b'), pod(2)], [OLD, KEPT]],
      ['both sides of a split stay', 2, [of(1, 'a'), pod(1), of(2, 'b'), pod(2)], [KEPT, KEPT]],
      ['one beyond the limit goes', 1, [of(1, 'a'), pod(1), of(2, 'b'), pod(2)], [GOES, KEPT]],
      [
        'a repeat of a kept release goes',
        9,
        [of(1, 'a'), of(2, 'b'), of(3, 'a'), pod(3)],
        [KEPT, KEPT, GOES],
      ],
      ['a repeat of a lost release stays', 1, [of(1, 'a'), of(2, 'b'), of(3, 'a'), pod(3)], [OLD, OLD, KEPT]],
      ['of two repeats, one stays', 9, [of(1, 'a'), pod(1), of(2, 'a'), pod(2)], [GOES, KEPT]],
      [
        'a repeat of a failure stays',
        1,
        [of(1, 'a', { status: NOT_READY }), of(2, 'a'), pod(2)],
        [OLD, KEPT],
      ],
      [
        'a repeat of a protected one goes',
        9,
        [of(1, 'a', { annotations: NO_GC }), of(2, 'a'), pod(2)],
        ['no-gc', GOES],
      ],
      [
        'one that never worked goes',
        9,
        [of(1, 'a', { status: NOT_READY }), pod(1), of(2, 'b')],
        [GOES, KEPT],
      ],
      ['one of the HPA class goes', 9, [of(1, 'a'), of(2, 'b', { annotations: HPA }), pod(2)], [KEPT, GOES]],
      ["one with an HPA's metric goes", 9, [of(1, 'a', onCpu), pod(1)], [GOES]],
      ["a stop's own goes", 9, [of(1, 'a', { annotations: STOPPED_BY.kpark }), pod(1)], [GOES]],
      ['with a limit of 0, it goes', 0, [of(1, 'a'), pod(1)], [GOES]],
      ['with a label that is no count, it stays', 'all', [of(1, 'a'), pod(1)], ['bad-keep-label']],
    ])('%s', (_, limit, items, reasons) => {
      expect(reasonsOf(stopped({ labels: keep(limit) }), ...items)).toEqual(reasons);
    });
  });

  test('a release that never worked comes after those that did', () => {
    const failed = revision(2, { spec: running('b'), status: NOT_READY });
    expect(reasonsOf(service(9, { labels: keep(1) }), revision(1), failed)).toEqual([
      'within-keep',
      'superseded',
    ]);
  });

  test("neither a running app's pods nor terminating ones beat it", () => {
    expect(reasonsOf(service(9, { labels: keep(1) }), revision(1), pod(1))).toEqual(['within-keep']);
    expect(reasonsOf(stopped({ labels: keep(1) }), revision(1), pod(1, TERMINATING))).toEqual([
      'within-keep',
    ]);
  });
});

test.each([
  ['a pin is shielded', stopped(pinning), {}, 'add'],
  [
    'a pin is shielded before the stop settles',
    stopped({ ...pinning, status: { observedGeneration: 0 } }),
    {},
    'add',
  ],
  ["a pin with the user's mark is left alone", stopped(pinning), noGcBy('kubectl'), undefined],
  ['a shield stays while stopped', stopped(pinning), noGcBy('kpark'), undefined],
  ['a shield stays while the record is unreadable', stopped(unreadable), noGcBy('kpark'), undefined],
  [
    'a shield stays until the start settles',
    service(9, { status: { observedGeneration: 0 } }),
    noGcBy('kpark'),
    undefined,
  ],
  ['a shield is lifted after the start', service(9), noGcBy('kpark'), 'lift'],
  ["the user's mark stays", service(9), noGcBy('kubectl'), undefined],
  ['a mark that the user set too stays', service(9), noGcBy('kpark', 'kubectl'), undefined],
  ['a mark of unknown origin stays', service(9), noGcBy(), undefined],
])('%s', (_, app, options, shield) => {
  const [fate] = fateOf(app, revision(1, options));
  expect([fate.action, fate.shield]).toEqual(['keep', shield]);
});

describe('the places of revisions.keep', () => {
  const of = (number, image, annotations = {}, more = {}) =>
    revision(number, { spec: running(image), annotations, ...more });
  const survivors = (app, ...items) =>
    fateOf(app, ...items)
      .filter(({ reason }) => reason === 'within-keep')
      .map(({ name }) => name);
  const keeping = (count) => stopped({ labels: keep(count) });
  const record = (fields) => ({ 'kpark.dev/restore': JSON.stringify(fields) });
  const digest = (imageDigest) => ({ status: { containerStatuses: [{ imageDigest }] } });
  const minScale = (value) => ({ 'autoscaling.knative.dev/min-scale': value });

  test('go to each release before any repeat', () => {
    const revisions = [of(1, 'a'), of(2, 'b'), of(3, 'b'), of(4, 'b')];
    expect(survivors(keeping(2), ...revisions)).toEqual(['web-1', 'web-4']);
    expect(survivors(keeping(3), ...revisions)).toEqual(['web-1', 'web-3', 'web-4']);
  });

  test.each([
    ...Object.entries(STOPPED_BY),
    ['kpark, with a seal', { ...ZEROS, ...SEAL, ...record({ v: 2, added: ['seal.target'] }) }],
  ])('never go to a stop by %s', (_, annotations) => {
    expect(survivors(keeping(9), of(1, 'a'), of(2, 'a', annotations))).toEqual(['web-1']);
  });

  test("go to a release that shipped during a HelmRelease's open stop, but not to that stop's repeats", () => {
    const open = { ...minScale('0'), 'kpark.dev/stopped-with': 'shop' };
    const revisions = [of(1, 'a', minScale('1')), of(2, 'a', open), of(3, 'b', open)];
    expect(survivors(service(9, { labels: keep(9) }), ...revisions)).toEqual(['web-1', 'web-3']);
  });

  test("go to a release that has Flyte's two zeros of its own", () => {
    expect(survivors(keeping(9), of(1, 'a', ZEROS), of(2, 'b', ZEROS))).toEqual(['web-1', 'web-2']);
    const app = service(9, { labels: keep(9), template: { annotations: ZEROS } });
    expect(survivors(app, of(1, 'a'), of(2, 'a', ZEROS))).toEqual(['web-1', 'web-2']);
  });

  test('take the running Revision for the newest of its release', () => {
    const app = service(3, { labels: keep(1) });
    expect(survivors(app, of(1, 'a'), of(2, 'b'), of(3, 'b', {}, { routing: 'active' }))).toEqual(['web-1']);
  });

  test('pass to a repeat when the newest of its release holds pods', () => {
    expect(survivors(keeping(1), of(1, 'a'), of(2, 'b'), of(3, 'b'), pod(3))).toEqual(['web-2']);
  });

  test.each([
    ['another digest', true, of(3, 'b', {}, digest('sha256:2'))],
    ['an annotation of the user', true, of(3, 'b', minScale('2'))],
    ['a label of the user', true, of(3, 'b', {}, { labels: { version: '3' } })],
    ['a name that the user chose', true, of(3, 'b', {}, { name: 'web-blue' })],
    ['another creator', false, of(3, 'b', { 'serving.knative.dev/creator': 'flux' })],
    [
      "a rule's scale",
      false,
      of(3, 'b', { ...minScale('2'), ...record({ v: 1, wrote: { 'min-scale': '2' } }) }),
    ],
  ])('count %s as a new release: %s', (_, isNew, third) => {
    expect(survivors(keeping(2), of(1, 'a'), of(2, 'b'), third)).toEqual([
      isNew ? 'web-2' : 'web-1',
      third.metadata.name,
    ]);
  });
});

test('a pin whose placeholder nothing filled in may be any release', () => {
  const app = stopped({ template: restoring({ traffic: [pin('web-${PINNED}')] }) });
  expect(reasonsOf(app, revision(1), revision(2, { annotations: STOPPED_BY.kpark }))).toEqual([
    'pinned-for-start',
    'superseded',
  ]);
});

test("a Service of KServe's loses nothing, whatever labels it was handed", () => {
  const app = stopped({ ...pinning, labels: keep(0), metadata: modelBuilders('InferenceService').owning });
  expect(fateOf(app, revision(1), revision(2), pod(2)).map(({ reason, shield }) => [reason, shield])).toEqual(
    [
      ['owned-by-kserve', undefined],
      ['owned-by-kserve', undefined],
    ],
  );
});
