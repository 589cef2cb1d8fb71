import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../scripts/bundle.js';
import { SYSTEMS, THIS_SYSTEM } from '../../scripts/release/executables.js';
import { output, readObjects, run } from '../e2e/support/hosts.js';
import { folder, root } from '../support/cli.js';
import { runStep, startServers } from './support/github.js';

const jobsOf = (workflow) => readObjects(join(root, '.github/workflows', workflow))[0].jobs;
const shellSteps = (job) => job.steps?.filter((step) => step.run) ?? [];
const jobs = jobsOf('release.yaml');

const GITHUB = { GITHUB_REPOSITORY: 'Example/KPark', GITHUB_REF_NAME: `v${version}` };
const values = {
  'github.repository': GITHUB.GITHUB_REPOSITORY,
  'github.token': 'github-token',
  'matrix.system': THIS_SYSTEM,
  'needs.build.outputs.package': '@example/kpark',
  "contains(needs.build.outputs.version, '-')": 'false',
  "contains(needs.build.outputs.version, '-') && 'next' || 'latest'": 'latest',
};

/** Runs a job's shell steps, in a folder to which the release has been downloaded. */
async function runJob(job, env) {
  const cwd = folder();
  symlinkSync(join(root, 'release'), join(cwd, 'release'));
  for (const step of shellSteps(job))
    output(await runStep(step, { cwd, env: { ...GITHUB, ...env }, values }));
}

test('actionlint accepts the workflows, and shellcheck the scripts', () => {
  output(run('actionlint', [], { cwd: root }));
  output(run('sh', ['-c', 'shellcheck .ci/run scripts/*.sh'], { cwd: root }));
});

test('nothing is published before the tests have passed, and each executable has run', () => {
  const before = (name) => [jobs[name].needs ?? []].flat().flatMap((need) => [need, ...before(need)]);
  const publishers = Object.keys(jobs).filter((name) => jobs[name].permissions);

  expect(publishers).toEqual(['image', 'files', 'package']);
  for (const name of publishers) expect(before(name)).toEqual(expect.arrayContaining(['test', 'try']));
  expect(jobs.try.strategy.matrix.include.map(({ system }) => system)).toEqual(SYSTEMS);
});

test('the names come from the repository, and the tag has to be the version', async () => {
  const GITHUB_OUTPUT = join(folder(), 'output');
  const [names] = shellSteps(jobs.build);
  const nameFor = (tag) =>
    runStep(names, { cwd: root, env: { ...GITHUB, GITHUB_OUTPUT, GITHUB_REF_NAME: tag } });

  expect((await nameFor('v9.9.9')).status).toBe(1);
  output(await nameFor(`v${version}`));
  expect(readFileSync(GITHUB_OUTPUT, 'utf8')).toBe(
    `version=${version}\nimage=ghcr.io/example/kpark\npackage=@example/kpark\n`,
  );
});

test("this system's executable is tried", () => runJob(jobs.try));

test('the files are published under the tag', async () => {
  const { env, release, assets } = await startServers();
  await runJob(jobs.files, env);

  expect(release).toMatchObject({ tag_name: `v${version}`, draft: false, prerelease: false });
  for (const name of readdirSync(join(root, 'release'))) {
    const published = assets[`/Example/KPark/releases/download/v${version}/${name}`];
    expect(published?.equals(readFileSync(join(root, 'release', name))), name).toBe(true);
  }
});

test("the package is published by the workflow's identity, under the repository's name, and runs", async () => {
  const { url, env, identity, packages } = await startServers();
  // Only GitHub can sign.
  const unsigned = { ...env, NPM_CONFIG_PROVENANCE: 'false' };
  await expect(runJob(jobs.package, unsigned)).rejects.toThrow('ENEEDAUTH');
  expect(jobs.package.permissions).toEqual({ 'id-token': 'write' });
  await runJob(jobs.package, { ...unsigned, ...identity });

  const { versions, _attachments, 'dist-tags': tags } = packages['@example/kpark'];
  expect(tags).toEqual({ latest: version });
  expect(versions[version].repository.url).toBe(`git+${url}/Example/KPark.git`);
  const cwd = folder();
  writeFileSync(join(cwd, 'package.tgz'), Object.values(_attachments)[0].data, 'base64');
  output(run('npm', ['install', '--offline', '--prefix=.', './package.tgz'], { cwd }));
  expect(output(run('node_modules/.bin/kpark', ['--version'], { cwd }))).toBe(`${version}\n`);
});
