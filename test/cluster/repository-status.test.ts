// `status -R`, on a saved list with one stopped app in each of three namespaces.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/cli.js';
import { gitRepository, NO_RULES } from '../support/git-repository.js';
import { helmRelease } from '../support/helm-release.js';
import { service, stateFile } from '../support/manifests.js';

const { items } = JSON.parse(readFileSync(join(root, 'fixtures/clusters/stopped.json'), 'utf8'));
const CLUSTER = JSON.stringify({
  apiVersion: 'v1',
  kind: 'List',
  items: ['staging', 'production', 'other'].flatMap((namespace) =>
    JSON.parse(JSON.stringify(items).replaceAll('default', namespace)),
  ),
});
const NIGHTS = {
  name: '*',
  state: 'stopped',
  reason: 'Nights',
  schedule: { start: '0 8 * * *', stop: '0 19 * * *' },
};
const TEAMS = {
  'staging/kpark.yaml': stateFile([NIGHTS], { source: { namespace: 'staging' } }),
  'staging/app.yaml': service('resume'),
  'production/kpark.yaml': stateFile([{ name: 'resume', state: 'running' }]),
  'production/app.yaml': service('resume', { namespace: 'production' }),
};

function status(files, ...args) {
  const { run } = gitRepository({ ...TEAMS, ...files, '.cluster/list.json': CLUSTER });
  const result = run('status', '-R', '--from', '.cluster/list.json', '-o', 'json', ...args);
  const apps = result.stdout ? JSON.parse(result.stdout).apps : [];
  const rows = apps.map(
    (app) => `${app.target} ${app.namespace}/${app.name} ${app.desired} ${app.phase} ${app.applied}`,
  );
  return { ...result, apps, rows };
}

const PRODUCTION = 'production production/resume running stopped false';
const STAGING = 'staging staging/resume stopped stopped true';

test('each app goes by its own state file, with its reason and next change, and no other is listed', () => {
  const { status: exit, rows, apps } = status({});
  expect([exit, rows]).toEqual([0, [PRODUCTION, STAGING]]);
  expect(apps).toMatchObject([{ next: null }, { desiredReason: 'Nights', next: { state: 'running' } }]);
});

test.each([
  [['--path', 'staging'], [STAGING]],
  [['-n', 'production'], [PRODUCTION]],
  [['-l', 'tier=web'], []],
])('%j chooses', (flags, rows) => {
  expect(status({}, ...flags).rows).toEqual(rows);
});

test('an app that the cluster lacks is missing, which is as asked only if it is absent', () => {
  const files = {
    'blog/kpark.yaml': stateFile([{ name: 'old', state: 'absent' }], { source: { namespace: 'blog' } }),
    'blog/old.yaml': service('old'),
    'blog/new.yaml': service('new'),
  };
  expect(status(files, 'old', 'new').rows).toEqual([
    'blog blog/new running missing false',
    'blog blog/old absent missing true',
  ]);
  expect(status(files, 'odd').errors).toEqual(['unknown-app']);
});

test('a HelmRelease that the cluster lacks is missing', () => {
  const files = {
    'blog/kpark.yaml': stateFile([{ kind: 'HelmRelease', name: 'blog', state: 'stopped' }]),
    'blog/release.yaml': JSON.stringify(helmRelease('blog')),
  };
  expect(status(files, 'blog').rows).toEqual(['blog flux-system/blog stopped missing false']);
});

test("a HelmRelease's chart adds no app of its own", () => {
  const files = {
    'blog/kpark.yaml': NO_RULES,
    'blog/release.yaml': JSON.stringify(helmRelease('blog')),
    'charts/blog/Chart.yaml': 'apiVersion: v2\nname: blog\nversion: 1.0.0\n',
    'charts/blog/templates/app.yaml': service('{{ .Release.Name }}-web'),
  };
  expect(status(files)).toMatchObject({ status: 0, rows: [PRODUCTION, STAGING] });
});

test('an app of two targets is an error that lists them', () => {
  const files = { 'eu/kpark.yaml': NO_RULES, 'eu/app.yaml': TEAMS['production/app.yaml'] };
  expect(status(files)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/--path eu, or --path production/),
  });
});

test('a faulty target hides no other', () => {
  expect(status({ 'production/kpark.yaml': '{' })).toMatchObject({ status: 2, rows: [STAGING] });
});
