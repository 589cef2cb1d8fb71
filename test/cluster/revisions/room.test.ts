import { describe, expect, test } from 'vitest';
import { fleetOf } from '../../../src/cluster/fleet/fleet.js';
import { lowering } from '../../../src/cluster/fleet/lowered-scale.js';
import { planRevisions } from '../../../src/cluster/revisions/fates.js';
import { releaseOf } from '../../../src/cluster/revisions/releases.js';
import { loweredMinScale } from '../../../src/cluster/revisions/room.js';
import { reportOnService, stopOutlook } from '../../../src/cluster/status/report.js';
import { builders, HPA, latest, NOT_READY, OPEN_STOP, pin, STOPPED } from '../objects.js';

const { service, revision, pod } = builders();
const [NEWER, OLDER] = ['autoscaling.knative.dev/min-scale', 'autoscaling.knative.dev/minScale'];
const WARM = { [NEWER]: '2' };
const BEHIND = { latestReadyRevisionName: 'web-1', traffic: [latest('web-1')] };

const openStop = (options = {}) =>
  service(2, { template: { annotations: OPEN_STOP }, status: BEHIND, ...options });
const serving = (annotations = WARM, more = {}) => revision(1, { routing: 'active', annotations, ...more });
const failing = (reason) =>
  revision(2, { status: { conditions: [{ type: 'Ready', status: 'False', reason }] } });
const OVER_QUOTA = [failing('FailedCreate')];
const NO_NODE = [
  revision(2, { status: NOT_READY }),
  pod(2, { status: { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] } }),
];

/** The serving Revision, as the API server has it after kpark's patch. */
const lowered = (annotations = WARM) => serving(annotations, asLowered(annotations));

function asLowered(annotations) {
  const patch = lowering({ metadata: { annotations } }, 0);
  const fields = Object.fromEntries(Object.keys(patch).map((key) => [`f:${key}`, {}]));
  const managedFields = [{ manager: 'kpark', fieldsV1: { 'f:metadata': { 'f:annotations': fields } } }];
  return { annotations: { ...annotations, ...patch }, managedFields };
}

function outcomeOf(...items) {
  const report = reportOnService(fleetOf({ items }).apps[0], undefined);
  return { ...report.status, change: planRevisions({ items })[0].minScale, outlook: stopOutlook(report) };
}

describe.each([
  ['a quota', OVER_QUOTA],
  ['full nodes', NO_NODE],
])('an open stop under %s', (_, stop) => {
  test.each([
    ['lowers the serving Revision', [serving(), pod(1)], 'lower', 'degraded', 'kpark reconcile'],
    ["lowers the cluster's default too", [serving({}), pod(1)], 'lower', 'degraded', 'kpark reconcile'],
    ['then waits for it to be idle', [lowered(), pod(1)], undefined, 'stopping', 'once it is idle'],
    [
      'gives the way out on an older Knative',
      [serving(), pod(1, { annotations: WARM })],
      undefined,
      'degraded',
      /1\.21.*--wake in-cluster/,
    ],
    [
      'and under an HPA',
      [serving({ ...WARM, ...HPA }), pod(1)],
      undefined,
      'degraded',
      /HPA.*--wake in-cluster/,
    ],
  ])('%s', (_, items, change, phase, text) => {
    const message = expect.stringMatching(text);
    expect(outcomeOf(openStop(), ...items, ...stop)).toMatchObject({
      change,
      phase,
      reason: 'no-room',
      message,
      outlook: 'pending',
    });
  });
});

test.each([
  ['a release that is only broken', openStop(), [failing('ContainerMissing')]],
  ['a pinned Revision', openStop({ spec: { traffic: [pin('web-1')] } }), OVER_QUOTA],
  ['an app that should run', service(2, { status: BEHIND }), OVER_QUOTA],
])('nothing is lowered for %s', (_, app, stop) => {
  expect(outcomeOf(app, serving(), pod(1), ...stop).change).toBeUndefined();
});

test('a start restores it, and status says so until then', () => {
  expect(outcomeOf(service(1), lowered())).toMatchObject({
    change: 'restore',
    message: expect.stringContaining('restores its min-scale'),
  });
  expect(outcomeOf(service(1, { labels: STOPPED }), lowered()).change).toBeUndefined();
  expect(outcomeOf(service(1), serving({ [NEWER]: '0', [OLDER]: '2' })).change).toBeUndefined();
});

test.each([WARM, { [OLDER]: '2' }, {}])(
  'a lowered Revision with %j is still the same release',
  (annotations) => {
    const [before, after] = [serving(annotations), lowered(annotations)].map(
      (each) => fleetOf({ items: [service(1), each] }).apps[0].revisions[0],
    );
    expect(after.lowered).toBeDefined();
    expect(releaseOf(after)).toBe(releaseOf(before));
  },
);

test.each([
  [5, 1, 1],
  [5, 4, 1],
  [1, 1, 0],
  [undefined, 1, 0],
  [5, 0, 0],
])('a min-scale of %s makes room for "warm: %i" at %i', (minScale, warm, expected) => {
  expect(loweredMinScale({ service: { hasOpenStop: true, warm } }, { minScale })).toBe(expected);
});

describe("a start beside the stop's two warm pods", () => {
  const FIVE = { [NEWER]: '5' };
  const READY = { conditions: [{ type: 'Ready', status: 'True' }] };
  const REFUSED = { conditions: [{ type: 'Ready', status: 'False', reason: 'FailedCreate' }] };
  const stop = (actualReplicas, annotations = { ...OPEN_STOP, ...WARM }) =>
    serving(annotations, { status: { ...READY, actualReplicas } });
  const waiting = service(2, { status: BEHIND });
  const start = (more = {}) => revision(2, { annotations: FIVE, status: REFUSED, ...more });
  const changes = (...items) => planRevisions({ items }).map(({ minScale }) => minScale);

  test('asks for that many fewer, if it has no room for all of its own', () => {
    const items = [waiting, stop(2), start()];
    const [app] = fleetOf({ items }).apps;
    expect(changes(...items)).toEqual([undefined, 'lower']);
    expect(loweredMinScale(app, app.revisions[1])).toBe(3);
    expect(outcomeOf(...items).message).toContain('"kpark reconcile" lets web-2 take over');
  });

  test('gets its min-scale back only once those pods have gone', () => {
    const ready = start({ ...asLowered(FIVE), status: READY });
    expect(changes(waiting, stop(2), start(asLowered(FIVE)))[1]).toBeUndefined();
    expect(changes(service(2), stop(2), ready)[1]).toBeUndefined();
    expect(changes(service(2), stop(0), ready)[1]).toBe('restore');
  });

  test.each([
    ['is only slow', stop(2), start({ status: NOT_READY })],
    ['would be left with no pod', stop(2), start({ annotations: WARM })],
    ['is a plain release', stop(2, WARM), start()],
  ])('is left alone if it %s', (_, ...revisions) => {
    expect(changes(waiting, ...revisions)).toEqual([undefined, undefined]);
  });
});
