import { expect, test } from 'vitest';
import { folder, kpark } from '../support/cli.js';
import { domainMapping, MIN_SCALE, service, stateFile, stream } from '../support/manifests.js';

const STOP = [{ name: 'web', state: 'stopped' }];
const onService = (key) =>
  service('web').replace('metadata:\n', `metadata:\n  annotations:\n    ${key}: "1"\n`);
const trigger = (subscriber) =>
  `apiVersion: eventing.knative.dev/v1\nkind: Trigger\nmetadata: {name: orders}\nspec:\n  subscriber:\n    ${subscriber}\n`;
const scheduled = (fields) => [
  { name: 'web', schedule: { start: '0 8 * * *', stop: '0 19 * * *' }, ...fields },
];
const SPELLED_OUT = 'name: app\n          readinessProbe: {successThreshold: 1, tcpSocket: {port: 0}}';
const REF = 'ref: {apiVersion: serving.knative.dev/v1, kind: Service, name: web}';

function validate(apps, rules = STOP, ...flags) {
  return kpark(['validate', ...flags], {
    cwd: folder({ 'apps.yaml': apps, 'kpark.yaml': stateFile(rules) }),
  });
}

test.each([
  [
    'apps.yaml:9:9 max-scale-zero',
    service('web', { annotations: { 'autoscaling.knative.dev/maxScale': '0' } }),
  ],
  ['apps.yaml:5:5 autoscaling-on-service', onService(MIN_SCALE)],
  ['apps.yaml:9:9 unquoted-annotation', service('web', { annotations: { [MIN_SCALE]: 1 } })],
  [
    'apps.yaml:6:5 obsolete-visibility',
    service('web', { labels: { 'serving.knative.dev/visibility': 'cluster-local' } }),
  ],
  ['apps.yaml:1:1 obsolete-api', service('web').replace('knative.dev/v1', 'knative.dev/v1beta1')],
  ['apps.yaml:5:5 committed-creator', onService('serving.knative.dev/creator')],
  [
    'apps.yaml:5:3 scale-to-zero-disabled',
    stream(
      'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: config-autoscaler}\ndata:\n  enable-scale-to-zero: "false"\n',
      service('web'),
    ),
  ],
  [
    'kpark.yaml:10:5 shadowed-stop',
    service('web'),
    [
      { name: '*', state: 'stopped' },
      { name: 'web', state: 'running' },
    ],
  ],
  ['apps.yaml:6:5 sink-wakes-app', stream(trigger(REF), service('web'))],
  [
    'apps.yaml:6:5 sink-wakes-app',
    stream(trigger('uri: http://web.shop.svc.cluster.local'), service('web', { namespace: 'shop' })),
  ],
  [
    'apps.yaml:6:5 sink-wakes-app',
    stream(trigger('uri: http://web.shop/events'), service('web', { namespace: 'shop' })),
  ],
  ['apps.yaml:6:5 sink-wakes-app', stream(trigger(REF), service('web')), scheduled({ state: 'running' })],
  ['apps.yaml:11:1 duplicate-service', stream(service('web'), service('web'))],
])('warns: %s', (expected, apps, rules) => {
  const { status, stdout } = validate(apps, rules, '-o', 'json');
  const found = JSON.parse(stdout).diagnostics.map(
    ({ file, line, column, code }) => `${file}:${line}:${column} ${code}`,
  );
  expect([status, found]).toEqual([0, [expected]]);
});

test.each([
  ['domain-mapping', stream(domainMapping('a.org', 'web'), service('web')), { state: 'running' }],
  [
    'scale-on-named-template',
    service('web', { templateName: 'web-a' }).replace('- image', `- ${SPELLED_OUT}\n          image`),
    { state: 'stopped', scale: { max: 2 } },
  ],
])('fails on what only a tick will bring: %s', (code, apps, rule) => {
  const { status, stdout } = validate(apps, scheduled(rule), '-o', 'json');
  expect([status, JSON.parse(stdout).diagnostics]).toMatchObject([2, [{ code, severity: 'error' }]]);
});

test('a sink that is running is no cause for a warning', () => {
  expect(validate(stream(trigger(REF), service('web')), [], '--strict')).toEqual({
    status: 0,
    stdout: 'Valid.\n',
    stderr: '',
  });
});

test('--strict exits 1 on a warning', () => {
  expect(validate(onService(MIN_SCALE), STOP, '--strict')).toMatchObject({
    status: 1,
    stdout: 'Valid, with 1 warning.\n',
  });
});

test('an error exits 2, and is in the JSON too', () => {
  const { status, stdout } = validate(service('web'), [{ name: 'web', state: 'off' }], '-o', 'json');
  expect(status).toBe(2);
  expect(JSON.parse(stdout).diagnostics).toMatchObject([{ severity: 'error', code: 'bad-state', line: 9 }]);
});
