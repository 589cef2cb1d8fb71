// These tests need no autoscaler flag.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually } from '../cluster/running.js';
import { installedBy } from '../e2e/support/helm-release.js';
import { output } from '../e2e/support/hosts.js';
import { kpark } from '../support/cli.js';
import { get, image, kubectl, namespace, render, run } from './cluster.js';
import { answersFrom } from './gateway.js';

/** Knative doesn't look up images of this registry, so the Revision gets a pod that can't pull it. */
const BROKEN = 'dev.local/broken';
const OPEN_STOP = { state: 'stopped', wake: 'anyone' };

beforeAll(() => kubectl(['create', 'namespace', namespace]));
afterAll(() => kubectl(['delete', 'namespace', namespace, '--wait=false']));

const statusOf = async (name) => (await run('status', name)).apps[0];
const comesTo = (name, expected) =>
  eventually(async () => expect(await statusOf(name)).toMatchObject(expected));
const revisionsOf = async (name) =>
  (await get('revisions', '-l', `serving.knative.dev/service=${name}`)).items.map(({ metadata }) => [
    metadata.name,
    metadata.annotations['serving.knative.dev/no-gc'],
  ]);

function service(name, { release = 'v1', named = false, releaseImage = image } = {}) {
  const annotations = { 'autoscaling.knative.dev/min-scale': '2', 'autoscaling.knative.dev/window': '10s' };
  const revisionName = named ? `${name}-${release}` : undefined;
  return {
    apiVersion: 'serving.knative.dev/v1',
    kind: 'Service',
    metadata: { name },
    spec: {
      template: {
        metadata: { name: revisionName, annotations },
        spec: { containers: [{ image: releaseImage }] },
      },
      traffic: named ? [{ revisionName, percent: 100 }] : undefined,
    },
  };
}

test.each([
  ['plain', false, []],
  ['named', true, ['--server-side']],
])(
  'a %s app loses its pods, serves the public, holds a broken release back, and starts',
  async (name, named, flags) => {
    const good = service(name, { named });
    const domain = `${name}.${namespace}.example.org`;
    const mapping = {
      apiVersion: 'serving.knative.dev/v1beta1',
      kind: 'DomainMapping',
      metadata: { name: domain },
      spec: { ref: { apiVersion: 'serving.knative.dev/v1', kind: 'Service', name } },
    };
    async function sync(object, rule) {
      const rendered = render([object, mapping], { name, ...rule });
      await kubectl(['apply', ...flags, '-f', '-'], rendered.manifests);
      return rendered;
    }

    const running = await sync(good, { state: 'running' });
    await comesTo(name, { phase: 'running', pods: { ready: 2 } });
    const { url } = await statusOf(name);
    const publicHost = new URL(url).host;
    expect(publicHost).not.toContain('.svc.');
    const { spec } = await get('ksvc', name);

    const stopped = await sync(good, OPEN_STOP);
    await run('status', name, '--wait', '--state', stopped.stateFile);
    await comesTo(name, { desired: 'stopped', wake: 'anyone', phase: 'stopped', pods: { total: 0 }, url });
    const { latestRevision: asleep } = await statusOf(name);

    for (const host of [publicHost, domain]) await answersFrom(host, asleep);
    expect(await statusOf(name)).toMatchObject({ desired: 'stopped', phase: 'running' });

    await sync(service(name, { release: 'v2', named, releaseImage: BROKEN }), OPEN_STOP);
    await comesTo(name, { reason: 'image-pull', traffic: [{ revision: asleep, percent: 100 }] });
    await answersFrom(publicHost, asleep);

    const revisions = await revisionsOf(name);
    expect(revisions).toHaveLength(3);
    await run('reconcile', name);
    expect(await revisionsOf(name)).toEqual(revisions);

    const started = output(
      kpark(['render', '-', '-s', running.stateFile, '-n', namespace], { input: stopped.manifests }),
    );
    expect(started).toBe(running.manifests);
    await kubectl(['apply', ...flags, '-f', '-'], started);
    await comesTo(name, { desired: 'running', phase: 'running', pods: { ready: 2 } });
    expect((await get('ksvc', name)).spec).toEqual(spec);
  },
);

test("a HelmRelease's Services lose their pods, and serve the public", async () => {
  const release = { name: 'chart', values: { image, withHpa: false } };
  const names = ['chart-bare', 'chart-named'];
  const install = (rule) => kubectl(['apply', '--server-side', '-f', '-'], installedBy(release, rule));
  await install({ state: 'running' });
  await run('status', ...names, '--wait');
  await install(OPEN_STOP);
  await run('status', ...names, '--wait');
  await kubectl([
    'wait',
    '--for=delete',
    '--timeout=4m',
    'pods',
    '-l',
    `serving.knative.dev/service in (${names})`,
  ]);
  for (const name of names) {
    await comesTo(name, { desired: 'stopped', wake: 'anyone', phase: 'stopped' });
    const { url, latestRevision } = await statusOf(name);
    await answersFrom(new URL(url).host, latestRevision);
  }
});
