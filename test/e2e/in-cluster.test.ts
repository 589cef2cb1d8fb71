import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { builders, restoring, STOPPED } from '../cluster/objects.js';
import { bin, folder, kpark } from '../support/cli.js';
import { startApiServer } from './support/api-server.js';
import { findKind, output, readObjects, run, shipped } from './support/hosts.js';

let server: Awaited<ReturnType<typeof startApiServer>>;
beforeAll(async () => {
  server = await startApiServer();
});
afterAll(() => server?.stop());

const SOON = { timeout: 60_000, interval: 200 };

const kubectl = (args, input = '') =>
  run('kubectl', [`--kubeconfig=${server.kubeconfig}`, ...args], { input });

/** Applies manifests, with no warning from the server, and returns them as it stored them. */
function apply(args, input = '') {
  const result = kubectl(['apply', '--output=json', '--warnings-as-errors', ...args], input);
  return JSON.parse(output(result)).items;
}

function createRestrictedNamespace(name) {
  const labels = Object.fromEntries(
    ['enforce', 'warn'].map((mode) => [`pod-security.kubernetes.io/${mode}`, 'restricted']),
  );
  return server.request('POST', '/api/v1/namespaces', { metadata: { name, labels } });
}

const serving = (namespace, plural) => `/apis/serving.knative.dev/v1/namespaces/${namespace}/${plural}`;

/** A stopped app. Revision 1 is stale, a start will route to 2, and 3 is the stop's own. */
async function createStoppedApp(namespace, name, stateName = 'shop') {
  const labels = { ...STOPPED, 'kpark.dev/managed-by': stateName };
  const template = restoring({ traffic: [{ revisionName: `${name}-2`, percent: 100 }] });
  const service = builders({ name, namespace }).service(3, { labels, template });
  const { uid } = (await server.request('POST', serving(namespace, 'services'), service)).metadata;
  const { revision } = builders({ name, namespace, uid });
  for (const object of [revision(3, { routing: 'active' }), revision(2), revision(1)]) {
    await server.request('POST', serving(namespace, 'revisions'), object);
  }
}

async function revisionsIn(namespace) {
  const { items } = await server.request('GET', serving(namespace, 'revisions'));
  return items.map(
    ({ metadata }) => metadata.name + (metadata.annotations?.['serving.knative.dev/no-gc'] ? ' no-gc' : ''),
  );
}

/** Does the kubelet's part: the container's arguments, with its variables, and its account's token. */
async function containerOf({ metadata: { namespace }, spec }) {
  const { containers, serviceAccountName } = spec.template.spec;
  const [{ args, env = [] }] = containers;
  const variable = env.find(({ valueFrom }) => valueFrom.fieldRef.fieldPath === 'metadata.namespace');
  const token = await server.tokenFor(namespace, serviceAccountName);
  return {
    // A pod has its ports to itself, and this process doesn't.
    args: args.map((arg) =>
      arg.replace(`$(${variable?.name})`, namespace).replace(/^--listen=.*/, '--listen=127.0.0.1:0'),
    ),
    env: { KUBECONFIG: server.writeKubeconfig({ user: { token } }) },
  };
}

async function start(workload) {
  const { args, env } = await containerOf(workload);
  const child = spawn(process.execPath, [bin, ...args], { env });
  onTestFinished(() => child.kill('SIGKILL'));
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  const ended = once(child, 'close').then(([status]) => ({ status, stderr }));
  return {
    ended,
    port: () => /on port (\d+)/.exec(stderr)[1],
    terminate: () => child.kill('SIGTERM') && ended,
  };
}

function admitPodOf({ metadata: { namespace }, spec }) {
  const pod = { metadata: { name: 'probe' }, spec: spec.template.spec };
  return server.request('POST', `/api/v1/namespaces/${namespace}/pods?dryRun=All`, pod);
}

function installReconciler(form, namespace) {
  const path = folder({
    'kustomization.yaml': JSON.stringify({ namespace, resources: [`reconciler/${form}`] }),
  });
  cpSync(shipped('reconciler'), join(path, 'reconciler'), { recursive: true });
  return findKind(apply(['--kustomize', path]), 'Deployment');
}

const CLEAN_EXIT = { status: 0, stderr: expect.not.stringMatching(/warning|error/) };

describe('the reconciler', () => {
  test('in one namespace, tidies that one and can read no other', async () => {
    for (const namespace of ['team', 'other-team']) {
      await createRestrictedNamespace(namespace);
      await createStoppedApp(namespace, 'web');
    }
    const deployment = installReconciler('namespace', 'team');
    await admitPodOf(deployment);
    const reconciler = await start(deployment);

    await expect.poll(() => revisionsIn('team'), SOON).toEqual(['web-2 no-gc', 'web-3']);
    expect(await reconciler.terminate()).toEqual(CLEAN_EXIT);
    expect(await revisionsIn('other-team')).toEqual(['web-1', 'web-2', 'web-3']);
    expect(kpark(['reconcile', '--namespace=other-team'], await containerOf(deployment))).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/forbidden/i),
    });
  });

  test('cluster-wide, tidies any namespace, before and after it starts', async () => {
    for (const namespace of ['before', 'after']) await createRestrictedNamespace(namespace);
    await createStoppedApp('before', 'web');
    const deployment = installReconciler('cluster');
    await admitPodOf(deployment);
    const reconciler = await start(deployment);

    await expect.poll(() => revisionsIn('before'), SOON).toEqual(['web-2 no-gc', 'web-3']);
    await createStoppedApp('after', 'web');
    await expect.poll(() => revisionsIn('after'), SOON).toEqual(['web-2 no-gc', 'web-3']);
    const [{ args, ports, livenessProbe, readinessProbe }] = deployment.spec.template.spec.containers;
    for (const { httpGet } of [livenessProbe, readinessProbe]) {
      expect(args).toContain(`--listen=:${ports.find(({ name }) => name === httpGet.port).containerPort}`);
      expect((await fetch(`http://127.0.0.1:${reconciler.port()}${httpGet.path}`)).status).toBe(200);
    }
    expect(await reconciler.terminate()).toEqual(CLEAN_EXIT);

    delete deployment.spec.template.spec.securityContext;
    await expect(admitPodOf(deployment)).rejects.toThrow('violates PodSecurity');
  });

  test('has the same rights in a namespace as in a cluster, and none to write a Service', () => {
    const [cluster, namespace] = ['cluster', 'namespace'].map(
      (scope) => readObjects(shipped(`reconciler/${scope}/rbac.yaml`)).find(({ rules }) => rules).rules,
    );
    const writable = cluster.filter(({ verbs }) => verbs.some((verb) => !['list', 'watch'].includes(verb)));

    expect(namespace).toEqual(cluster);
    expect(writable.flatMap(({ resources }) => resources)).toEqual(['revisions']);
  });
});
