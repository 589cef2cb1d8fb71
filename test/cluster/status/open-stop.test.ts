import { expect, test } from 'vitest';
import { fleetOf } from '../../../src/cluster/fleet/fleet.js';
import { planRevisions } from '../../../src/cluster/revisions/fates.js';
import { reportOnService } from '../../../src/cluster/status/report.js';
import { parseState } from '../../../src/state/file/parse.js';
import { stateFile } from '../../support/manifests.js';
import { builders, keep, OPEN_STOP, running, STOPPED, STOPPED_BY, WARM_STOP } from '../objects.js';

const { service, revision, pod, mapping } = builders();
const MIN_SCALE = 'autoscaling.knative.dev/min-scale';
const OURS = { 'kpark.dev/managed-by': 'shop' };

function statusOf(annotations, { labels = OURS, more = [], rule } = {}) {
  const items = [
    service(2, { labels, template: { annotations } }),
    revision(2, { routing: 'active' }),
    ...more,
  ];
  const state = rule && parseState({ path: 'kpark.yaml', text: stateFile([{ name: 'web', ...rule }]) });
  return reportOnService(fleetOf({ items }).apps[0], state).status;
}

test.each([
  ['no pod', OPEN_STOP, [mapping('shop.example.com')], 'stopped', 'no-pods'],
  ['a pod', OPEN_STOP, [pod(2)], 'running', 'ready'],
  ["a HelmRelease's patch", { [MIN_SCALE]: '0', 'kpark.dev/stopped-with': 'shop' }, [], 'stopped', 'no-pods'],
])('the status with %s', (_, annotations, more, phase, reason) => {
  expect(statusOf(annotations, { more })).toMatchObject({
    desired: 'stopped',
    wake: 'anyone',
    phase,
    reason,
  });
});

test.each([
  [OPEN_STOP, OURS, { state: 'stopped', wake: 'anyone', domainMappings: 'drop' }, true],
  [OPEN_STOP, OURS, { state: 'stopped' }, false],
  [OPEN_STOP, OURS, { state: 'running' }, false],
  [{ ...OPEN_STOP, [MIN_SCALE]: '1' }, OURS, { state: 'stopped', wake: 'anyone' }, false],
  [STOPPED_BY.kpark, { ...OURS, ...STOPPED }, { state: 'stopped', wake: 'anyone' }, false],
])('whether the wish has arrived: %#', (annotations, labels, rule, applied) => {
  expect(statusOf(annotations, { labels, rule, more: [mapping('shop.example.com')] }).applied).toBe(applied);
});

test('reconcile takes the app for a running one, and a night for no new release', () => {
  const made = [
    ['a', false],
    ['b', true],
    ['c', false],
    ['c', true],
    ['c', false],
    ['c', true],
  ];
  const revisions = made.map(([image, byNight], index) =>
    revision(index + 1, {
      routing: index === 5 ? 'active' : 'reserve',
      annotations: byNight ? OPEN_STOP : { [MIN_SCALE]: '2' },
      spec: running(image),
    }),
  );
  const keptWith = (labels) =>
    planRevisions({
      items: [service(6, { labels, template: { annotations: OPEN_STOP } }), ...revisions, pod(5)],
    })
      .filter(({ action }) => action === 'keep')
      .map(({ name }) => name);
  expect(keptWith({})).toHaveLength(6);
  expect(keptWith(keep(2))).toEqual(['web-1', 'web-2', 'web-6']);
});

const WARM_RULE = { state: 'stopped', wake: 'anyone', warm: 2 };

test.each([
  [1, 'stopped', 'warm-pods'],
  [2, 'stopped', 'warm-pods'],
  [3, 'running', 'ready'],
])('with "warm: 2" and %i pods', (length, phase, reason) => {
  const more = Array.from({ length }, (_, id) => pod(2, { id }));
  expect(statusOf(WARM_STOP, { more, rule: WARM_RULE })).toMatchObject({
    phase,
    reason,
    warm: 2,
    applied: true,
  });
});

test.each([1, 0])('"warm: %i" has not arrived while the Service keeps 2', (warm) => {
  expect(statusOf(WARM_STOP, { rule: { ...WARM_RULE, warm } }).applied).toBe(false);
});
