// What a search of a repository takes, what it passes over, and what it says of that.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { bin, folder, kpark } from '../support/cli.js';
import {
  app,
  CHART,
  gitRepository,
  kustomization,
  NO_RULES,
  renderedRepository,
  WITH_STAND_INS,
} from '../support/git-repository.js';
import { domainMapping, service, stateFile } from '../support/manifests.js';

const BLOG = { 'blog/kpark.yaml': NO_RULES, 'blog/blog.yaml': app('blog') };
const SHARED = stateFile([], { targets: ['*'] });
const STOPS_WEB = stateFile([{ name: 'web', state: 'stopped' }]);
const each = (count, filesOf) =>
  Object.assign({}, ...Array.from({ length: count }, (_, index) => filesOf(index)));

describe('what render -R leaves out', () => {
  test('gets one warning, however many targets have no state file', () => {
    const repository = gitRepository({
      ...BLOG,
      'testing/cart.yaml': app('cart'),
      'demo/web.yaml': app('web'),
    });
    const rendered = repository.render();
    expect(rendered).toMatchObject({ status: 0, warnings: ['unrendered-target'] });
    expect(rendered.stderr).toMatch(/demo.*testing/);
    expect(repository.apps()).toEqual(['shop/blog running']);
  });

  test('gets none if it holds no app, or is excluded', () => {
    const repository = gitRepository({ ...BLOG, 'ci/values.yaml': 'size: 1\n', 'demo/web.yaml': app('web') });
    expect(repository.render('--exclude', 'demo')).toMatchObject({ status: 0, warnings: [] });
  });
});

test("a deployed target that turns into a link, which no search follows, doesn't leave the output", () => {
  const repository = renderedRepository({
    ...BLOG,
    'prod/kpark.yaml': NO_RULES,
    'prod/web.yaml': app('web'),
  });
  repository.move('prod', '.store');
  symlinkSync('.store', join(repository.top, 'prod'));
  expect(repository.render()).toMatchObject({ status: 2, errors: ['stranded-app'] });
});

test.each([
  ['a plain folder', {}],
  ['a kustomization that lists its file', { 'blog/kustomization.yaml': kustomization(['more/web.yaml']) }],
  [
    'a kustomization that includes it',
    {
      'blog/kustomization.yaml': kustomization(['more']),
      'blog/more/kustomization.yaml': kustomization(['web.yaml']),
    },
  ],
])('a state file below %s is refused, and never passed over', (_, files) => {
  const { run } = gitRepository({
    ...BLOG,
    'blog/more/kpark.yaml': STOPS_WEB,
    'blog/more/web.yaml': app('web'),
    ...files,
  });
  expect(run('render', 'blog')).toMatchObject({ status: 2, stdout: '', blamed: ['blog/more/kpark.yaml'] });
});

test("a state file below a glob is refused, though the glob doesn't match it", () => {
  const { run } = gitRepository({
    'kpark.yaml': NO_RULES,
    'apps/shop/kpark.yaml': STOPS_WEB,
    'apps/shop/web.yaml': app('web'),
  });
  const refusal = { status: 2, stdout: '', blamed: ['apps/shop/kpark.yaml'] };
  expect(run('render', 'apps/*/web.yaml')).toMatchObject(refusal);
  expect(run('start', 'web', '--path', 'apps/*/web.yaml')).toMatchObject(refusal);
});

describe('a search passes over', () => {
  test.each([['data/\n'], ['']])('a huge file outside every target, with a .gitignore of %j', (ignored) => {
    const repository = gitRepository({ ...BLOG, '.gitignore': ignored, 'data/dump.json': '' });
    truncateSync(join(repository.top, 'data/dump.json'), 600 * 2 ** 20);
    for (const command of ['stop blog', 'list -R', 'validate -R', 'render -R --out-dir rendered']) {
      expect(repository.run(...command.split(' ')), command).toMatchObject({ status: 0, errors: [] });
    }
    expect(repository.apps()).toEqual(['shop/blog stopped']);
  });

  test('another work tree of the repository, unless a path names it', () => {
    const repository = renderedRepository({ ...BLOG, '.gitignore': 'trees/\n' });
    repository.git('worktree', 'add', '--quiet', 'trees/feature');
    const changedThere = () => repository.git('-C', 'trees/feature', 'diff', '--name-only');

    expect([repository.run('stop', 'blog').status, repository.run('stop', '--all').status]).toEqual([0, 0]);
    expect(repository.render().status).toBe(0);
    expect([repository.apps(), changedThere()]).toEqual([['shop/blog stopped'], '']);
    expect(repository.run('stop', 'blog', '--path', 'trees/feature').status).toBe(0);
    expect(changedThere()).toBe('blog/kpark.yaml\nrendered/blog/blog.yaml\n');
  });

  test("targets that can't be built and have nothing to do with the command, with one warning", () => {
    const broken = each(4, (index) => ({
      [`charts/c${index}/Chart.yaml`]: CHART,
      [`charts/c${index}/templates/web.yaml`]: service('{{ include "missing" . }}'),
      [`overlays/o${index}/web.yaml`]: app(`web-${index}`),
      [`overlays/o${index}/kustomization.yaml`]: kustomization(['web.yaml', 'missing.yaml']),
    }));
    const repository = gitRepository({ ...BLOG, ...broken });
    const stop = repository.run('stop', 'blog');
    expect(stop).toMatchObject({ status: 0, warnings: ['skipped-target'] });
    expect(stop.stderr.trimEnd().split('\n')).toHaveLength(2);
    expect(repository.render().status).toBe(0);
    expect(repository.apps()).toEqual(['shop/blog stopped']);
  });
});

const TWO_UNDER_ONE = {
  'a/web.yaml': app('web'),
  'a/kustomization.yaml': kustomization(['web.yaml']),
  'b/api.yaml': app('api'),
  'b/kustomization.yaml': kustomization(['api.yaml']),
};

test('--exclude excuses a rule that matches nothing only if it leaves apps out', () => {
  const { run } = gitRepository({
    ...TWO_UNDER_ONE,
    'kpark.yaml': stateFile([{ name: 'wbe', state: 'stopped' }], { unmatched: 'error' }),
    'docs/page.md': 'Text\n',
  });
  expect(run('validate', '-R', '--exclude', 'docs')).toMatchObject({ status: 2, errors: ['unmatched-rule'] });
  expect(run('validate', '-R', '--exclude', 'b').status).toBe(0);
});

test.each([
  ['a', []],
  ['b', ['web.example.com']],
])('stop says of a DomainMapping in the target %s what render -R does', (target, domains) => {
  const repository = gitRepository({
    ...TWO_UNDER_ONE,
    'kpark.yaml': SHARED,
    [`${target}/domain.yaml`]: domainMapping('web.example.com', 'web', 'shop'),
    [`${target}/kustomization.yaml`]: kustomization([
      target === 'a' ? 'web.yaml' : 'api.yaml',
      'domain.yaml',
    ]),
  });
  const { status, stdout } = repository.run('stop', '--all', '--domain-mappings', 'drop');
  expect([status, repository.render().status, repository.domains()]).toEqual([0, 0, domains]);
  expect(stdout.includes('is left out')).toBe(domains.length === 0);
});

test('list says how to see the apps of other kinds, and --kind all shows them', () => {
  const object = (apiVersion, kind, name) =>
    JSON.stringify({ apiVersion, kind, metadata: { name }, spec: {} });
  const { run } = gitRepository({
    'models/ranker.json': object('serving.kserve.io/v1beta1', 'InferenceService', 'ranker'),
    'releases/api.json': object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'api'),
    ...BLOG,
  });
  const names = ({ stdout }) => JSON.parse(stdout).apps.map(({ name }) => name);
  const [some, all] = [run('list', '-R', '-o', 'json'), run('list', '-R', '-o', 'json', '--kind', 'all')];
  expect([names(some), some.stderr]).toEqual([
    ['blog', 'ranker'],
    expect.stringMatching(/^.*\b1\b.*--kind all.*\n$/),
  ]);
  expect([names(all), all.stderr]).toEqual([['blog', 'ranker', 'api'], '']);
});

test.each([
  'stop env-3/web',
  'stop env-3/web --path envs/env-3',
  'stop --all',
  'start --all',
  'list -R',
  'validate -R',
  'render -R --out-dir rendered',
])('%s builds no target twice', (command) => {
  const { top } = gitRepository({
    'base/web.yaml': service('web'),
    'base/kustomization.yaml': kustomization(['web.yaml']),
    'envs/kpark.yaml': SHARED,
    'envs/chart/Chart.yaml': CHART,
    'envs/chart/templates/api.yaml': app('{{ .Release.Name }}'),
    ...each(12, (index) => ({
      [`envs/env-${index}/kustomization.yaml`]: kustomization(['../../base'], { namespace: `env-${index}` }),
    })),
  });
  const log = join(folder(), 'builds');
  const { status, stderr } = kpark(command.split(' '), {
    cwd: top,
    env: { PATH: WITH_STAND_INS, BUILD_LOG: log },
  });
  expect(status, stderr).toBe(0);
  const builds = readFileSync(log, 'utf8').trimEnd().split('\n');
  expect(builds).toContain(`kustomize ${top}/envs/env-3`);
  expect(builds).toEqual([...new Set(builds)]);
});

describe('two render -R at once leave markers that list just what is there', () => {
  function startRender({ top, env }, flags, PATH = env.PATH) {
    const args = [bin, 'render', '-R', '--out-dir', 'rendered', ...flags];
    return once(spawn(process.execPath, args, { cwd: top, env: { ...env, PATH }, stdio: 'ignore' }), 'exit');
  }

  function expectTrueMarkers(repository) {
    const output = Object.entries(repository.output());
    const listed = output
      .filter(([path]) => basename(path) === '.kpark-output')
      .flatMap(([path, text]) => JSON.parse(text).files.map((file) => join(dirname(path), file)));
    expect(['.kpark-output', ...listed].sort()).toEqual(output.map(([path]) => path).sort());
  }

  test('if one overtakes the other, and knows of a new target', async () => {
    const repository = renderedRepository({ ...TWO_UNDER_ONE, 'kpark.yaml': SHARED });
    const gate = folder({
      kustomize: `#!/bin/sh
cd "$(dirname "$0")" && touch waiting && until [ -e open ]; do sleep 0.05; done
PATH=\${PATH#*:} exec kustomize "$@"\n`,
    });
    chmodSync(join(gate, 'kustomize'), 0o755);
    const slow = startRender(repository, [], [gate, WITH_STAND_INS].join(delimiter));
    await vi.waitUntil(() => existsSync(join(gate, 'waiting')), 60_000);
    repository.write(BLOG);
    const { status } = repository.render();
    symlinkSync('waiting', join(gate, 'open'));
    await slow;

    expectTrueMarkers(repository);
    expect([status, repository.apps()]).toEqual([
      0,
      ['shop/api running', 'shop/blog running', 'shop/web running'],
    ]);
  });

  test('if they write different targets', async () => {
    const teams = each(20, (index) => ({
      [`t${index}/kpark.yaml`]: NO_RULES,
      [`t${index}/web.yaml`]: app('web'),
    }));
    const repository = gitRepository(teams);
    const exits = await Promise.all(
      ['t0', 't1', 't2', 't3'].map((name) => startRender(repository, ['--exclude', name])),
    );
    expect(exits.map(([status]) => status)).toContain(0);
    expectTrueMarkers(repository);
  });
});

test('the first stop --all gives a target inside another its own state file', () => {
  const repository = gitRepository({
    'k8s/web.yaml': app('web'),
    'k8s/pro/api.yaml': app('api'),
    'k8s/pro/kustomization.yaml': kustomization(['api.yaml']),
  });
  expect(repository.run('stop', '--all')).toMatchObject({ status: 0, stderr: '' });
  repository.render();
  expect(repository.apps()).toEqual(['shop/api stopped', 'shop/web stopped']);
});

test('stop says nothing of a fault in what it was told to exclude', () => {
  const { run } = gitRepository({ 'a/web.yaml': app('web'), 'a/other/x.yaml': 'kind: X' });
  expect(run('stop', '--all', '--exclude', 'a/other')).toMatchObject({ status: 0, stderr: '' });
});

test('output that Git checked out with CRLF is up to date, until its source changes', () => {
  const clone = renderedRepository({
    'kpark.yaml': SHARED,
    'built/kustomization.yaml': kustomization(['web.yaml']),
    'built/web.yaml': app('web'),
    'plain/api.yaml': app('api'),
  }).clone('--config=core.autocrlf=true');
  expect(clone.output()['built/manifests.yaml']).toContain('\r\n');
  expect(clone.render('--check').status).toBe(0);

  clone.run('stop', '--all');
  expect([clone.apps(), clone.render('--check').status]).toEqual([
    ['shop/api stopped', 'shop/web stopped'],
    0,
  ]);
  for (const file of ['built/manifests.yaml', 'plain/api.yaml'])
    expect(clone.output()[file]).not.toMatch(/[^\r]\n/);

  clone.write({ 'built/web.yaml': app('web').replace('app:1', 'app:2') });
  expect(clone.render('--check').status).toBe(1);
});

test.each([[['--exclude', 'c']], [['--path', 'a']]])(
  'after stop --all %j is refused for a shared state file, the copy that it advises lets it through',
  (flags) => {
    const targets = ['a', 'b', 'c'].flatMap((name) => [
      [`${name}/kustomization.yaml`, kustomization(['app.yaml'])],
      [`${name}/app.yaml`, app(name)],
    ]);
    const { run, write } = gitRepository({ 'kpark.yaml': NO_RULES, ...Object.fromEntries(targets) });
    const [, copy] = /copy it to (\S+),/.exec(run('stop', '--all', ...flags).stderr);
    write({ [copy]: NO_RULES });
    expect(run('stop', '--all', ...flags)).toMatchObject({ status: 0, errors: [] });
  },
);

test('a render refuses a folder that a linked work tree has only in part', () => {
  const repository = gitRepository({ ...BLOG, 'blog/more/api.yaml': app('api') });
  repository.commit();
  const linked = join(folder(), 'linked');
  repository.git('worktree', 'add', '--quiet', linked);
  repository.git('-C', linked, 'sparse-checkout', 'set', '--no-cone', '/*', '!more');
  expect(repository.run('render', join(linked, 'blog')).errors).toEqual(['partial-checkout']);
});
