// A fault stays with its team.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { app, CHART, kustomization, NO_RULES, renderedRepository } from '../support/git-repository.js';
import { service, stateFile } from '../support/manifests.js';

const ASLEEP = stateFile([
  { name: '*', state: 'stopped', schedule: { start: '0 8 * * *', stop: '0 19 * * *' } },
]);
const SHARED = stateFile([], { targets: ['*'] });
const TEAMS = {
  'blog/kpark.yaml': ASLEEP,
  'blog/blog.yaml': app('blog'),
  'shop/kpark.yaml': ASLEEP,
  'shop/web.yaml': app('web'),
};
const MORNING = ['tick', '-R', '--keep-going', '--now', '2027-01-05T09:00:00Z'];
const ONLY_BLOG_RUNS = ['shop/blog running', 'shop/web stopped'];

test.each([
  ['bad-yaml', (repository) => repository.write({ 'shop/kpark.yaml': '{' })],
  ['cannot-write', ({ top }) => chmodSync(join(top, 'shop/kpark.yaml'), 0o444)],
])('tick starts the other teams past %s, and names only what it did', (code, damage) => {
  const repository = renderedRepository(TEAMS);
  damage(repository);
  expect(repository.run(...MORNING)).toMatchObject({
    status: 2,
    errors: [code],
    stdout: 'Start * on schedule (blog)\n',
  });
  expect(repository.apps()).toEqual(ONLY_BLOG_RUNS);
});

test.each([
  ['bad-yaml', (repository) => repository.write({ 'shop/kpark.yaml': '{' })],
  [
    'kustomize-failed',
    (repository) => repository.write({ 'shop/kustomization.yaml': kustomization(['none.yaml']) }),
  ],
  ['stranded-app', (repository) => repository.remove('shop/kpark.yaml')],
  [
    'output-conflict',
    (repository) => repository.write({ 'shop/a.yaml': app('a'), 'rendered/shop/a.yaml': '' }),
  ],
  ['output-conflict', (repository) => repository.write({ 'rendered/shop/.kpark-output': '' })],
])('render writes the other teams past %s, and keeps the earlier output', (code, damage) => {
  const repository = renderedRepository(TEAMS);
  repository.write({ 'blog/kpark.yaml': ASLEEP.replace('stopped', 'running') });
  damage(repository);
  const earlier = repository.output();
  expect([repository.render().status, repository.output()]).toEqual([2, earlier]);
  expect(repository.render('--keep-going')).toMatchObject({ status: 2, errors: [code] });
  expect(repository.output()).toEqual({ ...earlier, 'blog/blog.yaml': app('blog') });
});

test('an app that moves into a target that fails stays where it was', () => {
  const repository = renderedRepository({ ...TEAMS, 'blog/news.yaml': app('news') });
  repository.move('blog/news.yaml', 'shop/news.yaml');
  repository.write({ 'shop/kpark.yaml': '{' });
  expect(repository.render('--keep-going').status).toBe(2);
  expect(repository.apps()).toContain('shop/news stopped');
});

test.each([
  ['a plain folder', 'shop', {}],
  ['a plain folder around it', '.', { 'kpark.yaml': NO_RULES, 'wiki.yaml': app('wiki') }],
  [
    'a chart',
    'chart/templates',
    {
      'chart/kpark.yaml': NO_RULES,
      'chart/Chart.yaml': CHART,
      'chart/templates/job.yaml': service('job', { namespace: '{{ .Release.Name }}' }),
    },
  ],
])('an app that is copied into %s that fails, and deleted later, stays where it was', (_, folder, files) => {
  const repository = renderedRepository({ ...TEAMS, ...files, 'blog/news.yaml': app('news') });
  repository.write({ [`${folder.split('/')[0]}/kpark.yaml`]: '{', [`${folder}/news.yaml`]: app('news') });
  repository.commit();
  repository.remove('blog/news.yaml');
  repository.commit();
  expect(repository.render('--keep-going').errors).toContain('stranded-app');
  expect(repository.apps()).toContain('shop/news stopped');
});

test('a folder that would lose an object waits while another target fails, and switches still reach it', () => {
  const repository = renderedRepository({ ...TEAMS, 'blog/news.yaml': app('news') });
  repository.write({ 'shop/kpark.yaml': '{', 'wiki/kpark.yaml': NO_RULES, 'wiki/wiki.yaml': app('wiki') });
  repository.remove('blog/news.yaml');
  expect(repository.render('--keep-going').errors).toEqual(['bad-yaml', 'stranded-app']);
  repository.run(...MORNING);
  expect(repository.apps()).toEqual([
    'shop/blog running',
    'shop/news running',
    'shop/web stopped',
    'shop/wiki running',
  ]);

  expect(repository.render('--keep-going', '--allow-removal').errors).toEqual(['bad-yaml']);
  expect(repository.apps()).not.toContain('shop/news running');
});

const BASE = { 'base/web.yaml': app('web'), 'base/kustomization.yaml': kustomization(['web.yaml']) };
const overlay = (name, resources, more) => ({
  [`${name}/kpark.yaml`]: NO_RULES,
  [`${name}/${name}.yaml`]: app(name),
  [`${name}/kustomization.yaml`]: kustomization([`${name}.yaml`, ...resources], more),
});

test.each([
  ['state file', { ...overlay('b', ['../base']), 'b/kpark.yaml': '{' }],
  ['list of files', overlay('b', ['../base', 'none.yaml'])],
  ['path to it', overlay('b', ['../bsae'])],
  ['kustomization', { 'b/kustomization.yaml': 'resources: [' }],
])('an app whose base moves to an overlay with a faulty %s stays where it was', (_, faulty) => {
  const repository = renderedRepository({ ...BASE, ...overlay('a', ['../base']), ...overlay('b', []) });
  const earlier = repository.output();
  repository.write({ ...overlay('a', []), ...faulty });
  const expectKept = (checkout) => {
    expect(checkout.render('--keep-going').errors).toContain('stranded-app');
    expect(checkout.output()).toEqual(earlier);
  };
  expectKept(repository);
  repository.commit();
  expectKept(repository);
  expectKept(repository.clone('--depth=1'));

  repository.write(overlay('b', ['../base']));
  expect(repository.render().status).toBe(0);
});

const SHARING = {
  ...BASE,
  'envs/kpark.yaml': SHARED,
  'envs/a/a.yaml': app('a'),
  'envs/a/kustomization.yaml': kustomization(['a.yaml', '../../base']),
  'envs/b/b.yaml': app('b'),
  'envs/b/kustomization.yaml': kustomization(['b.yaml']),
};

test('an app stays where it was if the overlay that takes it misspells "resources"', () => {
  const repository = renderedRepository(SHARING);
  repository.write({
    'envs/a/kustomization.yaml': kustomization(['a.yaml']),
    'envs/b/kustomization.yaml': 'resouces: [b.yaml, ../../base]\n',
  });
  repository.commit();
  expect(repository.render('--keep-going').errors).toContain('stranded-app');
  expect(repository.apps()).toContain('shop/web running');
});

const TWO_BASES = Object.fromEntries(
  ['a', 'b'].flatMap((team) => [
    [`${team}/prod/kpark.yaml`, NO_RULES],
    [`${team}/prod/kustomization.yaml`, kustomization(['../base'], { namespace: 'prod' })],
    [`${team}/base/kustomization.yaml`, kustomization(team === 'a' ? ['a.yaml', '../../base'] : ['b.yaml'])],
    [`${team}/base/${team}.yaml`, app(team)],
  ]),
);

test.each([
  ['in one commit', '../../bsae', () => {}, () => {}],
  [
    'in two that are merged',
    '../../bsae',
    ({ commit }) => commit(),
    ({ git }) => {
      git('switch', '--quiet', 'main');
      git('merge', '--quiet', '--no-ff', '--message=Merge', 'move');
    },
  ],
  ['in two, beside another typo', '../../base', ({ commit }) => commit(), () => {}],
])(
  "an app that moves from one team's base to another's, with a typo, stays: %s",
  (_, path, between, after) => {
    const repository = renderedRepository({ ...BASE, ...TWO_BASES });
    repository.git('switch', '--quiet', '--create', 'move');
    repository.write({ 'b/base/kustomization.yaml': kustomization(['b.yml', path]) });
    between(repository);
    repository.write({ 'a/base/kustomization.yaml': kustomization(['a.yaml']) });
    repository.commit();
    after(repository);
    expect(repository.render('--keep-going').errors).toContain('stranded-app');
    expect(repository.apps()).toContain('prod/web running');
  },
);

test("a new preview doesn't wait for another team's fault", () => {
  const repository = renderedRepository({
    ...BASE,
    ...overlay('b', ['../base']),
    'previews/kpark.yaml': SHARED,
  });
  repository.write({
    ...overlay('b', ['../base', 'none.yaml']),
    'previews/pr-1/kustomization.yaml': kustomization(['../../base'], { namespace: 'pr-1' }),
  });
  repository.commit();
  expect(repository.render('--keep-going').status).toBe(2);
  expect(repository.apps()).toContain('pr-1/web running');
});

test('an overlay that is renamed, and so breaks, stays in the output', () => {
  const repository = renderedRepository({ ...BASE, ...overlay('prod', ['../base']) });
  const earlier = repository.output();
  repository.move('prod', 'envs/production');
  repository.commit();
  expect(repository.render('--keep-going').errors).toContain('stranded-app');
  expect(repository.output()).toEqual(earlier);
});

test('the damaged marker of a deleted target holds up no other', () => {
  const repository = renderedRepository(TEAMS);
  repository.write({ 'blog/kpark.yaml': NO_RULES });
  repository.remove('shop');
  repository.write({ 'rendered/shop/.kpark-output': '' });
  expect(repository.render('--keep-going').errors).toEqual(['output-conflict']);
  expect(repository.apps()).toEqual(ONLY_BLOG_RUNS);
});

test("a broken overlay's base is not deployed in its place", () => {
  const repository = renderedRepository({
    'kpark.yaml': stateFile([], { targets: ['prod'] }),
    'base/web.yaml': app('web'),
    'base/kustomization.yaml': kustomization(['web.yaml']),
    'prod/kustomization.yaml': kustomization(['../base'], { namespace: 'prod' }),
  });
  repository.write({ 'prod/kustomization.yaml': kustomization(['../bse']) });
  expect(repository.render('--keep-going')).toMatchObject({ status: 2, errors: ['kustomize-failed'] });
  expect(repository.apps()).toEqual(['prod/web running']);
});

test('with no fault it exits 0, and it takes -R', () => {
  const { run, render } = renderedRepository(TEAMS);
  expect([run(...MORNING).status, render('--keep-going').status]).toEqual([0, 0]);
  expect([run('tick', '--keep-going').errors, run('render', '--keep-going').errors]).toEqual([
    ['bad-usage'],
    ['bad-usage'],
  ]);
});
