import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folder, kpark, writeTree } from '../support/cli.js';
import { stateFile as stateWith } from '../support/manifests.js';
import { SERVICE, STATE, STOPPED } from './samples.js';

/** An Application's folder as the plugin server unpacks it, beside another tenant's. */
function unpacked(files = {}) {
  const copies = join(folder(), '_cmp_server');
  writeTree(join(copies, 'other'), {
    'kpark.yaml': STATE,
    'service.yaml': SERVICE.replace('preview', 'private'),
  });
  writeTree(join(copies, 'ours'), { 'app/kpark.yaml': STATE, 'app/service.yaml': SERVICE, ...files });
  return join(copies, 'ours/app');
}

const plugin = (command, cwd, parameters) =>
  kpark(['argocd', command], { cwd, env: { ARGOCD_APP_PARAMETERS: JSON.stringify(parameters) } });

const stateFile = (string) => [{ name: 'state-file', string }];
const refusal = (text) => ({ status: 2, stdout: '', stderr: expect.stringContaining(text) });

describe('discover', () => {
  test.each([
    ['a state file', { 'kpark.yaml': STATE }, undefined, true],
    ['a broken state file', { 'kpark.yaml': '{' }, null, true],
    ['a state file and bad parameters', { 'kpark.yaml': STATE }, 'junk', true],
    ['a state-file parameter that names nothing', {}, [{ name: 'junk' }, ...stateFile('gone.yaml')], true],
    [
      'a list of apps to stop, so that generate can say what is missing',
      {},
      [{ name: 'stop', array: ['a'] }],
      true,
    ],
    ['no state file', { 'service.yaml': SERVICE }, null, false],
    ["another plugin's parameters", {}, [{ name: 'stop', string: 'never' }], false],
  ])('with %s', (_, files, parameters, claimed) => {
    const stdout = claimed ? 'kpark\n' : '';

    expect(plugin('discover', folder(files), parameters)).toEqual({ status: 0, stdout, stderr: '' });
  });

  test('claims a state file that is a broken link, so that generate can report it', () => {
    const cwd = folder();
    symlinkSync('gone.yaml', join(cwd, 'kpark.yaml'));

    expect(plugin('discover', cwd).stdout).toBe('kpark\n');
  });
});

describe('parameters', () => {
  test.each([[undefined], [null], [[]], [[{ name: 'stop' }]]])('%j sets none', (parameters) => {
    expect(plugin('generate', unpacked(), parameters).stdout).toContain(STOPPED);
  });

  test.each([
    [{ name: 'stop' }, 'not a JSON list'],
    [[{ name: 'statefile', string: 'a.yaml' }], 'Use only state-file, stop, start.'],
    [[{ name: 'stop', string: 'preview' }], '{name: stop, array: [checkout]}'],
    [[{ name: 'stop', map: { preview: 'true' } }], 'wrong type'],
    [[{ name: 'state-file', array: ['a.yaml'] }], '{name: state-file, string: kpark.yaml}'],
    [[{ name: 'stop', array: ['pr-*'] }], '"pr-*", which is not'],
    [[{ name: 'stop', array: ['a, b'] }], 'one app in each item'],
    [[{ name: 'stop' }, { name: 'stop' }], 'set twice'],
    [['stop', 'start'].map((name) => ({ name, array: ['preview'] })), 'both list "preview"'],
  ])('%j is refused', (parameters, text) => {
    expect(plugin('generate', unpacked(), parameters)).toEqual(refusal(text));
  });

  test('a path of absurd length is refused', () => {
    expect(plugin('generate', unpacked(), stateFile('a/'.repeat(20_000)))).toEqual(
      refusal('characters long'),
    );
  });

  test("an unknown parameter's value is never printed", () => {
    const result = plugin('generate', unpacked(), [{ name: 'password', string: 'hunter2' }]);

    expect(result).toEqual(refusal('bad-parameter'));
    expect(result.stderr).not.toContain('hunter2');
  });

  test.each(['stop', 'start'])(
    'a name in %s that matches nothing fails, whatever the state file says',
    (name) => {
      const lenient = 'apiVersion: kpark.dev/v1\nkind: DesiredState\nspec: {unmatched: ignore}\n';
      for (const cwd of [unpacked(), unpacked({ 'app/kpark.yaml': lenient })])
        expect(plugin('generate', cwd, [{ name, array: ['previw'] }])).toEqual(
          refusal('Did you mean "preview"?'),
        );
    },
  );

  test('a state file called "-" is a file, not stdin', () => {
    const cwd = unpacked({ 'app/-': STATE.replace('stopped', 'running') });

    expect(plugin('generate', cwd, stateFile('-'))).toMatchObject({
      status: 0,
      stdout: expect.not.stringContaining(STOPPED),
    });
  });
});

describe('nothing outside the repository is read', () => {
  test.each(['../../other/kpark.yaml', '../../other/gone.yaml', 'a/../../../other/kpark.yaml', '../..'])(
    'by the parameter %s',
    (path) => {
      expect(plugin('generate', unpacked(), stateFile(path))).toEqual(refusal('unsafe-path'));
    },
  );

  test('by an absolute path', () => {
    const cwd = unpacked();

    expect(plugin('generate', cwd, stateFile(join(cwd, '../../other/kpark.yaml')))).toEqual(
      refusal('unsafe-path'),
    );
  });

  test('by a neighbour whose name begins like ours', () => {
    const cwd = unpacked({ '../ours-too/kpark.yaml': STATE });

    expect(plugin('generate', cwd, stateFile('../../ours-too/kpark.yaml'))).toEqual(refusal('unsafe-path'));
  });

  test.each([
    ['the state file', 'kpark.yaml', '../../other/kpark.yaml', undefined],
    ["the state file's folder", '../link', '../other', stateFile('../link/kpark.yaml')],
    ['a manifest', 'more.yaml', '../../other/service.yaml', undefined],
    ['a folder of manifests', 'more', '../../other', undefined],
    ['the kustomization', 'kustomization.yaml', '../../other/service.yaml', undefined],
  ])('by a link for %s', (_, link, target, parameters) => {
    const cwd = unpacked();
    rmSync(join(cwd, link), { force: true });
    symlinkSync(target, join(cwd, link));

    expect(plugin('generate', cwd, parameters)).toEqual(refusal('unsafe-path'));
  });

  test('by stepping up from a link', () => {
    const cwd = unpacked();
    mkdirSync(join(cwd, '../a'));
    symlinkSync('..', join(cwd, '../a/top'));

    expect(plugin('generate', cwd, stateFile('../a/top/../other/kpark.yaml'))).toEqual(
      refusal('no-state-file'),
    );
  });

  test.each([
    'resources: [../../other]',
    'Resources: [../../other]',
    'components: [../../other]',
    'resources: [../base]',
    'resources: ["file:///srv/other.git"]',
    'resources: ["[a]/../../../other"]',
    'transformers: ["a\\n/../../../other"]',
    'resources: [!!binary Li4vLi4vb3RoZXI=]',
    'resources: [!!%62inary Li4vLi4vb3RoZXI=]',
    '# A comment\u0085resources: [../../other]',
  ])('by a kustomization with %s', (kustomization) => {
    const cwd = unpacked({
      'app/kustomization.yaml': kustomization,
      'base/kustomization.yaml': 'bases: [../app, ../../other]',
    });

    expect(plugin('generate', cwd)).toEqual(refusal('unsafe-path'));
  });

  test('while a link that stays inside is followed', () => {
    const cwd = unpacked({ 'shared/service.yaml': SERVICE });
    rmSync(join(cwd, 'service.yaml'));
    symlinkSync('../shared/service.yaml', join(cwd, 'service.yaml'));

    expect(plugin('generate', cwd).stdout).toContain(STOPPED);
  });

  test('and, run by hand, the repository is the Git checkout', () => {
    const top = folder({
      'kpark.yaml': STATE,
      'checkout/.git/HEAD': '',
      'checkout/kpark.yaml': STATE,
      'checkout/app/service.yaml': SERVICE,
    });
    const cwd = join(top, 'checkout/app');

    expect(plugin('generate', cwd, stateFile('../kpark.yaml')).stdout).toContain(STOPPED);
    expect(plugin('generate', cwd, stateFile('../../kpark.yaml'))).toEqual(refusal('unsafe-path'));
  });
});

test('a folder with Jsonnet is refused, not rendered in part', () => {
  expect(plugin('generate', unpacked({ 'app/main.jsonnet': '{}' }))).toEqual(refusal('unsupported-source'));
});

test('a file that Argo CD is told to skip is left out', () => {
  const job = '# +argocd:skip-file-rendering\napiVersion: batch/v1\nkind: Job\nmetadata: {name: by-hand}\n';
  const { stdout } = plugin('generate', unpacked({ 'app/job.yaml': job }));

  expect(stdout).toContain(STOPPED);
  expect(stdout).not.toContain('by-hand');
});

test('a state file in a subfolder is refused, though Argo CD would skip it', () => {
  const cwd = unpacked({
    'app/more/kpark.yaml': `# +argocd:skip-file-rendering\n${STATE}`,
    'app/more/settings.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n',
  });

  expect(plugin('generate', cwd)).toEqual(refusal('ignored-state-file'));
});

test('the search for a state file ends at the top of the repository', () => {
  const cwd = unpacked({ '../kpark.yaml': STATE });
  rmSync(join(cwd, 'kpark.yaml'));
  expect(plugin('generate', cwd)).toEqual(refusal('no-state-file'));

  writeTree(cwd, { '../kpark.yaml': STATE });
  expect(plugin('generate', cwd).stdout).toContain(STOPPED);
});

describe('spec.source', () => {
  const CHART = { 'chart/Chart.yaml': 'name: chart', 'chart/templates/a.yaml': '{{ .Files.Get "data" }}' };
  const withSource = (source, files = {}) => {
    const cwd = unpacked({ ...CHART, 'app/kpark.yaml': stateWith([], { source }), ...files });
    rmSync(join(cwd, 'service.yaml'));
    return cwd;
  };

  test.each([
    [{ chart: '../../other' }],
    [{ chart: '/srv/chart' }],
    [{ chart: '../chart', values: ['../../other/service.yaml'] }],
  ])('may not leave the repository with helm: %j', (helm) => {
    expect(plugin('generate', withSource({ helm }))).toEqual(refusal('unsafe-path'));
  });

  test('may not name a chart with a link that leaves it, even by way of another', () => {
    const cwd = withSource({ helm: { chart: '../chart' } }, { 'shared/a.txt': '' });
    symlinkSync('../shared', join(cwd, '../chart/shared'));
    symlinkSync('../../other/service.yaml', join(cwd, '../shared/data'));

    expect(plugin('generate', cwd)).toEqual(refusal('unsafe-path'));
  });

  test.each([
    ['enableHelm', true, 'loadRestrictor'],
    ['loadRestrictor', 'none', 'enableHelm'],
  ])("takes the sidecar's consent for %s", (option, value, other) => {
    const cwd = withSource({ kustomize: { [option]: value } }, { 'app/kustomization.yaml': '{}' });
    const env = { KPARK_KUSTOMIZE_OPTIONS: other, ARGOCD_ENV_KPARK_KUSTOMIZE_OPTIONS: option };

    expect(kpark(['argocd', 'generate'], { cwd, env })).toEqual(refusal('option-not-allowed'));
  });

  test.each([
    'configMapGenerator: [{name: a, files: [key=../../other/service.yaml]}]',
    'patches: [{path: ../../other/service.yaml}]',
    'helmGlobals: {chartHome: ../..}',
    'helmCharts: [{name: ../../../other}]',
    'helmCharts: [{name: chart, valuesFile: ../../other/service.yaml}]',
    'generators: [generator.yaml]',
    'generators: ["kind: ConfigMapGenerator\\nfiles: [../../other/service.yaml]"]',
  ])('with that consent, still keeps %s inside', (kustomization) => {
    const cwd = withSource(
      { kustomize: { enableHelm: true, loadRestrictor: 'none' } },
      {
        'app/kustomization.yaml': kustomization,
        'app/generator.yaml': 'kind: ConfigMapGenerator\nenvs: [../../other/service.yaml]',
      },
    );
    const env = { KPARK_KUSTOMIZE_OPTIONS: 'enableHelm,loadRestrictor' };

    expect(kpark(['argocd', 'generate'], { cwd, env })).toEqual(refusal('unsafe-path'));
  });
});

test('a link that .gitmodules calls a submodule is not followed out of the repository', () => {
  const cwd = unpacked({ '.gitmodules': '[submodule "vendor"]\n\tpath = vendor\n' });
  symlinkSync(folder({ '.gitmodules': '[unreadable' }), join(cwd, '../vendor'));

  expect(plugin('generate', cwd)).toMatchObject({ status: 0, stderr: '' });
});
