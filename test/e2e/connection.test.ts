import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runKpark } from '../cluster/running.js';
import { folder } from '../support/cli.js';

const SECRET = 's3cret-t0ken';
const emptyList = (_, response) => response.end('{"items":[]}');

/** A loopback server that notes each request. */
async function serve(answer = emptyList) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const tokens = () => [...new Set(requests.map(({ headers }) => headers.authorization))];
  return { server, url: `http://127.0.0.1:${server.address().port}`, requests, tokens, close };
}

function config(
  url,
  { name = 'test', user = { token: SECRET }, namespace = 'shop', insecure = true, proxy = undefined } = {},
) {
  return JSON.stringify({
    'current-context': name,
    clusters: [{ name, cluster: { server: url, 'insecure-skip-tls-verify': insecure, 'proxy-url': proxy } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
  });
}

const statusWith = (text, ...args) =>
  runKpark(['status', '--kubeconfig', join(folder({ config: text }), 'config'), ...args]);

function expectError({ status, stdout, stderr }, pattern) {
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(pattern);
  expect(stderr.match(/error\[/g)).toHaveLength(1);
  expect(stderr).not.toContain(SECRET);
}

describe('the kubeconfig', () => {
  test("gives the token, the namespace and the server's path", async () => {
    const server = await serve();
    const result = await statusWith(config(`${server.url}/k8s/c-1/`));
    expect(result).toEqual({ status: 0, stdout: '', stderr: 'No apps found in the namespace shop.\n' });
    expect(server.tokens()).toEqual([`Bearer ${SECRET}`]);
    expect(server.requests.at(-1).url).toMatch(
      /^\/k8s\/c-1\/apis\/serving.knative.dev\/v1\/namespaces\/shop\/services/,
    );
  });

  test('is merged as kubectl does: the first file wins, and a missing one is skipped', async () => {
    const [first, second] = [await serve(), await serve()];
    const files = { a: config(first.url), b: config(second.url), c: config(second.url, { name: 'other' }) };
    const path = folder(files);
    const env = { KUBECONFIG: ['none', 'a', 'b', 'c'].map((name) => join(path, name)).join(delimiter) };
    await runKpark(['status'], env);
    expect([first.requests.length, second.requests.length]).toEqual([4, 0]);
    await runKpark(['status', '--context', 'other'], env);
    expect([first.requests.length, second.requests.length]).toEqual([4, 4]);
  });

  test.each([
    ['a byte order mark', (text) => `\ufeff${text}`],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ])('may be saved with %s', async (_, save) => {
    const server = await serve();
    await statusWith(save(config(server.url)));
    expect(server.tokens()).toEqual([`Bearer ${SECRET}`]);
  });

  test('sends no credentials over plain HTTP unless it says so', async () => {
    const server = await serve();
    await statusWith(config(server.url, { insecure: false }));
    expect(server.tokens()).toEqual([undefined]);
  });

  test('may name a tokenFile beside it, which beats a token', async () => {
    const server = await serve();
    const path = folder({
      token: `${SECRET}\n`,
      config: config(server.url, { user: { token: 'stale', tokenFile: 'token' } }),
    });
    await runKpark(['status', '--kubeconfig', join(path, 'config')]);
    expect(server.tokens()).toEqual([`Bearer ${SECRET}`]);
  });

  test.each([
    ['broken YAML', `users:\n- user: {token: ${SECRET}\n bad: [`, [], /config:\d+: error\[bad-kubeconfig\]/],
    ['no content', '', [], /bad-kubeconfig/],
    ['no current context', 'contexts: []', [], /no current context/],
    ['an unknown context', config('https://kpark.invalid'), ['--context', 'tset'], /no context "tset"/],
    [
      'a proxy that is no URL',
      config('https://kpark.invalid', { proxy: `u:${SECRET}@proxy.invalid` }),
      [],
      /proxy-url/,
    ],
    [
      'a path that is no text',
      config('https://kpark.invalid', { user: { 'client-key': 5 } }),
      [],
      /user "test"/,
    ],
    ['a server that is no URL', config('kpark.invalid'), [], /isn't an https/],
  ])('with %s is refused', async (_, text, args, pattern) => {
    expectError(await statusWith(text, ...args), pattern);
  });

  test('may impersonate a user and groups', async () => {
    const server = await serve();
    await statusWith(config(server.url, { user: { as: 'reader', 'as-groups': ['a', 'b'] } }));
    expect(server.requests[0].headersDistinct).toMatchObject({
      'impersonate-user': ['reader'],
      'impersonate-group': ['a', 'b'],
    });
  });

  test('has its OIDC token sent as it is, and the refresh left to kubectl', async () => {
    const server = await serve((_, response) => response.writeHead(401).end());
    const provider = {
      name: 'oidc',
      config: { 'id-token': SECRET, 'refresh-token': 'r', 'client-id': 'c', 'idp-issuer-url': server.url },
    };
    expectError(
      await statusWith(config(server.url, { user: { 'auth-provider': provider } })),
      /run kubectl once/,
    );
    expect(server.tokens()).toEqual([`Bearer ${SECRET}`]);
  });

  test('may name a proxy, and one that never answers is timed out', async () => {
    const proxy = await serve();
    proxy.server.on('connect', (_, socket) => socket.on('error', () => {}));
    const text = config(proxy.url.replace('http', 'https'), { proxy: proxy.url });
    expectError(await statusWith(text, '--timeout', '1s'), /timed out after 1s/);
  });

  test('must exist', async () => {
    expectError(await runKpark(['status']), /there is no kubeconfig at .*no-such-kubeconfig/);
  });
});

describe('a credential plugin', () => {
  const plugin = (script) => ({
    user: {
      exec: {
        apiVersion: 'client.authentication.k8s.io/v1',
        command: process.execPath,
        args: ['-e', script],
      },
    },
  });

  test('runs once, and is told the protocol', async () => {
    const server = await serve();
    const token = 'JSON.parse(process.env.KUBERNETES_EXEC_INFO).apiVersion + process.pid';
    await statusWith(config(server.url, plugin(`console.log(JSON.stringify({status: {token: ${token}}}))`)));
    expect(server.tokens()).toEqual([expect.stringMatching(/^Bearer client.authentication.k8s.io\/v1\d+$/)]);
  });

  test('is told the cluster if it asks, and the user is told if it is slow', async () => {
    const server = await serve();
    const token = 'JSON.parse(process.env.KUBERNETES_EXEC_INFO).spec.cluster.server';
    const { exec } = plugin(
      `setTimeout(() => console.log(JSON.stringify({status: {token: ${token}}})), 6000)`,
    ).user;
    const { stderr } = await statusWith(
      config(server.url, { user: { exec: { ...exec, provideClusterInfo: true } } }),
    );
    expect([server.tokens(), stderr]).toEqual([
      [`Bearer ${server.url}`],
      expect.stringContaining('slow-credentials'),
    ]);
  });

  test.each([
    ['fails', 'console.error("please log in"); process.exit(1)', /bad-credentials.*please log in/],
    ['prints a bare token', `console.log("${SECRET}")`, /bad-credentials.*expected form/],
    ['hangs', 'setTimeout(() => {}, 8000)', /timed out after 2s/],
  ])('that %s gets one message', async (_, script, pattern) => {
    expectError(await statusWith(config((await serve()).url, plugin(script)), '--timeout', '2s'), pattern);
  });
});

test('a token that was rotated is read again after a 401', async () => {
  const path = join(folder(), 'config');
  const server = await serve((request, response) => {
    if (request.headers.authorization === 'Bearer new') return emptyList(request, response);
    // Only once, since kpark may be reading the file by the time that the next request arrives.
    if (server.requests.length === 1) writeFileSync(path, config(server.url, { user: { token: 'new' } }));
    return response.writeHead(401).end();
  });
  writeFileSync(path, config(server.url));
  expect(await runKpark(['status', '--kubeconfig', path])).toMatchObject({ status: 0 });
});

test('a cluster without DomainMappings is fine', async () => {
  const server = await serve((request, response) =>
    request.url.includes('domainmappings') ? response.writeHead(404).end() : emptyList(request, response),
  );
  expect(await statusWith(config(server.url))).toMatchObject({ status: 0 });
});

test.each([
  ['rejects the token', (_, response) => response.writeHead(401).end(), /bad-credentials/],
  ['keeps failing', (_, response) => response.writeHead(503).end(), /timed out after 2s: GET .* HTTP 503/],
  ['never answers', () => {}, /timed out after 2s/],
  ['is a web page', (_, response) => response.end('<html>'), /isn't from a Kubernetes API/],
  ['sends no list', (_, response) => response.end('{}'), /isn't a list/],
])('a server that %s gets one message', async (_, answer, pattern) => {
  const { url } = await serve(answer);
  const runs = [[], ['--wait'], ['--watch']].map((args) =>
    statusWith(config(url), '--timeout', '2s', ...args),
  );
  for (const result of await Promise.all(runs)) expectError(result, pattern);
});

test('a server that is down gets one message, without the password in its address', async () => {
  const server = await serve();
  server.close();
  const result = await statusWith(config(server.url.replace('//', `//admin:${SECRET}@`)));
  expectError(result, /cluster-unreachable\]: can't reach http:\/\/127.0.0.1:\d+: .*ECONNREFUSED/);
});

test.each([
  [['../secrets'], /can't be the name of a Service/],
  [['a),x in (b'], /can't be the name of a Service/],
  [['-n', 'a/../b'], /can't be the name of a namespace/],
  [['-n', ''], /can't be the name of a namespace/],
  [['-l', ''], /bad-selector/],
  [['web', '-l', 'a=b'], /together with a selector/],
  [['--timeout', '30'], /isn't a duration/],
  [['--limit', '0'], /isn't a count/],
])('%j is refused before any request', async (args, pattern) => {
  const server = await serve();
  expectError(await statusWith(config(server.url), ...args), pattern);
  expect(server.requests).toEqual([]);
});

test('the bundled client loads nothing that Node.js has deprecated', async () => {
  const path = join(folder({ config: config((await serve()).url) }), 'config');
  const { stderr } = await runKpark(['status', '--kubeconfig', path], {
    NODE_OPTIONS: '--pending-deprecation',
  });
  expect(stderr).toBe('No apps found in the namespace shop.\n');
});
