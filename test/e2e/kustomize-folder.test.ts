import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folder, kpark, readTree } from '../support/cli.js';
import { service, stateFile, stoppedApps } from '../support/manifests.js';
import { output, run } from './support/hosts.js';

const OVERLAY = {
  'base/kustomization.yaml': 'resources: [web.yaml]',
  'base/web.yaml': service('web'),
  'staging/kustomization.yaml': 'resources: [../base]\nnamePrefix: staging-',
  'staging/kpark.yaml': stateFile([{ name: 'staging-web', state: 'stopped' }]),
};

test.each(['kustomize', 'kubectl'])('an overlay is built by %s, and then rendered', (program) => {
  const cwd = folder(OVERLAY);
  mkdirSync(join(cwd, 'bin'));
  symlinkSync(output(run('sh', ['-c', `command -v ${program}`])).trim(), join(cwd, 'bin', program));
  output(kpark(['render', 'staging', '--out-dir', 'out'], { cwd, env: { PATH: join(cwd, 'bin') } }));
  expect(stoppedApps(readTree(cwd)['out/manifests.yaml'])).toEqual(['staging-web']);
});

test('--in-place refuses an overlay', () => {
  const cwd = folder(OVERLAY);
  expect(kpark(['render', 'staging', '--in-place'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('only plain files can be rendered in place'),
  });
  expect(readTree(cwd)).toEqual(OVERLAY);
});

test.each([
  ['resources: [missing.yaml]', /kustomize-failed.*missing.yaml/],
  ['secretGenerator: [{name: db, literals: [hunter2]}]', /kustomize-failed.*withheld/],
  ['secretGenerator: [{name: db, files: [secret.txt]}]', /kustomize-failed.*secret.txt: no such file/],
  ['configMapGenerator: [{name: db, literals: [colour]}]', /invalid literal source colour/],
  ['resources: [../base]\npatches: [{patch: "kind: Secret\\nstringData: [hunter2"}]', /withheld/],
  [
    'helmCharts: [{name: db, valuesInline: {password: hunter2}}]',
    /must specify --enable-helm\n.*enableHelm: true/,
  ],
  ['resources: [../base/web.yaml]', /is not in or below.*\n.*loadRestrictor: none/],
])('a failed build is reported: %s', (kustomization, message) => {
  const { status, stdout, stderr } = kpark(['render', 'staging'], {
    cwd: folder({ ...OVERLAY, 'staging/kustomization.yaml': kustomization }),
  });
  expect([status, stdout, stderr]).toEqual([2, '', expect.stringMatching(message)]);
  expect(stderr).not.toContain('hunter2');
});

test.each([
  [{ loadRestrictor: 'none' }, 'resources: [../base/web.yaml]'],
  [{ enableHelm: true }, 'helmCharts: [{name: app, releaseName: app}]'],
])('spec.source.kustomize: %j lets it build', (kustomize, kustomization) => {
  const cwd = folder({
    ...OVERLAY,
    '.git/HEAD': '',
    'staging/kustomization.yaml': kustomization,
    'staging/charts/app/Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\n',
    'staging/charts/app/values.yaml': '',
    'staging/charts/app/templates/web.yaml': service('web'),
    'staging/kpark.yaml': stateFile([{ name: 'web', state: 'stopped' }], { source: { kustomize } }),
  });
  expect(stoppedApps(output(kpark(['render', 'staging'], { cwd })))).toEqual(['web']);

  const env = { KPARK_KUSTOMIZE_OPTIONS: Object.keys(kustomize).join() };
  expect(stoppedApps(output(kpark(['argocd', 'generate'], { cwd: join(cwd, 'staging'), env })))).toEqual([
    'web',
  ]);
});

describe('SOPS', () => {
  const render = (kustomization) =>
    kpark(['render', 'staging'], {
      cwd: folder({
        ...OVERLAY,
        'base/kustomization.yaml': `resources: [web.yaml]\n${kustomization}`,
        'base/db.env': 'PASSWORD=ENC[AES256_GCM,data:AA==,type:str]\nsops_version=3.13.1\n',
      }),
    });

  test('a generator that would take an encrypted file apart is refused', () => {
    expect(render('secretGenerator: [{name: db, envs: [db.env]}]')).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/^base.db.env: error\[encrypted-source/),
    });
  });

  test('one that keeps the file whole passes, since Flux can still decrypt that', () => {
    expect(render('secretGenerator: [{name: db, files: [db.env]}]').status).toBe(0);
  });
});

describe('a base', () => {
  const PROD = { ...OVERLAY, '.git/HEAD': '', 'prod/kustomization.yaml': 'resources: [../base]' };

  test('gets no state file from stop, which names its overlays', () => {
    const cwd = folder(PROD);
    expect(kpark(['stop', 'web'], { cwd: join(cwd, 'base') })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--path ../prod or --path ../staging'),
    });
    expect(output(kpark(['stop', 'web'], { cwd }))).toContain('Wrote prod/kpark.yaml');
    expect(readTree(cwd)).not.toHaveProperty(['base/kpark.yaml']);
  });

  test.each([['base'], ['staging'], ['-R']])('with a state file is reported by validate %s', (argument) => {
    const cwd = folder({ ...PROD, 'base/kpark.yaml': stateFile([{ name: 'web', state: 'stopped' }]) });
    expect(kpark(['validate', argument], { cwd }).stderr).toMatch(
      /^base.kpark.yaml: warning.*see this state file/,
    );
  });
});

test('overlays may share a state file, whose rules then have to match in only one', () => {
  const { 'staging/kpark.yaml': _own, ...files } = OVERLAY;
  const rules = ['staging-web', 'gone'].map((name) => ({ name, state: 'stopped' }));
  const cwd = folder({
    ...files,
    'prod/kustomization.yaml': 'resources: [../base]',
    'kpark.yaml': stateFile(rules),
  });
  const { diagnostics } = JSON.parse(kpark(['validate', '-R', '-o', 'json'], { cwd }).stdout);
  expect(diagnostics).toMatchObject([{ code: 'unmatched-rule', message: expect.stringContaining('"gone"') }]);
});
