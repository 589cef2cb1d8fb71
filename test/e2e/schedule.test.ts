// The shipped jobs that render, tick, wake and stop.
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { kpark } from '../support/cli.js';
import { app } from '../support/git-repository.js';
import { documentsOf } from '../support/manifests.js';
import { startApiServer } from './support/api-server.js';
import { runGitHubStep, runGitLabPipeline } from './support/forges.js';
import { checkOut, commitAll, git, output, readObjects, replaceIn, run, shipped } from './support/hosts.js';
import { jobEnvironment, remoteOf, runJob, serveWithToken } from './support/remote.js';

const TOKEN = 'token-of-the-job';
const STOP = 'Stop env=preview on schedule (apps/previews)';

/** The example on a server, with a schedule that has stopped the app at any time that a test may run. */
async function example() {
  const cwd = checkOut('schedule');
  replaceIn(join(cwd, 'apps/previews/kpark.yaml'), '0 8 * * 1-5', '0 0 29 2 *');
  replaceIn(join(cwd, 'apps/previews/kpark.yaml'), '0 19 * * 1-5', '* * * * *');
  const remote = remoteOf(cwd);
  return { ...remote, cwd, server: await serveWithToken(remote, TOKEN) };
}

function onGitHub({ cwd, server }, workflow, typed = {}, branch = 'main') {
  const [{ on, jobs }] = readObjects(join(cwd, `.github/workflows/${workflow}.yaml`));
  const inputs = Object.entries(on.workflow_dispatch?.inputs ?? {}).map(([name, input]) => [
    `inputs.${name}`,
    typed[name] ?? input.default ?? input.options?.[0],
  ]);
  return runGitHubStep(jobs[workflow].steps.at(-1), {
    'github.server_url': server,
    'github.repository': 'deploy',
    'github.ref_name': branch,
    'github.token': TOKEN,
    'github.triggering_actor': 'dev',
    ...Object.fromEntries(inputs),
  });
}

function onGitLab({ cwd, server, path }, CI_PIPELINE_SOURCE, typed = {}, branch = 'main') {
  const variables = { CI_PROJECT_URL: `${server}/deploy`, GITLAB_USER_LOGIN: 'dev', KPARK_TOKEN: TOKEN };
  const commit = {
    CI_DEFAULT_BRANCH: 'main',
    CI_COMMIT_BRANCH: branch,
    CI_COMMIT_REF_NAME: branch,
    CI_COMMIT_MESSAGE: git(path, 'log', '-1', '--format=%B', 'main').replaceAll('\n', ' '),
  };
  return runGitLabPipeline(cwd, { ...variables, ...commit, CI_PIPELINE_SOURCE }, typed);
}

test("the example's rendered folder is up to date", () => {
  const args = ['render', '-R', '--out-dir', 'rendered', '--check'];
  expect(kpark(args, { cwd: shipped('schedule') })).toEqual({ status: 0, stdout: '', stderr: '' });
});

test('actionlint accepts the workflows, and would not accept a broken one', () => {
  const cwd = commitAll(checkOut('schedule'));
  output(run('actionlint', [], { cwd }));
  replaceIn(join(cwd, '.github/workflows/wake.yaml'), 'inputs.hours', 'inputs.days');
  expect(run('actionlint', [], { cwd }).status).toBe(1);
});

describe.each([
  ['GitHub', onGitHub, { push: 'render', timer: 'tick', form: 'wake' }],
  ['GitLab', onGitLab, { push: 'push', timer: 'schedule', form: 'web' }],
])('on %s', (_, start, { push, timer, form }) => {
  const tick = (remote) => start(remote, timer);
  const submit = (remote, typed, branch = 'main') => start(remote, form, typed, branch);

  test('a push is rendered', async () => {
    const remote = await example();
    remote.push({ 'apps/previews/cart.yaml': app('cart') });
    output(await start(remote, push));
    expect(remote.states()).toEqual({ cart: 'running', 'pr-812': 'running' });
  });

  test('the form commits to the branch that was picked', async () => {
    const remote = await example();
    git(remote.path, 'branch', 'live');
    output(await submit(remote, { action: 'stop', app: 'pr-812', reason: 'Why' }, 'live'));
    expect([remote.states('live'), remote.log()]).toEqual([{ 'pr-812': 'stopped' }, ['Save']]);
  });

  test('the tick stops an app, and the form wakes it in the name of whoever asked', async () => {
    const remote = await example();
    output(await tick(remote));
    expect([remote.log(), remote.states()]).toEqual([[STOP, 'Save'], { 'pr-812': 'stopped' }]);

    const reason = `A "demo": $KPARK_TOKEN \${{ github.token }} $(id) # it's`;
    output(await submit(remote, { app: 'pr-812', reason }));
    const { override } = documentsOf(remote.show('apps/previews/kpark.yaml'))[0].spec.apps.at(-1);
    expect(override.reason).toBe(`${reason} (asked by dev)`);
    expect([remote.log('%an')[0], remote.states()]).toEqual(['dev', { 'pr-812': 'running' }]);
  });

  test.each([
    ['a name full of shell and YAML syntax', { app: `pr-812"; $(id) \`id\` ' {a: [*b]} #` }, 'Name one app'],
    ['more hours than the limit', { hours: '25' }, 'from 1 to 24'],
  ])('the form refuses %s', async (_, typed, message) => {
    const remote = await example();
    const { status, stderr } = await submit(remote, {
      action: 'stop',
      app: 'pr-812',
      reason: 'Why',
      ...typed,
    });
    expect([status === 0, stderr, remote.log()]).toEqual([false, expect.stringContaining(message), ['Save']]);
  });
});

test("on GitHub, the last line of a job's commit is the one that skips the render", async () => {
  const remote = await example();
  output(await onGitHub(remote, 'tick'));
  const lastLine = git(remote.path, 'log', '-1', '--format=%B').trimEnd().split('\n').at(-1);
  const [{ jobs }] = readObjects(shipped('schedule/.github/workflows/render.yaml'));
  expect(jobs.render.if).toContain(`!endsWith(github.event.head_commit.message, '${lastLine}')`);
});

test("on GitLab, an empty form ticks, and neither its commit nor another branch's is rendered", async () => {
  const remote = await example();
  remote.push({ 'apps/previews/cart.yaml': app('cart') });
  git(remote.path, 'branch', 'draft');
  output(await onGitLab(remote, 'push', {}, 'draft'));
  output(await onGitLab(remote, 'web'));
  output(await onGitLab(remote, 'push'));
  expect([remote.log(), remote.states('draft')]).toEqual([[STOP, 'Save', 'Save'], { 'pr-812': 'running' }]);
});

test('a restricted namespace admits the CronJob, whose command ticks', async () => {
  const server = await startApiServer();
  onTestFinished(() => server.stop());
  const labels = { 'pod-security.kubernetes.io/warn': 'restricted' };
  await server.request('POST', '/api/v1/namespaces', { metadata: { name: 'jobs', labels } });
  const apply = ['apply', '--namespace=jobs', '--warnings-as-errors', '--output=json'];
  const args = [`--kubeconfig=${server.kubeconfig}`, ...apply, '--filename', shipped('jobs/cronjob.yaml')];
  const { jobTemplate } = JSON.parse(output(run('kubectl', args))).spec;

  const remote = await example();
  const [{ command, env }] = jobTemplate.spec.template.spec.containers;
  const variables = {
    ...Object.fromEntries(env.map(({ name, value }) => [name, value])),
    KPARK_REPOSITORY: remote.url,
  };
  output(await runJob(command[0], command.slice(1), { env: jobEnvironment(variables) }));
  expect([remote.log(), remote.states()]).toEqual([[STOP, 'Save'], { 'pr-812': 'stopped' }]);
});
