import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { render } from '../../src/render/library.js';
import { OPEN_STOP } from '../cluster/objects.js';
import { root } from '../support/cli.js';
import { healthOf, install } from './support/argocd-installation.js';
import { findKind } from './support/hosts.js';

describe('the component', () => {
  test('adds a sidecar that has its volumes, and not the /tmp of the repo server', () => {
    const { containers, volumes } = findKind(install(), 'Deployment').spec.template.spec;
    const mounted = containers[1].volumeMounts.map(({ name }) => name);

    expect(containers).toMatchObject([{ image: 'argocd' }, { securityContext: { runAsUser: 999 } }]);
    expect(volumes.map(({ name }) => name)).toEqual(expect.arrayContaining(mounted));
    expect(mounted).not.toContain('tmp');
  });

  test("leaves argocd-cm its name and Argo CD's other settings", () => {
    expect(findKind(install(), 'ConfigMap')).toMatchObject({
      metadata: { name: 'argocd-cm' },
      data: { url: 'https://argocd.example.com' },
    });
  });
});

describe("Argo CD's CLI, given the health check for a Knative Service", () => {
  const recorded = (name) =>
    findKind(JSON.parse(readFileSync(join(root, `fixtures/clusters/${name}.json`), 'utf8')).items, 'Service');

  test.each([
    ['running', 'Healthy', 'Running'],
    ['running-idle', 'Healthy', 'Running'],
    ['stopped', 'Healthy', 'Stopped'],
    // Later waves needn't wait for the reconciler to remove these pods.
    ['stop-old-pods-remain', 'Healthy', 'Stopped'],
    ['stop-not-yet-observed', 'Progressing', 'Stopping: Waiting for Knative to see the latest change'],
    ['start-not-yet-observed', 'Progressing', 'Waiting for Knative to see the latest change'],
    ['stop-gradual-rollout', 'Progressing', 'Stopping: RolloutInProgress'],
    ['stop-fell-back', 'Progressing', 'Stopping: Waiting for the Service to be ready'],
    ['ready-but-behind', 'Progressing', 'Waiting for Revision quick-00003'],
  ])('finds %s %s', (name, status, message) => {
    expect(healthOf(recorded(name))).toEqual([status, expect.stringMatching(`^${message}`)]);
  });

  test('finds an open stop Healthy, and says that it wakes', () => {
    const service = recorded('running-idle');
    service.spec.template.metadata = { annotations: OPEN_STOP };
    expect(healthOf(service)).toEqual(['Healthy', 'No warm pods: a request wakes it']);
  });

  test.each([
    ['state: stopped, wake: anyone, warm: 1', 'Stopped, with 1 warm pod'],
    ['state: stopped, wake: anyone, warm: 2', 'Stopped, with 2 warm pods'],
    ['state: running, scale: {min: 2}', 'Running'],
  ])('says of a Service rendered with "%s": %s', (rule, message) => {
    const service = recorded('running');
    service.spec.template.metadata = { annotations: { 'autoscaling.knative.dev/min-scale': '4' } };
    const state = `{apiVersion: kpark.dev/v1, kind: DesiredState, spec: {apps: [{name: "*", ${rule}}]}}`;
    const { files } = render([{ path: 'app.json', text: JSON.stringify(service) }], {
      path: 'kpark.yaml',
      text: state,
    });

    expect(healthOf(JSON.parse(files[0].text))).toEqual(['Healthy', message]);
  });

  test('finds a Service with no status yet Progressing', () => {
    expect(healthOf({ ...recorded('running'), status: undefined })[0]).toBe('Progressing');
  });

  test('finds a failed Service Degraded, until a newer generation is on its way', () => {
    const service = recorded('stopped');
    service.status.conditions = [
      { type: 'Ready', status: 'False', reason: 'RevisionMissing', message: 'Gone' },
    ];
    expect(healthOf(service)).toEqual(['Degraded', 'RevisionMissing: Gone']);

    service.metadata.generation++;
    expect(healthOf(service)[0]).toBe('Progressing');
  });
});

test.each([
  ['KafkaSource', { consumers: 0 }],
  ['PingSource', { schedule: '0 0 30 2 *' }],
])('Argo CD has no health check for a %s, so a paused one holds up no wave', (kind, spec) => {
  const sender = { apiVersion: 'sources.knative.dev/v1', kind, metadata: { name: 'orders' }, spec };

  expect(healthOf(sender)).toContain('Health script is not configured');
});
