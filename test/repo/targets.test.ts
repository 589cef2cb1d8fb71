import { join } from 'node:path';
import { globby } from 'globby';
import { describe, expect, test } from 'vitest';
import { excluding, matching } from '../../src/repo/discover/exclude.js';
import { Repository } from '../../src/repo/repository.js';
import { folder } from '../support/cli.js';
import { service, stateFile } from '../support/manifests.js';

const STATE = stateFile([]);
const WEB = service('web');
const SETTINGS = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n';
const chart = (path, template = WEB.replace('web', '{{ .Release.Name }}')) => ({
  [`${path}/Chart.yaml`]: 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
  [`${path}/templates/all.yaml`]: template,
});
const BASE = { 'base/kustomization.yaml': 'resources: [web.yaml]', 'base/web.yaml': WEB };

function targetsIn(files, under = '.') {
  const top = folder({ '.git/HEAD': '', ...files });
  return new Repository([`${top}/${under}`]).targets().map((target) => ({
    ...target,
    name: target.folder.slice(top.length + 1) || '.',
  }));
}

test.each([
  [
    'each plain folder with an app',
    { 'a/web.yaml': WEB, 'b/c/web.yaml': WEB, 'd/x.yaml': SETTINGS },
    ['a', 'b/c'],
  ],
  ['a plain folder with those in it', { 'a/web.yaml': WEB, 'a/more/web.yaml': WEB }, ['a']],
  [
    'the folder of a state file',
    { 'a/kpark.yaml': STATE, 'a/b/web.yaml': WEB, 'a/c/x.yaml': SETTINGS },
    ['a'],
  ],
  [
    'a folder with a nearer state file',
    { 'kpark.yaml': STATE, 'x.yaml': WEB, 'a/kpark.yaml': STATE, 'a/x.yaml': WEB },
    ['.', 'a'],
  ],
  [
    'an overlay, and not its base',
    { ...BASE, 'base/kpark.yaml': STATE, 'prod/kustomization.yaml': 'bases: [../base]' },
    ['prod'],
  ],
  ['an overlay whose lines end in CR', { ...BASE, 'a/kustomization.yaml': 'resources:\r- ../base\r' }, ['a']],
  ['a kustomization that nothing includes', BASE, ['base']],
  [
    'no component',
    { 'c/kustomization.yaml': 'kind: Component\nresources: [web.yaml]', 'c/web.yaml': WEB },
    [],
  ],
  [
    'no folder of patches',
    { 'a/kustomization.yaml': 'patches: [{path: p/web.yaml}]', 'a/p/web.yaml': WEB },
    ['a'],
  ],
  [
    'a plain folder that a kustomization above leaves alone',
    { 'kustomization.yaml': '{}', 'a/web.yaml': WEB },
    ['.', 'a'],
  ],
  [
    'no file that a kustomization takes',
    { 'web.yaml': WEB, 'a/kustomization.yaml': 'resources: [../web.yaml]' },
    ['a'],
  ],
  ['a chart, and not its subchart', { ...chart('a'), ...chart('a/charts/b') }, ['a']],
  ['no folder that only governs others', { 'kpark.yaml': STATE, ...chart('a') }, ['a']],
  [
    'who states a chart, and not the chart',
    { ...chart('c'), 'a/kpark.yaml': stateFile([], { source: { helm: { chart: '../c' } } }) },
    ['a'],
  ],
  [
    'no chart that kustomize expands',
    { ...chart('a/charts/c'), 'a/kustomization.yaml': 'helmCharts: [{name: c}]' },
    ['a'],
  ],
  ['nothing excluded', { ...chart('a'), 'kpark.yaml': stateFile([], { source: { exclude: ['a'] } }) }, []],
  [
    'no output, and nothing hidden',
    { 'out/.kpark-output': '', 'out/web.yaml': WEB, '.old/web.yaml': WEB },
    [],
  ],
])('a target is %s', (_, files, names) => {
  expect(targetsIn(files).map(({ name }) => name)).toEqual(names);
});

test('a base is no target even if its overlays are outside the search', () => {
  expect(targetsIn({ ...BASE, 'prod/kustomization.yaml': 'resources: [../base]' }, 'base')).toEqual([]);
});

test.each([
  [{ ...BASE, 'a/kustomization.yaml': 'resources: [../base]' }, true],
  [{ 'a/kustomization.yaml': 'resources: [x.yaml]', 'a/x.yaml': SETTINGS }, false],
  [{ 'a/kustomization.yaml': 'resources: [https://git.example.com/base]' }, true],
  [{ 'a/kustomization.yaml': 'resources: [' }, true],
  [chart('a'), true],
  [chart('a', `${SETTINGS}data: {{ .Values.data }}`), false],
])('a search builds target %# only if it may hold apps', (files, mayHoldApps) => {
  expect(targetsIn(files).map((target) => target.mayHoldApps())).toEqual([mayHoldApps]);
});

describe('an exclusion', () => {
  test.each([
    ['values.yaml', '/a/values.yaml', true],
    ['values.yaml', '/a/b/values.yaml', false],
    ['./chart/', '/a/chart/templates/x.yaml', true],
    ['chart', '/a/charts', false],
    ['chart/**', '/a/chart', true],
    ['**/*-values.yaml', '/a/x-values.yaml', true],
    ['**/*-values.yaml', '/a/b/c/x-values.yaml', true],
    ['**/*.yaml', '/b/x.yaml', false],
    ['*', '/b/x.yaml', false],
    ['*', '/a', false],
    ['../b/*.yaml', '/b/x.yaml', true],
    ['/a/[old]', '/a/[old]/x.yaml', true],
    ['x (old)', '/a/x (old)/x.yaml', true],
    ['{x,y}', '/a/{x,y}', true],
    ['!x', '/a/y', false],
    ['*.yaml', '/a/.x.yaml', true],
    ['{*,**}/*.yaml', '/b/x.yaml', false],
  ])('%s from /a, for %s, is %s', (glob, path, isExcluded) => {
    expect(excluding([glob], '/a')(path)).toBe(isExcluded);
  });

  test.each([`${'*a'.repeat(20)}b`, '{a,a}+b'])('%s ends with an error, and does not hang', (glob) => {
    expect(() => excluding([glob], '/a')(`/a/${'a'.repeat(200)}`)).toThrow(/takes too long/);
  });
});

test('a glob matches a folder, and not what lies in it', () => {
  const paths = ['/a', '/a/envs', '/a/envs/dev', '/a/envs/dev/patches'];
  expect(paths.filter(matching(['envs/*/'], '/a'))).toEqual(['/a/envs/dev']);
  expect(paths.filter(matching(['.'], '/a'))).toEqual(['/a']);
});

test.each([
  'apps/{a,b}.yaml',
  '{apps/a,lib/**/*}.yaml',
  'apps/[!a].yaml',
  'apps/[a-b].yaml',
  'apps/?.yaml',
  'apps/@(a|web).yaml',
  'apps/!(a).yaml',
  'apps/v{1..2}.yaml',
  '**/a.yaml',
])('%s leaves out the files that it names as an input', async (glob) => {
  const files = ['a', 'b', 'v1', 'v3', 'web', '../lib/x/a'].map((name) => join('apps', `${name}.yaml`));
  const cwd = folder(Object.fromEntries(files.map((file) => [file, ''])));
  const named = await globby(glob, { cwd });
  expect(named).not.toEqual([]);
  expect(files.filter((file) => excluding([glob], cwd)(join(cwd, file)))).toEqual(named.sort());
});
