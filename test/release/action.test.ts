import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../scripts/bundle.js';
import { THIS_SYSTEM } from '../../scripts/release/executables.js';
import { output, readObjects, run, shipped } from '../e2e/support/hosts.js';
import { folder, root } from '../support/cli.js';
import { stoppedApps } from '../support/manifests.js';
import { runStep, startServers } from './support/github.js';

const ARCHIVE = `kpark_${version}_${THIS_SYSTEM}.tar.gz`;
const [step] = readObjects(join(root, 'action.yml'))[0].runs.steps;

/** Runs the Action against this release, with `files` in place of its own. */
async function setUp({ input = version, files = {}, runner = {} }) {
  const assets = ['checksums.txt', ARCHIVE].map((name) => [
    `/Example/KPark/releases/download/v${version}/${name}`,
    files[name] ?? readFileSync(join(root, 'release', name)),
  ]);
  const servers = await startServers(Object.fromEntries(assets));
  const temp = folder({ path: '' });
  const env = {
    ...servers.env,
    GITHUB_ACTION_PATH: root,
    GITHUB_PATH: join(temp, 'path'),
    RUNNER_TEMP: temp,
    RUNNER_OS: 'Linux',
    RUNNER_ARCH: process.arch.toUpperCase(),
    ...runner,
  };
  const values = {
    'inputs.version': input,
    'github.action_repository || github.repository': 'Example/KPark',
  };
  const result = await runStep(step, { cwd: folder(), env, values });
  return { ...result, added: readFileSync(env.GITHUB_PATH, 'utf8').trim() };
}

test.each([`v${version}`, ''])(
  'with the version "%s", it puts kpark and kpark-commit on PATH',
  async (input) => {
    const result = await setUp({ input });
    const options = { cwd: shipped('example'), env: { PATH: result.added } };

    expect(output(result)).toBe(`${version}\n`);
    expect(stoppedApps(output(run('kpark', ['render', '--state=night.yaml'], options)))).toEqual([
      'recommender',
    ]);
    expect(output(run('/bin/sh', ['-c', 'command -v kpark-commit'], options))).toContain(result.added);
  },
);

test.each([
  ['an archive that was changed', { files: { [ARCHIVE]: 'other bytes' } }, /sum of/],
  ['an archive with no sum', { files: { 'checksums.txt': '\n' } }, /sum of/],
  ["a release that isn't there", { input: '9.9.9' }, /v9\.9\.9\/checksums\.txt/],
  ['a version that is none', { input: 'latest' }, /such as/],
  ['an Intel Mac', { runner: { RUNNER_OS: 'macOS', RUNNER_ARCH: 'X64' } }, /no executable/],
  ['Windows', { runner: { RUNNER_OS: 'Windows' } }, /no executable/],
])('it fails for %s, and adds nothing to PATH', async (_, options, message) => {
  expect(await setUp(options)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(message),
    added: '',
  });
});
