// With the real kustomize, Helm and Flux: no secret reaches Git, and the output holds what the host deployed before.
import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { folder, kpark } from '../support/cli.js';
import { FLUX_FOLDERS } from '../support/flux-folders.js';
import {
  app,
  CHART,
  configMap,
  gitRepository,
  kustomization,
  NO_RULES,
  useRealBuilders,
} from '../support/git-repository.js';
import { documentsOf, stateFile } from '../support/manifests.js';
import { output, run } from './support/hosts.js';

useRealBuilders();

const VALUE = 'hunter-two';
const ENCODED = Buffer.from(VALUE).toString('base64');
const CIPHERTEXT = 'ENC[AES256_GCM,data:bWFkZQ==,iv:dXA=,tag:dXA=,type:str]';
const secret = (value = VALUE) =>
  `apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  key: ${value}\n`;
const listOf = (...documents) =>
  JSON.stringify({ apiVersion: 'v1', kind: 'List', items: documents.map((text) => parse(text)) });

const PLAIN = { '.gitignore': '/shop/*.local*\n', 'shop/kpark.yaml': NO_RULES, 'shop/web.yaml': app('web') };
const overlay = (more, resources = []) => ({
  ...PLAIN,
  'shop/kustomization.yaml': kustomization(['web.yaml', ...resources], more),
});
const generating = (source) => overlay({ secretGenerator: [{ name: 'db', ...source }] });
const chart = (template, values = []) => ({
  '.gitignore': '/shop/*.local*\n',
  'shop/kpark.yaml': stateFile([], { source: { helm: { values } } }),
  'shop/Chart.yaml': CHART,
  'shop/templates/web.yaml': app('web'),
  'shop/templates/more.yaml': template,
});
const expanded = (template) => ({
  ...overlay({ helmCharts: [{ name: 'db', releaseName: 'db' }] }),
  'shop/kpark.yaml': stateFile([], { source: { kustomize: { enableHelm: true } } }),
  'shop/charts/db/Chart.yaml': CHART,
  'shop/charts/db/values.yaml': '{}\n',
  'shop/charts/db/templates/more.yaml': template,
});
const RANDOM = secret('{{ randAlphaNum 24 | quote }}');

function withHelm(program, { top, env }) {
  const bin = folder();
  symlinkSync(output(run('sh', ['-c', `command -v ${program}`])).trim(), join(bin, 'helm'));
  return { cwd: top, env: { ...env, PATH: [bin, env.PATH].join(delimiter) } };
}

describe('a Secret', () => {
  test.each([
    ['an ignored manifest', { ...PLAIN, 'shop/db.local.yaml': secret() }, 'shop/db.local.yaml'],
    ['an ignored List', { ...PLAIN, 'shop/db.local.json': listOf(secret()) }, 'shop/db.local.json'],
    [
      'ignored envs',
      { ...generating({ envs: ['db.local'] }), 'shop/db.local': `KEY=${VALUE}\n` },
      'shop/db.local',
    ],
    [
      'a file in an ignored folder',
      { ...generating({ files: ['key=a.local/key'] }), 'shop/a.local/key': VALUE },
      'shop/a.local/key',
    ],
    [
      'an ignored patch',
      {
        ...overlay({ patches: [{ path: 'db.local' }] }, ['db.yaml']),
        'shop/db.yaml': secret('none'),
        'shop/db.local': secret(),
      },
      'shop/db.local',
    ],
    [
      'ignored values',
      { ...chart(secret('{{ .Values.key }}'), ['db.local']), 'shop/db.local': `key: ${VALUE}` },
      'shop/db.local',
    ],
    [
      'ignored values, in disguise',
      { ...chart(secret('{{ upper .Values.key }}'), ['db.local']), 'shop/db.local': `key: ${VALUE}` },
      'shop/db.local',
    ],
    [
      "a chart's ignored file",
      { ...chart(secret('{{ .Files.Get "db.local" }}')), 'shop/db.local': VALUE },
      'shop/db.local',
    ],
    ["a chart's dice", chart(RANDOM), 'shop'],
    ['the dice of a chart that kustomize expands', expanded(RANDOM), 'shop'],
  ])('from %s is refused, unless Git ignores the output', (_, files, blamed) => {
    const { render, output, write } = gitRepository(files);
    const refused = render();
    expect(refused).toMatchObject({ status: 2, errors: ['leaked-secret'], blamed: [blamed] });
    expect(refused.stdout + refused.stderr).not.toMatch(new RegExp(`${VALUE}|${ENCODED}`, 'i'));
    expect(output()).toEqual({});
    write({ '.git/info/exclude': 'rendered\n' });
    expect(render().status).toBe(0);
  });

  test.each([
    ['is in a manifest that Git has', { ...PLAIN, 'shop/db.yaml': secret() }],
    ['is encrypted', { ...PLAIN, 'shop/db.local.yaml': secret(CIPHERTEXT).replace('stringData', 'data') }],
    [
      'is generated from an encrypted file',
      { ...generating({ files: ['db.local'] }), 'shop/db.local': `key: ${CIPHERTEXT}` },
    ],
    ['has no data', { ...PLAIN, 'shop/db.local.yaml': secret('""') }],
    ['is the same in each build', chart(secret('{{ sha256sum .Release.Name }}'))],
    [
      'lies beside an ignored file that fills a ConfigMap',
      {
        ...overlay({ configMapGenerator: [{ name: 'a', envs: ['a.local'] }] }, ['db.yaml']),
        'shop/db.yaml': secret(),
        'shop/a.local': 'A=b',
      },
    ],
    [
      'is the default of a downloaded dependency',
      {
        ...chart(configMap('a')),
        '.gitignore': 'charts\n',
        'shop/charts/db/Chart.yaml': CHART.replace('shop', 'db'),
        'shop/charts/db/templates/db.yaml': secret(),
      },
    ],
    ['is the default of a downloaded chart', { ...expanded(secret()), '.gitignore': 'charts\n' }],
  ])('passes if it %s', (_, files) => {
    expect(gitRepository(files).render()).toMatchObject({ status: 0, errors: [] });
  });

  test('passes if Git tracks its file in spite of a pattern, and plan agrees', () => {
    const repository = gitRepository({ ...PLAIN, 'shop/db.local.yaml': secret(), 'notes.local': '' });
    repository.write({ '.gitignore': '/shop/*.local*\n/notes.local\n' });
    repository.git('add', '--force', 'shop/db.local.yaml');
    expect(repository.render().status).toBe(0);
    repository.commit();
    repository.write({ 'shop/api.yaml': app('api') });
    expect(repository.run('plan', '--base', 'HEAD')).toMatchObject({ status: 0, errors: [] });
  });

  test.each(['--skip-worktree', '--assume-unchanged'])('from an edit that %s hides is refused', (flag) => {
    const { git, commit, write, render } = gitRepository({
      ...generating({ envs: ['db.env'] }),
      'shop/db.env': 'KEY=sample\n',
    });
    commit();
    git('update-index', flag, 'shop/db.env');
    expect(render().status).toBe(0);
    write({ 'shop/db.env': `KEY=${VALUE}\n` });
    expect(render()).toMatchObject({ errors: ['leaked-secret'], blamed: ['shop/db.env'] });
  });

  test("of a submodule passes in a commit hook's environment, unless the submodule ignores it", () => {
    const shared = gitRepository({ 'db.yaml': secret(), '.gitignore': 'more.yaml\n' });
    shared.commit();
    const { top, env, git, write } = gitRepository(PLAIN);
    git('submodule', 'add', '--quiet', `file://${shared.top}`, 'shop/shared');
    const inHook = { cwd: top, env: { ...env, GIT_INDEX_FILE: '.git/index' } };
    const render = () => kpark(['render', 'shop', '--out-dir', 'rendered'], inHook);
    expect(render().status).toBe(0);
    write({ 'shop/shared/more.yaml': secret('other') });
    expect(render().stderr).toContain('shop/shared/more.yaml: error[leaked-secret]');
  });

  test.each([
    ['ignored envs', { ...generating({ envs: ['db.local'] }), 'shop/db.local': `KEY=${VALUE}\n` }, 2],
    ['envs that Git has', { ...generating({ envs: ['db.env'] }), 'shop/db.env': `KEY=${VALUE}\n` }, 0],
    ['a manifest that Git has', { ...overlay({}, ['db.yaml']), 'shop/db.yaml': secret() }, 0],
  ])('on stdin, built from %s, is judged by whether Git has its value', (_, files, status) => {
    const { top: cwd, env, output: written } = gitRepository(files);
    const input = output(run('kustomize', ['build', join(cwd, 'shop')]));
    const result = kpark(['render', '-', '-s', 'shop/kpark.yaml', '--out-dir', 'rendered'], {
      cwd,
      env,
      input,
    });
    expect(result.status).toBe(status);
    expect(result.stderr.includes('error[leaked-secret]')).toBe(status === 2);
    expect(result.stderr).not.toMatch(new RegExp(`${VALUE}|${ENCODED}`));
    expect(Object.keys(written()).length > 0).toBe(status === 0);
  });

  test('from outside the repository is refused', () => {
    const values = join(folder({ 'values.yaml': `key: ${VALUE}` }), 'values.yaml');
    expect(gitRepository(chart(secret('{{ .Values.key }}'), [values])).render().errors).toEqual([
      'leaked-secret',
    ]);
  });

  test('in a List with an app is refused for the marker, though Git ignores its file in the output', () => {
    const { render, output } = gitRepository({
      ...PLAIN,
      '.gitignore': 'all.json\n',
      'shop/all.json': listOf(app('api'), secret()),
    });
    expect(render().errors).toEqual(['leaked-secret']);
    expect(output()).toEqual({});
  });

  test('fails validate and plan, and holds up only its own target under --keep-going', () => {
    const repository = gitRepository({
      ...chart(secret()),
      'blog/kpark.yaml': NO_RULES,
      'blog/a.yaml': app('a'),
    });
    repository.render();
    repository.commit();
    const before = repository.output();
    repository.write({ 'shop/templates/more.yaml': RANDOM, 'blog/b.yaml': app('b') });
    for (const args of [
      ['validate', '-R'],
      ['plan', '--base', 'HEAD'],
    ])
      expect(repository.run(...args)).toMatchObject({ status: 2, errors: ['leaked-secret'] });
    expect(repository.render('--keep-going')).toMatchObject({ status: 2, errors: ['leaked-secret'] });
    expect(repository.output()['shop/manifests.yaml']).toBe(before['shop/manifests.yaml']);
    expect(repository.apps()).toContain('shop/b running');
  });
});

describe.each(['helm', 'helm3'])('with %s, a hook', (program) => {
  const hook = (name, events) => `${configMap(name)}  annotations: {helm.sh/hook: "${events}"}\n`;
  const HOOKS = [
    hook('wipe', 'pre-delete'),
    hook('undo', 'post-delete, Pre-Rollback'),
    hook('migrate', 'pre-upgrade,pre-rollback'),
  ].join('---\n');
  const namesIn = (result) =>
    documentsOf(output(result))
      .map(({ metadata }) => metadata.name)
      .sort();

  test.each([
    ['a chart', chart],
    ['a kustomization', expanded],
  ])('of %s that only undoes is left out, except for Argo CD', (_, filesWith) => {
    const { cwd, env } = withHelm(program, gitRepository(filesWith(HOOKS)));
    expect(namesIn(kpark(['render', 'shop'], { cwd, env }))).toEqual(['migrate', 'web']);
    const sidecar = { cwd: join(cwd, 'shop'), env: { ...env, KPARK_KUSTOMIZE_OPTIONS: 'enableHelm' } };
    expect(namesIn(kpark(['argocd', 'generate'], sidecar))).toEqual(['migrate', 'undo', 'web', 'wipe']);
  });

  test('leaves an earlier output, though something unrendered has its namesake', () => {
    const repository = gitRepository({ ...chart(HOOKS), 'other/wipe.yaml': configMap('wipe') });
    const render = () => kpark(['render', 'shop', '--out-dir', 'rendered'], withHelm(program, repository));
    output(render());
    const built = repository.output()['manifests.yaml'];
    repository.write({ 'rendered/manifests.yaml': `${built}---\n${hook('wipe', 'pre-delete')}` });
    expect(render()).toMatchObject({ status: 0, stderr: expect.stringContaining('ConfigMap wipe leaves') });
    expect(repository.output()['manifests.yaml']).toBe(built);
  });
});

test.each([
  ['kustomize images', overlay({}), 'kustomize: {images: ["dev.local/app:2"]}'],
  ['Helm parameters', chart(configMap('a')), `helm: {parameters: [{name: key, value: ${VALUE}}]}`],
])("Argo CD's override file with %s is refused, unless it is another Application's", (_, files, text) => {
  const { top, env, render, write } = gitRepository({ ...files, 'shop/.argocd-source-team_shop.yaml': text });
  const generate = (ARGOCD_APP_NAME) =>
    kpark(['argocd', 'generate'], { cwd: join(top, 'shop'), env: { ...env, ARGOCD_APP_NAME } });
  expect(render()).toMatchObject({ status: 2, errors: ['unsupported-source'] });
  expect(generate('team_shop')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.not.stringContaining(VALUE),
  });
  expect(generate('blog').status).toBe(0);
  write({ 'shop/.argocd-source.yaml': text });
  expect(generate('blog').status).toBe(2);
  write({ 'shop/kpark.yaml': stateFile([], { source: { exclude: ['.argocd-source*'] } }) });
  expect(render().status).toBe(0);
});

test.each(['names that Flux skips in both places', 'a .sourceignore in the folder'])(
  'flux build takes the same from the output as from the source, with %s',
  (name) => {
    const {
      top,
      write,
      run: kparkIn,
    } = gitRepository({
      ...FLUX_FOLDERS[name][0],
      'shop/app.yaml': configMap('app'),
      'kpark.yaml': NO_RULES,
      'flux.yaml':
        'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: shop, namespace: flux-system}\nspec: {}\n',
    });
    const render = () => kparkIn('render', 'shop', '--out-dir', 'rendered');
    const line = /exclude: (\[.*\])/.exec(render().stderr)?.[1] ?? '[]';
    write({ 'kpark.yaml': stateFile([], { source: { exclude: parse(line) } }) });
    expect(render().status).toBe(0);
    const flags = ['--dry-run', '--kustomization-file=flux.yaml', '--ignore-paths=none'];
    const built = (path) =>
      output(run('flux', ['build', 'kustomization', 'shop', ...flags, `--path=${path}`], { cwd: top }));
    expect(built('rendered')).toBe(built('shop'));
  },
);

test("a hook for a deletion stays out of the output, though none of its chart's templates has an action", () => {
  const job =
    'apiVersion: batch/v1\nkind: Job\nmetadata: {name: wipe, annotations: {helm.sh/hook: pre-delete}}\n';
  const { render, output, apps } = gitRepository({ ...chart(job), 'shop/kpark.yaml': NO_RULES });
  expect(render().status).toBe(0);
  expect(apps()).toEqual(['shop/web running']);
  expect(JSON.stringify(output())).not.toContain('wipe');
});
