import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { eventually } from '../cluster/running.js';
import { get, image, kubectl, namespace, render, run, start } from './cluster.js';

const NO_GC = 'serving.knative.dev/no-gc';
const timings = [];

beforeAll(() => kubectl(['create', 'namespace', namespace]));
afterAll(async () => {
  await kubectl(['delete', 'namespace', namespace, '--wait=false']);
  console.table(timings);
});

function service(name, release, { named = false, traffic = undefined, annotations = undefined } = {}) {
  const metadata = {
    name: named ? `${name}-v${release}` : undefined,
    annotations: { 'autoscaling.knative.dev/min-scale': '1' },
  };
  const containers = [{ image, env: [{ name: 'RELEASE', value: `${release}` }] }];
  return {
    apiVersion: 'serving.knative.dev/v1',
    kind: 'Service',
    metadata: { name, annotations },
    spec: { template: { metadata, spec: { containers } }, traffic },
  };
}

/** The steps of one app's life, as a GitOps tool with these flags would take them. */
function appIn(mode, flags, shape) {
  const name = `${shape}-${mode}`;
  const ofApp = ['-l', `serving.knative.dev/service=${name}`];

  async function sync(objects, state) {
    const { manifests, stateFile } = render(objects, { name, state, domainMappings: 'drop' });
    const began = Date.now();
    await kubectl(['apply', ...flags, '-f', '-'], manifests);
    const kinds = parseAllDocuments(manifests).map((document) => document.get('kind'));
    for (const pruned of objects.filter(({ kind }) => !kinds.includes(kind))) {
      await kubectl(['delete', '--wait=false', '-f', '-'], JSON.stringify(pruned));
    }
    return { stateFile, began };
  }

  async function release(...objects) {
    const { stateFile } = await sync(objects, 'running');
    const { apps } = await run('status', name, '--wait', '--state', stateFile);
    expect(apps).toMatchObject([{ phase: 'running' }]);
    return apps[0];
  }

  async function stop(objects, { reconcile = true } = {}) {
    const watch = start('status', name, '--watch');
    await eventually(() => expect(watch.events()).not.toEqual([]));
    const { stateFile, began } = await sync(objects, 'stopped');
    const { revisions } = await run(reconcile ? 'reconcile' : 'status', name, '--wait', '--state', stateFile);
    timings.push({ app: name, reconcile, 'seconds from apply to no pods': (Date.now() - began) / 1000 });

    expect((await get('pods', ...ofApp)).items).toEqual([]);
    const { apps } = await run('status', name, '--wait');
    expect(apps).toMatchObject([
      { phase: 'stopped', missingPins: [], url: expect.stringContaining('.svc.') },
    ]);
    await eventually(() => expect(watch.events().at(-1).phase).toBe('stopped'));
    await watch.stop();
    expectTrafficOnlyMovedOn(watch.events(), apps[0].latestRevision);
    return revisions;
  }

  return { name, release, stop };
}

/** Every Revision that was routed to either had been a moment before, or is the stopped one. */
function expectTrafficOnlyMovedOn(events, stoppedRevision) {
  const routed = events.map(({ traffic }) => traffic.map(({ revision }) => revision));
  for (const [index, revisions] of routed.slice(1).entries()) {
    expect([...routed[index], stoppedRevision]).toEqual(expect.arrayContaining(revisions));
  }
  expect(new Set(routed.at(-1))).toEqual(new Set([stoppedRevision]));
  expect(events.map(({ event }) => event)).not.toContain('fallback');
}

/** The traffic split, with the latest Revision's name left out, since a start makes a new one. */
const splitOf = ({ traffic, latestRevision }) =>
  traffic.map((target) => (target.revision === latestRevision ? { ...target, revision: 'latest' } : target));

async function stopAndStart(app, ...objects) {
  const before = await app.release(...objects);
  const revisions = await app.stop(objects);
  const after = await app.release(...objects);
  expect([splitOf(after), after.url]).toEqual([splitOf(before), before.url]);
  return revisions;
}

describe.each([
  ['client', []],
  ['server', ['--server-side', '--field-manager=gitops']],
])('under %s-side apply', (mode, flags) => {
  test('an app with no labels or annotations', async () => {
    const app = appIn(mode, flags, 'bare');
    const bare = (release) => {
      const { spec, ...rest } = service(app.name, release);
      return { ...rest, spec: { template: { spec: spec.template.spec } } };
    };
    await app.release(bare(1));
    expect((await stopAndStart(app, bare(2))).map(({ action }) => action)).toEqual([
      'kept',
      'deleted',
      'kept',
    ]);
  });

  test('a named Revision: stopped, released anew, stopped again', async () => {
    const app = appIn(mode, flags, 'named');
    const named = (release) => service(app.name, release, { named: true });
    await stopAndStart(app, named(1));
    await stopAndStart(app, named(2));
    await app.stop([named(2)]);
    await app.stop([named(3)]);
    expect((await app.release(named(3))).latestRevision).toBe(`${app.name}-v3`);
  });

  test.each([
    ['tagged', { percent: 0, tag: 'old' }, { percent: 100 }],
    ['split', { percent: 90 }, { percent: 10 }],
  ])('a pin (%s)', async (shape, pinned, following) => {
    const app = appIn(mode, flags, shape);
    const revisionName = `${app.name}-00001`;
    const traffic = [
      { revisionName, ...pinned },
      { latestRevision: true, ...following },
    ];
    await app.release(service(app.name, 1));
    expect(await stopAndStart(app, service(app.name, 2, { traffic }))).toContainEqual(
      expect.objectContaining({ name: revisionName, action: 'kept', shield: 'added' }),
    );

    // Lifting the shield must not restart the pods that are serving by now.
    const deployment = ['deployment', `${revisionName}-deployment`];
    const { template } = (await get(...deployment)).spec;
    expect((await run('reconcile', app.name)).revisions[0]).toMatchObject({ shield: 'lifted' });
    expect((await get('revision', revisionName)).metadata.annotations).not.toHaveProperty([NO_GC]);
    await run('status', app.name, '--wait');
    expect((await get(...deployment)).spec.template).toEqual(template);
  });

  test('a gradual rollout', async () => {
    const app = appIn(mode, flags, 'gradual');
    const annotations = { 'serving.knative.dev/rollout-duration': '20s' };
    await stopAndStart(app, service(app.name, 1, { annotations }));
  });

  test('a DomainMapping', async () => {
    const app = appIn(mode, flags, 'mapped');
    const mapping = {
      apiVersion: 'serving.knative.dev/v1beta1',
      kind: 'DomainMapping',
      metadata: { name: `${app.name}.${namespace}.example.org` },
      spec: { ref: { apiVersion: 'serving.knative.dev/v1', kind: 'Service', name: app.name } },
    };
    await stopAndStart(app, service(app.name, 1), mapping);
    expect((await get('domainmapping', mapping.metadata.name)).spec.ref.name).toBe(app.name);
  });
});

test.each([true, false])('the same young app, stopped with reconcile: %s', async (reconcile) => {
  const app = appIn('server', ['--server-side'], reconcile ? 'with' : 'without');
  await app.release(service(app.name, 1));
  await app.stop([service(app.name, 1)], { reconcile });
});
