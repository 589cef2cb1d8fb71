import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { NAMINGS, queriesFor } from '../../../src/idle/io/queries.js';
import { NEW_STATE_FILE } from '../../../src/state/file/edit-rules.js';
import { runKpark } from '../../cluster/running.js';
import { clockIn, isOfficeTime, ofRelease, service } from '../../idle/apps.js';
import { bin, folder, kpark } from '../../support/cli.js';

const TOKEN = 'a-secret-token';
const HEADER = ['--prometheus-header', `Authorization: Bearer ${TOKEN}`];
const matrix = (result, rest = {}) => ({
  status: 'success',
  data: { resultType: 'matrix', result },
  ...rest,
});
const json = (status, body) => (_, response) => response.writeHead(status).end(JSON.stringify(body));
const saved = (...items) => join(folder({ 'apps.json': JSON.stringify({ items }) }), 'apps.json');

async function serve(handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: new URL(request.url, 'http://127.0.0.1'), headers: request.headers });
    handle(requests.at(-1).url.searchParams, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

const idle = (url, ...args) =>
  runKpark(['idle', '--from', saved(service('web')), '--prometheus', url, ...args]);

function expectOneError({ status, stdout, stderr }, code, cause) {
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(new RegExp(`^error\\[${code}\\]: .*\n  fix: .*\n$`));
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain(TOKEN);
}

describe('a Prometheus that fails gets one message, without the credentials', () => {
  const offGrid = [{ metric: {}, values: [[1, '1']] }];
  test.each([
    ['a 401', json(401, { error: TOKEN }), 'prometheus-denied', 'HTTP 401'],
    ['a 404', json(404, TOKEN), 'prometheus-failed', 'HTTP 404'],
    ['a 502', (_, response) => response.writeHead(502).end(`<p>${TOKEN}`), 'prometheus-failed', 'HTTP 502'],
    [
      'an error',
      json(422, { error: `too many samples for ${TOKEN}` }),
      'prometheus-failed',
      'too many samples for ***',
    ],
    [
      'a warning',
      json(200, matrix([], { warnings: ['store is down'] })),
      'prometheus-partial',
      'store is down',
    ],
    ['a partial answer', json(200, matrix([], { isPartial: true })), 'prometheus-partial', 'partial answer'],
    ['a web page', (_, response) => response.end(`<p>${TOKEN}`), 'prometheus-failed', "isn't one of"],
    ['broken points', json(200, matrix([{ values: [null] }])), 'prometheus-failed', "isn't one of"],
    ['other times', json(200, matrix(offGrid)), 'prometheus-failed', 'other times'],
    [
      'a cut answer',
      (_, response) => response.write('{"data":', () => response.destroy()),
      'prometheus-unreachable',
      "can't reach",
    ],
  ])('%s', async (_, handle, code, cause) => {
    expectOneError(await idle((await serve(handle)).url, ...HEADER), code, cause);
  });

  test("an error that repeats a token given as the URL's user", async () => {
    const { url } = await serve(json(422, { error: `no tenant ${TOKEN}` }));
    expectOneError(await idle(url.replace('//', `//${TOKEN}@`)), 'prometheus-failed', 'no tenant ***');
  });

  test('silence', async () => {
    expectOneError(
      await idle((await serve(() => {})).url, '--timeout', '1s'),
      'timeout',
      'timed out after 1s',
    );
  });

  test('a closed port', async () => {
    const { url, close } = await serve(() => {});
    close();
    const withSecrets = `${url.replace('//', `//me:${TOKEN}@`)}/?key=${TOKEN}`;
    expectOneError(await idle(withSecrets), 'prometheus-unreachable', `${url}: connect ECONNREFUSED`);
  });

  test('a redirect, which is not followed', async () => {
    const other = await serve(json(200, matrix([])));
    const { url } = await serve((_, response) => response.writeHead(307, { location: other.url }).end());
    expectOneError(await idle(url, ...HEADER), 'prometheus-failed', 'redirect');
    expect(other.requests).toEqual([]);
  });
});

test.each([
  [['--prometheus', `me:${TOKEN}@localhost:9090`], 'bad-usage', 'neither a URL nor'],
  [['--prometheus', 'monitoring/../secrets:9090'], 'bad-usage', 'neither a URL nor'],
  [['--prometheus', 'monitoring/prometheus:9090', ...HEADER], 'bad-usage', 'through the API server'],
  [[...HEADER, '--prometheus-header', `Bearer ${TOKEN}`], 'bad-usage', 'number 2'],
  [['--prometheus-header', `A: ${TOKEN}\nB: c`], 'bad-usage', 'number 1'],
  [['--prometheus-selector', 'cluster=live'], 'bad-usage', 'label matchers'],
  [['--prometheus-selector', 'a="b"} or up{c="d"'], 'bad-usage', 'label matchers'],
  [['--prometheus-selector', ''], 'bad-usage', 'label matchers'],
  [['--since', '7'], 'bad-usage', 'from 1m to 90d'],
  [['--since', '91d'], 'bad-usage', 'from 1m to 90d'],
  [['--price', 'cpu=0,04'], 'bad-usage', '"04"'],
  [['--price', 'cpu=1,cpu=2'], 'bad-usage', '"cpu=2"'],
  [['--price', 'disk=1'], 'bad-usage', '"disk=1"'],
  [['--group-by', 'team'], 'bad-usage', 'label=team'],
  [['--time-zone', 'BST'], 'bad-schedule', 'not a time zone'],
  [['web"}'], 'bad-usage', "can't be the name"],
  [['shop'], 'unknown-app', 'no Service "shop"'],
])('%j is refused before any query', async (args, code, cause) => {
  const { url, requests } = await serve(json(200, matrix([])));
  expectOneError(await idle(url, ...args), code, cause);
  expect(requests).toEqual([]);
});

test("queries carry the headers, keep the URL's prefix, and don't grow with the apps", async () => {
  const { url, requests } = await serve(json(200, matrix([])));
  const many = saved(...Array.from({ length: 50 }, (_, index) => service(`app-${index}`)));
  const args = [`${url}/tenant/?dedup=true`, ...HEADER, '--prometheus-header', 'X-Scope-OrgID:shop'];
  expect((await idle(...args)).status).toBe(0);
  const forOne = requests.splice(0);
  expect((await idle(...args, '--from', many)).status).toBe(0);
  expect(requests.length).toBe(forOne.length);
  for (const { url: asked, headers } of forOne) {
    const [start, end, step] = ['start', 'end', 'step'].map((key) => Number(asked.searchParams.get(key)));
    expect((end - start) / step).toBeLessThan(11_000);
    expect([asked.pathname, asked.searchParams.get('dedup')]).toEqual(['/tenant/api/v1/query_range', 'true']);
    expect(headers).toMatchObject({ authorization: `Bearer ${TOKEN}`, 'x-scope-orgid': 'shop' });
  }
});

test('each series of each query has the selector', async () => {
  const { url, requests } = await serve(json(200, matrix([])));
  await idle(
    url,
    '--since',
    '1h',
    '--prometheus-selector',
    'cluster="live"',
    '--prometheus-selector',
    "{a!~'b'}",
  );
  const selectors = requests.flatMap((request) => request.url.searchParams.get('query').match(/\{.*?\}/g));
  expect(selectors.length).toBeGreaterThan(20);
  expect(selectors.filter((each) => !each.endsWith(`cluster="live",a!~'b'}`))).toEqual([]);
});

test('a URL is asked through the proxy of the environment', async () => {
  const proxy = await serve(json(200, matrix([])));
  const args = [
    'idle',
    '--from',
    saved(service('web')),
    '--prometheus',
    'http://prometheus.invalid',
    '--since',
    '1h',
  ];
  expect((await runKpark(args, { HTTP_PROXY: proxy.url })).status).toBe(0);
  expect(proxy.requests[0].url.host).toBe('prometheus.invalid');
});

test('names stay text in PromQL', () => {
  const [{ expression }] = queriesFor(NAMINGS[0], { namespace: 'a"}', names: ['b.*', 'c-1'] }, 60_000);
  expect(expression).toContain(String.raw`{namespace_name="a\"}",service_name=~"b\\.\\*|c-1"}`);
});

describe('the report', () => {
  const utc = clockIn('UTC');

  /** Answers for three apps with a pod each, of which "office" has requests. */
  function week(parameters, response) {
    const [start, end, step] = ['start', 'end', 'step'].map((key) => Number(parameters.get(key)));
    const times = Array.from({ length: (end - start) / step + 1 }, (_, index) => start + index * step);
    const query = parameters.get('query');
    const series = (name, value, holds = () => true) => ({
      metric: { namespace_name: 'shop', service_name: name, revision_name: `${name}-1` },
      values: times.filter(holds).map((time) => [time, value]),
    });
    const isOffice = (time) => isOfficeTime(utc((time - 1) * 1000));
    const value = query.includes('avg_over_time') ? '1' : '10';
    const all = ['office', 'model-predictor', 'unused'].map((name) => series(name, value));
    const result = query.includes('!= 0') ? [series('office', '1', isOffice)] : all;
    response.end(
      JSON.stringify(matrix(query.includes('autoscaler_') && !query.includes('unless') ? result : [])),
    );
  }

  async function argumentsFor() {
    const owner = { kind: 'InferenceService', name: 'model' };
    const model = service('model-predictor', { owner, requests: { 'nvidia.com/gpu': 1 } });
    const apps = saved(
      service('office', { labels: { team: 'sales' } }),
      service('unused', { labels: { team: 'sales' } }),
      service('new', { created: Date.now() - 7.5e6 }),
      model,
    );
    return [
      'idle',
      '-n',
      'shop',
      '--from',
      apps,
      '--prometheus',
      (await serve(week)).url,
      '--price',
      'cpu=1,gpu=2',
    ];
  }

  async function inTerminal(columns) {
    const command = `stty cols ${columns}; ${process.execPath} ${bin} ${(await argumentsFor()).join(' ')}`;
    const env = { PATH: process.env.PATH, NO_COLOR: '1' };
    return (await promisify(execFile)('script', ['-qec', command, '/dev/null'], { env })).stdout.split(
      '\r\n',
    );
  }

  test('gives messages, notes and proposals in a pipe', async () => {
    expect((await runKpark(await argumentsFor())).stdout).toMatchInlineSnapshot(`
      "NAME              VERDICT     IDLE POD-H   EACH POD        SAVING   MESSAGE
      model-predictor   idle        168          1 GPU           336.00   no request in 7d
      unused            idle        168          500m CPU, 1Gi   84.00    no request in 7d
      office            part-time   128          500m CPU, 1Gi   59.00    needed for 50 hours of the week's 168
      new               unknown     -            500m CPU, 1Gi   -        created only 2h ago

      Notes:
        new: created only 2h ago
          fix: Wait, or give a shorter --since.

      To stop the idle apps, run this beside their manifests:
        kpark stop --kind InferenceService shop/model
        kpark stop shop/unused

      To schedule the part-time apps, add this to spec.apps in their state file:
          - name: office
            namespace: shop
            state: running
            schedule: {start: "0 8 * * 1-5", stop: "0 18 * * 1-5", timeZone: UTC}

      Over the last 7d this would have saved 454 pod-hours, 143 core-hours, 286 GiB-hours, 168 GPU-hours.
      An app that works without requests, such as a queue's consumer, looks idle too.

              SAVING   POD-H FREED   SAVED
      TOTAL   479.00   0             0.00
      "
    `);
  });

  test('adds the savings up by a label, and counts the apps that lack it', async () => {
    const { stdout } = await runKpark([...(await argumentsFor()), '--group-by', 'label=team', '-o', 'json']);
    const { total, groups } = JSON.parse(stdout);
    expect(total).toEqual({ saving: 479, podHours: 0, saved: 0 });
    expect(groups).toEqual([
      { name: 'sales', saving: 143, podHours: 0, saved: 0 },
      { name: null, saving: 336, podHours: 0, saved: 0 },
    ]);
  });

  /** Pastes a report's rules, runs its stop, and renders the objects at night. */
  function renderedAfter(report, objects) {
    const rules = report.match(/^ {4}[- ] \w+: .*\n/gm).join('');
    const cwd = folder({
      'apps.yaml': objects.map((object) => JSON.stringify(object)).join('\n---\n'),
      'kpark.yaml': NEW_STATE_FILE.replace(' apps: []\n', ` autoscaler: external\n  apps:\n${rules}`),
    });
    const [stop] = report.match(/(?<=^ {2}kpark ).*/m);
    for (const command of [stop, 'tick --now 2027-01-04T23:00Z', 'validate --strict']) {
      expect(kpark(command.split(' '), { cwd }), command).toMatchObject({ status: 0 });
    }
    return kpark(['render'], { cwd }).stdout;
  }

  test('proposes a stop that anyone wakes for an app with one request', async () => {
    const callTime = Math.floor(Date.now() / 600_000) * 600 - 86_400;
    const { url } = await serve((parameters, response) => {
      if (!/autoscaler_.*!= 0/.test(parameters.get('query'))) return week(parameters, response);
      const isInRange =
        Number(parameters.get('start')) <= callTime && callTime <= Number(parameters.get('end'));
      const metric = { namespace_name: 'shop', service_name: 'unused' };
      response.end(JSON.stringify(matrix(isInRange ? [{ metric, values: [[callTime, '1']] }] : [])));
    });
    const { stdout } = await idle(url, '--from', saved(service('unused')), '--price', 'cpu=2');
    expect(stdout).toMatch(/unused +busy +168 .* 167\.83 /);
    const cwd = folder({ 'apps.json': JSON.stringify(service('unused')) });
    expect(kpark(stdout.match(/(?<=^ {2}kpark ).*/m)[0].split(' '), { cwd }).status).toBe(0);
    expect(JSON.parse(kpark(['list', '-o', 'json'], { cwd }).stdout).apps).toMatchObject([
      { wake: 'anyone' },
    ]);
  });

  test("proposes what kpark accepts for KServe's Services", async () => {
    const owned = (name, model) => service(name, { owner: { kind: 'InferenceService', name: model } });
    const apps = saved(owned('office', 'by-day'), owned('unused', 'never'));
    const { stdout } = await runKpark(['idle', '--from', apps, '--prometheus', (await serve(week)).url]);
    const models = ['by-day', 'never'].map((name) => ({
      apiVersion: 'serving.kserve.io/v1beta1',
      kind: 'InferenceService',
      metadata: { name, namespace: 'shop' },
      spec: { predictor: { model: { modelFormat: { name: 'sklearn' } } } },
    }));
    expect(renderedAfter(stdout, models).match(/"serving.kserve.io\/stop"/g)).toHaveLength(2);
  });

  test("proposes what kpark accepts for a HelmRelease's Services", async () => {
    const apps = saved(service('office', ofRelease('by-day')), service('unused', ofRelease('never')));
    const { stdout } = await runKpark(['idle', '--from', apps, '--prometheus', (await serve(week)).url]);
    const releases = ['by-day', 'never'].map((name) => ({
      apiVersion: 'helm.toolkit.fluxcd.io/v2',
      kind: 'HelmRelease',
      metadata: { name, namespace: 'flux-system' },
      spec: { interval: '5m' },
    }));
    const rendered = renderedAfter(stdout, releases);
    expect(rendered.match(/kpark.dev\/stopped-with: /g)).toHaveLength(2);
  });

  // The flags of `script` are Linux's.
  test.runIf(process.platform === 'linux')('shows the week in a terminal, as finely as it fits', async () => {
    expect((await inTerminal(130)).slice(0, 7).join('\n')).toMatchInlineSnapshot(`
      "NAME              VERDICT     IDLE POD-H   EACH POD        SAVING   MON      TUE      WED      THU      FRI      SAT      SUN
      model-predictor   idle        168          1 GPU           336.00   ········ ········ ········ ········ ········ ········ ········
      unused            idle        168          500m CPU, 1Gi   84.00    ········ ········ ········ ········ ········ ········ ········
      office            part-time   128          500m CPU, 1Gi   59.00    ···███·· ···███·· ···███·· ···███·· ···███·· ········ ········
      new               unknown     -            500m CPU, 1Gi   -        ???????? ???????? ???????? ???????? ???????? ???????? ????????

      █ requests  ▄ a few  · idle pods  _ no pods  ? no data  (UTC)"
    `);
    expect((await inTerminal(70)).slice(0, 8).join('\n')).toMatchInlineSnapshot(`
      "NAME              VERDICT     IDLE POD-H   EACH POD        SAVING
        MON      TUE      WED      THU      FRI      SAT      SUN
      model-predictor   idle        168          1 GPU           336.00
        ········ ········ ········ ········ ········ ········ ········
      unused            idle        168          500m CPU, 1Gi   84.00
        ········ ········ ········ ········ ········ ········ ········
      office            part-time   128          500m CPU, 1Gi   59.00
        ···███·· ···███·· ···███·· ···███·· ···███·· ········ ········"
    `);
  });
});
