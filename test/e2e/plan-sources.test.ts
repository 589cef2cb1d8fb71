// plan builds only what a change can affect. These changes reach a target by a way that its own files don't show.

import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { app, gitRepository, kustomization, NO_RULES, useRealBuilders } from '../support/git-repository.js';

useRealBuilders();

function changesIn(repository) {
  const { stdout, stderr } = repository.run('plan', '--base', 'HEAD', '-o', 'json', 'prod');
  expect(stderr).toBe('');
  return JSON.parse(stdout).changes.map(({ name, from, to }) => `${name} ${from} ${to}`);
}

const chart = (name, dependencies) => stringify({ apiVersion: 'v2', name, version: '1.0.0', dependencies });
const RENAMED = ['api null running', 'web running null'];

test.each([
  ['a link to a link', { 'prod/templates/more': '../../hop', 'hop/app.yaml': '../lib/app.txt' }],
  ['a hidden link', { 'prod/.app': '../lib/app.txt' }],
])('plan sees a change behind %s', (_, links) => {
  const repository = gitRepository({
    'prod/kpark.yaml': NO_RULES,
    'prod/Chart.yaml': chart('prod'),
    'prod/templates/hidden.yaml': '{{ .Files.Get ".app" }}',
    'lib/app.txt': app('web'),
  });
  for (const [link, to] of Object.entries(links)) {
    mkdirSync(dirname(join(repository.top, link)), { recursive: true });
    symlinkSync(to, join(repository.top, link));
  }
  repository.commit();
  repository.write({ 'lib/app.txt': app('api') });
  expect(changesIn(repository)).toEqual(RENAMED);
});

test("plan sees a change to a transformer's patch", () => {
  const rename = (value) => stringify([{ op: 'replace', path: '/metadata/name', value }]);
  const repository = gitRepository({
    'prod/kpark.yaml': NO_RULES,
    'prod/kustomization.yaml': kustomization(['app.yaml'], { transformers: ['../shared'] }),
    'prod/app.yaml': app('unnamed'),
    'shared/kustomization.yaml': kustomization(['rename.yaml']),
    'shared/rename.yaml': stringify({
      apiVersion: 'builtin',
      kind: 'PatchTransformer',
      metadata: { name: 'rename' },
      path: '../patches/name.yaml',
      target: { kind: 'Service' },
    }),
    'patches/name.yaml': rename('web'),
  });
  repository.write({
    'prod/kpark.yaml': `${NO_RULES}  source: {kustomize: {loadRestrictor: none}}\n`,
  });
  repository.commit();
  repository.write({ 'patches/name.yaml': rename('api') });
  expect(changesIn(repository)).toEqual(RENAMED);
});

test('plan sees what a newer commit of a submodule changes', () => {
  const library = gitRepository({
    'kustomization.yaml': kustomization(['app.yaml']),
    'app.yaml': app('web'),
  });
  library.commit();
  const repository = gitRepository({
    'prod/kpark.yaml': NO_RULES,
    'prod/kustomization.yaml': kustomization(['../lib']),
  });
  repository.git('submodule', 'add', `file://${library.top}`, 'lib');
  repository.commit();
  expect(changesIn(repository)).toEqual([]);
  library.write({ 'app.yaml': app('api') });
  library.commit();
  repository.git('submodule', 'update', '--remote');
  expect(changesIn(repository)).toEqual(RENAMED);
});

describe('with an archive in charts/ that Git ignores, plan', () => {
  const shop = (repository, version = '1.0.0') => [{ name: 'shop', version, repository }];
  function withArchive(dependencies) {
    const repository = gitRepository({
      '.gitignore': '*.tgz\n',
      'prod/kpark.yaml': NO_RULES,
      'prod/Chart.yaml': chart('prod', dependencies),
      'lib/Chart.yaml': chart('shop'),
      'lib/templates/app.yaml': app('web'),
    });
    repository.commit();
    repository.write({ 'lib/templates/app.yaml': app('api') });
    execFileSync('helm', ['package', 'lib', '--destination=prod/charts'], { cwd: repository.top });
    return repository;
  }

  test("takes a file:// dependency from each version's own folder", () => {
    expect(changesIn(withArchive(shop('file://../lib')))).toEqual(RENAMED);
  });

  test('shows the apps of a new dependency', () => {
    const repository = withArchive([]);
    repository.write({ 'prod/Chart.yaml': chart('prod', shop('oci://registry.example.com')) });
    expect(changesIn(repository)).toEqual(['api null running']);
  });

  test('uses a download for the revision only if that asks for the same version', () => {
    const repository = withArchive(shop('oci://registry.example.com', '^1'));
    repository.write({ 'prod/values.yaml': '{}' });
    expect(changesIn(repository)).toEqual([]);
    repository.write({ 'prod/Chart.yaml': chart('prod', shop('oci://registry.example.com')) });
    expect(repository.run('plan', '--base', 'HEAD', 'prod')).toMatchObject({
      stdout: 'No app changes in the other targets.\n',
      warnings: ['helm-failed'],
    });
  });
});
