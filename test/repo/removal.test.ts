// What `render -R` lets leave its output, and what it keeps.
import { describe, expect, test } from 'vitest';
import {
  app,
  CHART,
  configMap,
  gitRepository,
  kustomization,
  NO_RULES,
  renderedRepository,
} from '../support/git-repository.js';
import { service, stateFile } from '../support/manifests.js';

const SHARED = stateFile([], { targets: ['*'] });
const BLOG = { 'blog/kpark.yaml': NO_RULES, 'blog/blog.yaml': app('blog') };
const PLAIN = { 'team/kpark.yaml': NO_RULES, 'team/web.yaml': app('web') };
const NESTED = { 'team/kpark.yaml': NO_RULES, 'team/apps/web.yaml': app('web') };
const OVERLAY = {
  'base/web.yaml': app('web'),
  'base/kustomization.yaml': kustomization(['web.yaml']),
  'envs/kpark.yaml': SHARED,
  'envs/prod/kustomization.yaml': kustomization(['../../base']),
};
const LISTED = {
  ...PLAIN,
  'team/settings.yaml': configMap('settings'),
  'team/kustomization.yaml': kustomization(['web.yaml', 'settings.yaml']),
};
const CHARTED = {
  'team/kpark.yaml': SHARED,
  'team/shop/Chart.yaml': CHART,
  'team/shop/templates/web.yaml': `{{- if .Values.serverless }}\n${app('web')}{{- end }}\n`,
  'team/shop/templates/settings.yaml': configMap('{{ .Release.Name }}'),
  'team/shop/values.yaml': 'serverless: true\n',
};
const TEMPLATED = { ...CHARTED, 'team/shop/templates/web.yaml': app('web') };
const WITHOUT_WEB = ['shop/blog running'];
const WITH_WEB = ['shop/blog running', 'shop/web running'];

const removing = (path) => (repository) => repository.remove(path);
const moving = (from, to) => (repository) => repository.move(from, to);
const writing = (files) => (repository) => repository.write(files);

function expectRefusal(repository, code, ...args) {
  const earlier = repository.output();
  const refusal = repository.render(...args);
  expect(refusal).toMatchObject({ status: 2, stdout: '', errors: [code] });
  expect(repository.output()).toEqual(earlier);
  return refusal;
}

function expectOutput(repository, apps, ...args) {
  const { status, stderr } = repository.render(...args);
  expect(status, stderr).toBe(0);
  expect(repository.apps()).toEqual(apps);
}

describe('an app that is still there, where nothing renders it', () => {
  test.each([
    ['its target loses its state file', PLAIN, removing('team/kpark.yaml')],
    ['the state file a folder up is renamed', NESTED, moving('team/kpark.yaml', 'team/kpark.yaml.bak')],
    ['its manifest moves out', PLAIN, moving('team/web.yaml', 'attic/shop.yaml')],
    [
      'its manifest moves out of a kustomization',
      LISTED,
      (repository) => {
        repository.move('team/web.yaml', 'attic/web.yaml');
        repository.write({ 'team/kustomization.yaml': kustomization(['settings.yaml']) });
      },
    ],
    [
      'its template moves out of a chart',
      TEMPLATED,
      moving('team/shop/templates/web.yaml', 'attic/web.yaml'),
    ],
    ['its overlay moves out', OVERLAY, moving('envs/prod', 'clusters/prod')],
    [
      'its overlay is taken off the list of targets',
      OVERLAY,
      writing({ 'envs/kpark.yaml': stateFile([], { targets: [] }) }),
    ],
    [
      'its overlay is excluded',
      OVERLAY,
      writing({ 'envs/kpark.yaml': stateFile([], { targets: ['*'], source: { exclude: ['prod'] } }) }),
    ],
    [
      'its overlay becomes the base of one for another namespace',
      OVERLAY,
      writing({ 'dev/kustomization.yaml': kustomization(['../envs/prod'], { namespace: 'dev' }) }),
    ],
    [
      'the folder that states its chart keeps only its values',
      {
        'chart/Chart.yaml': CHART,
        'chart/templates/web.yaml': `{{- if .Values.serverless }}\n${app('{{ .Release.Name }}')}{{- end }}\n`,
        'web/kpark.yaml': stateFile([], { source: { helm: { chart: '../chart', values: ['values.yaml'] } } }),
        'web/values.yaml': 'serverless: true\n',
      },
      removing('web/kpark.yaml'),
    ],
    [
      'its base passes to an overlay with no state file',
      { ...OVERLAY, 'dev/kustomization.yaml': kustomization([]) },
      writing({
        'envs/prod/kustomization.yaml': kustomization([]),
        'dev/kustomization.yaml': kustomization(['../base']),
      }),
    ],
    ['its chart moves out', CHARTED, moving('team/shop', 'charts/shop')],
    [
      'its folder becomes a base',
      NESTED,
      writing({
        'team/apps/kustomization.yaml': kustomization(['web.yaml']),
        'dev/kustomization.yaml': kustomization(['../team/apps']),
      }),
    ],
    [
      'its state file excludes it',
      { ...NESTED, 'team/settings.yaml': configMap('settings') },
      writing({ 'team/kpark.yaml': stateFile([], { source: { exclude: ['apps'] } }) }),
    ],
  ])('stays when %s, until its removal is allowed', (_, files, change) => {
    const repository = renderedRepository({ ...BLOG, ...files });
    change(repository);
    expect(expectRefusal(repository, 'stranded-app').stderr).toContain('web');
    expectOutput(repository, WITHOUT_WEB, '--allow-removal');
    expectOutput(repository, WITHOUT_WEB);
  });

  test('stays when the move was committed, and a fresh clone renders', () => {
    const repository = renderedRepository({ ...BLOG, ...OVERLAY });
    repository.move('envs/prod', 'clusters/prod');
    repository.commit();
    expectRefusal(repository.clone(), 'stranded-app');
    expectRefusal(repository.clone('--depth=1'), 'stranded-app');
  });

  test('stays when another target has a namesake in the output', () => {
    const repository = renderedRepository({ ...PLAIN, 'eu/kpark.yaml': NO_RULES, 'eu/web.yaml': app('web') });
    repository.remove('team/kpark.yaml');
    expectRefusal(repository, 'stranded-app');
  });

  test('stays when the last state file is gone', () => {
    const repository = renderedRepository(PLAIN);
    repository.remove('team/kpark.yaml');
    expect(repository.render().status).toBe(2);
    expect(repository.apps()).toEqual(['shop/web running']);
  });
});

describe('an app that someone meant to go', () => {
  const PREVIEW = {
    'base/web.yaml': service('web'),
    'base/kustomization.yaml': kustomization(['web.yaml']),
    'previews/kpark.yaml': stateFile([{ name: '*', state: 'stopped' }], { targets: ['pr-*'] }),
    'previews/pr-1/kustomization.yaml': kustomization(['../../base'], { namespace: 'pr-1' }),
  };
  const namesake = (namespace) => ({ ...PLAIN, 'testing/web.yaml': service('web', { namespace }) });

  test.each([
    ['it is absent', PLAIN, writing({ 'team/kpark.yaml': stateFile([{ name: 'web', state: 'absent' }]) })],
    ["it was its target's last", PLAIN, removing('team/web.yaml')],
    ['its target is deleted', PLAIN, removing('team')],
    ["a preview's overlay is deleted, and its base stays", PREVIEW, removing('previews/pr-1')],
    ['an overlay that changed nothing is deleted, and its base stays', OVERLAY, removing('envs/prod')],
    [
      'its line is taken off resources',
      LISTED,
      writing({ 'team/kustomization.yaml': kustomization(['settings.yaml']) }),
    ],
    [
      'it is deleted as its kustomization becomes a base',
      LISTED,
      (repository) => {
        repository.remove('team/web.yaml');
        repository.write({
          'team/kustomization.yaml': kustomization(['settings.yaml']),
          'prod/kustomization.yaml': kustomization(['../team']),
          'prod/kpark.yaml': NO_RULES,
        });
      },
    ],
    [
      'its overlay is deleted along with an edit to a template that never builds',
      { ...PREVIEW, 'template/kustomization.yaml': kustomization(['../base', 'fill-me-in.yaml']) },
      (repository) => {
        repository.remove('previews/pr-1');
        repository.write({ 'template/README.md': 'Copy this.\n' });
      },
    ],
    ["it was its chart's last template", TEMPLATED, removing('team/shop/templates')],
    ['its template is deleted', CHARTED, removing('team/shop/templates/web.yaml')],
    ["its chart's values turn it off", CHARTED, writing({ 'team/shop/values.yaml': 'serverless: false\n' })],
    ['its manifest is renamed to no YAML', PLAIN, moving('team/web.yaml', 'team/web.yaml.off')],
    ['its folder is hidden', NESTED, moving('team/apps', 'team/.apps')],
  ])('leaves with no flag when %s', (_, files, change) => {
    const repository = renderedRepository({ ...BLOG, ...files });
    expect(repository.apps()).toHaveLength(2);
    change(repository);
    expectOutput(repository, WITHOUT_WEB);
  });

  test.each(['testing', 'shop'])('waits for a namesake in the namespace %s to be excluded', (namespace) => {
    const repository = renderedRepository({ ...BLOG, ...namesake(namespace) });
    repository.remove('team/web.yaml');
    expect(expectRefusal(repository, 'stranded-app').blamed).toEqual(['testing/web.yaml']);
    expect(repository.render('--check', '--exclude', 'testing').status).toBe(1);
    repository.write({ 'team/kpark.yaml': stateFile([], { source: { exclude: ['../testing'] } }) });
    expectOutput(repository, WITHOUT_WEB);
  });

  test('stays if it has moved into a deployed target that --exclude passes over', () => {
    const repository = renderedRepository({ ...BLOG, ...PLAIN });
    repository.move('team/web.yaml', 'blog/web.yaml');
    expect(repository.render('--exclude', 'blog')).toMatchObject({
      errors: ['stranded-app'],
      blamed: ['blog/web.yaml'],
    });
    expect(repository.render().status).toBe(0);
    expect(repository.apps()).toHaveLength(2);
  });

  test('is not said to leave when a typo makes its manifest unreadable', () => {
    const claim = configMap('data', 'shop');
    const repository = renderedRepository({ ...PLAIN, 'team/data.yaml': claim });
    repository.write({ 'team/data.yaml': claim.replace('  namespace', '   namespace') });
    expect(repository.render().stderr).toBe('updated rendered/team/data.yaml\n');
  });

  test('is listed as it leaves, and one that only moves is not', () => {
    const repository = renderedRepository({ ...BLOG, ...PLAIN, 'team/settings.yaml': configMap('settings') });
    repository.remove('team/settings.yaml');
    repository.move('team/web.yaml', 'blog/web.yaml');
    expect(repository.render().stderr.match(/.* leaves .*/g)).toEqual([
      'ConfigMap settings leaves rendered/team',
    ]);
  });

  test('leaves although a namesake is rendered into another output', () => {
    const { run, remove, apps } = gitRepository({
      ...PLAIN,
      'team/api.yaml': app('api'),
      'eu/kpark.yaml': NO_RULES,
      'eu/web.yaml': app('web'),
    });
    const render = (name) => run('render', name, '--out-dir', `rendered/${name}`).status;
    expect([render('team'), render('eu')]).toEqual([0, 0]);
    remove('team/web.yaml');
    expect([render('team'), apps()]).toEqual([0, ['shop/api running', 'shop/web running']]);
  });

  test('a generated object that only changes its hash is no leaver', () => {
    const generated = (hash) => ({ 'team/settings.yaml': configMap(`settings-${hash}`) });
    const repository = renderedRepository({
      ...PLAIN,
      ...generated('5g2m8kt4bc'),
      'attic/old.yaml': configMap('settings-5g2m8kt4bc'),
    });
    repository.write(generated('h6d97fk2tm'));
    expect(repository.render()).toMatchObject({
      status: 0,
      stderr: expect.not.stringContaining('leaves rendered'),
    });
  });
});

test.each([
  ['with its state file', PLAIN, moving('team', 'teams/shop')],
  ['to another target', PLAIN, moving('team/web.yaml', 'blog/web.yaml')],
  ['under a nearer state file', NESTED, writing({ 'team/apps/kpark.yaml': NO_RULES })],
])('an app that moves %s is in the output once', (_, files, change) => {
  const repository = renderedRepository({ ...BLOG, ...files });
  change(repository);
  expectOutput(repository, WITH_WEB);
});

test.each([
  ['is deleted', removing('envs')],
  ['no longer lists it', writing({ 'envs/prod/kustomization.yaml': kustomization([]) })],
])('a base whose last overlay %s is not deployed', (_, change) => {
  const files = { ...OVERLAY, 'kpark.yaml': stateFile([], { targets: [] }), 'blog.yaml': app('blog') };
  const repository = renderedRepository(files);
  change(repository);
  expectOutput(repository, WITHOUT_WEB);
});

describe('a checkout with a hole', () => {
  function withSubmodule(path, inner, outer) {
    const submodule = renderedRepository({ ...inner, 'kpark.yaml': NO_RULES, '.gitignore': 'rendered\n' });
    if (!('kpark.yaml' in inner)) submodule.remove('kpark.yaml');
    submodule.commit();
    const repository = renderedRepository({ ...BLOG, ...outer });
    repository.git('submodule', '--quiet', 'add', submodule.top, path);
    expectOutput(repository, WITH_WEB);
    repository.commit();
    return repository;
  }

  function sparse(files, ...patterns) {
    const clone = renderedRepository({ ...BLOG, ...files }).clone();
    clone.git('sparse-checkout', 'set', ...patterns);
    return clone;
  }

  const WEB = { 'web.yaml': app('web') };
  test.each([
    ['a submodule that is a target', () => withSubmodule('team', { ...WEB, 'kpark.yaml': NO_RULES }).clone()],
    ['a submodule inside a target', () => withSubmodule('blog/vendor', WEB).clone()],
    ['a target that is not checked out', () => sparse(PLAIN, 'blog', 'rendered')],
    ['a file that is not checked out', () => sparse(PLAIN, '--no-cone', '/*', '!/team/web.yaml')],
  ])('loses no app of %s', (_, checkOut) => {
    const clone = checkOut();
    expectRefusal(clone, 'partial-checkout');
    expectOutput(clone, WITHOUT_WEB, '--allow-removal');
  });

  test.each([
    ['an empty submodule', () => withSubmodule('blog/vendor', WEB).clone()],
    ['a sparse one', () => sparse({ 'blog/web.yaml': app('web') }, '--no-cone', '/*', '!/blog/web.yaml')],
  ])('fails the render of one target, if it is %s', (_, checkOut) => {
    const clone = checkOut();
    expect(clone.run('render', 'blog')).toMatchObject({
      status: 2,
      stdout: '',
      errors: ['partial-checkout'],
    });
    expect(clone.run('render', 'blog', '--allow-removal').status).toBe(0);
  });

  test('renders once the submodule is fetched', () => {
    expectOutput(withSubmodule('blog/vendor', WEB).clone('--recurse-submodules'), WITH_WEB);
  });

  test('keeps the output of a target that it lacks and excludes', () => {
    expectOutput(sparse(PLAIN, 'blog', 'rendered'), WITH_WEB, '--exclude', 'team');
  });

  test('renders if only what no target needs is missing', () => {
    expectOutput(sparse({ ...PLAIN, 'docs/page.md': 'Text\n' }, 'blog', 'team', 'rendered'), WITH_WEB);
  });
});

describe('other folders than last time', () => {
  const TEAMS = {
    'shop/prod/kpark.yaml': NO_RULES,
    'shop/prod/web.yaml': app('web'),
    'shop/staging/kpark.yaml': NO_RULES,
    'shop/staging/cart.yaml': app('cart'),
    'blog/prod/kpark.yaml': NO_RULES,
    'blog/prod/blog.yaml': app('blog'),
  };

  test.each([
    ['shop', 'blog'],
    ['blog', 'shop'],
    ['.', 'shop'],
  ])("don't take the place of the output of %s, as %s would", (first, second) => {
    expectRefusal(renderedRepository(TEAMS, first), 'output-conflict', second);
  });
});

describe('a move that passes for something else', () => {
  test('is refused once committed, although the old file still has the name', () => {
    const rest = configMap('web-settings');
    const repository = renderedRepository({
      ...BLOG,
      ...PLAIN,
      'team/web.yaml': `${app('web')}---\n${rest}`,
    });
    repository.write({ 'team/web.yaml': rest, 'attic/web.yaml': app('web') });
    repository.commit();
    expectRefusal(repository, 'stranded-app');
  });

  test('a misnamed kustomization is no deletion', () => {
    const repository = renderedRepository({
      ...OVERLAY,
      'envs/prod/kustomization.yaml': kustomization(['../../base'], { namespace: 'prod' }),
      'envs/prod/kpark.yaml': NO_RULES,
    });
    repository.move('envs/prod/kustomization.yaml', 'envs/prod/kustomisation.yaml');
    expectRefusal(repository, 'stranded-app');
  });

  test('an app may have moved into a new submodule that is not fetched', () => {
    const [repository, inner] = [renderedRepository({ ...BLOG, ...PLAIN }), renderedRepository(PLAIN)];
    repository.remove('team');
    repository.git('submodule', '--quiet', 'add', inner.top, 'elsewhere');
    repository.commit();
    expectRefusal(repository.clone(), 'partial-checkout');
  });
});

describe('the check of a committed output fails neither', () => {
  test('validate -R of some of its folders', () => {
    const { run } = renderedRepository({
      ...BLOG,
      ...PLAIN,
      'wiki/kpark.yaml': NO_RULES,
      'wiki/wiki.yaml': app('wiki'),
    });
    expect(run('validate', '-R', 'blog', 'team').status).toBe(0);
  });

  test('nor plan of a deletion, in a shallow clone, beside a namesake that it does not build', () => {
    const repository = renderedRepository({ ...BLOG, ...PLAIN, 'blog/web.yaml': app('web') });
    repository.remove('team/web.yaml');
    repository.commit();
    const clone = repository.clone('--depth=1');
    clone.write({ 'team/other.yaml': app('other') });
    expect(clone.run('plan', '--base', 'HEAD').status).toBe(0);
  });
});

describe('a move within the output needs no flag', () => {
  test('where the app turns absent as its chart moves', () => {
    const repository = renderedRepository({ ...BLOG, ...TEMPLATED });
    repository.move('team', 'crew');
    repository.write({
      'crew/kpark.yaml': stateFile([{ name: 'web', state: 'absent' }], { targets: ['*'] }),
    });
    expectOutput(repository, WITHOUT_WEB);
  });

  test('where a plain folder becomes the base of an overlay that is rendered', () => {
    const repository = renderedRepository({ ...BLOG, ...PLAIN, 'team/settings.yaml': configMap('settings') });
    repository.write({
      ...LISTED,
      'prod/kpark.yaml': NO_RULES,
      'prod/kustomization.yaml': kustomization(['../team']),
    });
    expectOutput(repository, WITH_WEB);
  });
});

test.each([
  ['an app', (name) => ({ [`team/${name}.yaml`]: app(name) })],
  ['a target', (name) => ({ [`${name}/kpark.yaml`]: NO_RULES, [`${name}/app.yaml`]: app(name) })],
])('a render resolves the conflict of two branches that each add %s', (_, filesOf) => {
  const repository = renderedRepository(PLAIN);
  for (const name of ['x', 'y']) {
    repository.git('switch', '--quiet', '--create', name, 'main');
    repository.write(filesOf(name));
    repository.render();
    repository.commit();
  }
  expect(() => repository.git('merge', 'x')).toThrow();
  expectOutput(repository, ['shop/web running', 'shop/x running', 'shop/y running']);
  expect(Object.values(repository.output()).join('')).not.toContain('=======');
});

test('an empty folder of previews is valid once its state file says that rules may match nothing', () => {
  const warningsUnder = (spec) => {
    const previews = { 'previews/kpark.yaml': stateFile([{ name: 'pr-*', state: 'stopped' }], spec) };
    return renderedRepository({ ...PLAIN, ...previews }).run('validate', '-R').warnings;
  };
  expect([warningsUnder({}), warningsUnder({ unmatched: 'ignore' })]).toEqual([['ignored-state-file'], []]);
});

test('a render resolves a conflict with a branch that removed the last app', () => {
  const repository = renderedRepository({ ...BLOG, ...PLAIN });
  const onBranch = (name, change) => {
    repository.git('switch', '--quiet', '--create', name, 'main');
    change();
    repository.render();
    repository.commit();
  };
  onBranch('x', () => repository.write({ 'team/x.yaml': app('x') }));
  onBranch('y', () => repository.remove('team/web.yaml'));
  expect(() => repository.git('merge', 'x')).toThrow();
  expectOutput(repository, ['shop/blog running', 'shop/x running']);
});

test('validate and plan refuse what render does, after every folder has moved down', () => {
  const repository = renderedRepository({ ...BLOG, ...PLAIN });
  for (const folder of ['blog', 'team']) repository.move(folder, `teams/${folder}`);
  const errors = () =>
    [
      ['validate', '-R'],
      ['plan', '--base', 'HEAD'],
    ].map((args) => repository.run(...args).errors);
  expect(errors()).toEqual([[], []]);

  repository.remove('teams/team/kpark.yaml');
  expect(errors()).toEqual([['stranded-app'], ['stranded-app']]);
  expectRefusal(repository, 'stranded-app');
});

test('plan passes a later change, once every folder has moved down and the render has followed', () => {
  const repository = renderedRepository({ ...BLOG, ...PLAIN, 'examples/web.yaml': app('web') });
  for (const folder of ['blog', 'team', 'examples']) repository.move(folder, `teams/${folder}`);
  expectOutput(repository, WITH_WEB, 'teams');
  repository.commit();
  repository.run('stop', 'blog');
  expect(repository.run('plan', '--base', 'HEAD')).toMatchObject({ status: 0, errors: [] });
});

test("the other files of a target whose apps are all absent don't leave with its state file", () => {
  const repository = renderedRepository({
    ...BLOG,
    ...PLAIN,
    'team/kpark.yaml': stateFile([{ name: 'web', state: 'absent' }]),
    'team/settings.yaml': configMap('settings'),
  });
  repository.remove('team/kpark.yaml', 'team/web.yaml');
  expectRefusal(repository, 'stranded-app');
});

test('without -R too, and for objects of every kind, and validate -R and plan agree', () => {
  const repository = gitRepository(LISTED);
  const render = () => repository.run('render', 'team', '--out-dir', 'rendered');
  render();
  repository.commit();
  repository.move('team/settings.yaml', 'attic/settings.yaml');
  repository.write({ 'team/kustomization.yaml': kustomization(['web.yaml']) });
  for (const result of [render(), repository.run('validate', '-R'), repository.run('plan', '--base', 'HEAD')])
    expect(result).toMatchObject({ status: 2, errors: ['stranded-app'], blamed: ['attic/settings.yaml'] });
});

describe('another target that reads the same base keeps no object of an overlay', () => {
  const overlay = (name, base = '../base') => ({
    [`${name}/kpark.yaml`]: NO_RULES,
    [`${name}/kustomization.yaml`]: kustomization([base], { namespace: name }),
  });
  const TWO = {
    'base/web.yaml': service('web'),
    'base/kustomization.yaml': kustomization(['web.yaml']),
    ...overlay('staging'),
    ...overlay('prod'),
  };

  test.each([
    ['that becomes its base', writing(overlay('pr-1', '../prod'))],
    ['that loses its kustomization', removing('prod/kustomization.yaml')],
  ])('%s', (_, change) => {
    const repository = renderedRepository(TWO);
    change(repository);
    expect(expectRefusal(repository, 'stranded-app').blamed).toEqual(['prod']);
  });

  test('and the last overlays can be deleted with no flag', () => {
    const repository = renderedRepository(TWO);
    repository.remove('staging', 'prod');
    expectOutput(repository, []);
  });
});

test('no object leaves as a render settles a conflict in the output', () => {
  const withImage = (image) => ({ 'team/web.yaml': app('web').replace('app:1', image) });
  const repository = renderedRepository({ ...LISTED, 'docs/web.yaml': app('web') });
  for (const name of ['x', 'y']) {
    repository.git('switch', '--quiet', '--create', name, 'main');
    repository.write(withImage(name));
    repository.render();
    repository.commit();
  }
  expect(() => repository.git('merge', 'x')).toThrow();
  repository.write(withImage('z'));
  expect(repository.render()).toMatchObject({
    status: 0,
    stderr: expect.not.stringContaining('leaves rendered'),
  });
});
