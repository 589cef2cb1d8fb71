// What kpark says of the repository's own Flux and Argo CD objects, and what it must not say.
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import {
  app,
  CHART,
  gitRepository,
  kustomization,
  NO_RULES,
  renderedRepository,
} from '../support/git-repository.js';
import { stream } from '../support/manifests.js';

const [OURS, THEIRS] = ['https://git.example.com/team/shop.git', 'https://git.example.com/others/shop'];
const object = (apiVersion, kind, name, spec) => stringify({ apiVersion, kind, metadata: { name }, spec });
const flux = (path, more) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'shop', {
    path,
    sourceRef: { kind: 'GitRepository', name: 'shop' },
    ...more,
  });
const source = (url) => object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'shop', { url });
const argo = (path, more) =>
  object('argoproj.io/v1alpha1', 'Application', 'shop', { source: { repoURL: OURS, path, ...more } });
const set = (path, generator) =>
  object('argoproj.io/v1alpha1', 'ApplicationSet', 'shop', {
    generators: [generator],
    template: { spec: { source: { repoURL: OURS, path } } },
  });

const PLAIN = { 'apps/web/web.yaml': app('web'), 'apps/web/kpark.yaml': NO_RULES };
const BUILT = { ...PLAIN, 'apps/web/kustomization.yaml': kustomization(['web.yaml']) };

function withHost(host, files = BUILT) {
  const repository = gitRepository({ ...files, 'cluster/shop.yaml': host });
  repository.git('remote', 'add', 'origin', 'git@git.example.com:team/shop');
  return repository;
}

describe('a stop', () => {
  test.each([
    ['Flux applies the source', flux('./apps/web')],
    ['Flux applies a folder above', stream(flux('/apps/'), source(OURS))],
    ['Flux applies a folder above plain manifests', flux('apps'), PLAIN],
    ['Flux follows the repository that this is a fork of', stream(flux('apps/web'), source(THEIRS))],
    ['an Application names no plugin', argo('apps/web')],
    ['an Application names another plugin', argo('apps/web', { plugin: { name: 'sops' } })],
    ['an Application descends', argo('apps', { directory: { recurse: true } }), PLAIN],
    ['a list generates it', set('apps/{{ .app }}', { list: { elements: [{ app: 'web' }] } })],
    ['a folder generates it', set('{{path}}', { git: { directories: [{ path: 'apps/*' }] } })],
  ])('is refused where %s', (_, host, files) => {
    const repository = withHost(host, files);
    const stop = repository.run('stop', 'web');
    expect(stop).toMatchObject({ status: 2, stdout: '', errors: ['unseen-stop'] });
    expect(stop.stderr).toContain('cluster/shop.yaml');
    const overruled = ['--dry-run', '--path', 'apps/web', '--state', 'apps/web/kpark.yaml'];
    expect(repository.run('stop', 'web', ...overruled).status).toBe(0);
    expect(repository.run('validate', '-R').warnings).toEqual(['ignored-state-file']);
    expect(repository.run('init').stdout).toContain('(cluster/shop.yaml) applies');
  });

  const off = { matchExpressions: [{ key: 'live', operator: 'NotIn', values: ['false'] }] };
  test.each([
    ['the source is another repository', argo('apps/web', { repoURL: 'https://git.example.com/team/blog' })],
    ["the source is another owner's", stream(flux('apps/web'), source(THEIRS), argo('cluster'))],
    ['the source is an artifact', flux('apps/web', { sourceRef: { kind: 'OCIRepository', name: 'shop' } })],
    ['the top of an unknown repository is applied', flux('./')],
    [
      'a kustomization above leaves it out',
      flux('apps'),
      { ...BUILT, 'apps/kustomization.yaml': kustomization([]) },
    ],
    ['a .sourceignore hides it', flux('apps'), { ...PLAIN, '.sourceignore': 'apps/web/\n' }],
    ["an Application doesn't descend", argo('apps'), PLAIN],
    ["an Application names kpark's plugin", argo('apps/web', { plugin: { name: 'kpark-v1' } })],
    [
      'the plugin is discovered',
      argo('apps/web'),
      { ...BUILT, 'cmp.yaml': object('v1', 'ConfigManagementPlugin', 'kpark') },
    ],
    [
      'it is rendered in place',
      flux('apps/web'),
      { ...PLAIN, Makefile: 'all:\n\tkpark render --in-place\n' },
    ],
    [
      'a selector leaves it out',
      set('{{path}}', { list: { elements: [{ path: 'apps/web', live: false }] }, selector: off }),
    ],
    [
      'a selector asks for a key that it lacks',
      set('{{path}}', {
        list: { elements: [{ path: 'apps/web' }] },
        selector: { matchExpressions: [{ key: 'live', operator: 'Exists' }] },
      }),
    ],
    [
      'a generator excludes it',
      set('{{ .path.path }}', {
        git: { directories: [{ path: 'apps/*' }, { path: 'apps/web', exclude: true }] },
      }),
    ],
  ])('goes ahead where %s', (_, host, files) => {
    const repository = withHost(host, files);
    expect(repository.run('init').stdout).not.toContain('cluster/shop.yaml');
    expect(repository.run('stop', 'web')).toMatchObject({ status: 0, stderr: '' });
  });

  test('is refused after a render too, until some host applies the output', () => {
    const repository = renderedRepository({ ...BUILT, 'cluster/shop.yaml': flux('apps/web') });
    expect(repository.run('stop', 'web').errors).toEqual(['unseen-stop']);
    repository.write({ 'cluster/other.yaml': flux('rendered/apps/web') });
    expect(repository.run('stop', 'web')).toMatchObject({ status: 0, stderr: '' });
  });

  test('takes a glob of overlays, and none of their outputs', () => {
    const overlay = (path) => ({
      [`${path}/kustomization.yaml`]: kustomization(['app.yaml']),
      [`${path}/app.yaml`]: app(path.replace('/', '-')),
      [`${path}/kpark.yaml`]: NO_RULES,
    });
    const repository = renderedRepository({
      ...overlay('a/test'),
      ...overlay('b/test'),
      ...overlay('a/live'),
    });
    expect(repository.run('stop', '--all', '--path', '**/test').status).toBe(0);
    expect(repository.apps()).toEqual(['shop/a-live running', 'shop/a-test stopped', 'shop/b-test stopped']);
  });
});

describe('settings of the host', () => {
  const patch = (name) => ({ patches: [{ target: { name }, patch: '[]' }] });
  test.each([
    [{ images: [{ name: 'first', newTag: '2' }] }, 'spec.images'],
    [patch('first'), 'spec.patches'],
    [{ components: ['../tls'] }, 'spec.components'],
    [{ images: [{ name: 'app', newTag: '2' }], ...patch('web'), namePrefix: 'eu-' }, undefined],
  ])('%j', (settings, field) => {
    const repository = withHost(flux('apps/web', settings));
    const { stdout } = repository.run('init');
    expect(stdout).toContain('set its spec.path to ./rendered/apps/web\n');
    expect(/because of its (\S+)/.exec(stdout)?.[1]).toBe(field);
    repository.render();
    repository.write({ 'cluster/shop.yaml': flux('rendered/apps/web', settings) });
    expect(repository.run('validate', '-R').warnings).toEqual(field ? ['unlike-flux'] : []);
  });

  test("an Application's own are named", () => {
    const { stdout } = withHost(argo('apps/web', { kustomize: { images: ['app:2'] } })).run('init');
    expect(stdout).toContain('because of its kustomize settings');
  });
});

describe('a render', () => {
  test.each([
    ['nothing', '', ['stranded-app']],
    ['Flux', flux('rendered/apps/cart'), []],
    ['Flux, from above,', flux('rendered'), []],
    ['a generator', set('{{path}}', { git: { directories: [{ path: 'rendered/apps/*' }] } }), []],
    ['a generator that kpark cannot read', set('rendered/apps/{{name}}', { clusters: {} }), []],
  ])('of a move to a folder that %s applies', (_, host, errors) => {
    const hosts = { 'cluster/web.yaml': flux('rendered/apps/web'), 'cluster/cart.yaml': host };
    const repository = renderedRepository({ ...PLAIN, ...hosts, 'apps/web/cart.yaml': app('cart') });
    repository.move('apps/web/cart.yaml', 'apps/cart/cart.yaml');
    repository.write({ 'apps/cart/kpark.yaml': NO_RULES });
    expect(repository.render().errors).toEqual(errors);
    expect(repository.render('--allow-removal').status).toBe(0);
  });

  test("refuses an earlier pipeline's copy of an app, and plan calls its replacement no deletion", () => {
    const repository = gitRepository({ ...BUILT, 'rendered/apps/web/old/all.yaml': app('web') });
    repository.commit();
    expect(repository.run('init').stdout).toBe('There is nothing to add.\n');
    expect(repository.render().stderr).toMatch(/old\/all\.yaml.*output-conflict/);
    repository.remove('rendered');
    expect(repository.render().status).toBe(0);
    expect(repository.run('plan', '--base', 'HEAD').stdout).not.toContain('deleted');
  });
});

test("list shows models, and goes on past an add-on that can't be built", () => {
  const list = gitRepository({
    'models/ranker.yaml': object('serving.kserve.io/v1beta1', 'InferenceService', 'ranker', {
      predictor: {},
    }),
    'addons/Chart.yaml': CHART,
    'addons/kustomization.yaml': kustomization(['missing.yaml']),
  }).run('list', '-R');
  expect(list).toMatchObject({ status: 0, warnings: ['skipped-target'] });
  expect(list.stdout).toMatch(/ranker +running/);
});

test('a kustomization in the folder of a chart is a target if a host applies it', () => {
  const files = {
    ...BUILT,
    'apps/Chart.yaml': CHART,
    'apps/templates/blog.yaml': app('{{ .Release.Name }}'),
  };
  delete files['apps/web/kpark.yaml'];
  expect(withHost(argo('apps/web'), files).run('list', '-R').stdout).toMatch(/web +running/);
  expect(withHost('', files).run('list', '-R').stdout).not.toContain('web');
});

test('init gives the state files that one Kustomization reads different names', () => {
  const repository = withHost(flux('apps'), { 'apps/a/a.yaml': app('a'), 'apps/b/b.yaml': app('b') });
  repository.run('init');
  const names = repository.git('grep', '--untracked', '-h', 'name: kpark').trim().split('\n');
  expect(new Set(names).size).toBe(2);
  expect(repository.render().status).toBe(0);
});

test('validate tells of a container with no image', () => {
  const repository = gitRepository({ ...PLAIN, 'apps/web/web.yaml': app('web').replace('image:', 'name:') });
  expect(repository.run('validate', '-R').warnings).toEqual(['bad-service']);
});
