import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, kpark, readTree, writeTree } from '../support/cli.js';
import { service, stateFile } from '../support/manifests.js';
import { output } from './support/hosts.js';

const RENDER = ['render', '-R', 'apps', '--out-dir', 'out'];
const refusal = (pattern) => ({ status: 2, stdout: '', stderr: expect.stringMatching(pattern) });

function repository() {
  const cwd = folder({
    '.git/HEAD': '',
    'apps/kpark.yaml': stateFile([], { targets: ['dev', 'prod'] }),
    'apps/base/kustomization.yaml': 'resources: [web.yaml]',
    'apps/base/web.yaml': service('web'),
    'apps/dev/kustomization.yaml': 'namespace: dev\nresources: [../base]',
    'apps/prod/kustomization.yaml': 'namespace: prod\nresources: [../base, admin]',
    'apps/prod/admin/kustomization.yaml': 'resources: [admin.yaml]',
    'apps/prod/admin/admin.yaml': service('admin'),
  });
  return { cwd, run: (...args) => kpark(args, { cwd }) };
}

test("render -R keeps an overlay's output when another kustomization comes to include it", () => {
  const { cwd, run } = repository();
  output(run(...RENDER));
  writeTree(cwd, { 'test/kustomization.yaml': 'resources: [../apps/prod]' });
  expect(run(...RENDER)).toEqual(refusal(/^apps.prod: error\[stranded-app/));
  expect(readTree(cwd)).toHaveProperty(['out/prod/manifests.yaml']);
});

test('render -R does not deploy a folder that its overlay has stopped listing', () => {
  const { cwd, run } = repository();
  output(run(...RENDER));
  writeTree(cwd, { 'apps/prod/kustomization.yaml': 'namespace: prod\nresources: [../base]' });
  expect(run(...RENDER)).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/admin leaves/),
  });
  expect(Object.values(readTree(join(cwd, 'out'))).join('')).not.toContain('admin');
});

test('stop loses no edit to a state file that two overlays link to', () => {
  const { cwd, run } = repository();
  for (const overlay of ['dev', 'prod'])
    symlinkSync('../kpark.yaml', join(cwd, 'apps', overlay, 'kpark.yaml'));
  output(run('stop', 'dev/web', 'admin'));

  const { apps } = JSON.parse(output(run('list', '-R', '-o', 'json')));
  expect(apps.map(({ namespace, name, desired }) => `${namespace}/${name} ${desired}`)).toEqual([
    'dev/web stopped',
    'prod/admin stopped',
    'prod/web running',
  ]);
});
