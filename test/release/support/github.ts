// Stands in for GitHub's runner and servers, and for an npm registry.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { folder } from '../../support/cli.js';

/** Runs a shell step. `values` has the value of each expression in its variables. */
export async function runStep(step, { cwd, env, values = {} }) {
  const evaluate = (value) =>
    value.replace(/\$\{\{ (.*?) \}\}/g, (_, expression) => {
      if (!(expression in values)) throw new Error(`The test gives no value for ${expression}`);
      return values[expression];
    });
  const own = Object.entries(step.env ?? {}).map(([name, value]) => [name, evaluate(value)]);
  const child = spawn('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], {
    cwd,
    env: { PATH: process.env.PATH, HOME: folder(), ...Object.fromEntries(own), ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status, stdout, stderr };
}

/** Takes releases from `gh` and packages from `npm`, and serves the files of `assets` as a release's. */
export async function startServers(assets = {}) {
  const [release, packages] = [{}, {}];

  function answer(method, { pathname, searchParams }, body) {
    if (pathname === '/identity') return JSON.stringify({ value: 'workflow-identity' });
    if (pathname.startsWith('/-/npm/v1/oidc/token/exchange/'))
      return JSON.stringify({ token: 'short-lived' });
    if (method === 'PUT') packages[decodeURIComponent(pathname.slice(1))] = JSON.parse(body);
    else if (pathname === '/upload') assets[`${release.downloads}/${searchParams.get('name')}`] = body;
    else if (method === 'POST' || method === 'PATCH') Object.assign(release, JSON.parse(body));
    else return assets[pathname];
    const repository = /^\/repos(\/.*)\/releases$/.exec(pathname)?.[1];
    if (repository) release.downloads = `${repository}/releases/download/${release.tag_name}`;
    return JSON.stringify({ url: `${url}/release`, upload_url: `${url}/upload{?name,label}` });
  }

  async function listen(...address) {
    const server = createServer(async (request, response) => {
      const body = answer(request.method, new URL(request.url, url), await buffer(request));
      response.writeHead(body ? 200 : 404).end(body ?? '{}');
    });
    await once(server.listen(...address), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return server.address();
  }

  const url = `http://127.0.0.1:${(await listen(0, '127.0.0.1')).port}`;
  // gh sends all its requests to this socket, whatever their host.
  const socket = await listen(join(folder(), 'socket'));
  const env = {
    GITHUB_SERVER_URL: url,
    GH_CONFIG_DIR: folder({ 'config.yml': `version: "1"\nhttp_unix_socket: ${socket}\n` }),
    GH_NO_UPDATE_NOTIFIER: '1',
    GH_TELEMETRY: 'false',
    NPM_CONFIG_REGISTRY: `${url}/`,
  };
  // What GitHub gives a job with `id-token: write`.
  const identity = {
    GITHUB_ACTIONS: 'true',
    ACTIONS_ID_TOKEN_REQUEST_URL: `${url}/identity`,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'job-token',
  };
  return { url, env, identity, assets, release, packages };
}
