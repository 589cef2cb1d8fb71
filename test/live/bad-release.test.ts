import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually } from '../cluster/running.js';
import { image, kubectl, namespace, run, start } from './cluster.js';
import { answersFrom, privateHost } from './gateway.js';
import { appNamed, BAD, GOOD, MENDED } from './releases.js';

beforeAll(() => kubectl(['create', 'namespace', namespace]));
afterAll(() => kubectl(['delete', 'namespace', namespace, '--wait=false']));

async function rollBack(app, release, number) {
  const revision = app.numbered(number);
  await app.apply('running', release, [{ revisionName: revision, percent: 100 }]);
  // Until the route has changed, a request would wait for the broken release.
  await eventually(async () => expect((await app.status()).traffic).toMatchObject([{ revision }]));
  await answersFrom(privateHost(app.name), revision);
}

test.each([
  ['repeated', {}],
  ['watching', { wake: 'never' }],
])('the working Revision outlives a broken release, under a %s reconcile', async (mode, settings) => {
  const app = appNamed(mode, settings);
  const watch = mode === 'watching' ? start('reconcile', app.name, '--watch') : undefined;

  async function comesTo(expected) {
    await eventually(async () => {
      if (!watch) await run('reconcile', app.name);
      expect(await app.revisions()).toEqual(expected);
    });
    // By now the broken Revision is gone, and further runs must come to the same result without it.
    for (const _ of [1, 2]) await run('reconcile', app.name);
    expect(await app.revisions()).toEqual(expected);
  }

  await app.sync('running', GOOD, 1);
  await app.sync('running', BAD, 2);
  await comesTo(['1', '2']);

  for (const stop of [3, 5]) {
    await app.sync('stopped', BAD, stop);
    await comesTo(['1*', `${stop}`]);
    expect((await app.status()).message).toContain(
      `never worked, and the last Revision that has is ${app.numbered(1)}`,
    );

    await app.sync('running', BAD, stop + 1);
    await comesTo(['1*', `${stop}`, `${stop + 1}`]);
    const { message } = await app.status();
    expect(message).toContain(`the last Revision that worked is ${app.numbered(1)}`);
    expect(message).not.toContain('serving');
  }

  await app.sync('running', MENDED, 7);
  await comesTo(['1', '5', '6', '7']);
  await app.sync('stopped', MENDED, 8);
  await comesTo(['1', '6', '8']);
  expect((await app.status()).message).not.toContain('never worked');

  if (!watch) return;
  expect(await watch.stop()).toMatchObject({ status: 0 });
  expect(watch.events()[0]).toMatchObject({ name: app.numbered(1), shield: 'added' });
});

test('with keep: 1, the good release outlives a broken one that ships during the stop, and a pin to it serves', async () => {
  const app = appNamed('rollback', { revisions: { keep: 1 } });
  await app.sync('running', GOOD, 1);
  await app.sync('stopped', GOOD, 2);
  await run('reconcile', app.name, '--wait');
  expect([await app.revisions(), (await app.status()).phase]).toEqual([['1', '2'], 'stopped']);

  await app.sync('stopped', BAD, 3);
  await run('reconcile', app.name, '--wait');
  await app.sync('running', BAD, 4);
  await run('reconcile', app.name);
  expect(await app.revisions()).toEqual(['1', '3', '4']);

  await rollBack(app, BAD, 1);
});

test('after three releases and three nights, each earlier release has one Revision, and a pin to it serves', async () => {
  const app = appNamed('nightly');
  const third = [image, '4'];
  for (const [index, release] of [GOOD, MENDED, third].entries())
    await app.sync('running', release, index + 1);
  for (const stop of [4, 6, 8]) {
    await app.sync('stopped', third, stop);
    await run('reconcile', app.name, '--wait');
    expect(await app.revisions()).toEqual(['1', '2', `${stop}`]);
    await app.sync('running', third, stop + 1);
  }
  await rollBack(app, third, 2);
});

test('the working Revision outlives a bad release that comes with the stop, and a pin to it serves', async () => {
  const app = appNamed('together', {}, { 'autoscaling.knative.dev/window': '10s' });
  await app.sync('running', GOOD, 1);
  await app.sync('stopped', BAD, 2);
  await run('reconcile', app.name, '--wait');
  expect([await app.revisions(), (await app.status()).phase]).toEqual([['1', '2'], 'stopped']);
  await rollBack(app, BAD, 1);
});
