// What is deployed is declared, and `kpark init` writes the declaration.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readTree } from '../support/cli.js';
import {
  app,
  gitRepository,
  kustomization,
  NO_RULES,
  renderedRepository,
} from '../support/git-repository.js';
import { service, stateFile } from '../support/manifests.js';

const BASE = { 'base/web.yaml': service('web'), 'base/kustomization.yaml': kustomization(['web.yaml']) };
const overlay = (name) => ({
  [`envs/${name}/kustomization.yaml`]: kustomization(['../../base'], { namespace: name }),
});
const UNDECLARED = `# Ours.\n${NO_RULES}`;
const targetsIn = ({ top }) => parse(readFileSync(join(top, 'envs/kpark.yaml'), 'utf8')).spec.targets;

test('init gives each target a state file, lists those of a shared one, and can be run again', () => {
  const repository = gitRepository({
    ...BASE,
    ...overlay('a'),
    ...overlay('b'),
    'envs/kpark.yaml': UNDECLARED,
    'blog/blog.yaml': app('blog'),
  });
  expect(repository.render().errors).toEqual(['unlisted-target']);
  const before = readTree(repository.top);
  expect(repository.run('init', '--dry-run').stdout).toContain('Would write blog/kpark.yaml');
  expect(readTree(repository.top)).toEqual(before);

  expect(repository.run('init')).toMatchObject({ status: 0, stderr: '' });
  expect(readTree(repository.top)['envs/kpark.yaml']).toContain(UNDECLARED);
  expect(repository.run('init').stdout).toBe('There is nothing to add.\n');
  expect(repository.render()).toMatchObject({ status: 0, warnings: [] });
  expect(repository.apps()).toEqual(['a/web running', 'b/web running', 'shop/blog running']);
});

test.each([
  [2, () => {}],
  [
    1,
    ({ write }) =>
      write({
        'rendered/.kpark-output': '{"version": 1, "files": ["envs/a/.kpark-output"]}',
        'rendered/envs/a/.kpark-output': '{"version": 1, "files": ["manifests.yaml"]}',
      }),
  ],
])('with an output of version %d, only what it has counts as listed, until a path is named', (_, age) => {
  const repository = renderedRepository({
    ...BASE,
    ...overlay('a'),
    'envs/kpark.yaml': stateFile([], { targets: ['a'] }),
  });
  age(repository);
  repository.write({ 'envs/kpark.yaml': UNDECLARED, 'blog/blog.yaml': app('blog') });
  expect(repository.render('--check').errors).toEqual([]);
  repository.write(overlay('b'));
  expect(repository.render()).toMatchObject({ status: 2, errors: ['unlisted-target'], blamed: ['envs/b'] });

  repository.run('init');
  expect([targetsIn(repository), repository.render().status, repository.apps()]).toEqual([
    ['a'],
    0,
    ['a/web running'],
  ]);
  repository.run('init', 'envs/b', 'blog');
  expect([targetsIn(repository), repository.render().status]).toEqual([['a', 'b'], 0]);
  expect(repository.apps()).toEqual(['a/web running', 'b/web running', 'shop/blog running']);
});

test("init doesn't guess which of two folders a marker of version 1 is for", () => {
  const repository = gitRepository({
    ...BASE,
    ...overlay('a'),
    'envs/old/a/kustomization.yaml': kustomization(['../../../base'], { namespace: 'old' }),
    'envs/kpark.yaml': UNDECLARED,
    'rendered/.kpark-output': '{"version": 1, "files": ["a/.kpark-output"]}',
    'rendered/a/.kpark-output': '{"version": 1, "files": ["manifests.yaml"]}',
  });
  expect(repository.run('init')).toMatchObject({ status: 2, errors: ['render-needed'] });
  repository.render('envs', '--keep-going');
  expect([repository.run('init').status, targetsIn(repository)]).toEqual([0, ['a']]);
});

test('commands that only look find an unlisted target, and a path that is named needs no listing', () => {
  const repository = gitRepository({
    ...BASE,
    ...overlay('a'),
    ...overlay('b'),
    'envs/kpark.yaml': stateFile([], { targets: ['a'] }),
  });
  expect(JSON.parse(repository.run('list', '-R', '-o', 'json').stdout).apps).toHaveLength(2);
  expect([repository.render('envs/b').status, repository.apps()]).toEqual([0, ['b/web running']]);
});

test('validate -R and plan fail on an unlisted target only where a render would', () => {
  const repository = gitRepository({ ...BASE, ...overlay('a'), 'envs/kpark.yaml': UNDECLARED });
  expect(repository.run('validate', '-R').status).toBe(0);
  repository.write({ 'envs/kpark.yaml': stateFile([], { targets: ['a'] }) });
  repository.render();
  repository.write({ 'envs/kpark.yaml': UNDECLARED });
  repository.commit();
  repository.write(overlay('b'));
  for (const command of [
    ['validate', '-R'],
    ['plan', '--base', 'HEAD'],
  ])
    expect(repository.run(...command).errors).toEqual(['unlisted-target']);
});

test("a target that can't be built gets no state file, and a new one above it doesn't take it in", () => {
  const repository = gitRepository({
    'web.yaml': app('web'),
    'addon/kustomization.yaml': kustomization(['none.yaml']),
  });
  expect(repository.run('init')).toMatchObject({ status: 0, warnings: ['skipped-target'] });
  expect([repository.render().status, repository.apps()]).toEqual([0, ['shop/web running']]);
});
