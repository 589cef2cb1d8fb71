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
function lowered(annotations = WARM) {
  const patch = lowering({ metadata: { annotations } }, 0);
  const fields = Object.fromEntries(Object.keys(patch).map((key) => [`f:${key}`, {}]));
  const managedFields = [{ manager: 'kpark', fieldsV1: { 'f:metadata': { 'f:annotations': fields } } }];
  return serving({ ...annotations, ...patch }, { managedFields });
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
  expect(loweredMinScale({ warm }, { minScale })).toBe(expected);
});
