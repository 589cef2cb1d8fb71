import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { kpark, writeTree } from '../support/cli.js';
import { documentsOf, service } from '../support/manifests.js';
import { checkOut, commitAll, GIT_IDENTITY, git, output, replaceIn, run, statesOf } from './support/hosts.js';
import { installerEnvironment, thisRepositoryAt } from './support/repository.js';

// Shared by the tests, since installing the hooks builds kpark.
const scratch = mkdtempSync(join(tmpdir(), 'kpark-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

// There is no kpark on PATH but the one that pre-commit installs.
const env = { ...installerEnvironment(scratch), PRE_COMMIT_HOME: join(scratch, 'cache') };

const thisRepository = () => thisRepositoryAt(join(scratch, 'kpark'));
const thisCommit = () => git(thisRepository(), 'rev-parse', 'HEAD').trim();

/** The Flux example, with its hooks installed. */
function userRepository() {
  const cwd = checkOut('flux');
  replaceIn(join(cwd, '.pre-commit-config.yaml'), 'https://git.example.com/kpark.git', thisRepository());
  replaceIn(join(cwd, '.pre-commit-config.yaml'), 'COMMIT', thisCommit());
  output(run('pre-commit', ['install', '--install-hooks'], { cwd: commitAll(cwd), env }));
  return cwd;
}

function commit(cwd, ...paths) {
  git(cwd, 'add', '--all', ...paths);
  const { status, stderr } = run('git', [...GIT_IDENTITY, 'commit', '--message=Change'], { cwd, env });
  return { passed: status === 0, stderr };
}

const SETTINGS = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n';

test('a commit that stops an app fails, then passes with the rendered files', () => {
  const cwd = userRepository();
  output(kpark(['stop', 'checkout', '--path=apps/shop'], { cwd }));

  expect(commit(cwd, 'apps')).toEqual({ passed: false, stderr: expect.stringMatching(/render\.+Failed/) });
  expect(commit(cwd, 'rendered').passed).toBe(true);
  expect(statesOf(documentsOf(git(cwd, 'show', 'HEAD:rendered/apps/shop/services.yaml')))).toEqual({
    checkout: 'stopped',
    preview: 'stopped',
  });
});

test('a new output file fails every try, until it is staged', () => {
  const cwd = userRepository();
  writeTree(cwd, { 'apps/shop/settings.yaml': SETTINGS });
  expect(commit(cwd, 'apps').passed).toBe(false);

  git(cwd, 'add', '--update');
  expect(commit(cwd, 'apps')).toEqual({
    passed: false,
    stderr: expect.stringContaining('rendered/apps/shop/settings.yaml: error[untracked-output]'),
  });
  expect(commit(cwd, 'rendered').passed).toBe(true);
});

test('a commit that only deletes a manifest fails, until its output is deleted too', () => {
  const cwd = userRepository();
  rmSync(join(cwd, 'apps/shop/namespace.yaml'));

  expect(commit(cwd, 'apps').passed).toBe(false);
  expect(commit(cwd, 'rendered').passed).toBe(true);
  expect(git(cwd, 'ls-files', 'rendered')).not.toContain('namespace.yaml');
});

test('a broken state file fails both hooks, and changes no file', () => {
  const cwd = userRepository();
  replaceIn(join(cwd, 'apps/shop/kpark.yaml'), 'state: stopped', 'state: stoped');
  const { passed, stderr } = commit(cwd, 'apps');

  expect(passed).toBe(false);
  expect(stderr.match(/apps\/shop\/kpark\.yaml:13:\d+: error\[bad-state\]/g)).toHaveLength(2);
  expect(git(cwd, 'status', '--porcelain')).toBe('M  apps/shop/kpark.yaml\n');
});

test('the hooks cover a new target', () => {
  const cwd = userRepository();
  writeTree(cwd, { 'apps/blog/blog.yaml': service('blog') });
  output(kpark(['init', 'apps/blog'], { cwd }));
  output(kpark(['stop', 'blog'], { cwd }));

  expect(commit(cwd, 'apps').passed).toBe(false);
  expect(commit(cwd, 'rendered').passed).toBe(true);
  expect(statesOf(documentsOf(git(cwd, 'show', 'HEAD:rendered/apps/blog/blog.yaml')))).toEqual({
    blog: 'stopped',
  });
});
