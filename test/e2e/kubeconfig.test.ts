// Each test gives one kubeconfig and one environment to kubectl and to kpark, and compares what they do.
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import tls from 'node:tls';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { runKpark } from '../cluster/running.js';
import { folder, isExecutable } from '../support/cli.js';
import { startApiServer } from './support/api-server.js';
import { createNamespace } from './support/apps.js';
import { certify } from './support/certificates.js';
import { listen, startHttpProxy, startSocksProxy } from './support/forward-proxies.js';

/** Only a proxy knows where this is. */
const NAME = 'api.kpark.invalid';
/** It leads to this machine, but isn't exempt from proxies as 127.0.0.1 is. */
const ADDRESS = '0.0.0.0';
const SECRET = 's3cret';

const keys = mkdtempSync(join(tmpdir(), 'kpark-keys-'));
afterAll(() => rmSync(keys, { recursive: true }));
const root = certify(keys, 'root');
const stranger = certify(keys, 'stranger');
const intermediate = certify(keys, 'intermediate', { issuer: root });
const leaf = certify(keys, 'leaf', { issuer: intermediate, names: `DNS:${NAME},IP:127.0.0.1,IP:${ADDRESS}` });
const client = certify(keys, 'client', { issuer: root, names: 'DNS:client' });
const SERVING = { key: leaf.key, cert: leaf.cert + intermediate.cert };

/** Stands in for an API server, and notes in `seen` who each request says that it is from. */
async function serve(scheme = 'https') {
  const seen = [];
  const server =
    scheme === 'https'
      ? createHttpsServer({ ...SERVING, requestCert: true, rejectUnauthorized: false })
      : createHttpServer();
  server.on('request', ({ headersDistinct, socket }, response) => {
    const identity = Object.entries(headersDistinct)
      .filter(([name]) => /^(impersonate-|authorization|accept-encoding)/.test(name))
      .map(([name, values]) => [name, values.map((value) => Buffer.from(value, 'latin1').toString())]);
    seen.push({ ...Object.fromEntries(identity), certificate: socket.getPeerCertificate?.().subject?.CN });
    response.end('{"items":[]}');
  });
  const port = await listen(server);
  return { port, seen, at: (host = '127.0.0.1') => `${scheme}://${host}:${port}` };
}

function writeKubeconfig(cluster, user = { token: SECRET }) {
  const config = {
    'current-context': 'test',
    clusters: [{ name: 'test', cluster: { 'certificate-authority': root.file, ...cluster } }],
    users: [{ name: 'test', user }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
  };
  return join(folder({ config: JSON.stringify(config) }), 'config');
}

function kubectl(args, env) {
  return new Promise((resolve) => {
    const options = { env: { PATH: process.env.PATH, HOME: folder(), ...env } };
    execFile('kubectl', args, options, (failure, stdout) =>
      resolve({ worked: !failure, stdout }),
    ).stdin.end();
  });
}

/** Expects the same outcome of both programs, and the same first entry in each log. Resolves to kpark's. */
async function both(kubeconfig, env = {}, logs = []) {
  const drain = () => logs.map((log) => log.splice(0)[0]);
  const { worked } = await kubectl(['get', '--raw', '/version', '--kubeconfig', kubeconfig], env);
  const expected = { worked, notes: drain() };
  const { status, stderr } = await runKpark(['status', '--kubeconfig', kubeconfig], env);
  const actual = { worked: status === 0, notes: drain() };
  expect(actual, stderr).toEqual(expected);
  expect(stderr).not.toContain(SECRET);
  return { ...actual, stderr };
}

describe('a proxy', () => {
  test.each([
    [NAME, { HTTPS_PROXY: 'http://PROXY' }, true],
    [NAME, { https_proxy: 'PROXY' }, true],
    [NAME, { HTTPS_PROXY: 'http://PROXY', NO_PROXY: 'park.invalid,.api.kpark.invalid,10.0.0.0/8' }, true],
    [ADDRESS, { HTTPS_PROXY: 'http://PROXY' }, true],
    [ADDRESS, { HTTPS_PROXY: 'http://PROXY', NO_PROXY: `10.0.0.0/8,${ADDRESS}:1,0.0.0.0/99` }, true],
    [ADDRESS, { HTTPS_PROXY: 'http://PROXY', NO_PROXY: `example.com, ${ADDRESS}` }, false],
    [ADDRESS, { HTTPS_PROXY: 'http://PROXY', no_proxy: '.svc,0.0.0.0/8' }, false],
    [ADDRESS, { HTTPS_PROXY: 'http://PROXY', NO_PROXY: '*' }, false],
    [ADDRESS, { HTTP_PROXY: 'http://PROXY', ALL_PROXY: 'http://PROXY' }, false],
    ['127.0.0.1', { HTTPS_PROXY: 'http://PROXY' }, false],
  ])('for %s, with %j, is used: %s', async (host, variables, used) => {
    const server = await serve();
    const proxy = await startHttpProxy(server.port);
    const env = JSON.parse(JSON.stringify(variables).replaceAll(/(?<!_)PROXY/g, proxy.address));
    expect(await both(writeKubeconfig({ server: server.at(host) }), env, [proxy.asked])).toMatchObject({
      worked: true,
      notes: [used ? `CONNECT ${host}:${server.port}` : undefined],
    });
  });

  test('in the kubeconfig beats the environment, and gets its password', async () => {
    const server = await serve();
    const [named, other] = [await startHttpProxy(server.port), await startHttpProxy(server.port)];
    const cluster = { server: server.at(), 'proxy-url': `http://me:${SECRET}%40@${named.address}` };
    const env = { HTTPS_PROXY: other.address, NO_PROXY: '*' };
    const { notes } = await both(writeKubeconfig(cluster), env, [named.asked, other.asked]);
    expect(notes).toEqual([`CONNECT 127.0.0.1:${server.port} Basic ${btoa(`me:${SECRET}@`)}`, undefined]);
  });

  test('for plain HTTP is HTTP_PROXY, and makes no tunnel', async () => {
    const server = await serve('http');
    const proxy = await startHttpProxy(server.port);
    const kubeconfig = writeKubeconfig({ server: server.at(NAME) }, { as: 'zoë' });
    expect(await both(kubeconfig, { HTTP_PROXY: proxy.address }, [proxy.asked, server.seen])).toMatchObject({
      worked: true,
      notes: [`GET ${NAME}:${server.port}`, { 'impersonate-user': ['zoë'] }],
    });
  });

  test("that speaks TLS is checked against the cluster's authority", async () => {
    const server = await serve();
    const proxy = await startHttpProxy(server.port, { tls: SERVING });
    const env = { HTTPS_PROXY: `https://${proxy.address}` };
    expect((await both(writeKubeconfig({ server: server.at(NAME) }), env, [proxy.asked])).worked).toBe(true);
  });

  test("that speaks SOCKS looks the server's name up itself", async () => {
    const server = await serve();
    const proxy = await startSocksProxy(server.port);
    const env = { HTTPS_PROXY: `socks5://${proxy.address}` };
    const outcome = await both(writeKubeconfig({ server: server.at(NAME) }), env, [proxy.asked]);
    expect(outcome).toMatchObject({ worked: true, notes: [NAME] });
  });

  test.each([403, 407])("that answers %i isn't taken for the cluster", async (status) => {
    const server = await serve();
    const proxy = await startHttpProxy(server.port, { status });
    const env = { HTTPS_PROXY: `http://me:${SECRET}@${proxy.address}` };
    const { stderr } = await both(writeKubeconfig({ server: server.at(NAME) }), env);
    expect(stderr).toMatch(`through the proxy ${proxy.address}: the proxy answered HTTP ${status}`);
    expect(stderr).toMatch(`HTTPS_PROXY names, or add ${NAME} to NO_PROXY`);
  });

  test("doesn't make a certificate for another name good", async () => {
    const server = await serve();
    const proxy = await startHttpProxy(server.port);
    const kubeconfig = writeKubeconfig({ server: server.at('other.kpark.invalid') });
    expect((await both(kubeconfig, { HTTPS_PROXY: proxy.address })).stderr).toMatch(/altnames/);
  });
});

describe("the server's certificate", () => {
  const NO_AUTHORITY = { 'certificate-authority': undefined };

  test.each([
    ['the root', { 'certificate-authority': root.file }, true],
    ['the intermediate authority', { 'certificate-authority': intermediate.file }, true],
    ['that as data', { ...NO_AUTHORITY, 'certificate-authority-data': btoa(intermediate.cert) }, true],
    ['the certificate itself', { 'certificate-authority': leaf.file }, true],
    ['another authority', { 'certificate-authority': stranger.file }, false],
    ['a file that is missing', { 'certificate-authority': 'missing.crt' }, false],
    ['one of its names', { 'tls-server-name': NAME }, true],
    ['another name', { 'tls-server-name': 'other.kpark.invalid' }, false],
    ['no check', { ...NO_AUTHORITY, 'insecure-skip-tls-verify': true }, true],
  ])('given %s', async (_, cluster, worked) => {
    const kubeconfig = writeKubeconfig({ server: (await serve()).at(), ...cluster });
    // An authority in the kubeconfig takes the place of these.
    const roots = { SSL_CERT_FILE: root.file, NODE_EXTRA_CA_CERTS: root.file };
    expect((await both(kubeconfig, roots)).worked).toBe(worked);
  });

  test("without an authority is checked against the system's roots, or the message says how", async () => {
    const kubeconfig = writeKubeconfig({ server: (await serve()).at(), ...NO_AUTHORITY });
    const { worked, stderr } = await both(kubeconfig);
    expect([worked, stderr]).toEqual([false, expect.stringContaining('NODE_EXTRA_CA_CERTS')]);

    const system = { SSL_CERT_FILE: root.file };
    const readsSystemRoots = isExecutable || 'getCACertificates' in tls;
    const env = readsSystemRoots ? system : { ...system, NODE_OPTIONS: '--use-openssl-ca' };
    expect((await both(kubeconfig, env)).worked).toBe(true);
    expect((await both(kubeconfig, { ...system, NODE_EXTRA_CA_CERTS: root.file })).worked).toBe(true);
  });
});

describe('impersonation', () => {
  const AS = {
    as: 'zoë',
    'as-uid': '42',
    'as-groups': ['ops', '运维'],
    'as-user-extra': { 'example.com/Team (50%)': ['a', 'b'], scopes: ['view'] },
  };

  test.each(['https', 'http'])('is sent whole over %s', async (scheme) => {
    const server = await serve(scheme);
    const kubeconfig = writeKubeconfig({ server: server.at() }, { token: SECRET, ...AS });
    const [sent] = (await both(kubeconfig, {}, [server.seen])).notes;
    expect(sent).toMatchObject({ 'impersonate-user': ['zoë'], 'impersonate-extra-scopes': ['view'] });
    expect('authorization' in sent).toBe(scheme === 'https');
  });

  test.each([
    { 'as-groups': ['ops'] },
    { 'as-uid': '42' },
    { 'as-user-extra': { scopes: ['view'] } },
    { as: 42 },
    { as: 'a\nb' },
    { as: 'zoe', 'as-groups': 'ops' },
    { as: 'zoe', 'as-user-extra': { scopes: 'view' } },
  ])('as %j is refused before any request', async (user) => {
    const server = await serve();
    const kubeconfig = writeKubeconfig({ server: server.at() }, { token: SECRET, ...user });
    expect(await both(kubeconfig, {}, [server.seen])).toEqual({
      worked: false,
      notes: [undefined],
      stderr: expect.stringMatching(/^error\[bad-kubeconfig\]: user "test" has/),
    });
  });

  test('keeps reconcile from deleting what the impersonated account may not', async () => {
    const server = await startApiServer();
    onTestFinished(server.stop);
    const { namespace, deploy, accountWith, revisionNames, kubeconfig } = await createNamespace(server);
    await deploy('web');
    await accountWith({ services: ['list'], revisions: ['list'], pods: ['list'] });
    const user = { token: server.token, ...AS, as: `system:serviceaccount:${namespace}:restricted` };
    const restricted = server.writeKubeconfig({ user, namespace });

    const answer = await kubectl(['auth', 'can-i', 'delete', 'revisions', '--kubeconfig', restricted]);
    expect(answer.stdout).toBe('no\n');
    expect((await runKpark(['reconcile', '--kubeconfig', restricted])).status).toBe(2);
    expect(await revisionNames()).toEqual(['web-1', 'web-2']);
    await runKpark(['reconcile', '--kubeconfig', kubeconfig]);
    expect(await revisionNames()).toEqual(['web-2']);
  });
});

describe('credentials', () => {
  const apiVersion = 'client.authentication.k8s.io/v1';
  const plugin = (status, more = {}, script = '') => ({
    apiVersion,
    interactiveMode: 'Never',
    command: process.execPath,
    args: [
      '-e',
      `${script}; console.log(process.argv[1])`,
      JSON.stringify({ apiVersion, kind: 'ExecCredential', status }),
    ],
    ...more,
  });
  const certificate = { 'client-certificate': client.file, 'client-key': client.keyFile };

  test.each([
    ['a certificate', certificate, { certificate: 'client' }],
    [
      'a password',
      { username: 'me', password: SECRET },
      { authorization: [`Basic ${btoa(`me:${SECRET}`)}`] },
    ],
    ["a plugin's token", { exec: plugin({ token: 'new' }) }, { authorization: ['Bearer new'] }],
    [
      "a plugin's certificate",
      { exec: plugin({ clientCertificateData: client.cert, clientKeyData: client.key }) },
      { certificate: 'client' },
    ],
    [
      'a token beside a plugin, which then is not run',
      { token: 'own', exec: plugin({}, {}, 'process.exit(1)') },
      { authorization: ['Bearer own'] },
    ],
  ])('may be %s', async (_, user, expected) => {
    const server = await serve();
    const { notes } = await both(writeKubeconfig({ server: server.at() }, user), {}, [server.seen]);
    expect(notes).toMatchObject([expected]);
  });

  test.each([
    [true, [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'prod' } }]],
    [true, []],
    [false, []],
  ])(
    'come from a plugin that is told the same, with provideClusterInfo %s and %j',
    async (asks, extensions) => {
      const server = await serve();
      const log = join(folder(), 'log');
      const script = "fs.appendFileSync(process.env.LOG, process.env.KUBERNETES_EXEC_INFO.trim() + '\\n')";
      const exec = plugin(
        { token: 'new' },
        { provideClusterInfo: asks, env: [{ name: 'LOG', value: log }] },
        script,
      );
      const cluster = {
        server: server.at(),
        'tls-server-name': NAME,
        'disable-compression': true,
        extensions,
      };
      await both(writeKubeconfig(cluster, { exec }), {}, [server.seen]);

      const [byKubectl, byKpark] = readFileSync(log, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      expect(byKpark).toEqual(byKubectl);
      expect(byKpark.spec.cluster?.['certificate-authority-data']).toBe(asks ? btoa(root.cert) : undefined);
    },
  );
});
