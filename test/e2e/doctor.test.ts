import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { eventually, runKpark } from '../cluster/running.js';
import { folder } from '../support/cli.js';
import { stateFile } from '../support/manifests.js';
import { startApiServer } from './support/api-server.js';
import { createNamespace } from './support/apps.js';
import { listen } from './support/forward-proxies.js';

const server = await startApiServer();
afterAll(server.stop);

/** `findings` has the checks that aren't ok, by name. */
async function doctor({ kubeconfig }, ...args) {
  const { status, stdout } = await runKpark(['doctor', '--kubeconfig', kubeconfig, '-o', 'json', ...args]);
  const findings = JSON.parse(stdout).checks.filter(({ result }) => result !== 'ok');
  for (const { fix } of findings) expect(fix).toBeTruthy();
  return { status, findings: Object.fromEntries(findings.map(({ name, result }) => [name, result])), stdout };
}

test("Knative's settings are read, and each finding has a fix", async () => {
  const cluster = await createNamespace(server);
  const configMap = (name, data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data });
  const autoscaler = await cluster.create(configMap('config-autoscaler', {}));
  await cluster.create(configMap('config-network', { 'rollout-duration': '60' }));
  const check = () => doctor(cluster, '-A', '--knative-namespace', cluster.namespace);

  const before = await check();
  expect([before.status, before.findings]).toEqual([
    1,
    { 'allow-zero-initial-scale': 'failed', 'rollout-duration': 'warning' },
  ]);
  await cluster.patch(autoscaler, { data: { 'allow-zero-initial-scale': 'true' } });
  const after = await check();
  expect([after.status, after.findings]).toEqual([0, { 'rollout-duration': 'warning' }]);
});

test('a restricted account learns which verbs it lacks', async () => {
  const cluster = await createNamespace(server);
  const read = ['list', 'watch'];
  const kubeconfig = await cluster.accountWith({ services: read, revisions: read, pods: read });
  const { status, findings, stdout } = await doctor({ kubeconfig });
  expect(status).toBe(1);
  expect(findings).toEqual({
    'allow-zero-initial-scale': 'unknown',
    'enable-scale-to-zero': 'unknown',
    'pod-autoscaler-class': 'unknown',
    'rollout-duration': 'unknown',
    seal: 'unknown',
    'access-revisions': 'failed',
    'access-domainmappings': 'warning',
  });
  expect(stdout).toContain('verbs: [delete, patch]');
  expect(stdout).toContain('not allowed to ask');
});

describe('the seal', () => {
  const ADMISSION = '/apis/admissionregistration.k8s.io/v1';
  const annotation = (key) =>
    `object.spec.template.?metadata.?annotations[?'autoscaling.knative.dev/${key}']`;

  async function sealCheck(cluster) {
    const { checks } = JSON.parse((await doctor(cluster)).stdout);
    return checks.find(({ name }) => name === 'seal');
  }

  /** Puts an admission rule on the Services of a new namespace. */
  async function namespaceWith(create) {
    const cluster = await createNamespace(server);
    const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': cluster.namespace } };
    const rules = [
      {
        apiGroups: ['serving.knative.dev'],
        apiVersions: ['v1'],
        operations: ['CREATE'],
        resources: ['services'],
      },
    ];
    await create({ name: cluster.namespace }, namespaceSelector, rules);
    return cluster;
  }

  test('is asked about by a dry run, which creates nothing', async () => {
    const cluster = await createNamespace(server);
    expect(await sealCheck(cluster)).toMatchObject({ result: 'ok' });
    expect((await server.request('GET', '/apis/serving.knative.dev/v1/services')).items).toEqual([]);
  });

  test.each([
    [
      'an infinite target',
      `${annotation('target')} != optional.of('Inf')`,
      'warning',
      /not with "wake: never".*no way/,
    ],
    ['a private app', '!has(object.metadata.labels)', 'failed', /a stop is refused, sealed or not: .*no way/],
    ['any Service', 'false', 'unknown', /even a running test Service.*no way/],
    [
      'an initial scale of zero',
      `${annotation('initial-scale')} != optional.of('0')`,
      'failed',
      /a stop is refused, sealed or not: .*initial-scale=0 not allowed/,
      'autoscaling.knative.dev/initial-scale=0 not allowed by cluster',
    ],
  ])(
    'is told apart from the rest where %s is refused',
    async (_, expression, result, pattern, message = 'no way') => {
      const cluster = await namespaceWith(async (metadata, namespaceSelector, resourceRules) => {
        await server.request('POST', `${ADMISSION}/validatingadmissionpolicies`, {
          metadata,
          spec: {
            matchConstraints: { namespaceSelector, resourceRules },
            validations: [{ expression, message, reason: 'Forbidden' }],
          },
        });
        await server.request('POST', `${ADMISSION}/validatingadmissionpolicybindings`, {
          metadata,
          spec: { policyName: metadata.name, validationActions: ['Deny'] },
        });
      });
      const expected = { result, message: expect.stringMatching(pattern) };
      await eventually(async () => expect(await sealCheck(cluster)).toMatchObject(expected));
    },
  );

  test('stays unknown while the webhook is down', async () => {
    const port = await listen(createServer((socket) => socket.destroy()));
    const cluster = await namespaceWith((metadata, namespaceSelector, rules) => {
      const webhook = { name: 'down.kpark.invalid', admissionReviewVersions: ['v1'], sideEffects: 'None' };
      const webhooks = [
        { ...webhook, clientConfig: { url: `https://127.0.0.1:${port}` }, namespaceSelector, rules },
      ];
      return server.request('POST', `${ADMISSION}/validatingwebhookconfigurations`, { metadata, webhooks });
    });
    const expected = {
      result: 'unknown',
      message: expect.stringMatching(/no verdict: .*failed calling webhook/),
    };
    await eventually(async () => expect(await sealCheck(cluster)).toMatchObject(expected));
  });
});

test.each([
  [30, undefined],
  [90, 'warning'],
])('with --state, a tick that has been due for %i minutes is %s', async (minutes, result) => {
  const until = new Date(Date.now() - minutes * 60_000).toISOString().replace(/\.\d+/, '');
  const rule = { name: 'web', state: 'stopped', override: { state: 'running', until } };
  const path = join(folder({ 'kpark.yaml': stateFile([rule]) }), 'kpark.yaml');
  const { findings, stdout } = await doctor(server, '--state', path);
  expect(findings.tick).toBe(result);
  expect(stdout).toMatch(result ? /kpark.yaml:8:\d+: a tick has been due since/ : /none is overdue/);
});

test('a cluster without Knative gets one clear message from each command', async () => {
  const bare = await startApiServer({ knative: false });
  onTestFinished(bare.stop);
  expect(await doctor(bare)).toMatchObject({ status: 1, findings: { knative: 'failed' } });
  for (const command of [['status'], ['status', '--watch'], ['reconcile', '--wait']]) {
    expect(await runKpark([...command, '--kubeconfig', bare.kubeconfig])).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/^error\[knative-missing\]: .*\n {2}fix: .*\n$/),
    });
  }
});

test('a server whose certificate is not trusted is refused', async () => {
  const kubeconfig = server.writeKubeconfig({ cluster: { 'certificate-authority': undefined } });
  const { status, stderr } = await runKpark(['doctor', '--kubeconfig', kubeconfig]);
  expect(status).toBe(2);
  expect(stderr).toMatch(/error\[cluster-unreachable\]: .*certificate/);
});
