// A Git repository that Flux's own controllers deploy, in a namespace of its own.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, vi } from 'vitest';
import { commitAll, userEnvironment } from '../e2e/support/hosts.js';
import { folder, writeTree } from '../support/cli.js';
import { blockOf } from '../support/pages.js';
import { kubectl } from './cluster.js';

// Each of these tests goes through several of Flux's upgrades.
vi.setConfig({ testTimeout: 20 * 60_000 });

export function setting(name) {
  if (!process.env[name]) throw new Error(`Set ${name}: see docs/development/tested.md.`);
  return process.env[name];
}

/** Flux and Helm look only every few seconds, so this does too. */
export const inTime = (check) => vi.waitFor(check, { timeout: 180_000, interval: 2_000 });

/** A user's shell in a folder with these files. Commands say `shop`, and get a new namespace. */
export async function userShell(files) {
  const namespace = `kpark-live-${randomUUID().slice(0, 8)}`;
  const home = folder({ kubeconfig: await kubectl(['config', 'view', '--minify', '--flatten', '--raw']) });
  const cwd = folder(files);
  const env = {
    ...process.env,
    PATH: userEnvironment(home).PATH,
    KUBECONFIG: join(home, 'kubeconfig'),
    FLUX_SYSTEM_NAMESPACE: namespace,
    HELM_DATA_HOME: home,
    XDG_STATE_HOME: home,
  };

  /** Resolves to the exit status and the output. */
  async function attempt(commands, input = '') {
    const ours = commands.replace(/--namespace (?:shop|flux-system)/g, `--namespace ${namespace}`);
    const running = promisify(execFile)('bash', ['-e', '-o', 'pipefail', '-c', ours], { cwd, env });
    running.child.stdin.end(input);
    const { code = 0, stdout, stderr } = await running.catch((failure) => failure);
    return { status: code, stdout, stderr };
  }

  async function shell(commands, input = '') {
    const { status, stdout, stderr } = await attempt(commands, input);
    expect(status, `${commands}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  }

  await shell(`kubectl create namespace ${namespace}; kubectl config set-context --current --namespace shop`);
  onTestFinished(() => kubectl(['delete', 'namespace', namespace, '--wait=false']));
  return {
    namespace,
    cwd,
    attempt,
    shell,
    write: (more) => writeTree(cwd, more),
    follow: (page, text) => shell(blockOf(`docs/${page}.md`, text)),
    get: async (what) => JSON.parse(await shell(`kubectl get ${what} -o json`)),
    apply: (object) => shell('kubectl apply -f -', JSON.stringify(object)),
  };
}

export async function fluxRepository(files) {
  const url = setting('KPARK_LIVE_GIT_URL');
  const user = await userShell(files);
  const { namespace: branch, cwd, shell, attempt, apply } = user;
  const upload = () => shell(`git push --quiet '${url}' HEAD:refs/heads/${branch}`);

  commitAll(cwd);
  await upload();
  onTestFinished(() => attempt(`git push --quiet --delete '${url}' ${branch}`));
  await apply({
    apiVersion: 'source.toolkit.fluxcd.io/v1',
    kind: 'GitRepository',
    metadata: { name: 'flux-system' },
    spec: { interval: '1h', url, ref: { branch } },
  });

  /** Renders, commits and pushes. Flux doesn't know of it yet. */
  async function push() {
    await shell('kpark render apps/shop --namespace shop --out-dir rendered/apps/shop');
    commitAll(cwd);
    await upload();
  }

  /** Gives the exit status of `kpark status --state`, its apps, and the codes of what it found. */
  async function status(flags = '') {
    const { status, stdout, stderr } = await attempt(
      `kpark status --state apps/shop/kpark.yaml -o json ${flags}`,
    );
    const codes = [...stderr.matchAll(/(?:error|warning)\[([a-z-]+)\]/g)].map(([, code]) => code);
    return { status, apps: JSON.parse(stdout).apps, codes };
  }

  return {
    ...user,
    upload,
    push,
    status,
    fetch: () => shell('flux reconcile source git flux-system'),
    /** Returns once Flux has applied the commit. */
    async sync() {
      await push();
      await shell('flux reconcile kustomization shop --with-source');
    },
    addKustomization: (name, spec) =>
      apply({
        apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
        kind: 'Kustomization',
        metadata: { name },
        spec: {
          interval: '1h',
          sourceRef: { kind: 'GitRepository', name: 'flux-system' },
          path: './rendered/apps/shop',
          prune: true,
          ...spec,
          targetNamespace: user.namespace,
        },
      }),
  };
}
