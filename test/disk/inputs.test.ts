import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folder, kpark } from '../support/cli.js';
import { documentsOf, service, stateFile, stoppedApps } from '../support/manifests.js';

const STATE = { 'kpark.yaml': stateFile([{ name: '*', state: 'stopped' }]) };
const render = (files, ...args) => kpark(['render', ...args], { cwd: folder({ ...STATE, ...files }) });
const refusal = (pattern) => ({ status: 2, stdout: '', stderr: expect.stringMatching(pattern) });

test('a folder gives its manifests in order of name, and nothing else', () => {
  const { stdout, stderr } = render({
    'b.yml': service('b').trimEnd(),
    'a/Ünï [1] & co/A.YAML': `\ufeff${service('a')}`,
    'c.json': JSON.stringify(documentsOf(service('c'))[0]),
    '.github/hidden.yaml': service('hidden'),
    'node_modules/x/x.yaml': service('installed'),
    'out/.kpark-output': '',
    'out/b.yaml': service('rendered'),
    'other-state.yaml': stateFile([]),
    'Chart.yaml': 'apiVersion: v2\nname: shop\n',
    'values.yaml': 'image:\n  kind: oci\n',
    'tsconfig.json': '{ /* not JSON: at all */',
    'latin.yaml': Buffer.from('name: caf\xe9\n', 'latin1'),
    'b.yaml.orig': service('backup'),
  });
  expect([documentsOf(stdout).length, stoppedApps(stdout), stderr]).toEqual([3, ['a', 'b', 'c'], '']);
});

test('files, globs and stdin mix, and no file is read twice', () => {
  const cwd = folder({
    ...STATE,
    'a.txt': service('a'),
    'apps/b.yaml': service('b'),
    'apps/c.yaml': service('c'),
  });
  const { stdout } = kpark(['render', 'a.txt', 'apps/b.yaml', 'apps/*.yaml', '-'], {
    cwd,
    input: service('d'),
  });
  expect(stoppedApps(stdout)).toEqual(['a', 'b', 'c', 'd']);
});

test("the given folder's state file beats the current one's", () => {
  expect(
    stoppedApps(render({ 'apps/a.yaml': service('a'), 'apps/kpark.yaml': stateFile([]) }, 'apps').stdout),
  ).toEqual([]);
});

test('a state file deeper down is refused, since it would not be obeyed', () => {
  expect(render({ 'apps/a.yaml': service('a'), 'apps/kpark.yaml': stateFile([]) }).stderr).toContain(
    'apps/kpark.yaml: error[ignored-state-file]',
  );
});

test('UTF-16 with no byte order mark is refused, as kubectl refuses it', () => {
  expect(render({ 'web.yaml': Buffer.from(service('web'), 'utf16le') })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('error[bad-encoding]'),
  });
});

test.each([
  ['UTF-16 from PowerShell', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['stray spaces', (text) => `\n \n${text.replaceAll('\n', ' \t\n')}\n\n  `],
  ['an indented document', (text) => text.replace(/^(?=.)/gm, '  ')],
  ['markers at both ends', (text) => `---\n${text}...\n`],
])('%s reads as the clean file does', (_, save) => {
  const [manifest, state] = [service('web', { labels: { city: 'Zürich' } }), STATE['kpark.yaml']];
  const { stdout, stderr } = render({ 'web.yaml': save(manifest), 'kpark.yaml': save(state) });
  expect([documentsOf(stdout), stderr]).toEqual([documentsOf(render({ 'web.yaml': manifest }).stdout), '']);
});

test.each([
  [{ 'a.yaml': Buffer.from(`${service('a')}# caf\xe9\n`, 'latin1') }, [], /a.yaml:10: error\[bad-encoding/],
  [{ 'a.yaml': service('a').replaceAll('\n', '\r') }, [], /bare carriage return/],
  [
    { 'a.yaml': service('a').replace('apiVersion', 'apiversion') },
    [],
    /a.yaml:1:1: error\[incomplete-manifest/,
  ],
  [{ 'a.yaml': service('a') + service('b') }, [], /a.yaml:11:1: .*second kind/],
  [{ 'a.yaml': `\`\`\`yaml\n${service('a')}\`\`\`\n` }, [], /a.yaml:1:1: .*Markdown code fence/],
  [{ 'a.yaml': service('a').replace('kind: ', 'kind:\u00a0') }, [], /a.yaml:2:6: .*no-break space/],
  [
    { 'a.yaml': service('a').replace('  template', '\u00a0\u00a0template') },
    [],
    /a.yaml:\d+:1: .*no-break space/,
  ],
  [
    { 'a.json': `// Ours\n${JSON.stringify(documentsOf(service('a'))[0], null, 2)}` },
    [],
    /a.json:1:1: .*comments/,
  ],
  [
    { 'a.yaml': service('a'), 'kpark.yaml': `${stateFile([])}<<<<<<< HEAD\n=======\n` },
    [],
    /kpark.yaml:8:1: .*merge conflict/,
  ],
  [{ 'grafana.yaml': 'apiVersion: 1\n' }, [], /the document has no kind/],
  [{ 'a.yaml': service('') }, [], /a.yaml:3:1: .*has no name/],
  [{ 'values.yaml': 'replicas: 1\n' }, [], /no-manifests/],
  [{}, ['missing.yaml'], /missing.yaml: .*no such file/],
  [{}, ['*.json'], /matches no YAML or JSON/],
  [{ 'a.yaml': service('a') }, ['-s', 'none.yaml'], /no-state-file/],
  [{ 'a/kpark.yaml': '', 'b/kpark.yaml': '' }, ['a', 'b'], /several state files/],
  [{ 'a.yaml': service('a'), '.kpark-output': '' }, [], /rendered-input/],
  [{ 'a.yaml': service('a'), 'prod/kustomization.yaml': '' }, [], /kpark render prod/],
])('refusal %#', (files, args, message) => {
  expect(render(files, ...args)).toEqual(refusal(message));
});

test.each([
  ['kind: Service', 'kind: service'],
  ['kind: Service', 'kind: "Service "'],
  ['serving.knative.dev/v1', 'serving.knative.dev'],
  ['serving.knative', 'Serving.Knative'],
])('with %s typed as %s, the object passes with a warning', (right, wrong) => {
  const text = service('a').replace(right, wrong);
  expect(render({ 'a.yaml': text })).toEqual({
    status: 0,
    stdout: text,
    stderr: expect.stringContaining('a.yaml:1:1: warning[unknown-kind]'),
  });
});

test('a glob may start inside node_modules, but does not go into it', () => {
  const files = { 'node_modules/x/a.yaml': service('a'), 'b.yaml': service('b') };
  expect(stoppedApps(render(files, 'node_modules/x/*.yaml').stdout)).toEqual(['a']);
  expect(stoppedApps(render(files, '**/*.yaml').stdout)).toEqual(['b']);
});

test('a kustomization with no program to build it is refused', () => {
  const cwd = folder({ ...STATE, 'a.yaml': service('a'), 'kustomization.yaml': 'resources: [a.yaml]' });
  expect(kpark(['render'], { cwd, env: { PATH: folder() } })).toEqual(
    refusal(/neither kustomize nor kubectl/),
  );
});

test('a broken Secret is never quoted', () => {
  const { stderr } = render({ 'a.yaml': 'apiVersion: v1\nkind: "Secret\nstringData: {password: hunter2' });
  expect(stderr).toContain('bad-yaml');
  expect(stderr).not.toContain('hunter2');
});

describe('a symbolic link', () => {
  function withLink(name, target) {
    const cwd = folder({ ...STATE, 'apps/a.yaml': service('a'), 'elsewhere/b.yaml': service('b') });
    symlinkSync(target, join(cwd, 'apps', name));
    return kpark(['render', 'apps'], { cwd });
  }

  test.each([
    ['again', '.'],
    ['same.yaml', 'a.yaml'],
  ])('%s → %s adds nothing', (name, target) => {
    expect(stoppedApps(withLink(name, target).stdout)).toEqual(['a']);
  });

  test.each([
    ['b.yaml', '../elsewhere/b.yaml', /leads out of the folder/],
    ['up', '..', /leads out of the folder/],
    ['loop.yaml', 'loop.yaml', /form a loop/],
    ['gone.yaml', 'nowhere.yaml', /no such file/],
  ])('%s → %s is refused', (name, target, message) => {
    expect(withLink(name, target)).toEqual(refusal(message));
  });
});
