import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planRevisions } from '../../../src/cluster/revisions/fates.js';
import { searching } from '../../support/property.js';
import { builders, keep, latest, noGcBy, pin, restoring, running, STOPPED, STOPPED_BY } from '../objects.js';

const SEARCH = searching(2000);
const SERVING = 'serving.knative.dev';
const NUMBERS = [1, 2, 3, 4, 5, 6];

// Mostly the healthy value, so that many Services are settled and a single flaw is often all that protects.
const mostly = (usual, ...odd) =>
  fc.oneof({ weight: 9, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: fc.constantFrom(...odd) });
const few = fc.subarray(NUMBERS, { maxLength: 2 });

const revisionTraits = fc.record({
  routing: mostly('reserve', 'active', 'pending', ''),
  owner: mostly(undefined, 'earlier', ''),
  noGc: mostly(undefined, 'true', 'TRUE', 'false', 'shield'),
  release: fc.constantFrom('a', 'b', 'c'),
  stoppedBy: fc.constantFrom(undefined, undefined, undefined, undefined, 'kpark', 'helm'),
  ready: fc.constantFrom('True', 'True', 'True', 'Unknown', 'False'),
  pods: fc.nat(2),
  day: fc.integer({ min: 1, max: 9 }),
});

const appTraits = fc.record({
  stopped: fc.boolean(),
  keep: fc.constantFrom(undefined, 0, 1, 3, 'many'),
  newest: fc.constantFrom(...NUMBERS),
  observedGeneration: mostly(1, 0, undefined),
  ready: mostly('True', 'False', 'Unknown', undefined),
  latestReady: mostly(undefined, ...NUMBERS),
  rollingFrom: mostly(undefined, ...NUMBERS),
  templateName: mostly(undefined, ...NUMBERS),
  damagedRecord: mostly(undefined, '', '{', '{"v":2}', '{"v":1,"was":{"traffic":"web-1"}}'),
  specPins: few,
  statusPins: few,
  recordedPins: few,
  revisions: fc.array(revisionTraits, { minLength: NUMBERS.length, maxLength: NUMBERS.length }),
});

// The same name in two namespaces, and one name that starts another, so that mixing apps up would show.
const PLACES = [
  { namespace: 'a', name: 'web', uid: 'one' },
  { namespace: 'b', name: 'web', uid: 'two' },
  { namespace: 'a', name: 'web-1', uid: 'three' },
];

function objectsOf(app, place) {
  const { service, revision, pod } = builders(place);
  const named = (number) => number && `${place.name}-${number}`;
  const pins = (numbers) => numbers.map((number) => pin(named(number), 0, `tag${number}`));
  const record =
    app.damagedRecord === undefined
      ? restoring({ traffic: pins(app.recordedPins) })
      : { annotations: { 'kpark.dev/restore': app.damagedRecord } };
  const followed = [app.rollingFrom, app.newest].filter(Boolean).map((number) => latest(named(number), 50));
  return [
    service(app.newest, {
      labels: { ...(app.stopped && STOPPED), ...(app.keep !== undefined && keep(app.keep)) },
      template: { name: named(app.templateName), ...record },
      spec: { traffic: pins(app.specPins) },
      status: {
        observedGeneration: app.observedGeneration,
        conditions: [{ type: 'Ready', status: app.ready }],
        latestReadyRevisionName: named(app.latestReady ?? app.newest),
        traffic: [...followed, ...pins(app.statusPins)],
      },
    }),
    ...app.revisions.flatMap(({ routing, owner, noGc, pods, day, release, stoppedBy, ready }, index) => [
      revision(index + 1, {
        routing,
        labels: owner === undefined ? {} : { [`${SERVING}/serviceUID`]: owner },
        ...(noGc === 'shield' && noGcBy('kpark')),
        annotations: { ...STOPPED_BY[stoppedBy], [`${SERVING}/no-gc`]: noGc === 'shield' ? 'true' : noGc },
        spec: running(release),
        status: { conditions: [{ type: 'Ready', status: ready }] },
        creationTimestamp: `2027-01-0${day}T00:00:00Z`,
      }),
      ...Array.from({ length: pods }, (_, id) => pod(index + 1, { id })),
    ]),
  ];
}

/** The rules of docs/reconciler.md, stated on the traits, so that they share no code with kpark. */
function isProtected(app, number) {
  const { routing, owner, noGc } = app.revisions[number - 1];
  const settled =
    app.observedGeneration === 1 &&
    app.ready === 'True' &&
    [app.latestReady, app.rollingFrom, app.templateName].every((other = app.newest) => other === app.newest);
  const named = [app.newest, ...app.specPins, ...app.statusPins, ...app.recordedPins].includes(number);
  const marked = ['true', 'TRUE', 'shield'].includes(noGc);
  const foreign = owner !== undefined;
  if (number === lastWorking(app)) return true;
  return !settled || named || marked || foreign || routing !== 'reserve' || app.damagedRecord !== undefined;
}

const isRelease = (app, number) =>
  !app.revisions[number - 1].stoppedBy && app.revisions[number - 1].owner === undefined;

function lastWorking(app) {
  const routedTo = app.revisions[(app.latestReady ?? app.newest) - 1];
  const releases = NUMBERS.filter((number) => isRelease(app, number));
  const working = releases.findLast((number) => app.revisions[number - 1].ready === 'True');
  const last = releases.includes(app.templateName) ? app.templateName : releases.at(-1);
  return (app.stopped || routedTo.stoppedBy) && last && app.revisions[last - 1].ready !== 'True'
    ? working
    : undefined;
}

/** What a start makes again goes. Every other release keeps a Revision, one that worked if it had any. */
function checkDefault(app, left, deleted) {
  const traitsOf = (number) => app.revisions[number - 1];
  const isEarlier = (number) =>
    isRelease(app, number) && traitsOf(number).release !== traitsOf(app.newest).release;
  expect(left.filter((number) => !isEarlier(number))).toEqual([]);
  expect(new Set(left.map((number) => traitsOf(number).release)).size).toBe(left.length);
  const staying = NUMBERS.filter((number) => isRelease(app, number) && !deleted.includes(number)).map(
    traitsOf,
  );
  for (const { release, ready } of deleted.filter(isEarlier).map(traitsOf))
    expect(staying).toContainEqual(expect.objectContaining({ release, ...(ready === 'True' && { ready }) }));
}

function checkApp(app, fates) {
  const numberOf = (fate) => Number(fate.name.at(-1));
  const traitsOf = (number) => app.revisions[number - 1];
  const deleted = fates.filter(({ action }) => action === 'delete').map(numberOf);
  for (const number of deleted)
    expect(isProtected(app, number), `Revision ${number} is protected`).toBe(false);

  const fallback = fates.find((fate) => numberOf(fate) === lastWorking(app));
  if (fallback && deleted.length > 0 && app.stopped) {
    const isMarked = ['true', 'TRUE', 'shield'].includes(traitsOf(numberOf(fallback)).noGc);
    expect(fallback.shield).toBe(isMarked ? undefined : 'add');
  }

  const stale = NUMBERS.filter((number) => !isProtected(app, number));
  const holdsPods = (number) => app.stopped && stale.includes(number) && traitsOf(number).pods > 0;
  const worked = (number) => traitsOf(number).ready === 'True';
  const left = stale.filter((number) => !deleted.includes(number));
  if (app.stopped && app.keep === undefined) return checkDefault(app, left, deleted);
  const limit = app.keep === 'many' ? Infinity : (app.keep ?? Infinity);
  expect(left.length).toBeLessThanOrEqual(limit);
  if (limit === Infinity) expect(deleted.filter((number) => !holdsPods(number))).toEqual([]);
  else expect(left.filter((number) => !isRelease(app, number))).toEqual([]);

  const twinsOf = (number) =>
    NUMBERS.filter(
      (other) =>
        other !== number && isRelease(app, other) && traitsOf(other).release === traitsOf(number).release,
    );
  const hasLivingTwin = (number) => twinsOf(number).some((twin) => worked(twin) && !deleted.includes(twin));
  for (const number of left.filter(holdsPods)) {
    expect([isRelease(app, number), worked(number)]).toEqual([true, true]);
    expect(twinsOf(number).filter((twin) => worked(twin) && left.includes(twin))).toEqual([]);
  }

  // A release that worked is lost only if every place has gone to another, which was routed more recently.
  const recency = (number) =>
    (traitsOf(number).routing === 'reserve' ? 0 : 200) + traitsOf(number).day * 10 + number;
  for (const number of deleted.filter((each) => isRelease(app, each))) {
    if (!holdsPods(number)) expect(left.length).toBe(limit);
    if (!worked(number) || hasLivingTwin(number)) continue;
    expect(left.length).toBe(limit);
    expect(left.filter((kept) => !worked(kept) || recency(kept) < recency(number))).toEqual([]);
    expect(new Set(left.map((kept) => traitsOf(kept).release)).size).toBe(limit);
  }
}

const snapshots = fc.array(appTraits, { minLength: 1, maxLength: PLACES.length }).chain((apps) => {
  const objects = apps.flatMap((app, index) => objectsOf(app, PLACES[index]));
  return fc.tuple(fc.constant(apps), fc.shuffledSubarray(objects, { minLength: objects.length }));
});

test('no protected Revision is deleted, and revisions.keep keeps the right ones', {
  timeout: 0,
}, () => {
  const seen = { deletions: 0, lastWorking: 0 };
  const property = fc.property(snapshots, ([apps, items]) => {
    const fates = planRevisions({ items });
    expect(fates).toHaveLength(apps.length * NUMBERS.length);
    seen.deletions += fates.filter(({ action }) => action === 'delete').length;
    seen.lastWorking += fates.filter(({ reason }) => reason === 'last-working').length;
    for (const [index, app] of apps.entries()) {
      const { namespace, name } = PLACES[index];
      checkApp(
        app,
        fates.filter((fate) => fate.namespace === namespace && fate.service === name),
      );
    }
  });
  fc.assert(property, SEARCH);
  // A generator that protected everything, or never broke a release, would prove nothing.
  expect(seen.deletions).toBeGreaterThan(SEARCH.numRuns / 2);
  expect(seen.lastWorking).toBeGreaterThan(SEARCH.numRuns / 20);
});
