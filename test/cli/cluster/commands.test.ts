import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { builders, keep, modelBuilders, noGcBy, STOPPED } from '../../cluster/objects.js';
import { folder, kpark, root } from '../../support/cli.js';

const clusters = join(root, 'fixtures/clusters');
const recorded = (name) => readFileSync(join(clusters, `${name}.json`), 'utf8');
const from = (input, command, ...args) => kpark([command, '--from', '-', ...args], { input });
const json = (input, command, ...args) => JSON.parse(from(input, command, '-o', 'json', ...args).stdout);
const listOf = (...items) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

function stateFile(...apps) {
  const state = {
    apiVersion: 'kpark.dev/v1',
    kind: 'DesiredState',
    metadata: { name: 'shop' },
    spec: { apps },
  };
  return join(folder({ 'kpark.yaml': JSON.stringify(state) }), 'kpark.yaml');
}

describe('clusters recorded from Knative', () => {
  const [, ...lines] = readFileSync(join(clusters, 'expected.tsv'), 'utf8').trim().split('\n');
  const rows = lines.map((line) => line.split('\t'));

  test('each has a row', () => {
    const files = readdirSync(clusters).filter((name) => name.endsWith('.json'));
    expect(rows.map(([name]) => `${name}.json`).sort()).toEqual(files.sort());
  });

  test.each(rows)('%s is %s, and loses %s', (name, phase, deletes) => {
    expect(json(recorded(name), 'status').apps).toMatchObject([{ phase }]);
    const doomed = json(recorded(name), 'reconcile').revisions.filter(
      ({ action }) => action === 'would-delete',
    );
    expect(doomed.map((revision) => revision.name).join(',') || '-').toBe(deletes);
  });
});

test('the tables read like those of kubectl', () => {
  expect(from(recorded('stop-old-pods-remain'), 'status', '-n', 'default').stdout).toBe(
    'NAME    DESIRED   PHASE      PODS   REVISION      URL                                      MESSAGE\n' +
      'young   stopped   stopping   2/2    young-00002   http://young.default.svc.cluster.local   2 pods of young-00001 left\n',
  );
  expect(from(recorded('stop-old-pods-remain'), 'reconcile').stdout).toBe(
    'NAMESPACE   SERVICE   REVISION      ACTION         REASON\n' +
      'default     young     young-00001   would-delete   holds-pods\n' +
      'default     young     young-00002   kept           latest\n',
  );
});

test("reconcile's table ends with a summary, which stays out of a pipe and of JSON", () => {
  const list = recorded('stop-during-bad-release');
  expect(from(list, 'reconcile').stderr).toBe(
    '3 Revisions of 1 app: 1 to delete, 2 kept; 1 shield to add.\n',
  );
  expect(from(list, 'reconcile', '-o', 'json').stderr).toBe('');
});

test.each([
  ['old-revision-crash-loop', /^ready; young-00001 has 2 pods, and keeps crashing/],
  ['stop-during-bad-release', /a start will run a template that has never worked, .* is pay-00001$/],
  [
    'start-pods-pending',
    /^resume-00003 isn't ready yet; traffic is still on resume-00002, which a stop made$/,
  ],
])('the message of %s tells what the phase hides', (name, pattern) => {
  expect(json(recorded(name), 'status', '-A').apps[0].message).toMatch(pattern);
});

test('-o wide adds since when, what wakes it, and what its pods request', () => {
  const [heading, row] = from(recorded('stop-during-bad-release'), 'status', '-o', 'wide').stdout.split('\n');
  const cells = row.split(/ {3,}/);
  expect(Object.fromEntries(heading.split(/ +/).map((name, index) => [name, cells[index]]))).toMatchObject({
    SINCE: '2026-12-25T11:43:31Z',
    WAKE: 'in-cluster',
    REQUESTS: '50m CPU',
  });
});

test('--phase filters', () => {
  const list = listOf(
    ...['running', 'stopped', 'stop-pinned-tag'].flatMap((name) => JSON.parse(recorded(name)).items),
  );
  const phases = (...args) =>
    json(list, 'status', ...args)
      .apps.map(({ phase }) => phase)
      .sort();
  expect(phases('--phase', 'stopped')).toEqual(['stopped']);
  expect(phases('--phase', 'degraded,Stopped')).toEqual(['degraded', 'stopped']);
  expect(phases('--phase', 'running', '--phase', 'degraded')).toEqual(['degraded', 'running']);
  expect(from(list, 'status', '--phase', 'failed')).toEqual({
    status: 0,
    stdout: '',
    stderr: 'No app is failed.\n',
  });
  expect(from(list, 'status', '--phase', 'stoped')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('stopping, stopped'),
  });
});

test('--state says when a tick is overdue', () => {
  const until = (offset) => new Date(Date.now() - offset * 60_000).toISOString();
  const statusAfter = (minutes) =>
    from(
      recorded('stopped'),
      'status',
      '-s',
      stateFile({ name: 'resume', state: 'running', override: { state: 'stopped', until: until(minutes) } }),
    );
  expect(statusAfter(90)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('warning[overdue-tick]'),
  });
  expect(statusAfter(30)).toMatchObject({ status: 0, stderr: '' });
});

describe('other kinds', () => {
  const { model, pod } = modelBuilders('InferenceService');
  const list = listOf(builders().service(1), model('ready'), pod());
  const listed = (...args) => json(list, 'status', ...args).apps.map(({ kind, name }) => `${kind} ${name}`);

  test('are listed only if --kind or a rule asks', () => {
    expect(listed()).toEqual(['Service web']);
    expect(listed('--kind', 'inferenceservice')).toEqual(['InferenceService llama']);
    expect(listed('-s', stateFile({ kind: 'InferenceService', name: 'l*', state: 'running' }))).toEqual([
      'InferenceService llama',
      'Service web',
    ]);
    expect(listed('-s', stateFile({ kind: 'InferenceService', name: 'x*', state: 'running' }))).toEqual([
      'Service web',
    ]);
    expect(from(list, 'status', '--kind', 'Service,InferenceService').stdout).toMatch(
      /^NAMESPACE +KIND +NAME/,
    );
  });

  test.each([
    ['status', 'HelmRelease', '-l helm.toolkit.fluxcd.io/name=shop'],
    ['reconcile', 'InferenceService', 'kpark status shop --kind InferenceService'],
  ])("%s says what to do with the name of a rule's %s", (command, kind, hint) => {
    const result = from(list, command, 'shop', '-s', stateFile({ kind, name: 'shop', state: 'stopped' }));
    expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(hint) });
  });
});

test('JSON and YAML have the same fields', () => {
  const report = json(recorded('stopped'), 'status');
  expect(parse(from(recorded('stopped'), 'status', '-o', 'yaml').stdout)).toEqual(report);
  expect(report.apps).toEqual([
    {
      kind: 'Service',
      namespace: 'default',
      name: 'resume',
      desired: 'stopped',
      phase: 'stopped',
      reason: 'no-pods',
      message: 'no pods',
      wake: 'in-cluster',
      url: 'http://resume.default.svc.cluster.local',
      pods: { ready: 0, total: 0 },
      latestRevision: 'resume-00002',
      traffic: [{ revision: 'resume-00002', percent: 100 }],
      missingPins: [],
    },
  ]);
});

const asYaml = (data) => stringify(data, { version: '1.1', aliasDuplicateObjects: false });

test.each([
  ['YAML', (list) => asYaml(list)],
  ['YAML documents', (list) => list.items.map(asYaml).join('---\n')],
  ['a bare array', (list) => JSON.stringify(list.items)],
  ['UTF-16, as PowerShell saves it', (list) => Buffer.from(`\ufeff${JSON.stringify(list)}\r\n`, 'utf16le')],
])('a list may be %s', (_, write) => {
  const text = recorded('stop-pinned-tag');
  expect(json(write(JSON.parse(text)), 'reconcile')).toEqual(json(text, 'reconcile'));
});

test.each([
  ['empty', '', /bad-snapshot.*empty/],
  ['cut short', recorded('stopped').slice(0, 500), /<stdin>:\d+:\d+: error\[bad-yaml\]/],
  ['a table', 'NAME   URL\nweb    http://web\n', /bad-snapshot/],
  ['not of objects', listOf({ name: 'web' }), /item 1 isn't a Kubernetes object/],
])('a list that is %s is refused', (_, input, pattern) => {
  expect(from(input, 'reconcile')).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(pattern) });
});

test('a list is narrowed and paged as a cluster would be', () => {
  const app = (namespace, name, labels = {}) => builders({ namespace, name }).service(1, { labels });
  const list = listOf(app('a', 'api', { team: 'red' }), app('a', 'web'), app('b', 'web'));
  const keys = (...args) =>
    json(list, 'status', ...args).apps.map(({ namespace, name }) => `${namespace}/${name}`);
  expect(keys('-n', 'b')).toEqual(['b/web']);
  expect(keys('web')).toEqual(['a/web', 'b/web']);
  expect(keys('-l', 'team=red')).toEqual(['a/api']);
  expect(keys('--limit', '2')).toEqual(['a/api', 'a/web']);
  expect(keys('--limit', '2', '--continue', json(list, 'status', '--limit', '2').continue)).toEqual([
    'b/web',
  ]);
});

test("the cluster's text can't drive the terminal", () => {
  const conditions = [{ type: 'Ready', status: 'False', message: '\u001b[2Jgone' }];
  expect(from(listOf(builders().service(1, { status: { conditions } })), 'status').stdout).toContain(
    '\\u001b[2Jgone',
  );
});

test('--state shows the wish and its reason, and reconcile keeps all until the wish arrives', () => {
  const path = stateFile({ name: 'web', state: 'running', reason: 'Launch' });
  const { service, revision } = builders();
  const list = listOf(service(2, { labels: STOPPED }), revision(1));
  expect(from(list, 'status', '-s', path).stdout).toMatch(
    /running +stopped .*hasn't reached the cluster; reason: Launch/,
  );
  expect(from(list, 'reconcile', '-s', path)).toEqual({
    status: 0,
    stdout: expect.stringMatching(/web-1 +kept +wish-not-applied/),
    stderr: expect.stringContaining('warning[wish-not-applied]'),
  });
});

test("another namespace's state file holds up nothing, and says so", () => {
  const spec = { source: { namespace: 'staging' }, apps: [{ name: '*', state: 'running' }] };
  const file = { apiVersion: 'kpark.dev/v1', kind: 'DesiredState', metadata: { name: 'staging' }, spec };
  const path = join(folder({ 'kpark.yaml': JSON.stringify(file) }), 'kpark.yaml');
  const list = listOf(builders().service(2, { labels: STOPPED }), builders().revision(1));
  expect(json(list, 'reconcile', '-s', path).revisions).toMatchObject([{ reason: 'earlier-release' }]);
  expect(from(list, 'status', '-s', path, '-n', 'default').stderr).toContain('warning[other-namespace]');
  expect(from(list, 'status', '-s', path, '-n', 'default', 'api').stderr).toContain('error[unknown-app]');
});

test('doctor reads saved ConfigMaps', () => {
  const metadata = { name: 'config-autoscaler', namespace: 'knative-serving' };
  const { status, stdout } = from(listOf({ apiVersion: 'v1', kind: 'ConfigMap', metadata }), 'doctor');
  expect(status).toBe(1);
  expect(stdout).toMatch(/allow-zero-initial-scale +failed .*\n +fix: .*kpark setup autoscaler/);
});

test.each(['--wait', '--watch'])('a saved list never changes, so %s is refused', (flag) => {
  expect(from(recorded('stopped'), 'status', flag)).toMatchObject({ status: 2, stdout: '' });
});

test('a list of Services alone confirms no stop', () => {
  const { apps } = json(listOf(builders().service(1, { labels: STOPPED })), 'status');
  expect(apps).toMatchObject([{ phase: 'stopping', reason: 'partial-view' }]);
});

test.each([
  [keep(0), { action: 'would-delete' }],
  [keep(1), { action: 'kept', shield: 'would-lift' }],
])('a dry run tells what becomes of a Revision once its shield is lifted (%#)', (labels, outcome) => {
  const { service, revision } = builders();
  const list = listOf(service(2, { labels }), revision(1, noGcBy('kpark')));
  expect(json(list, 'reconcile').revisions).toMatchObject([outcome]);
});
