import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, kpark, readTree, writeTree } from '../support/cli.js';
import { service, stateFile } from '../support/manifests.js';

const STOPPED = stateFile([{ name: 'web', state: 'stopped' }]);

function committed(more = {}) {
  const cwd = folder({
    '.gitignore': 'scratch\n',
    'dev/kpark.yaml': stateFile([]),
    'dev/web.yaml': service('web', { namespace: 'dev' }),
    'old/api.yaml': service('api'),
    ...more,
  });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd,
      stdio: 'pipe',
    });
  git('init');
  git('add', '--all');
  git('commit', '--no-verify', '--no-gpg-sign', '--message=Save');
  const plan = (...args) => kpark(['plan', '--base', 'HEAD', ...args], { cwd });
  const changes = (...args) =>
    JSON.parse(plan('-o', 'json', ...args).stdout).changes.map(
      ({ target, name, from, to }) => `${target} ${name} ${from} ${to}`,
    );
  return { cwd, git, plan, changes };
}

test('plan compares every target with the work tree, and changes nothing', () => {
  const { cwd, plan, changes } = committed();
  expect(plan('--exit-code')).toEqual({ status: 0, stdout: 'No app changes.\n', stderr: '' });

  rmSync(join(cwd, 'old'), { recursive: true });
  writeTree(cwd, {
    'dev/kpark.yaml': STOPPED,
    'new/blog.yaml': service('blog'),
    'scratch/x.yaml': service('x'),
  });
  const before = readTree(cwd);
  expect(changes()).toEqual(['dev web running stopped', 'new blog null running', 'old api running null']);
  expect(changes('old')).toEqual(['old api running null']);
  expect([plan().status, plan('--exit-code').status]).toEqual([0, 1]);
  expect(readTree(cwd)).toEqual(before);
});

test('its JSON has the fields that scripts rely on, with paths from the current folder', () => {
  const { cwd } = committed();
  writeTree(cwd, { 'dev/kpark.yaml': STOPPED });
  expect(
    JSON.parse(kpark(['plan', '--base', 'HEAD', '-o', 'json'], { cwd: join(cwd, 'dev') }).stdout),
  ).toEqual({
    changes: [
      {
        target: '.',
        kind: 'Service',
        namespace: 'dev',
        name: 'web',
        from: 'running',
        to: 'stopped',
        notes: [],
      },
    ],
  });
});

test('a target that the change breaks fails the plan, and its apps do not seem to go', () => {
  const { cwd, plan } = committed();
  writeTree(cwd, { 'dev/kpark.yaml': '{' });
  expect(plan('-o', 'json')).toEqual({
    status: 2,
    stdout: '{\n  "changes": []\n}\n',
    stderr: expect.stringMatching(/^dev.kpark.yaml:.*error/),
  });
});

test('a target that the change mends only warns', () => {
  const { cwd, plan } = committed({ 'dev/kpark.yaml': '{' });
  writeTree(cwd, { 'dev/kpark.yaml': STOPPED });
  expect(plan()).toMatchObject({ status: 0, stderr: expect.stringMatching(/warning.*at HEAD: /) });
});

test('what a sparse checkout lacks has not gone', () => {
  const { git, changes } = committed();
  git('sparse-checkout', 'set', 'dev');
  expect(changes()).toEqual([]);
});

test.each([
  [['--base=nowhere'], /bad-revision/],
  [['--base=--output=x'], /bad-revision/],
  [['missing'], /this is no folder/],
  [['..'], /outside the repository/],
])('plan %j is refused', (args, message) => {
  expect(committed().plan(...args)).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
