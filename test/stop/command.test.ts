import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { bin, folder, kpark, readTree } from '../support/cli.js';
import { documentsOf, domainMapping, service, stateFile, stoppedApps, stream } from '../support/manifests.js';

const APPS = stream(
  service('web'),
  service('pr-1', { labels: { env: 'preview' } }),
  service('pr-2', { labels: { env: 'preview' } }),
);

const STARTED = { state: 'running', reason: 'Started with kpark start' };

function project(state, apps = APPS) {
  const cwd = folder({ 'apps.yaml': apps, ...(state !== undefined && { 'kpark.yaml': state }) });
  const text = () => readFileSync(join(cwd, 'kpark.yaml'), 'utf8');
  return {
    cwd,
    text,
    run: (...args) => kpark(args, { cwd }),
    rules: () => documentsOf(text())[0].spec.apps,
    stopped: () => stoppedApps(kpark(['render'], { cwd }).stdout),
  };
}

test.each([
  ['a manifest without a namespace', { 'apps.yaml': service('web') }, ['-n', 'shop']],
  [
    'one of two targets that name their namespaces',
    Object.fromEntries(
      ['shop', 'test'].flatMap((namespace) => [
        [`${namespace}/apps.yaml`, service('web', { namespace })],
        [`${namespace}/kpark.yaml`, stateFile([])],
      ]),
    ),
    ['--path', 'shop'],
  ],
  [
    'one of two targets whose state files do',
    Object.fromEntries(
      ['shop', 'test'].flatMap((namespace) => [
        [`${namespace}/apps.yaml`, service('web')],
        [`${namespace}/kpark.yaml`, stateFile([], { source: { namespace } })],
      ]),
    ),
    ['--path', 'shop'],
  ],
])('the command that a hold names lifts it, for %s', (_, files, flags) => {
  const cwd = folder(files);
  const { stdout } = kpark(['stop', 'web', '--reason', 'INC-42', ...flags], { cwd });
  const words = /Only "kpark (.*?)"/.exec(stdout)[1].split(' ');
  expect(kpark(words, { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('lifts its hold'),
  });
});

test('stop creates the state file, and start takes the rule out again', () => {
  const { run, rules, stopped } = project();
  expect(run('stop', 'web', 'pr-1', '--reason', 'Idle: # for now')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(
      /^web: stopped\n.*held.*\n.*wakes.*\npr-1: stopped\n(.*\n){2}.*setup autoscaler --apply.*\nWrote kpark.yaml/,
    ),
    stderr: '',
  });
  expect(rules()[0]).toEqual({ name: 'web', state: 'stopped', reason: 'Idle: # for now' });
  expect(stopped()).toEqual(['web', 'pr-1']);
  run('start', 'web', 'pr-1');
  expect([rules(), stopped()]).toEqual([[], []]);
});

test.each(['\n', '\r\n'])('a stop and a start leave every other byte as it was, with %j', (eol) => {
  const before = [
    '# Ask the platform team first.',
    'apiVersion: kpark.dev/v1',
    'kind: DesiredState',
    'spec:',
    '    apps:',
    '    # previews',
    "    - {name: 'pr-1', state: Stopped}   # closed",
    '',
    '    autoscaler: external',
    '',
  ].join(eol);
  const { run, text } = project(before);
  run('stop', 'web');
  expect(text()).toBe(before.replace('# closed', `# closed${eol}    - name: web${eol}      state: stopped`));
  run('start', 'web');
  expect(text()).toBe(before);
});

test('stop everything, then start two, passes validate --strict', () => {
  const { run, stopped } = project();
  expect([run('stop', '--all').status, run('start', 'web', 'pr-1').status]).toEqual([0, 0]);
  expect([stopped(), run('validate', '--strict').status]).toEqual([['pr-2'], 0]);
});

test("a fault in another app's rule does not hold up a stop", () => {
  const { run, rules } = project(stateFile([{ name: 'pr-1', scale: { min: 5, max: 2 } }]));
  expect(run('stop', 'web')).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/warning.bad-scale.*render fails until/),
  });
  expect(rules()[1]).toEqual({ name: 'web', state: 'stopped' });
});

test('a second stop changes nothing', () => {
  const state = stateFile([{ name: 'web', state: 'stopped', reason: 'Idle' }]);
  const { run, text } = project(state);
  expect(run('stop', 'web').stdout).toContain('already says so');
  expect(text()).toBe(state);
});

test("start beats a pattern with a rule of its own, and leaves the pattern's other apps stopped", () => {
  const pattern = { selector: 'env=preview', state: 'stopped' };
  const { run, rules, stopped } = project(stateFile([pattern]));
  run('start', 'pr-1');
  expect([rules(), stopped()]).toEqual([[pattern, { name: 'pr-1', ...STARTED }], ['pr-2']]);
  run('stop', 'pr-1');
  expect(rules()).toEqual([pattern]);
});

test("start keeps the rule's other settings", () => {
  const { run, rules } = project(
    stateFile([{ name: 'web', state: 'stopped', reason: 'Idle', scale: { min: 1 } }]),
  );
  run('start', 'web');
  expect(rules()).toEqual([{ name: 'web', scale: { min: 1 } }]);
});

test("start gets past another rule's override", () => {
  const { run, stopped } = project(stateFile([{ name: '*', override: { state: 'stopped' } }]));
  expect(run('start', 'web').status).toBe(0);
  expect(stopped()).toEqual(['pr-1', 'pr-2']);
});

test('a namesake in another namespace keeps its rule', () => {
  const apps = stream(service('web', { namespace: 'a' }), service('web', { namespace: 'b' }));
  const shared = { name: 'web', state: 'stopped' };
  const { run, rules } = project(stateFile([shared]), apps);
  expect(run('start', 'web')).toMatchObject({ status: 2, stderr: expect.stringContaining('a/web or b/web') });
  run('start', 'b/web');
  expect(rules()).toEqual([shared, { name: 'web', namespace: 'b', ...STARTED }]);
});

test('--path finds the manifests, and the state file is created beside them', () => {
  const cwd = folder({ 'apps/web.yaml': service('web') });
  expect(kpark(['stop', 'web', '--path', 'apps'], { cwd }).status).toBe(0);
  expect(Object.keys(readTree(cwd))).toEqual(['apps/kpark.yaml', 'apps/web.yaml']);
});

describe('a refusal writes nothing', () => {
  test.each([
    [['stop', 'pr-1', 'wbe'], /unknown-app.*\n.*Did you mean "web"/],
    [['stop', 'web'], /domain-mapping.*\n.*--domain-mappings/],
    [['stop', 'pr-1', '--for', '2 hours'], /bad-time/],
    [['stop', 'pr-1', '--until', '2001-01-01T00:00Z'], /has passed/],
    [['stop', 'pr-1', '--until', '2099-01-01T00:00'], /with a zone/],
    [['stop', 'pr-1', '--for', '1h', '--until', '2099-01-01T00:00Z'], /cannot be used with/],
  ])('%j', (args, message) => {
    const { cwd, run } = project(undefined, stream(APPS, domainMapping('example.com', 'web')));
    expect(run(...args)).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
    expect(Object.keys(readTree(cwd))).toEqual(['apps.yaml']);
  });
});

test('--domain-mappings mends a state file that does not render', () => {
  const { run, rules } = project(
    stateFile([{ name: 'web', state: 'stopped' }]),
    stream(APPS, domainMapping('example.com', 'web')),
  );
  expect(run('stop', 'web', '--domain-mappings', 'drop').status).toBe(0);
  expect(rules()).toEqual([{ name: 'web', state: 'stopped', domainMappings: 'drop' }]);
  expect(run('render').stdout).not.toContain('DomainMapping');
});

test.each([
  ['unmatched-rule', [{ name: 'gone', state: 'stopped' }]],
  ['domain-mapping', [{ name: 'pr-1', state: 'stopped' }]],
  ['unknown-namespace', [{ name: 'pr-2', namespace: 'shop', state: 'stopped' }]],
])("another app's %s is reported, and does not hold up a stop", (code, faulty) => {
  const { run, rules } = project(
    stateFile(faulty, { unmatched: 'error' }),
    stream(APPS, domainMapping('a.org', 'pr-1')),
  );
  expect(run('stop', 'web')).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(`warning.${code}.*render fails until`),
  });
  expect(rules()).toEqual([...faulty, { name: 'web', state: 'stopped' }]);
});

test('a rule of the same name whose selector leaves the app out is not its own', () => {
  const state = stateFile([{ name: 'web', selector: 'env=production', state: 'stopped' }]);
  const { run, text } = project(state);
  expect(run('start', 'web').status).toBe(0);
  expect(run('stop', 'web').stderr).toContain('its selector leaves the app out');
  expect(text()).toBe(state);
});

test('no second state file is made beside kpark.yml', () => {
  const files = { 'apps/team/web.yaml': service('web'), 'kpark.yml': stateFile([]) };
  const cwd = folder(files);
  expect(kpark(['stop', 'web'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/kpark.yml: error.*\n.*Rename/),
  });
  expect(readTree(cwd)).toEqual(files);
});

test('of stops made at once, each that reports success is in the file', async () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const { cwd, rules } = project(stateFile([]), stream(...names.map((name) => service(name))));
  const stop = (name) =>
    promisify(execFile)(process.execPath, [bin, 'stop', name], { cwd }).then(
      () => name,
      () => [],
    );
  const stopped = (await Promise.all(names.map(stop))).flat();
  expect(stopped).not.toEqual([]);
  expect(
    rules()
      .map(({ name }) => name)
      .sort(),
  ).toEqual(stopped);
});

test('a namespace that the manifest lacks is pointed to -n', () => {
  expect(project().run('stop', 'shop/web').stderr).toContain('add -n shop');
});

describe('on a schedule', () => {
  const [NOON, NIGHT] = ['2027-01-04T12:00:00Z', '2027-01-04T22:00:00Z'];
  const scheduled = (state) => ({
    selector: 'env=preview',
    state,
    schedule: { start: '0 8 * * *', stop: '0 19 * * *' },
  });

  test('a stop holds until a start, which hands the app back', () => {
    const before = stateFile([scheduled('running')]);
    const { run, rules, text } = project(before);
    expect(run('stop', 'pr-1', '--now', NOON).stdout).toContain('off its schedule until "kpark start"');
    expect(rules()[1]).toEqual({ name: 'pr-1', override: { state: 'stopped' } });
    expect(run('start', 'pr-1', '--now', NOON).stdout).toContain('running, and on its schedule');
    expect(text()).toBe(before);
  });

  test('a start at night lasts until the morning', () => {
    const { run, rules } = project(stateFile([scheduled('stopped')]));
    expect(run('start', 'pr-1', '--now', NIGHT).stdout).toContain(
      'until 2027-01-05T08:00:00Z, then back on its schedule',
    );
    expect(rules()[1].override).toEqual({ state: 'running', until: '2027-01-05T08:00:00Z' });
  });

  test('a start outlasts a stop that is due but not yet ticked', () => {
    const { run, stopped } = project(stateFile([scheduled('running')]));
    run('start', 'pr-1', '--now', NIGHT);
    run('tick', '--now', NIGHT);
    expect(stopped()).toEqual(['pr-2']);
  });

  test('a start at night hands back an app that was stopped before there was a schedule', () => {
    const { run, rules } = project(stateFile([scheduled('stopped'), { name: 'pr-1', state: 'stopped' }]));
    run('start', 'pr-1', '--now', NIGHT);
    expect(rules()[1]).toEqual({
      name: 'pr-1',
      override: { state: 'running', until: '2027-01-05T08:00:00Z' },
    });
  });

  test.each(['running', 'stopped'])('an exemption outlives a stop made while the rest are %s', (state) => {
    const before = stateFile([scheduled(state), { name: 'pr-1', state: 'running', reason: 'Launch' }]);
    const { run, rules, text } = project(before);
    run('stop', 'pr-1');
    expect(rules()[1].override).toEqual({ state: 'stopped' });
    run('start', 'pr-1');
    expect(text()).toBe(before);
  });

  test.each([
    ['2027-01-01T00:00:00Z', '2027-01-05T08:00:00Z'],
    ['2027-01-06T12:00:00Z', '2027-01-06T12:00:00Z'],
    [undefined, undefined],
  ])("a start against a pattern's override until %s lasts until %s", (until, expected) => {
    const { run, rules } = project(
      stateFile([{ ...scheduled('stopped'), override: { state: 'stopped', until } }]),
    );
    run('start', 'pr-1', '--now', NIGHT);
    expect(rules()[1].override).toEqual({ state: 'running', until: expected });
  });

  test('one override is a map, and several are a list', () => {
    const { run, rules } = project(stateFile([scheduled('stopped')]));
    run('start', 'pr-1', '--for', '2h', '--reason', 'Demo', '--now', NIGHT);
    expect(rules()[1].override).toEqual({ state: 'running', until: '2027-01-05T00:00:00Z', reason: 'Demo' });
    run('stop', 'pr-1', '--until', '2027-01-06T10:00+01:00', '--now', NIGHT);
    expect(rules().slice(1)).toEqual([
      {
        name: 'pr-1',
        override: [
          expect.objectContaining({ reason: 'Demo' }),
          { state: 'stopped', until: '2027-01-06T09:00:00Z' },
        ],
      },
    ]);
  });
});
