// What tick, stop and start do to an output.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { kpark } from '../support/cli.js';
import {
  app,
  configMap,
  gitRepository,
  kustomization,
  NO_RULES,
  renderedRepository,
} from '../support/git-repository.js';
import { domainMapping, service, stateFile, stream } from '../support/manifests.js';

const OFFICE = { state: 'running', schedule: { start: '0 8 * * *', stop: '0 19 * * *' } };
const NIGHT = ['tick', '-R', '--now', '2027-01-04T20:00Z'];
const MORNING = ['tick', '-R', '--now', '2027-01-05T09:00Z'];
const DOMAIN = domainMapping('web.example.com', 'web', 'shop');
const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: made-up}\n';
const SCHEDULED = { 'shop/kpark.yaml': stateFile([{ name: '*', ...OFFICE, domainMappings: 'drop' }]) };
const TWO = { 'shop/kpark.yaml': NO_RULES, 'shop/web.yaml': app('web'), 'shop/api.yaml': app('api') };
const list = (...items) =>
  `apiVersion: v1\nkind: List\nitems:\n${items.map((item) => `- ${item.trimEnd().replaceAll('\n', '\n  ')}\n`).join('')}`;
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

test.each([
  ['a file of its own', { 'shop/web.yaml': app('web'), 'shop/dns/domain.yaml': `# Public.\n${DOMAIN}` }],
  [
    'one file with a Secret',
    { 'shop/all.yaml': `# All.\n---\n${stream(DOMAIN, SECRET, app('web'), configMap('x'))}` },
  ],
  ['a List', { 'shop/web.yaml': stream(app('web'), list(DOMAIN), SECRET) }],
  [
    'files with CRLF',
    { 'shop/web.yaml': app('web').replaceAll('\n', '\r\n'), 'shop/d.yaml': DOMAIN.replaceAll('\n', '\r\n') },
  ],
  ['files in UTF-16', { 'shop/web.yaml': utf16(app('web')), 'shop/d.yaml': utf16(DOMAIN) }],
])("with a DomainMapping in %s, a night and a morning give a render's bytes", (_, files) => {
  const repository = renderedRepository({ ...SCHEDULED, ...files });
  const byDay = repository.output();
  expect(byDay['shop/.kpark-output']).not.toContain('made-up');

  expect(repository.run(...NIGHT)).toMatchObject({ status: 0, stderr: '' });
  expect(repository.output()).not.toEqual(byDay);
  expect(repository.render('--check')).toMatchObject({ status: 0, stderr: '' });
  expect(repository.run(...MORNING)).toMatchObject({ status: 0, stderr: '' });
  expect(repository.output()).toEqual(byDay);
});

test.each([
  ['has a new image', ({ write }) => write({ 'shop/web.yaml': app('web').replace('app:1', 'unpromoted') })],
  ['is broken', ({ write }) => write({ 'shop/kustomization.yaml': kustomization(['typo.yaml']) })],
  ['is gone', ({ remove }) => remove('shop/web.yaml', 'shop/kustomization.yaml')],
])('a source that %s holds up no switch, and does not enter the output', (_, change) => {
  const files = {
    ...SCHEDULED,
    'shop/web.yaml': app('web'),
    'shop/kustomization.yaml': kustomization(['web.yaml']),
  };
  const repository = renderedRepository(files);
  const byDay = repository.output();
  change(repository);
  for (const [command, state] of [
    [NIGHT, 'stopped'],
    [MORNING, 'running'],
    [['stop', 'web', '--now', '2027-01-05T10:00Z'], 'stopped'],
    [['start', 'web', '--now', '2027-01-05T11:00Z'], 'running'],
  ]) {
    expect(repository.run(...command), command).toMatchObject({ status: 0, stderr: '' });
    expect(repository.apps()).toEqual([`shop/web ${state}`]);
  }
  expect(repository.output()).toEqual(byDay);
});

test('a tick with nothing due mends an output that lags, and says so', () => {
  const repository = renderedRepository(TWO);
  repository.write({ 'shop/kpark.yaml': stateFile([{ name: 'web', state: 'stopped' }]) });
  expect(repository.run(...NIGHT, '--check').status).toBe(1);
  expect(repository.run(...NIGHT).stdout).toBe('Bring rendered/shop in line with shop/kpark.yaml\n');
  expect(repository.apps()).toEqual(['shop/api running', 'shop/web stopped']);
  expect(repository.run(...NIGHT)).toMatchObject({ status: 0, stdout: '', stderr: '' });
});

test('a switch uses the namespace that the render was given', () => {
  const { run, apps } = gitRepository({ 'shop/kpark.yaml': NO_RULES, 'shop/web.yaml': service('web') });
  const render = ['render', 'shop', '-n', 'live', '--out-dir', '.deploy/../rendered'];
  run(...render);
  expect(run('stop', 'live/web').stdout).toContain(
    'Wrote shop/kpark.yaml and rendered. It takes effect once it is committed',
  );
  expect([apps(), run(...render, '--check').status]).toEqual([['web stopped'], 0]);
});

test('a file that Git ignores, and that only the rendering clone has, holds up no switch in another', () => {
  const origin = renderedRepository({
    ...TWO,
    '.gitignore': 'local.yaml\n',
    'shop/local.yaml': configMap('a'),
  });
  const clone = origin.clone();
  expect(clone.run('stop', 'web')).toMatchObject({ status: 0, errors: [] });
  expect(clone.apps()).toEqual(['shop/api running', 'shop/web stopped']);
});

test('an order is refused if the output goes by a state file that --state named, and its fix works', () => {
  const { run, apps, git, commit } = gitRepository({ 'shop/web.yaml': app('web'), 'night.yaml': NO_RULES });
  run('render', 'shop', '--state', 'night.yaml', '--out-dir', 'rendered');
  commit();
  const refused = run('stop', 'web');
  expect([refused.errors, git('status', '--porcelain')]).toEqual([['unseen-stop'], '']);
  expect(run('stop', 'web', ...refused.stderr.match(/"(--state .*)"/)[1].split(' ')).status).toBe(0);
  expect(apps()).toEqual(['shop/web stopped']);
});

test.each([[['lab/web']], [['web', '--path', 'lab']]])(
  'stop %s spares a namesake that shares its rule from another target',
  (args) => {
    const overlay = (namespace) => kustomization(['../base'], { namespace });
    const { run, apps } = renderedRepository({
      'kpark.yaml': stateFile([{ name: 'web', wake: 'never' }], { targets: ['lab', 'shop'] }),
      'base/kustomization.yaml': kustomization(['web.yaml']),
      'base/web.yaml': service('web'),
      'lab/kustomization.yaml': overlay('lab'),
      'shop/kustomization.yaml': overlay('shop'),
    });
    expect(run('stop', ...args)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Nothing wakes it'),
    });
    expect(apps()).toEqual(['lab/web stopped', 'shop/web running']);
  },
);

test('a timed start of an app that only its output still holds says that a render is needed', () => {
  const held = stateFile([{ name: 'web', state: 'stopped', reason: 'Leak' }]);
  const { run, write } = renderedRepository({ ...TWO, 'shop/kpark.yaml': held });
  write({ 'shop/kpark.yaml': stateFile([{ name: 'web', state: 'stopped' }]) });
  expect(run('start', 'web', '--for', '1h').stdout).toContain('once it is rendered and applied');
});

test('a forced start of an absent app says that its end takes a render', () => {
  const { run } = renderedRepository({
    ...TWO,
    'shop/kpark.yaml': stateFile([{ name: 'web', state: 'absent' }]),
  });
  expect(run('start', 'web', '--for', '1h', '--force').stdout).toContain('until the next render');
});

describe('an app that a switch cannot change', () => {
  const stopAll = stateFile([{ name: '*', state: 'stopped' }]);

  test('stays as it is with its DomainMapping, and the rest is written', () => {
    const repository = renderedRepository({ ...TWO, 'shop/domain.yaml': DOMAIN });
    repository.write({ 'shop/kpark.yaml': stopAll });
    expect(repository.run(...NIGHT)).toMatchObject({ status: 2, errors: ['domain-mapping'] });
    expect([repository.apps(), repository.domains()]).toEqual([
      ['shop/api stopped', 'shop/web running'],
      ['web.example.com'],
    ]);
  });

  test("is not called stopped without a caveat in the tick's commit message", () => {
    const schedule = { start: '0 8 * * *', stop: '0 19 * * *' };
    const rules = stateFile([{ name: 'web', state: 'running', schedule }]);
    const repository = renderedRepository({ ...TWO, 'shop/domain.yaml': DOMAIN, 'shop/kpark.yaml': rules });
    expect(repository.run(...NIGHT).stdout).toBe(
      'Stop web on schedule (shop)\n\nAn error left some apps of shop/kpark.yaml as they were.\n',
    );
  });

  test("stays stopped and private if its own rule is faulty, and holds up no other app's stop", () => {
    const rule = { name: 'web', state: 'stopped', domainMappings: 'drop' };
    const repository = renderedRepository({
      ...TWO,
      'shop/domain.yaml': DOMAIN,
      'shop/kpark.yaml': stateFile([rule]),
    });
    const earlier = repository.output();
    repository.write({ 'shop/kpark.yaml': stateFile([{ ...rule, wake: 'nevre' }]) });
    expect(repository.run('stop', 'api')).toMatchObject({ status: 2, errors: ['bad-state'] });
    expect(repository.apps()).toEqual(['shop/api stopped', 'shop/web stopped']);
    expect({ ...repository.output(), 'shop/api.yaml': app('api') }).toEqual(earlier);
  });
});

test.each([
  ['an app', app('extra')],
  ['another object', configMap('extra')],
])('%s that was added to the output by hand is never lost', (_, added) => {
  const repository = renderedRepository(TWO);
  repository.write({ 'rendered/shop/web.yaml': stream(app('web'), added) });
  const earlier = repository.output();
  expect(repository.run('stop', 'web')).toMatchObject({ status: 2, errors: ['render-needed'] });
  expect(repository.output()).toEqual(earlier);
});

describe('in an output', () => {
  test.each([
    ['a start that names it', ({ run }) => run('start', 'web')],
    ['a render', ({ render }) => render()],
  ])('a hold outlasts its rule, until %s', (_, lift) => {
    const repository = renderedRepository(TWO);
    repository.run('stop', 'web', '--reason', 'Leak');
    expect(repository.render('--check').status).toBe(0);
    repository.write({ 'shop/kpark.yaml': NO_RULES });
    for (const command of [NIGHT, ['start', '--all'], ['start', 'api']])
      expect(repository.run(...command)).toMatchObject({ status: 0, warnings: ['render-needed'] });
    expect(repository.apps()).toContain('shop/web stopped');
    lift(repository);
    expect([repository.apps(), repository.render('--check').status]).toEqual([
      ['shop/api running', 'shop/web running'],
      0,
    ]);
  });

  test.each([
    ['--from', '2027-01-09T00:00Z'],
    ['--until', '2027-01-04T19:00Z'],
  ])('a stop %s lifts no hold', (...flags) => {
    const repository = renderedRepository(TWO);
    repository.run('stop', 'web', '--reason', 'Leak');
    repository.write({ 'shop/kpark.yaml': NO_RULES });
    repository.run('stop', 'web', '--now', '2027-01-04T12:00Z', ...flags);
    repository.run(...NIGHT);
    expect(repository.apps()).toContain('shop/web stopped');
  });

  test("a start lifts no hold of a named app's namesake, which only its glob matches", () => {
    const repository = renderedRepository({ ...TWO, 'shop/lab.yaml': service('web', { namespace: 'lab' }) });
    repository.run('stop', 'lab/web', '--reason', 'Leak');
    repository.write({ 'shop/kpark.yaml': NO_RULES });
    expect(repository.run('start', 'shop/web', 'lab/*')).toMatchObject({
      status: 0,
      warnings: ['render-needed'],
    });
    expect(repository.apps()).toContain('lab/web stopped');
  });

  test('only a render makes an app absent, and a start brings it back', () => {
    const repository = renderedRepository({ ...TWO, 'shop/domain.yaml': DOMAIN });
    const earlier = repository.output();
    repository.write({ 'shop/kpark.yaml': stateFile([{ name: 'web', state: 'absent' }]) });
    expect(repository.run(...NIGHT)).toMatchObject({ status: 0, warnings: ['render-needed'] });
    expect(repository.output()).toEqual(earlier);
    repository.render();
    expect([repository.apps(), repository.domains()]).toEqual([['shop/api running'], []]);
    repository.run('start', 'web');
    expect(repository.output()).toEqual(earlier);
  });
});

test.each([
  [
    'was copied from elsewhere',
    ({ top, remove }) => {
      cpSync(join(top, 'rendered/shop'), join(top, 'rendered/live'), { recursive: true });
      remove('rendered/shop');
    },
  ],
  [
    'Git ignores',
    ({ write, git }) => {
      write({ '.gitignore': 'rendered\n' });
      git('rm', '-r', '--cached', '--quiet', 'rendered');
    },
  ],
  [
    'has a marker of version 1',
    ({ write }) =>
      write({ 'rendered/shop/.kpark-output': '{"version": 1, "files": ["api.yaml", "web.yaml"]}' }),
  ],
])('a switch passes over an output that %s, and says that a render is needed', (_, change) => {
  const repository = renderedRepository(TWO);
  change(repository);
  const earlier = repository.output();
  expect(repository.run('stop', 'web')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('once it is rendered'),
  });
  expect(repository.output()).toEqual(earlier);
  expect(readFileSync(join(repository.top, 'shop/kpark.yaml'), 'utf8')).toContain('stopped');
});

test('an app that is new since the last render can be stopped, and waits for one', () => {
  const repository = renderedRepository(TWO);
  repository.write({ 'shop/cart.yaml': app('cart') });
  expect(repository.run('stop', 'cart').stdout).toContain('once it is rendered');
  repository.render();
  expect(repository.apps()).toContain('shop/cart stopped');
});

test('an order for many apps makes no new target where the repository has an output', () => {
  const repository = renderedRepository({ ...TWO, 'laptop/db.yaml': app('db') });
  expect(repository.run('stop', '--all')).toMatchObject({ status: 0, warnings: ['unrendered-target'] });
  repository.render();
  expect(repository.apps()).toEqual(['shop/api stopped', 'shop/web stopped']);
});

test.each([
  ['stop', [{ name: 'web', domainMappings: 'drop' }], ['--reason', 'Leak']],
  ['start', [{ name: 'web', domainMappings: 'drop', state: 'stopped', reason: 'Leak' }], []],
])('a %s that is killed at any point is finished, or undone, by the next tick', (verb, rules, flags) => {
  const files = { ...TWO, 'shop/domain.yaml': DOMAIN, 'shop/kpark.yaml': stateFile(rules) };
  const { top, env, git, run, render } = renderedRepository(files);
  const NODE_OPTIONS = `--import ${join(import.meta.dirname, '../support/disk-fault.js')}`;
  let at = 1;
  while (
    kpark([verb, 'web', ...flags], { cwd: top, env: { ...env, NODE_OPTIONS, FAULT: 'kill', FAULT_AT: at++ } })
      .status === null
  ) {
    expect(run(...NIGHT), `at ${at}`).toMatchObject({ status: 0, stderr: '' });
    expect(render('--check').status, `at ${at}`).toBe(0);
    git('reset', '--quiet', '--hard');
    git('clean', '--quiet', '--force');
  }
  expect(at).toBeGreaterThan(7);
});
