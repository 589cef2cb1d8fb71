import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fleetOf } from '../../../src/cluster/fleet/fleet.js';
import { inStages, needsWrite } from '../../../src/cluster/reconcile/writes.js';
import { planRevisions, revisionFates } from '../../../src/cluster/revisions/fates.js';
import { searching } from '../../support/property.js';
import {
  builders,
  keep,
  latest,
  NOT_READY,
  noGcBy,
  restoring,
  running,
  STOPPED,
  STOPPED_BY,
  ZEROS,
} from '../objects.js';
import { remarksOf } from '../remarks.js';

const { service, revision, pod } = builders();
const naming = (name) => expect.stringMatching(`\\b${name}\\b`);

const good = (number, image, options = {}) => revision(number, { spec: running(image), ...options });
const broken = (number, image, options = {}) => good(number, image, { status: NOT_READY, ...options });
const stop = (number, image, by = 'kpark') =>
  good(number, image, { routing: 'active', annotations: STOPPED_BY[by] });
const stopped = (newest, options = {}) => service(newest, { labels: STOPPED, ...options });

const MIN_SCALE = { 'autoscaling.knative.dev/min-scale': '1' };
const at = (second) => new Date(Date.UTC(2027, 0, 1) + second * 1000).toISOString();

/** When a Revision was created, turned Ready, and last entered or left the traffic, in seconds. */
const timing = ({ created, ready, routed }, annotations, more = {}) => ({
  ...more,
  creationTimestamp: at(created),
  annotations: {
    ...annotations,
    ...more.annotations,
    'serving.knative.dev/routingStateModified': at(routed),
  },
  status:
    ready === undefined
      ? NOT_READY
      : { conditions: [{ type: 'Ready', status: 'True', lastTransitionTime: at(ready) }] },
});

const fatesOf = (items) =>
  planRevisions({ items }).map(({ reason, shield }) => (shield ? `${reason} ${shield}` : reason));

describe.each(Object.keys(STOPPED_BY))('a stop by %s during a bad release', (by) => {
  test('shields the Revision that worked, pods or not', () => {
    const items = [stopped(4), good(1, 'a'), good(2, 'b'), pod(2), broken(3, 'c'), stop(4, 'c', by)];
    expect(fatesOf(items)).toEqual(['earlier-release', 'last-working add', 'superseded', 'latest']);
    expect(remarksOf(items)).toEqual({ unprovenTemplate: naming('web-2') });
  });

  test('is still known for one once the broken Revision is gone', () => {
    const items = [stopped(4), good(2, 'b', noGcBy('kpark')), stop(4, 'c', by)];
    expect(fatesOf(items)).toEqual(['last-working', 'latest']);
    expect(remarksOf(items)).toEqual({ unprovenTemplate: naming('web-2') });
  });

  test('warns no more when Git goes back to the release that worked', () => {
    const items = [stopped(5), good(2, 'b', noGcBy('kpark')), stop(5, 'b', by)];
    expect([fatesOf(items)[0], remarksOf(items)]).toEqual(['last-working', {}]);
  });

  test("doesn't call its Revision serving while the start fails", () => {
    const status = { latestReadyRevisionName: 'web-4', traffic: [latest('web-4')] };
    const failed = { status: { conditions: [{ type: 'Ready', status: 'False' }] } };
    const items = [
      service(5, { status }),
      good(2, 'b', noGcBy('kpark')),
      stop(4, 'c', by),
      good(5, 'c', failed),
    ];
    expect(fatesOf(items)[0]).toBe('last-working');
    expect(remarksOf(items)).toEqual({ olderRevisionServes: naming('web-4'), failedStart: naming('web-2') });
  });
});

test('the shield comes before the stop has settled', () => {
  const items = [stopped(2, { status: { observedGeneration: 0 } }), good(1, 'a'), broken(2, 'b')];
  expect(fatesOf(items)[0]).toBe('last-working add');
});

test('a failure that a later release may have mended keeps the one before it, and raises no alarm', () => {
  const items = (labels) => [stopped(4, { labels }), good(1, 'a'), broken(2, 'b'), stop(4, 'c')];
  expect(fatesOf(items({ ...STOPPED, ...keep(2) }))).toEqual(['last-working', 'within-keep', 'latest']);
  expect(remarksOf(items({ ...STOPPED, ...keep(2) }))).toEqual({});
  expect(fatesOf(items({ ...STOPPED, ...keep(0) }))).toEqual(['last-working add', 'superseded', 'latest']);
});

test('a failed release counts in an app that starts without pods', () => {
  const empty = { annotations: ZEROS };
  const template = {
    annotations: { ...ZEROS, ...restoring({ 'min-scale': '0', 'initial-scale': '0' }).annotations },
  };
  const items = [
    stopped(3, { template }),
    good(1, 'a', empty),
    broken(2, 'b', empty),
    good(3, 'b', { routing: 'active', ...template }),
  ];
  expect(fatesOf(items)).toEqual(['last-working add', 'superseded', 'latest']);
});

describe.each([
  ["the template's", { 'autoscaling.knative.dev/initial-scale': '0' }],
  ["the cluster's", {}],
])('with a min-scale, and %s initial scale of 0', (_, initial) => {
  const timed = (number, image, times, more = {}) =>
    good(number, image, timing(times, { ...MIN_SCALE, ...initial }, more));
  const record = restoring({ 'min-scale': '1', 'initial-scale': Object.values(initial)[0] });
  const stopAt = (number, image, created) =>
    good(number, image, {
      routing: 'active',
      ...timing({ created, ready: created, routed: created }, { ...ZEROS, ...record.annotations }),
    });
  const [RESCUED, EARLIER] = ['last-working add', 'earlier-release'];

  test.each([
    ['2 s before it left the traffic', { ready: 101, routed: 103 }, 102, RESCUED],
    ['ten minutes before, under a slow controller', { ready: 101, routed: 701 }, 700, RESCUED],
    ['in the second of the stop', { ready: 100, routed: 101 }, 100, RESCUED],
    ['a second before the stop', { ready: 99, routed: 101 }, 100, EARLIER],
    ['again, long after it had taken the traffic', { ready: 150, routed: 200 }, 60, EARLIER],
  ])('a release that turned Ready %s', (_, times, olderLeft, fate) => {
    const older = timed(1, 'a', { created: 0, ready: 5, routed: olderLeft });
    const items = [stopped(3), older, timed(2, 'b', { created: 50, ...times }), stopAt(3, 'b', 100)];
    expect(fatesOf(items)).toEqual([fate, 'superseded', 'latest']);
  });

  test('a slow release that has a ready pod has worked', () => {
    const slow = timed(2, 'b', { created: 50, ready: 101, routed: 103 });
    slow.status.actualReplicas = 1;
    const older = timed(1, 'a', { created: 0, ready: 5, routed: 102 });
    expect(fatesOf([stopped(3), older, slow, stopAt(3, 'b', 100)])[0]).toBe(EARLIER);
  });

  test('the shield stands once the stop that showed the failure is deleted', () => {
    const shielded = timed(1, 'a', { created: 0, ready: 5, routed: 102 }, noGcBy('kpark'));
    const failed = timed(2, 'b', { created: 50, ready: 101, routed: 103 });
    const items = [stopped(5, { labels: { ...STOPPED, ...keep(1) } }), shielded, failed, stopAt(5, 'b', 900)];
    expect(fatesOf(items)).toEqual(['last-working', 'within-keep', 'latest']);
  });
});

test('a release that failed at its last try is unproven, although an earlier try turned Ready', () => {
  const items = [stopped(4), good(1, 'b'), good(2, 'a'), broken(3, 'b'), stop(4, 'b')];
  expect(remarksOf(items)).toEqual({ unprovenTemplate: naming('web-2') });
});

test('an ordinary start writes no shield', () => {
  const status = { latestReadyRevisionName: 'web-2', traffic: [latest('web-2')] };
  const items = [service(3, { status }), good(1, 'a'), stop(2, 'a'), broken(3, 'a')];
  expect(planRevisions({ items }).filter(needsWrite)).toEqual([]);
});

test("neither a pin's shield nor the user's own mark tells of a bad release", () => {
  const template = restoring({ traffic: [{ revisionName: 'web-1', tag: 'old' }] });
  expect(remarksOf([stopped(3, { template }), good(1, 'a', noGcBy('kpark')), stop(3, 'b')])).toEqual({});
  expect(remarksOf([stopped(3), good(1, 'a', noGcBy('kubectl')), stop(3, 'b')])).toEqual({});
});

test("a shielded Revision that isn't Ready is kept, but never said to work", () => {
  const items = [stopped(3), broken(1, 'a', noGcBy('kpark')), stop(3, 'b')];
  expect([fatesOf(items)[0], remarksOf(items)]).toEqual(['last-working', {}]);
});

test('a named Revision that is broken counts as the newest when it is used again', () => {
  const app = stopped(3, { labels: { ...STOPPED, ...keep(0) }, template: restoring({ name: 'web-blue' }) });
  const items = [app, good(2, 'b'), stop(3, 'a'), broken(1, 'a', { name: 'web-blue' })];
  expect(fatesOf(items)).toEqual(['last-working add', 'latest', 'superseded']);
});

/**
 * Plays Knative and a reconciler for one app. An image whose name begins with "bad" never comes up. With a `lag`,
 * the cluster's initial scale is 0: such a Revision turns Ready as a stop replaces it, and has the traffic for that long.
 */
function cluster(limit, by, lag) {
  const revisions = [];
  const now = { image: undefined, stopped: false, generation: 0 };
  const routed = () => revisions.findLast(({ ready }) => ready !== undefined);

  function apply(changes) {
    if (Object.entries(changes).every(([key, value]) => now[key] === value)) return;
    Object.assign(now, changes, { generation: now.generation + 1 });
    const { generation: number, image, stopped: ofStop } = now;
    const created = number * 1000;
    const [serving, replaced] = [routed(), revisions.at(-1)];
    const isUp = ofStop || !image.startsWith('bad');
    const ready = isUp ? created + (lag ?? 0) + 2 : undefined;
    if (replaced && replaced !== serving) replaced.routed = created;
    if (serving && isUp) serving.routed = ready;
    if (ofStop && lag !== undefined && replaced !== serving)
      Object.assign(replaced, { ready: created, routed: ready });
    revisions.push({ number, image, ofStop, hasPod: !ofStop, created, ready, routed: created });
  }

  function items() {
    const { number } = routed();
    const app = service(now.generation, {
      labels: { ...(now.stopped && STOPPED), ...(limit !== undefined && keep(limit)) },
      template: { annotations: now.stopped ? STOPPED_BY[by] : {} },
      status: { latestReadyRevisionName: `web-${number}`, traffic: [latest(`web-${number}`)] },
    });
    const objects = revisions.map((each) =>
      good(each.number, each.image, {
        routing: each.number === number ? 'active' : 'reserve',
        ...timing(each, each.ofStop ? STOPPED_BY[by] : {}, each.shielded ? noGcBy('kpark') : {}),
      }),
    );
    return [app, ...objects, ...revisions.filter(({ hasPod }) => hasPod).map((each) => pod(each.number))];
  }

  /** Decides afresh before each write, and is killed after `budget` of them. Within a stage, `pick` chooses. */
  function reconcile(budget, pick) {
    for (let writes = 0; writes < budget; writes++) {
      const [app] = fleetOf({ items: items() }).apps;
      const stage = inStages(app, revisionFates(app).filter(needsWrite)).find(({ length }) => length > 0);
      if (!stage) return writes;
      const { name, shield } = stage[pick % stage.length];
      const index = revisions.findIndex(({ number }) => `web-${number}` === name);
      if (shield) revisions[index].shielded = shield === 'add';
      else revisions.splice(index, 1);
    }
    return budget;
  }

  return { revisions, now, apply, items, reconcile };
}

const step = fc.oneof(
  fc.record({ image: fc.constantFrom('a', 'b', 'c', 'bad1', 'bad2') }),
  fc.record({ stopped: fc.boolean() }),
  fc.record({ budget: fc.constantFrom(1, 2, 99), pick: fc.nat(5) }),
  fc.constant('pods go'),
);

test('through any history, with reconcile killed at any write, neither a bad release nor a stop under revisions.keep costs the working one', {
  timeout: 0,
}, () => {
  const search = searching(300);
  const seen = { rescues: 0 };
  const histories = fc.tuple(
    fc.constantFrom(undefined, 0, 1, 3),
    fc.constantFrom(...Object.keys(STOPPED_BY)),
    fc.constantFrom(undefined, 0, 15, 600),
    fc.array(step, { minLength: 10, maxLength: 40, size: 'max' }),
  );
  const property = fc.property(histories, ([limit, by, lag, steps]) => {
    const { revisions, now, apply, items, reconcile } = cluster(limit, by, lag);
    const lastGood = () => revisions.findLast(({ image, ofStop }) => !ofStop && !image.startsWith('bad'));
    const story = { owed: undefined, tried: 'a', served: 'a' };
    apply({ image: 'a' });

    for (const each of steps) {
      if (each === 'pods go') for (const one of revisions) one.hasPod = false;
      else if (each.budget) reconcile(each.budget, each.pick);
      else apply(each);

      if (!now.stopped) story.tried = now.image;
      if (!now.stopped) story.owed = now.image.startsWith('bad') ? (story.owed ?? lastGood()) : undefined;
      if (story.owed) expect(revisions).toContain(story.owed);
      if (!now.stopped && !story.owed) story.served = now.image;
      if (limit > 0)
        expect(revisions.filter(({ ofStop }) => !ofStop).map(({ image }) => image)).toContain(story.served);
      if (!now.stopped || now.image !== story.tried) continue;
      if (story.owed) seen.rescues++;
      if (story.owed) expect(remarksOf(items()).unprovenTemplate).toEqual(naming(`web-${story.owed.number}`));
    }

    apply({ image: 'mended', stopped: false });
    expect(reconcile(99, 0)).toBeLessThan(99);
    expect(revisions.filter(({ shielded }) => shielded)).toEqual([]);
    apply({ stopped: true });
    reconcile(99, 0);
    expect(remarksOf(items())).not.toHaveProperty('unprovenTemplate');
  });
  fc.assert(property, search);
  expect(seen.rescues).toBeGreaterThan(search.numRuns / 2);
});
