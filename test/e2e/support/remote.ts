// A bare repository for jobs to push to, and the jobs' surroundings.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { delimiter, join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { folder, writeTree } from '../../support/cli.js';
import { documentsOf } from '../../support/manifests.js';
import { certify } from './certificates.js';
import { commitAll, git, shipped, statesOf, userEnvironment } from './hosts.js';

/** A job's machine: kpark and kpark-commit are installed, and Git knows nobody. */
export function jobEnvironment(more = {}) {
  const env = userEnvironment(folder());
  return { ...env, PATH: [shipped('jobs'), env.PATH].join(delimiter), GIT_CONFIG_NOSYSTEM: '1', ...more };
}

/** Runs a program while this process goes on, and so can serve it. */
export async function runJob(program, args, options) {
  const child = spawn(program, args, { cwd: folder(), stdio: ['ignore', 'pipe', 'pipe'], ...options });
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status, stdout, stderr };
}

/** Commits a folder, and makes a bare repository of it. */
export function remoteOf(work) {
  const top = folder();
  const path = join(top, 'deploy.git');
  git(commitAll(work), 'clone', '--quiet', '--bare', '.', path);
  const show = (file, branch = 'main') => git(path, 'show', `${branch}:${file}`);
  return {
    top,
    path,
    url: `file://${path}`,
    show,
    log: (format = '%s') => git(path, 'log', `--format=${format}`, 'main').trimEnd().split('\n'),
    /** The state of each app in the committed output. */
    states(branch = 'main') {
      const files = git(path, 'ls-tree', '-r', '--name-only', branch, 'rendered').match(/.*\.yaml$/gm);
      return statesOf(files.flatMap((file) => documentsOf(show(file, branch))));
    },
    /** Pushes a change, as a person would. */
    push(files, ...deleted) {
      git(work, 'pull', '--quiet', '--ff-only', path, 'main');
      writeTree(work, files);
      if (deleted.length > 0) git(work, 'rm', '--quiet', ...deleted);
      git(commitAll(work), 'push', '--quiet', path, 'main');
    },
  };
}

/** Serves requests on a port of this machine, or on a socket, until the test ends. */
export async function serve(handle, { socket = undefined, certificate = undefined } = {}) {
  const server = certificate ? createSecureServer(certificate, handle) : createServer(handle);
  server.listen(socket ? { path: socket } : { host: '127.0.0.1', port: 0 });
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return socket ?? `${certificate ? 'https' : 'http'}://127.0.0.1:${server.address().port}`;
}

/** A server's certificate from a private authority, and the variable by which GitLab's runner tells of that. */
export function privateAuthority() {
  const keys = folder();
  const issuer = certify(keys, 'authority');
  const certificate = certify(keys, 'server', { issuer, names: 'IP:127.0.0.1' });
  return { certificate, CI_SERVER_TLS_CA_FILE: issuer.file };
}

/** Serves a remote with Git's own server, as `deploy`, to those whose password is `token`. */
export function serveWithToken({ top }, token, options = {}) {
  const handle = async (request, response) => {
    const { authorization = '', ...headers } = request.headers;
    if (atob(authorization.replace('Basic ', '')).split(':')[1] !== token)
      return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();

    const [path, query = ''] = request.url.split('?');
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: top,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: headers['git-protocol'],
      REMOTE_USER: 'job',
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: query,
      CONTENT_TYPE: headers['content-type'],
      HTTP_CONTENT_ENCODING: headers['content-encoding'],
    };
    const backend = spawn('git', ['http-backend'], { env });
    backend.stdin.on('error', () => undefined).end(await buffer(request));
    const answer = await buffer(backend.stdout);
    const end = answer.indexOf('\r\n\r\n');
    const [, type] = /^Content-Type: (.*)/m.exec(answer.toString('latin1', 0, end));
    response.writeHead(200, { 'content-type': type }).end(answer.subarray(end + 4));
  };
  return serve(handle, options);
}
