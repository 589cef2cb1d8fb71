import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bin, folder, kpark, readTree, writeTree } from '../support/cli.js';
import { documentsOf, service, stateFile, stoppedApps } from '../support/manifests.js';

const stopping = (name, spec) => stateFile([{ name, state: 'stopped' }], spec);
const refusal = (pattern) => ({ status: 2, stdout: '', stderr: expect.stringMatching(pattern) });

function repository(files) {
  const top = folder({ '.git/HEAD': '', ...files });
  const runIn = (place, ...args) => kpark(args, { cwd: join(top, place) });
  const run = (...args) => runIn('.', ...args);
  const states = (...args) =>
    JSON.parse(run('list', '-R', '-o', 'json', ...args).stdout).apps.map(
      ({ target, name, desired }) => `${target} ${name} ${desired}`,
    );
  return { top, run, runIn, states, tree: () => readTree(top) };
}

const TWO = {
  'dev/kpark.yaml': stopping('web'),
  'dev/web.yaml': service('web', { labels: { env: 'dev' } }),
  'prod/web.yaml': service('web'),
  'prod/api.yaml': service('api', { labels: { env: 'prod' } }),
};

describe('the state file', () => {
  const ABOVE = {
    'apps/kpark.yaml': stateFile(
      [
        { name: 'blog', state: 'stopped' },
        { name: 'shop', state: 'stopped' },
      ],
      { unmatched: 'error' },
    ),
    'apps/blog/blog.yaml': service('blog'),
    'apps/shop/shop.yaml': service('shop'),
  };

  test('above counts, and is the one edited', () => {
    const { run, runIn, states, tree } = repository(ABOVE);
    const { stdout, stderr } = run('render', 'apps/blog');
    expect([stoppedApps(stdout), stderr]).toEqual([['blog'], '']);
    expect(runIn('apps/blog', 'start', 'blog')).toMatchObject({ status: 0, stderr: '' });
    expect(states()).toEqual(['apps blog running', 'apps shop stopped']);
    expect(tree()).not.toHaveProperty(['apps/blog/kpark.yaml']);
  });

  test('above the Git root does not count', () => {
    const { runIn } = repository({ ...ABOVE, 'apps/blog/.git': '' });
    expect(runIn('apps/blog', 'render')).toEqual(refusal(/no-state-file/));
  });

  test("of the current folder doesn't beat a nearer one", () => {
    const [alone, below] = [ABOVE, { ...ABOVE, 'kpark.yaml': stateFile([]) }].map((files) =>
      repository(files).run('render', 'apps/blog'),
    );
    expect(below).toEqual(alone);
    expect(below.status).toBe(0);
  });

  test("of the current folder has to be named, if it isn't at or above the input", () => {
    const { top } = repository({ 'ops/kpark.yaml': stopping('web'), 'apps/web.yaml': service('web') });
    const render = (...args) => kpark(['render', '../apps', ...args], { cwd: `${top}/ops` });
    expect(render()).toEqual(refusal(/--state kpark.yaml/));
    expect(stoppedApps(render('-s', 'kpark.yaml').stdout)).toEqual(['web']);
  });

  test.each([[{}], [{ 'kpark.yaml': stateFile([]) }]])("of one folder never stops another's app", (more) => {
    expect(repository({ ...TWO, ...more }).run('list', 'dev', 'prod')).toEqual(refusal(/Add -R/));
  });

  test.each(['render', 'status', 'doctor'])('given twice to %s, is refused', (command) => {
    const { run } = repository({ ...TWO, 'none.yaml': stateFile([]) });
    expect(run(command, '-s', 'dev/kpark.yaml', '-s', 'none.yaml')).toEqual(
      refusal(/--state is given twice/),
    );
  });

  test('gives the namespace, unless -n does', () => {
    const { run } = repository({
      'web.yaml': service('web'),
      'kpark.yaml': stateFile([], { source: { namespace: 'shop' } }),
    });
    const namespaceWith = (...args) =>
      JSON.parse(run('list', '-o', 'json', ...args).stdout).apps[0].namespace;
    expect([namespaceWith(), namespaceWith('-n', 'test')]).toEqual(['shop', 'test']);
  });
});

test.each([
  ['proxy-values.yaml', { 'proxy-values.yaml': 'kind: DaemonSet\nreplicaCount: 2\n' }],
  [
    'chart',
    {
      'chart/Chart.yaml': 'name: other',
      'chart/templates/x.yaml': 'apiVersion: v1\nkind: ConfigMap\ndata: {{ .Values.data }}',
    },
  ],
])('%s hides no app, and can be excluded', (bystander, files) => {
  const { top, run, states } = repository({
    ...files,
    'apps/web.yaml': service('web'),
    'kpark.yaml': stateFile([]),
  });
  expect(run('stop', 'web').status).toBe(0);
  expect(states()).toEqual(['. web stopped']);
  expect(run('render')).toEqual(refusal(new RegExp(`--exclude ${bystander}`)));
  expect(stoppedApps(run('render', '--exclude', bystander).stdout)).toEqual(['web']);
  writeTree(top, { 'kpark.yaml': stopping('web', { source: { exclude: [bystander] } }) });
  expect(stoppedApps(run('render').stdout)).toEqual(['web']);
});

describe('list', () => {
  test('-R shows each target, and a broken one hides no other', () => {
    const { run, states } = repository({ ...TWO, 'bad/kpark.yaml': '{', 'bad/web.yaml': service('web') });
    expect(states()).toEqual(['dev web stopped', 'prod api running', 'prod web running']);
    expect(run('list', '-R')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^bad.kpark.yaml:.*error/),
    });
  });

  test('-l chooses by label', () => {
    expect(repository(TWO).states('-l', 'env')).toEqual(['dev web stopped', 'prod api running']);
  });

  test('shows another kind only where a rule matches it or --kind asks', () => {
    const release = (name) =>
      `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: ${name}}\nspec: {}\n`;
    const { states } = repository({
      'a.yaml': release('a'),
      'b.yaml': release('b'),
      'web.yaml': service('web'),
      'kpark.yaml': stateFile([{ kind: 'HelmRelease', name: 'a', state: 'stopped' }]),
    });
    expect(states()).toEqual(['. a stopped', '. web running']);
    expect(states('--kind', 'HelmRelease')).toEqual(['. a stopped', '. b running']);
  });

  test('--at shows the state after a tick, with its wake', () => {
    const rule = {
      name: 'web',
      state: 'running',
      wake: 'never',
      schedule: { start: '0 8 * * *', stop: '0 19 * * *' },
    };
    const { run } = repository({ 'web.yaml': service('web'), 'kpark.yaml': stateFile([rule]) });
    expect(JSON.parse(run('list', '--at', '2027-01-04T21:00:00Z', '-o', 'json').stdout).apps).toMatchObject([
      {
        kind: 'Service',
        desired: 'stopped',
        wake: 'never',
        next: { state: 'running', at: '2027-01-05T08:00:00Z' },
      },
    ]);
  });
});

describe('stop, from the root,', () => {
  test("writes the state file of the app's target", () => {
    const { run, states } = repository(TWO);
    expect(run('stop', 'api').stdout).toContain('Wrote prod/kpark.yaml');
    expect(states()).toEqual(['dev web stopped', 'prod api stopped', 'prod web running']);
  });

  test('lists the targets of a name that is in several, and each choice then works', () => {
    const { run, states } = repository({ ...TWO, 'kpark.yaml': stateFile([]) });
    expect(run('stop', 'web')).toEqual(refusal(/--path \., or --path dev/));
    run('stop', 'web', '--path', '.');
    run('start', 'web', '--path', 'dev');
    expect(states()).toEqual(['. api running', '. web stopped', 'dev web running']);
  });

  test('takes plain folders with no state file as one, unless an app comes twice', () => {
    const files = { 'a/web.yaml': service('web'), 'b/api.yaml': service('api') };
    expect(repository(files).run('stop', 'web').stdout).toContain('Wrote kpark.yaml');
    expect(repository({ ...files, 'b/web.yaml': service('web') }).run('stop', 'web')).toEqual(
      refusal(/--path a, or --path b/),
    );
  });

  test('writes one rule for each target in bulk, and nothing in a dry run', () => {
    const { run, states, tree } = repository({ ...TWO, 'dev/kpark.yaml': stateFile([]) });
    const before = tree();
    expect(run('stop', '--all', '--dry-run').stdout).toMatch(
      /Would write dev.kpark.yaml.*Would write prod.kpark.yaml/s,
    );
    expect(tree()).toEqual(before);
    run('stop', '-l', 'env');
    expect(states()).toEqual(['dev web stopped', 'prod api stopped', 'prod web running']);
    expect(documentsOf(tree()['prod/kpark.yaml'])[0].spec.apps).toEqual([
      { selector: 'env', state: 'stopped' },
    ]);
  });

  test('writes nothing if one name is unknown', () => {
    const { run, tree } = repository(TWO);
    const before = tree();
    expect(run('stop', 'api', 'wep')).toEqual(refusal(/Did you mean "web"/));
    expect(tree()).toEqual(before);
  });

  test('says which targets it could not search', () => {
    const { run } = repository({ ...TWO, 'bad/kpark.yaml': '{', 'bad/api.yaml': service('api-docs') });
    expect(run('stop', 'api')).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/skipped-target.*: bad/),
    });
  });

  test('refuses a rule that would reach beyond --path', () => {
    const { run } = repository({
      'kpark.yaml': stateFile([]),
      'dev/web.yaml': service('web'),
      'prod/web.yaml': service('web'),
    });
    expect(run('stop', '--all', '--path', 'dev')).toEqual(
      refusal(/would change "web" too.*\n.*--state kpark.yaml/),
    );
    expect(run('stop', '--all', '--path', 'dev', '--state', 'kpark.yaml').status).toBe(0);
  });

  test.each([
    ['a planned stop', [], ['--from', '2027-01-09T00:00Z']],
    [
      'one that an override hides for now',
      [{ name: 'api', override: { state: 'running', until: '2027-01-09T00:00:00Z' } }],
      [],
    ],
  ])('refuses %s, which would reach beyond --path later', (_, rules, flags) => {
    const { run } = repository({
      'kpark.yaml': stateFile(rules),
      'dev/web.yaml': service('web'),
      'prod/api.yaml': service('api'),
    });
    expect(run('stop', '--all', '--path', 'dev', '--now', '2027-01-04T12:00Z', ...flags)).toEqual(
      refusal(/several-targets/),
    );
  });

  test.each([
    ['--exclude prod', /would change "api" too/],
    ['--path dev/web.yaml', /would change "api" too/],
    ['--exclude api.yaml', /--exclude api.yaml leaves nothing out/],
    ['--exclude {api,cart}.yaml', /leaves nothing out/],
    ['--exclude api*', /leaves nothing out/],
    ['--exclude {prod,stage}', /would change "api" too/],
  ])('--all %s stops no app that it seems to leave out', (flags, message) => {
    const { run } = repository({
      'kpark.yaml': stateFile([]),
      'dev/web.yaml': service('web'),
      'prod/api.yaml': service('api'),
    });
    expect(run('stop', '--all', ...flags.split(' '))).toEqual(refusal(message));
  });

  test("warns of a target that shares the state file and can't be built", () => {
    const { run } = repository({
      'kpark.yaml': stateFile([]),
      'dev/web.yaml': service('web'),
      'prod/kustomization.yaml': 'resources: [missing.yaml]',
    });
    expect(run('stop', 'web', '--path', 'dev')).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/skipped-target.*: prod/),
    });
  });

  const PLACED = Object.fromEntries(
    ['dev', 'prod'].flatMap((namespace) => [
      [`${namespace}/kpark.yaml`, stateFile([], { source: { namespace } })],
      [`${namespace}/web.yaml`, service('web')],
    ]),
  );

  test.each(['--all', 'web'])("%s -n takes only that namespace's target", (choice) => {
    const { run, states } = repository(PLACED);
    run('stop', choice, '-n', 'dev');
    expect(states()).toEqual(['dev web stopped', 'prod web running']);
  });

  test('--all -n does not guess the namespace of a target that names none', () => {
    const { run } = repository({ ...PLACED, 'tools/wiki.yaml': service('wiki') });
    expect(run('stop', '--all', '-n', 'dev')).toEqual(refusal(/name no namespace: tools/));
    expect(run('stop', '--all', '-n', 'dev', '--path', 'dev', '--path', 'tools').status).toBe(0);
  });
});

test('start --all makes no state file that it has nothing to put in', () => {
  const { run, tree } = repository(TWO);
  expect(run('start', '--all').stdout).toContain("prod/kpark.yaml isn't needed");
  expect(tree()).not.toHaveProperty(['prod/kpark.yaml']);
});

test.each([
  stateFile([{ name: 'web', state: 'stoped' }], { source: { helm: { chart: '../chart' } } }),
  stateFile([], { sorce: { helm: { chart: '../chart' } } }),
])('a target that only its faulty state file makes one fails, and does not vanish: %#', (text) => {
  const { run } = repository({ ...TWO, 'staging/kpark.yaml': text });
  for (const command of ['list', 'validate']) {
    expect(run(command, '-R')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^staging.kpark.yaml:.*bad-state/),
    });
  }
});

describe('render -R', () => {
  const ALL = { ...TWO, 'prod/kpark.yaml': stateFile([]), 'tools/wiki.yaml': service('wiki') };
  const RENDER = ['render', '-R', '--out-dir', 'out'];
  const outputOf = (tree) => Object.keys(tree).filter((path) => /^out.*yaml$/.test(path));

  test('writes the targets that have a state file, beside what one render wrote', () => {
    const { run, tree } = repository(ALL);
    run('render', 'dev', '--out-dir', 'out/dev');
    expect(run(...RENDER).status).toBe(0);
    expect(outputOf(tree())).toEqual(['out/dev/web.yaml', 'out/prod/api.yaml', 'out/prod/web.yaml']);
    expect(['dev', 'prod'].map((name) => stoppedApps(tree()[`out/${name}/web.yaml`]))).toEqual([['web'], []]);
    expect(run(...RENDER, '--check', '--exclude', 'tools')).toEqual({ status: 0, stdout: '', stderr: '' });
  });

  test('writes nothing if one target fails', () => {
    const { run, tree } = repository({ ...ALL, 'prod/kpark.yaml': '{' });
    expect(run(...RENDER)).toEqual(refusal(/prod.kpark.yaml/));
    expect(outputOf(tree())).toEqual([]);
  });

  test("removes a target's output only once the target is gone", () => {
    const { top, run, tree } = repository(ALL);
    run(...RENDER);
    const all = outputOf(tree());
    expect(run(...RENDER, '--exclude', 'dev').status).toBe(0);
    rmSync(join(top, 'dev/kpark.yaml'));
    expect(run(...RENDER)).toEqual(refusal(/^dev.web.yaml: error\[stranded-app/));
    expect(outputOf(tree())).toEqual(all);

    rmSync(join(top, 'dev'), { recursive: true });
    run(...RENDER);
    expect(Object.keys(tree()).filter((path) => path.startsWith('out/dev'))).toEqual([]);
  });

  test("keeps a target's output when its only manifest is damaged", () => {
    const { top, run, tree } = repository(ALL);
    run(...RENDER);
    writeTree(top, { 'dev/web.yaml': service('web').replace('apiVersion', 'apiVersio') });
    expect(run(...RENDER)).toEqual(refusal(/incomplete-manifest/));
    expect(outputOf(tree())).toContain('out/dev/web.yaml');
  });

  test('keeps the output when it is run on a folder further down, or further up', () => {
    const { run, tree } = repository(
      Object.fromEntries(Object.entries(ALL).map(([path, text]) => [`apps/${path}`, text])),
    );
    run(...RENDER, 'apps');
    const before = tree();
    expect(run(...RENDER, 'apps/dev')).toEqual(refusal(/output-conflict/));
    expect(run(...RENDER)).toEqual(refusal(/output-conflict/));
    expect(tree()).toEqual(before);
  });

  test('lets a folder get a state file of its own, and lose it again', () => {
    const { top, run, tree } = repository({
      'kpark.yaml': stateFile([]),
      'api.yaml': service('api'),
      'dev/web.yaml': service('web'),
    });
    const stoppedAfterRender = () => {
      expect(run(...RENDER).status).toBe(0);
      expect(run(...RENDER, '--check').status).toBe(0);
      return stoppedApps(tree()['out/dev/web.yaml']);
    };
    expect(stoppedAfterRender()).toEqual([]);
    writeTree(top, { 'dev/kpark.yaml': stopping('web') });
    expect(stoppedAfterRender()).toEqual(['web']);
    rmSync(join(top, 'dev/kpark.yaml'));
    writeTree(top, { 'kpark.yaml': stateFile([{ name: 'web', state: 'running' }]) });
    expect(stoppedAfterRender()).toEqual([]);
    expect(tree()).not.toHaveProperty(['out/dev/.kpark-output']);
  });

  test('keeps a file that a kustomization elsewhere borrows', () => {
    const { run, tree } = repository({ ...ALL, 'test/kustomization.yaml': 'resources: [../prod/api.yaml]' });
    run(...RENDER);
    expect(outputOf(tree())).toContain('out/prod/api.yaml');
  });

  test('warns of a state file that no target goes by', () => {
    const { run } = repository({ ...ALL, 'empty/kpark.yaml': stopping('web') });
    expect(run(...RENDER).stderr).toMatch(/^empty.kpark.yaml: warning\[ignored-state-file/);
  });

  test('takes --out-dir', () => {
    expect(repository(ALL).run('render', '-R')).toEqual(refusal(/Add --out-dir/));
  });
});

test('stop makes no state file among the files of a kustomization', () => {
  const { runIn } = repository({
    'a/kustomization.yaml': 'resources: [apps/web.yaml]',
    'a/apps/web.yaml': service('web'),
  });
  expect(runIn('a/apps', 'stop', 'web')).toEqual(refusal(/with --path \.\./));
});

test('diff -R and validate -R cover every target', () => {
  const { run } = repository({
    ...TWO,
    'prod/kpark.yaml': stateFile([
      { name: 'api', state: 'stopped' },
      { name: 'old', state: 'stopped' },
    ]),
  });
  expect(run('diff', '-R').stdout.match(/(?<=^\+\+\+ b\/).*/gm)).toEqual(['dev/web.yaml', 'prod/api.yaml']);
  expect(run('validate', '-R', '--strict')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^prod.kpark.yaml.*unmatched-rule/),
  });
});

test('tick -R brings every state file up to date, or none', () => {
  const scheduled = stateFile([
    { name: 'web', state: 'running', schedule: { start: '0 8 * * *', stop: '0 19 * * *' } },
  ]);
  const { run, states } = repository({
    ...TWO,
    'dev/kpark.yaml': scheduled,
    'prod/kpark.yaml': scheduled,
    'z/kpark.yaml': '{',
  });
  const tick = ['tick', '-R', '--now', '2027-01-04T21:00:00Z'];
  expect(run(...tick)).toEqual(refusal(/^z.kpark.yaml/));
  expect(run(...tick, '--exclude', 'z').stdout).toBe(
    'Apply 2 scheduled changes\n\n- Stop web on schedule (dev)\n- Stop web on schedule (prod)\n',
  );
  expect(states()).toEqual(['dev web stopped', 'prod api running', 'prod web stopped']);
});

test('progress shows on a terminal, and is wiped before the result', () => {
  const { top } = repository(TWO);
  const command = `"${process.execPath}" "${bin}" list -R`;
  const { stdout } = spawnSync('script', ['-qec', command, '/dev/null'], {
    cwd: top,
    encoding: 'utf8',
    env: { PATH: process.env.PATH },
  });
  expect(stdout).toContain('Built 1 of 2 targets\r\u001b[2K\rTARGET');
});
