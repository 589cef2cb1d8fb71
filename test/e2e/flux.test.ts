import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { folder, kpark } from '../support/cli.js';
import { documentsOf } from '../support/manifests.js';
import { blockOf } from '../support/pages.js';
import { checkOut, output, readObjects, replaceIn, run, shipped, statesOf } from './support/hosts.js';

const RENDER = ['render', '-R', '--out-dir=rendered'];

function build(cwd, { file = shipped('flux/clusters/production/shop.yaml'), path = undefined } = {}) {
  const [{ metadata, spec }] = readObjects(file);
  const args = [`--path=${path ?? spec.path}`, `--kustomization-file=${file}`, '--dry-run'];
  return documentsOf(output(run('flux', ['build', 'kustomization', metadata.name, ...args], { cwd })));
}

test('Flux builds the example with its app stopped', () => {
  expect(statesOf(build(checkOut('flux')))).toEqual({ checkout: 'running', preview: 'stopped' });
});

test("the example's rendered folder is up to date", () => {
  expect(kpark([...RENDER, '--check'], { cwd: shipped('flux') })).toMatchObject({
    status: 0,
    stderr: expect.not.stringContaining('warning'),
  });
});

test("the page's patch adds the flag to the Kustomization that installs Knative, and changes nothing else", () => {
  const configMap = (name, data) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace: 'knative-serving', labels: { team: 'platform' } },
    data,
  });
  const installation = [
    configMap('config-autoscaler', { 'max-scale': '10' }),
    configMap('config-gc', { 'min-non-active-revisions': '5' }),
  ];
  const [patched] = documentsOf(blockOf('docs/flux.md', 'patches:'));
  const cwd = folder({
    [`${patched.spec.path}/serving-core.yaml`]: installation.map((object) => stringify(object)).join('---\n'),
    'before.yaml': stringify({ ...patched, spec: { ...patched.spec, patches: undefined } }),
    'after.yaml': stringify(patched),
  });
  const [autoscaler, ...others] = build(cwd, { file: join(cwd, 'before.yaml') });

  expect(build(cwd, { file: join(cwd, 'after.yaml') })).toEqual([
    { ...autoscaler, data: { 'max-scale': '10', 'allow-zero-initial-scale': 'true' } },
    ...others,
  ]);
});

test('a stop fails the check until it is rendered, and then reaches Flux', () => {
  const cwd = checkOut('flux');
  output(kpark(['stop', 'checkout', '--path=apps/shop'], { cwd }));

  expect(kpark([...RENDER, '--check'], { cwd }).status).toBe(1);
  output(kpark(RENDER, { cwd }));
  expect(statesOf(build(cwd))).toEqual({ checkout: 'stopped', preview: 'stopped' });
});

test('a broken state file leaves Flux the last good manifests', () => {
  const cwd = checkOut('flux');
  replaceIn(join(cwd, 'apps/shop/kpark.yaml'), 'state: stopped', 'state: stoped');

  expect(kpark(RENDER, { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining('bad-state') });
  expect(statesOf(build(cwd))).toEqual({ checkout: 'running', preview: 'stopped' });
});

test('an OCI artifact of the rendered folder builds the same', () => {
  const [cwd, unpacked] = [checkOut('flux'), folder()];
  output(run('flux', ['build', 'artifact', '--path=rendered/apps/shop', '--output=shop.tgz'], { cwd }));
  output(run('tar', ['-xzf', 'shop.tgz', '-C', unpacked], { cwd }));

  expect(build(unpacked, { path: '.' })).toEqual(build(cwd));
});
