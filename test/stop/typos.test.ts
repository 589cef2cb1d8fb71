// A typo in one environment sends no order to another, and holds up no other team.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { app, CHART, gitRepository, kustomization, NO_RULES } from '../support/git-repository.js';
import { service, stateFile } from '../support/manifests.js';

const inBoth = (files) =>
  Object.fromEntries(
    ['envs/dev', 'envs/prod'].flatMap((folder) =>
      Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]),
    ),
  );
const ON_CHART = stateFile([], { source: { helm: { chart: '../../shop' } } });
const SHOP = {
  'shop/Chart.yaml': CHART,
  'shop/values.yaml': 'serverless: true\n',
  'shop/templates/web.yaml': `{{- if .Values.serverless }}\n${app('web')}{{- end }}\n`,
};
const PLAIN = inBoth({ 'kpark.yaml': NO_RULES, 'web.yaml': app('web') });
const OVERLAYS = {
  'base/web.yaml': app('web'),
  'base/kustomization.yaml': kustomization(['web.yaml']),
  ...inBoth({ 'kpark.yaml': NO_RULES, 'kustomization.yaml': kustomization(['../../base']) }),
};
const BAD_BASE = { 'envs/dev/kustomization.yaml': kustomization(['../../bsae']) };

test.each([
  ['its state file', PLAIN, { 'envs/dev/kpark.yaml': '{' }],
  ['its manifest', PLAIN, { 'envs/dev/web.yaml': `${app('web')}  odd: [\n` }],
  ['the path of its base', OVERLAYS, BAD_BASE],
  [
    'the state file that names its chart',
    { ...SHOP, ...inBoth({ 'kpark.yaml': ON_CHART }) },
    { 'envs/dev/kpark.yaml': '{' },
  ],
])('with a typo of dev in %s, prod is stopped only by its path', (_, files, typo) => {
  const { run } = gitRepository({ ...files, ...typo });
  expect(run('stop', 'web').errors).toContain('several-targets');
  expect(run('stop', 'web', '--path', 'envs/prod').status).toBe(0);
});

test.each(['web', '--all'])('stop %s gives no state file to the chart of an unreadable one', (choice) => {
  const { run } = gitRepository({ ...SHOP, 'envs/dev/kpark.yaml': `${ON_CHART}odd: [\n` });
  expect(run('stop', choice).errors).toContain('several-targets');
});

test.each([
  ['a target above', { 'kpark.yaml': '{', 'web.yaml': app('web') }],
  ["another team's overlay", { ...OVERLAYS, ...BAD_BASE }],
])('a typo in %s holds up no stop', (_, files) => {
  const { run } = gitRepository({
    ...files,
    'envs/team/kpark.yaml': NO_RULES,
    'envs/team/api.yaml': app('api'),
  });
  expect(run('stop', 'api')).toMatchObject({ status: 0, warnings: ['skipped-target'] });
});

const SHARED = {
  'envs/dev/web.yaml': app('web'),
  'envs/dev/kustomization.yaml': kustomization(['web.yaml']),
  'envs/prod/api.yaml': app('api'),
  'envs/prod/kustomization.yaml': kustomization(['api.yaml']),
};

test("stop --path doesn't call a rule stale that is for another target of the current folder's state file", () => {
  const shared = stateFile([{ name: 'api', state: 'stopped' }], { unmatched: 'error' });
  const { run } = gitRepository({ ...SHARED, 'kpark.yaml': shared });
  expect(run('stop', 'web', '--path', 'envs/dev')).toMatchObject({ status: 0, warnings: [] });
});

test('a state file that another target links to is a shared one', () => {
  const { top, run, render, apps } = gitRepository({
    ...SHARED,
    'envs/dev/kpark.yaml': stateFile([], { unmatched: 'error' }),
  });
  symlinkSync('../dev/kpark.yaml', join(top, 'envs/prod/kpark.yaml'));
  for (const path of ['envs/dev', 'envs/prod'])
    expect(run('stop', '--all', '--path', path).errors).toEqual(['several-targets']);

  expect([run('stop', 'web', 'api').status, render().status]).toEqual([0, 0]);
  expect(apps()).toEqual(['shop/api stopped', 'shop/web stopped']);
});

test("a refusal for the base that a typo has freed names the overlay, and its fix stops the other team's app", () => {
  const { run } = gitRepository({
    'kpark.yaml': NO_RULES,
    'shop/api.yaml': app('api'),
    'shop/kustomization.yaml': kustomization(['api.yaml']),
    'blog/base/api.yaml': service('api'),
    'blog/base/kustomization.yaml': kustomization(['api.yaml']),
    'blog/prod/kustomization.yaml': kustomization(['../bsae'], { namespace: 'blog' }),
  });
  const stop = ['stop', 'shop/api', '--path', 'shop'];
  expect(run(...stop)).toMatchObject({ errors: ['several-targets'], warnings: ['skipped-target'] });
  expect(run(...stop, '--state', 'kpark.yaml').status).toBe(0);
});
