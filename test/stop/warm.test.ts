import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { stateFile } from '../support/manifests.js';
import { model, refusal, repository } from '../support/orders.js';

const WEB = stringify({
  apiVersion: 'serving.knative.dev/v1',
  kind: 'Service',
  metadata: { name: 'web' },
  spec: {
    template: {
      metadata: { annotations: { 'autoscaling.knative.dev/min-scale': '5' } },
      spec: { containers: [{ image: 'web' }] },
    },
  },
});
const RELEASE = stringify({
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  metadata: { name: 'web' },
  spec: { chartRef: { kind: 'OCIRepository', name: 'web' } },
});
const OPEN = { state: 'stopped', wake: 'anyone' };
const withRules = (...rules) => repository(WEB, stateFile(rules));

test.each([
  ['a Service', WEB, 2, 'It keeps 2 warm pods'],
  ['a model, which has one pod by default', model('web'), 1, 'It keeps 1 warm pod,'],
])('--warm 2 for %s', (_, manifest, warm, line) => {
  const { apps, printed } = repository(manifest).run('stop web --wake anyone --warm 2');
  expect(apps).toMatchObject([{ ...OPEN, warm }]);
  expect(printed).toContain(line);
});

test("an app's own warm beats a pattern's, though it is 0", () => {
  const repo = withRules({ name: '*', ...OPEN, warm: 2 });
  expect(repo.run('stop web --warm 0').apps).toMatchObject([{ ...OPEN, warm: undefined }]);
});

test('an app that a pattern leaves running is not in the way of its --warm', () => {
  const repo = withRules({ name: 'web', state: 'running', reason: 'Always on' });
  expect(repo.run('stop --all --wake anyone --warm 1').apps).toMatchObject([{ state: 'running' }]);
});

test("a timed command's warm ends with it", () => {
  const repo = withRules({ name: 'web', ...OPEN, warm: 1 });
  expect(repo.run('stop web --warm 3 --for 2h').apps[0].warm).toBe(3);
  expect(repo.run('stop web --warm 0 --for 1h').apps[0].warm).toBeUndefined();
  repo.tick('2027-01-04T13:30:00Z');
  expect(repo.apps()[0].warm).toBe(3);
  repo.tick('2027-01-04T14:30:00Z');
  expect(repo.apps()[0].warm).toBe(1);
});

test.each([
  ['web', 'stop web --wake never'],
  ['web', 'stop web --wake never --for 1h'],
  ['*', 'stop web --wake never'],
  ['*', 'stop --all --wake never'],
])('the warm of the rule for %s is not in the way of "%s"', (name, order) => {
  const repo = withRules({ name, ...OPEN, warm: 1 });
  repo.run(order);
  expect(repo.apps()).toMatchObject([{ wake: 'never', warm: undefined }]);
});

test.each([
  [WEB, 'stop web --warm 1', 'bad-state'],
  [WEB, 'stop web --warm 1 --for 1h', 'bad-state'],
  [WEB, 'stop --all --warm 1', 'bad-state'],
  [WEB, 'stop web --wake never --warm 1', 'bad-state'],
  [WEB, 'stop web --wake anyone --warm 1.5', 'bad-usage'],
  [RELEASE, 'stop web --wake anyone --warm 1', 'bad-state'],
])('a warm that would do nothing is refused: %#', (manifest, order, code) => {
  expect(refusal(() => repository(manifest).run(order))).toBe(code);
});

test('so is one for an app that a stronger rule has closed, and one in a rule of a running app', () => {
  const closed = withRules({ name: '*', ...OPEN }, { name: 'web', wake: 'never' });
  expect(refusal(() => closed.run('stop web --warm 1 --for 1h'))).toBe('bad-usage');
  expect(refusal(() => withRules({ name: 'web', warm: 1 }).apps())).toBe('bad-state');
});
