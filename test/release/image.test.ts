import { cpSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { version } from '../../scripts/bundle.js';
import { eventually } from '../cluster/running.js';
import { startApiServer } from '../e2e/support/api-server.js';
import { createNamespace } from '../e2e/support/apps.js';
import { freePort, logged, startArgoCd } from '../e2e/support/argocd-servers.js';
import {
  checkOut,
  commitAll,
  findKind,
  git,
  output,
  readObjects,
  replaceIn,
  run,
  shipped,
  statesOf,
} from '../e2e/support/hosts.js';
import { root } from '../support/cli.js';
import { documentsOf, service, stateFile } from '../support/manifests.js';
import { openStore, startContainer, volume } from './support/image.js';

let store: ReturnType<typeof openStore>;
let image: ReturnType<typeof store.build>;
beforeAll(() => {
  store = openStore();
  image = store.build(shipped('Dockerfile'), root, 'kpark');
});
afterAll(() => store?.remove());

/** Its own user, and one such as OpenShift picks. */
const USERS = ['999:999', '1000680000:0'];
const STOP_WEB = stateFile([{ name: 'web', state: 'stopped' }]);

test('it runs as user 999, with Node.js 24, Helm 4 and this kpark, and can write nothing', async () => {
  const command = [
    'sh',
    '-c',
    'id -u; node --version; helm version --short; kpark --version; touch /tmp/file',
  ];
  const { stdout, stderr } = await startContainer(image, { command }).ended;

  expect(stdout.split('\n')).toEqual([
    '999',
    expect.stringMatching(/^v24\./),
    expect.stringMatching(/^v4\./),
    version,
    '',
  ]);
  expect(stderr).toContain('Read-only file system');
});

test('with no arguments, it is a KRM function', async () => {
  const [[functionConfig], items] = [STOP_WEB, service('web')].map(documentsOf);
  const input = JSON.stringify({
    apiVersion: 'config.kubernetes.io/v1',
    kind: 'ResourceList',
    functionConfig,
    items,
  });
  const [answer] = documentsOf(output(await startContainer(image, {}, { input }).ended));

  expect(statesOf(answer.items)).toEqual({ web: 'stopped' });
});

test.each(USERS)("as Argo CD's sidecar and user %s, it renders a kustomization and a chart", async (user) => {
  const [, sidecar] = readObjects(shipped('argocd/repo-server-patch.yaml'))[0].spec.template.spec.containers;
  // Argo CD's init container copies its program into this volume.
  const programs = volume();
  const program = realpathSync(output(run('sh', ['-c', 'command -v argocd'])).trim());
  cpSync(program, join(programs, 'argocd-cmp-server'));
  const argocd = await startArgoCd((plugins) => {
    output(run('chmod', ['777', plugins]));
    const { child } = startContainer(image, sidecar, { user, volumes: { 'var-files': programs, plugins } });
    return logged(child, 'serving on');
  });
  onTestFinished(argocd.stop);

  const repository = volume({
    'base/web.yaml': service('web'),
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    'overlay/kustomization.yaml': 'resources: [../base]\n',
    'overlay/kpark.yaml': STOP_WEB,
    'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'chart/templates/web.yaml': service('NAME').replace('NAME', '{{ lower "WEB" }}'),
    'chart/kpark.yaml': STOP_WEB,
  });
  const [, application] = readObjects(shipped('argocd/example/applications.yaml'));
  application.spec.source.repoURL = `file://${commitAll(repository)}`;
  for (const path of ['overlay', 'chart']) {
    application.spec.source.path = path;
    expect(statesOf(await argocd.manifests(application)), path).toEqual({ web: 'stopped' });
  }
});

describe('on a real API server', () => {
  let server: Awaited<ReturnType<typeof startApiServer>>;
  beforeAll(async () => {
    server = await startApiServer();
  });
  afterAll(() => server?.stop());

  test.each(USERS)("as user %s, it reconciles by the release's install.yaml", async (user) => {
    const apply = ['apply', '--warnings-as-errors', '--output=json', '--filename=release/install.yaml'];
    const { items } = JSON.parse(
      output(run('kubectl', [`--kubeconfig=${server.kubeconfig}`, ...apply], { cwd: root })),
    );
    const { metadata, spec } = findKind(items, 'Deployment');
    const { containers, serviceAccountName } = spec.template.spec;
    const account = volume({
      token: await server.tokenFor(metadata.namespace, serviceAccountName),
      namespace: metadata.namespace,
      'ca.crt': readFileSync(server.caFile),
    });
    const container = {
      // A pod has its ports to itself, and this container doesn't.
      args: containers[0].args.map((arg) => arg.replace(/^--listen=.*/, '--listen=127.0.0.1:0')),
      env: [
        { name: 'KUBERNETES_SERVICE_HOST', value: '127.0.0.1' },
        { name: 'KUBERNETES_SERVICE_PORT', value: new URL(server.url).port },
      ],
      volumeMounts: [
        { name: 'account', mountPath: '/var/run/secrets/kubernetes.io/serviceaccount', readOnly: true },
      ],
    };
    const cluster = await createNamespace(server);
    await cluster.deploy('web');
    const reconciler = startContainer(image, container, { user, volumes: { account } });

    await eventually(async () =>
      expect(await cluster.revisionNames(), reconciler.printed.stderr).toEqual(['web-2']),
    );
    // As the container's first process, it gets no signal that it doesn't handle.
    expect(await reconciler.stop('SIGTERM')).toMatchObject({
      status: 0,
      stderr: expect.not.stringMatching(/warning|error/),
    });
  });
});

describe('the tick CronJob', () => {
  let forge: typeof image;
  beforeAll(() => {
    const context = join(import.meta.dirname, 'support');
    forge = store.build(join(context, 'git-server.Dockerfile'), context, 'git-server');
  });

  /** Serves a repository over ssh. Resolves to its URL, and the Secret with which to push to it. */
  async function serveOverSsh(repository) {
    const port = await freePort();
    output(run('chown', ['-R', forge.config.User, repository]));
    const container = {
      args: ['-p', String(port)],
      volumeMounts: [{ name: 'repository', mountPath: '/srv' }],
    };
    await logged(startContainer(forge, container, { volumes: { repository } }).child, 'Server listening');
    const key = (name) => readFileSync(join(forge.files, 'home/git', name), 'utf8');
    const secret = volume({
      identity: key('client'),
      known_hosts: `[127.0.0.1]:${port} ${key('server.pub')}`,
    });
    return { url: `ssh://git@127.0.0.1:${port}/srv`, secret };
  }

  test.each(USERS)('as user %s, pushes a stop that is due over ssh', async (user) => {
    const [source, remote] = [checkOut('schedule'), volume()];
    // A schedule that has stopped the app at any time that this test may run.
    replaceIn(join(source, 'apps/previews/kpark.yaml'), '0 8 * * 1-5', '0 0 29 2 *');
    replaceIn(join(source, 'apps/previews/kpark.yaml'), '0 19 * * 1-5', '* * * * *');
    git(commitAll(source), 'clone', '--quiet', '--bare', '--no-hardlinks', '.', remote);
    const { url, secret } = await serveOverSsh(remote);
    const [container] = readObjects(shipped('jobs/cronjob.yaml'))[0].spec.jobTemplate.spec.template.spec
      .containers;
    container.env.find(({ name }) => name === 'KPARK_REPOSITORY').value = url;

    output(await startContainer(image, container, { user, volumes: { git: secret } }).ended);
    const rendered = git(remote, '--git-dir=.', 'show', 'main:rendered/apps/previews/services.yaml');
    expect(statesOf(documentsOf(rendered))).toEqual({ 'pr-812': 'stopped' });
  });
});
