// Runs the commands of the on-call page as they stand there, on an app that has settings of the user's own.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { eventually } from '../cluster/running.js';
import { commitAll, git, userEnvironment } from '../e2e/support/hosts.js';
import { folder, writeTree } from '../support/cli.js';
import { stateFile } from '../support/manifests.js';
import { blockOf } from '../support/pages.js';
import { get, image, kubectl, namespace, run } from './cluster.js';

const PAGE = 'docs/on-call.md';
const BROKEN_IMAGE = 'dev.local/broken';

beforeAll(() => kubectl(['create', 'namespace', namespace]));
afterAll(() => kubectl(['delete', 'namespace', namespace, '--wait=false']));

const service = (name, { release = image, traffic = undefined, labels = {} } = {}) => ({
  apiVersion: 'serving.knative.dev/v1',
  kind: 'Service',
  metadata: { name, labels: { team: 'payments', ...labels } },
  spec: {
    template: {
      metadata: {
        annotations: { 'autoscaling.knative.dev/min-scale': '1', 'autoscaling.knative.dev/target': '5' },
      },
      spec: { timeoutSeconds: 45, containers: [{ image: release, env: [{ name: 'REGION', value: 'eu' }] }] },
    },
    traffic,
  },
});

const KUSTOMIZATION = {
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  metadata: { name: 'shop', namespace: 'flux-system' },
  spec: { targetNamespace: namespace, commonMetadata: { labels: { cluster: 'production' } } },
};

// The cluster need not have Flux, so its CLI builds from a file, and there is nothing to suspend.
const WITHOUT_FLUX = `flux() {
  if [ "$1" = build ]; then command flux "$@" --dry-run --kustomization-file flux.yaml; fi
}`;

const applyWith = (flags) => (command) => command.replace('kubectl apply', `kubectl apply ${flags}`);
const DEPLOY = 'kpark render apps/shop --namespace shop | kubectl apply --namespace shop -f -';

/** How each tool deploys on any other day, and the page's emergency stop for it. */
const TOOLS = {
  client: { deploy: DEPLOY, stop: () => blockOf(PAGE, DEPLOY) },
  server: {
    deploy: applyWith('--server-side --field-manager=deploy')(DEPLOY),
    stop: () => applyWith('--server-side --field-manager=deploy')(blockOf(PAGE, DEPLOY)),
  },
  flux: {
    deploy: `kpark render -R --namespace shop --out-dir rendered
      flux build kustomization shop --path rendered/apps/shop |
        kubectl apply --server-side --force-conflicts --field-manager=kustomize-controller -f -`,
    stop: () => blockOf(PAGE, 'flux suspend'),
  },
};

/** A repository with one app, which this tool has deployed. */
async function deployed(tool, story) {
  const name = `${story}-${tool}`;
  const home = folder({ kubeconfig: await kubectl(['config', 'view', '--minify', '--flatten', '--raw']) });
  const { PATH } = userEnvironment(home);
  const env = { ...process.env, PATH, KUBECONFIG: join(home, 'kubeconfig') };
  const cwd = folder({ 'flux.yaml': stringify(KUSTOMIZATION), 'apps/shop/kpark.yaml': stateFile([]) });
  const edit = (options) => writeTree(cwd, { 'apps/shop/app.yaml': stringify(service(name, options)) });

  /** Runs the page's commands on this app. Resolves to what they print, or rejects with it. */
  async function shell(commands) {
    const ours = commands
      .replaceAll('checkout', name)
      .replaceAll('--namespace shop', `--namespace ${namespace}`);
    const args = ['-e', '-o', 'pipefail', '-c', `${WITHOUT_FLUX}\n${ours}`];
    return (await promisify(execFile)('bash', args, { cwd, env })).stdout;
  }

  const follow = (text, before = '') => shell(`${before}\n${blockOf(PAGE, text)}`);
  const deploy = () => shell(TOOLS[tool].deploy);
  const status = async (...flags) => (await run('status', name, ...flags)).apps[0];

  async function settings() {
    const { metadata, spec } = await get('ksvc', name);
    return { labels: metadata.labels, annotations: metadata.annotations, spec };
  }

  async function stopNow() {
    await shell(TOOLS[tool].stop());
    await follow('kpark reconcile');
    expect(await status()).toMatchObject({ phase: 'stopped', wake: 'never', pods: { total: 0 } });
  }

  edit();
  commitAll(cwd);
  await deploy();
  await kubectl(['annotate', 'ksvc', name, 'example.com/ticket=set by hand']);
  await status('--wait');
  const before = await settings();

  async function expectAsBefore() {
    await follow('kpark.yaml --wait');
    expect(await status()).toMatchObject({ phase: 'running', pods: { ready: 1 } });
    expect(await settings()).toEqual(before);
  }

  return { name, cwd, edit, shell, follow, deploy, status, settings, stopNow, expectAsBefore };
}

describe.each(Object.keys(TOOLS))('deployed by %s, an emergency stop', (tool) => {
  test('goes when Git takes over again', async () => {
    const app = await deployed(tool, 'discard');
    await app.stopNow();
    expect(await app.shell(blockOf(PAGE, 'checkout --namespace shop\n'))).toMatch(/stopped +stopped/);

    git(app.cwd, 'restore', '.');
    await app.deploy();
    await app.expectAsBefore();
  });

  test('stays once it is committed, and goes with a later start', async () => {
    const app = await deployed(tool, 'commit');
    await app.stopNow();
    const stopped = await app.settings();

    await app.deploy();
    expect(await app.settings()).toEqual(stopped);
    await app.shell('kpark start checkout --path apps/shop');
    await app.deploy();
    await app.expectAsBefore();
  });
});

describe.each(['client', 'server'])('under %s-side apply', (tool) => {
  test("an app that won't stop says why", async () => {
    const app = await deployed(tool, 'stuck');

    await app.shell('kpark stop checkout --path apps/shop');
    expect(await app.follow('kpark doctor')).toContain('reason: wish-not-applied');
    await app.deploy();
    await eventually(async () => expect(await app.follow('kpark doctor')).toContain('reason: pods-remain'));
    await app.follow('kpark reconcile');
    expect(await app.status()).toMatchObject({ phase: 'stopped' });
  });

  test('labels that were set by hand outlast a deploy, until they are removed', async () => {
    const app = await deployed(tool, 'labelled');
    const labels = ['flyte.org/app-stopped=true', 'networking.knative.dev/visibility=cluster-local'];
    await kubectl(['label', 'ksvc', app.name, ...labels]);

    await app.deploy();
    expect(await app.status()).toMatchObject({ desired: 'stopped' });
    await app.follow('kubectl label');
    await app.expectAsBefore();
  });

  test('status tells of an app that is private by hand, until its manifest says so too', async () => {
    const app = await deployed(tool, 'private');
    const message = async () => (await app.status('--state', join(app.cwd, 'apps/shop/kpark.yaml'))).message;
    await kubectl(['label', 'ksvc', app.name, 'networking.knative.dev/visibility=cluster-local']);
    await app.deploy();
    expect(await message()).toContain('private only on the cluster');

    app.edit({ labels: { 'networking.knative.dev/visibility': 'cluster-local' } });
    await app.deploy();
    expect(await message()).not.toContain('private only on the cluster');
  });

  async function stoppedInBadRelease(story) {
    const app = await deployed(tool, story);
    app.edit({ release: BROKEN_IMAGE });
    const commit = git(commitAll(app.cwd), 'rev-parse', 'HEAD').trim();
    await app.deploy();
    await eventually(async () => expect((await app.status()).latestRevision).toBe(`${app.name}-00002`));
    await app.stopNow();
    return { ...app, commit };
  }

  test('a revert rolls a stopped app back', async () => {
    const app = await stoppedInBadRelease('revert');
    const identity = 'git config user.name test; git config user.email test@example.com';

    await app.follow('git revert', `${identity}; BAD_COMMIT=${app.commit}`);
    await app.deploy();
    await app.expectAsBefore();
  });

  test('so does a pin to the last Revision that worked', async () => {
    const app = await stoppedInBadRelease('pin');
    const { traffic } = parse(blockOf(PAGE, 'revisionName').replace('checkout', app.name)).spec;
    const revision = traffic[0].revisionName;
    expect((await app.status()).message).toContain(revision);

    app.edit({ release: BROKEN_IMAGE, traffic });
    await app.shell('kpark start checkout --path apps/shop');
    await app.deploy();
    await eventually(async () =>
      expect(await app.status()).toMatchObject({ traffic: [{ revision, percent: 100 }], pods: { ready: 1 } }),
    );
  });
});
