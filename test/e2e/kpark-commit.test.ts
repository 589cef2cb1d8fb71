// The script that every job runs, on a bare repository.
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bin, folder, kpark, readTree, root, writeTree } from '../support/cli.js';
import { app, CHART, kustomization, NO_RULES } from '../support/git-repository.js';
import { documentsOf, stateFile } from '../support/manifests.js';
import { commitAll, git, output, run, shipped } from './support/hosts.js';
import {
  jobEnvironment,
  privateAuthority,
  remoteOf,
  runJob,
  serve,
  serveWithToken,
} from './support/remote.js';

const ASLEEP = stateFile([
  { name: '*', state: 'stopped', schedule: { start: '0 8 * * *', stop: '0 19 * * *' } },
]);
const MORNING = ['tick', '-R', '--keep-going', '--now=2027-01-04T08:05Z'];
const team = (name, state = ASLEEP) => ({
  [`apps/${name}/kpark.yaml`]: state,
  [`apps/${name}/app.yaml`]: app(name),
});
const numbered = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}-${index}`);
const manifestsOf = (names) => Object.fromEntries(names.map((name) => [`apps/shop/${name}.yaml`, app(name)]));
const all = (names, state) => Object.fromEntries(names.map((name) => [name, state]));

function deployed(files, prepare = (_work) => {}) {
  const work = folder(files);
  prepare(commitAll(work));
  output(kpark(['render', '-R', 'apps', '--out-dir', 'rendered'], { cwd: work }));
  return withJob(work);
}

function withJob(work) {
  const remote = remoteOf(work);
  const settings = { KPARK_REPOSITORY: remote.url, KPARK_RENDER: 'apps --out-dir rendered' };
  const job = (args, env = {}) =>
    runJob('kpark-commit', args, { env: jobEnvironment({ ...settings, ...env }) });
  const onPush = (script) => {
    writeTree(remote.path, { 'hooks/pre-receive': `#!/bin/sh\n${script}\n` });
    chmodSync(join(remote.path, 'hooks/pre-receive'), 0o755);
  };
  return { ...remote, settings, job, onPush };
}

function expectRenderedFromItsSources({ url }) {
  const cwd = folder();
  git(cwd, 'clone', '--quiet', url, '.');
  output(kpark(['render', '-R', 'apps', '--out-dir', 'rendered', '--check'], { cwd }));
}

const changedFiles = ({ path }) => git(path, 'diff', '--name-only', 'main^', 'main').trimEnd().split('\n');
const addSubmodule = (work, source, path) =>
  git(work, '-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', source, path);

/** A PATH with what the image has for a tick, and so without kustomize or Helm. */
function withoutBuilders() {
  const path = folder();
  const own = { kpark: bin, node: process.execPath, 'kpark-commit': shipped('jobs/kpark-commit') };
  for (const [name, program] of Object.entries(own)) symlinkSync(program, join(path, name));
  for (const name of ['bash', 'cat', 'git', 'mktemp', 'rm'])
    symlinkSync(output(run('sh', ['-c', `command -v ${name}`])).trim(), join(path, name));
  return path;
}

test('shellcheck accepts it', () => {
  output(run('shellcheck', [shipped('jobs/kpark-commit')]));
});

describe('tick', () => {
  test('starts the other teams beside a broken state file, and then fails', async () => {
    const { job, push, states, show } = deployed({ ...team('blog'), ...team('typo') });
    const typo = ASLEEP.replace('schedule:', 'shedule:');
    push({ 'apps/typo/kpark.yaml': typo });

    const { status, stderr } = await job(MORNING);
    expect(states()).toEqual({ blog: 'running', typo: 'stopped' });
    expect([status, show('apps/typo/kpark.yaml')]).toEqual([2, typo]);
    expect(stderr).toMatch(/apps\/typo\/kpark.yaml.*error\[bad-state\]/s);

    push({ 'apps/typo/kpark.yaml': ASLEEP });
    output(await job(MORNING));
    expect(states()).toEqual({ blog: 'running', typo: 'running' });
  });

  test('needs no kustomize, Helm or submodule, and no source that builds', async () => {
    const vendor = commitAll(folder({ 'app.yaml': app('wiki') }));
    const files = {
      ...team('blog'),
      ...team('shop'),
      'apps/shop/kustomization.yaml': kustomization(['app.yaml']),
      'apps/chart/kpark.yaml': ASLEEP,
      'apps/chart/Chart.yaml': CHART,
      'apps/chart/templates/app.yaml': app('cart'),
    };
    const { job, push, states } = deployed(files, (work) => addSubmodule(work, vendor, 'apps/blog/vendor'));
    push({ 'apps/shop/kustomization.yaml': kustomization(['gone.yaml']) });
    rmSync(vendor, { recursive: true });

    const result = await job(MORNING, { PATH: withoutBuilders() });
    expect(result).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/^kpark-commit: Pushed \w+\.\n$/),
    });
    expect(states()).toEqual(all(['blog', 'wiki', 'shop', 'cart'], 'running'));
  });

  test('commits only what is due, deploys no source, and leaves nothing on its machine', async () => {
    const { job, push, log, states } = deployed(team('shop'));
    const TMPDIR = folder();
    push({ 'apps/shop/cart.yaml': app('cart') });
    output(await job(MORNING, { TMPDIR }));
    output(await job(MORNING, { TMPDIR }));
    expect(log()).toEqual(['Start * on schedule (apps/shop)', 'Save', 'Save', 'Save']);
    expect([states(), readdirSync(TMPDIR)]).toEqual([{ shop: 'running' }, []]);
  });

  test('commits a state file of any name, where there is no output', async () => {
    const remote = withJob(folder({ 'night.yaml': ASLEEP, 'app.yaml': app('shop') }));
    output(await remote.job(['tick', '--state=night.yaml', MORNING.at(-1)], { KPARK_RENDER: undefined }));
    expect(changedFiles(remote)).toEqual(['night.yaml']);
  });

  test('needs no KPARK_RENDER, pushes to KPARK_BRANCH alone, and refuses a tag', async () => {
    const { job, path, states } = deployed(team('shop'));
    git(path, 'branch', 'live');
    git(path, 'tag', 'v1');
    output(await job(MORNING, { KPARK_RENDER: undefined, KPARK_BRANCH: 'live' }));
    expect([states('live'), states('main')]).toEqual([{ shop: 'running' }, { shop: 'stopped' }]);
    expect(await job(MORNING, { KPARK_BRANCH: 'v1' })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('not on a tag'),
    });
  });

  test('pushes nothing if kpark is killed', async () => {
    const { job, log } = deployed(team('shop'));
    const before = log();
    const path = folder({ kpark: '#!/bin/sh\nPATH=${PATH#*:} kpark "$@"\nkill -9 $$\n' });
    chmodSync(join(path, 'kpark'), 0o755);
    const { status } = await job(MORNING, { PATH: `${path}:${jobEnvironment().PATH}` });
    expect([status, log()]).toEqual([137, before]);
  });
});

describe('an output of 0.3.0, with a shared state file', () => {
  const APPS = ['preview-web', 'staging-web', 'wiki'];
  const EVENING = MORNING.with(-1, '--now=2027-01-04T19:05Z');
  const stored = () => withJob(folder(readTree(join(root, 'fixtures/released/outputs/shared-state-file'))));

  test('misses no tick, and needs no build after the first', async () => {
    const remote = stored();
    output(await remote.job(MORNING));
    expect(remote.states()).toEqual(all(APPS, 'running'));
    expect(remote.show('rendered/wiki/domain.yaml')).toContain('wiki.example.com');
    expect(remote.log()).toEqual([
      'Start * on schedule (apps)',
      'Render the outputs of an earlier kpark again',
      'Save',
    ]);
    expectRenderedFromItsSources(remote);

    output(await remote.job(EVENING, { PATH: withoutBuilders() }));
    expect(remote.states()).toEqual(all(APPS, 'stopped'));
    expectRenderedFromItsSources(remote);
  });

  test('misses no start', async () => {
    const { job, states } = stored();
    output(await job(['start', 'wiki', '--for=2h']));
    expect(states()).toEqual({ ...all(APPS, 'stopped'), wiki: 'running' });
  });

  test('takes in no later source while one broken target waits for its render', async () => {
    const { job, push, show, states } = stored();
    const [overlay, wiki] = ['apps/preview/kustomization.yaml', 'apps/wiki/wiki.yaml'];
    const sound = show(overlay);
    push({ [overlay]: sound.replace('../base', '../base, gone.yaml') });
    expect((await job(MORNING)).status).toBe(2);
    expect(states()).toEqual({ ...all(APPS, 'running'), 'preview-web': 'stopped' });

    push({ [wiki]: show(wiki).replace('1.0.0', 'unpromoted') });
    expect((await job(EVENING)).status).toBe(2);
    expect(states()).toEqual(all(APPS, 'stopped'));

    push({ [overlay]: sound });
    output(await job(MORNING.with(-1, '--now=2027-01-05T08:05Z')));
    expect(states()).toEqual(all(APPS, 'running'));
    expect(show('rendered/wiki/wiki.yaml')).toContain('wiki:1.0.0');
  });
});

describe('render', () => {
  test('deploys what was added and deleted, and names the commit that it built', async () => {
    const remote = deployed({ ...team('blog'), ...team('shop') });
    remote.push({ 'apps/shop/cart.yaml': app('cart') }, ...Object.keys(team('blog')));
    output(await remote.job(['render']));
    output(await remote.job(['render']));
    expect(remote.states()).toEqual({ cart: 'stopped', shop: 'stopped' });
    expect(remote.log().slice(0, 2)).toEqual([`Render the sources as of ${remote.log('%h')[1]}`, 'Save']);
    expectRenderedFromItsSources(remote);
  });

  test('pushes the sound targets beside a broken one, and then fails', async () => {
    const { job, push, states } = deployed({ ...team('blog'), ...team('shop') });
    push({
      'apps/shop/cart.yaml': app('cart'),
      'apps/blog/kustomization.yaml': kustomization(['gone.yaml']),
    });
    expect((await job(['render'])).status).toBe(2);
    expect(states()).toEqual(all(['blog', 'cart', 'shop'], 'stopped'));
  });

  test('needs KPARK_RENDER', async () => {
    const result = await deployed(team('shop')).job(['render'], { KPARK_RENDER: undefined });
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('Set KPARK_RENDER') });
  });
});

test.each([
  [['render'], ['rendered/.kpark-output', 'rendered/shop/.kpark-output', 'rendered/shop/manifests.yaml']],
  [['stop', 'shop'], ['apps/shop/kpark.yaml']],
])('%s commits no chart that a build downloaded', async (args, committed) => {
  const remote = withJob(
    folder({ ...team('shop', NO_RULES), 'apps/shop/kustomization.yaml': kustomization(['app.yaml']) }),
  );
  const [chart, ran] = [folder({ 'Chart.yaml': CHART, 'kpark.yaml': NO_RULES }), join(folder(), 'ran')];
  const download = `cp -R ${chart} "$(git rev-parse --show-toplevel)/apps/shop/charts" && touch ${ran}`;
  const path = folder({ kustomize: `#!/bin/sh\n${download}\nPATH=\${PATH#*:} exec kustomize "$@"\n` });
  chmodSync(join(path, 'kustomize'), 0o755);
  output(await remote.job(args, { PATH: `${path}:${jobEnvironment().PATH}` }));
  expect([existsSync(ran), changedFiles(remote)]).toEqual([true, committed]);
});

test.each([
  [['stop', 'shop', '--reason', '#42: It leaks'], 'Stop shop\n\n#42: It leaks'],
  [['stop', '--all', '--path=apps/shop', '--for', '2h'], 'Stop all in apps/shop for 2h'],
  [['stop', '-l', 'tier!=gold', '--now=2027-01-04T08:05Z'], 'Stop apps with tier!=gold'],
])('the message of %j says what was asked for, and why', async (args, message) => {
  const { job, path, states } = deployed(team('shop', NO_RULES));
  output(await job(args));
  expect(git(path, 'log', '-1', '--format=%B')).toBe(`${message}\n\nCommitted-by: kpark-commit\n\n`);
  expect(states()).toEqual({ shop: 'stopped' });
});

describe('a submodule', () => {
  const LOCAL = { GIT_ALLOW_PROTOCOL: 'file' };
  const vendor = (name, more = {}) => commitAll(folder({ 'app.yaml': app(name), ...more }));

  test('is fetched for the stop of an app that has no output', async () => {
    const work = commitAll(folder(team('shop', NO_RULES)));
    addSubmodule(work, vendor('wiki'), 'apps/shop/vendor');
    const { job, show } = withJob(work);
    output(await job(['stop', 'wiki'], LOCAL));
    expect(show('apps/shop/kpark.yaml')).toContain('wiki');
  });

  test.each([
    ['server', (source) => rmSync(source, { recursive: true })],
    [
      'commit',
      (source) => {
        git(source, 'commit', '--quiet', '--amend', '--message=Rewritten');
        git(source, 'reflog', 'expire', '--expire=now', '--all');
        git(source, 'gc', '--quiet', '--prune=now');
      },
    ],
  ])('whose %s is gone holds up only the render of its own target', async (_, lose) => {
    const lost = vendor('feed');
    const { job, push, states } = deployed({ ...team('blog'), ...team('shop') }, (work) => {
      addSubmodule(work, lost, 'apps/blog/vendor');
      addSubmodule(work, vendor('wiki'), 'apps/shop/vendor');
    });
    push({ 'apps/blog/news.yaml': app('news'), 'apps/shop/cart.yaml': app('cart') });
    lose(lost);
    expect((await job(['render'], LOCAL)).status).toBe(2);
    output(await job(['start', 'feed', '--for=2h'], LOCAL));
    expect(states()).toEqual({ ...all(['blog', 'cart', 'shop', 'wiki'], 'stopped'), feed: 'running' });
  });

  test('with a state file of its own is left to a job on its own repository', async () => {
    const { job, states } = deployed(team('shop'), (work) =>
      addSubmodule(work, vendor('wiki', { 'kpark.yaml': ASLEEP }), 'apps/vendor'),
    );
    output(await job(MORNING, LOCAL));
    expect(await job(['start', 'wiki', '--for=2h'], LOCAL)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('a state file in a submodule'),
    });
    expect(states()).toEqual({ shop: 'running', wiki: 'stopped' });
  });

  test.each(['git@127.0.0.1:vendor.git', 'ssh://git@127.0.0.1/vendor.git'])(
    'at %s is fetched with the token',
    async (url) => {
      const [work, source] = [commitAll(folder(team('shop'))), vendor('wiki')];
      addSubmodule(work, source, 'apps/shop/vendor');
      git(work, 'config', '--file=.gitmodules', 'submodule.apps/shop/vendor.url', url);
      const remote = withJob(work);
      git(remote.top, 'clone', '--quiet', '--bare', source, 'vendor.git');
      const KPARK_REPOSITORY = `${await serveWithToken(remote, 'token')}/deploy.git`;
      output(
        await remote.job(['render'], { KPARK_REPOSITORY, KPARK_TOKEN: 'token', GIT_ALLOW_PROTOCOL: 'http' }),
      );
      expect(remote.states()).toEqual({ shop: 'stopped', wiki: 'stopped' });
    },
  );
});

test("it trusts the authority that GitLab's runner names", async () => {
  const remote = deployed(team('shop'));
  const { certificate, CI_SERVER_TLS_CA_FILE } = privateAuthority();
  const CI_SERVER_URL = await serveWithToken(remote, 'token', { certificate });
  const env = { CI_SERVER_URL, KPARK_REPOSITORY: `${CI_SERVER_URL}/deploy.git`, KPARK_TOKEN: 'token' };
  expect((await remote.job(MORNING, env)).status).toBe(2);
  output(await remote.job(MORNING, { ...env, CI_SERVER_TLS_CA_FILE }));
  expect(remote.states()).toEqual({ shop: 'running' });
});

describe('a push', () => {
  test('that someone overtakes is made again from their commit', async () => {
    const remote = deployed(team('shop'));
    const { path, push, onPush, job } = remote;
    // Their commit deploys an app, and arrives while ours is on its way. A rebase would leave that app stopped.
    const before = git(path, 'rev-parse', 'main').trim();
    push({ 'apps/shop/cart.yaml': app('cart') });
    output(await job(['render']));
    git(path, 'branch', 'theirs', 'main');
    git(path, 'update-ref', 'refs/heads/main', before);
    onPush('rm hooks/pre-receive; env -u GIT_QUARANTINE_PATH git update-ref refs/heads/main theirs');

    output(await job(MORNING));
    expect(remote.states()).toEqual({ cart: 'running', shop: 'running' });
    expect(git(path, 'rev-parse', 'main^')).toBe(git(path, 'rev-parse', 'theirs'));
    expectRenderedFromItsSources(remote);
  });

  test('that the server forbids is given up after three tries', async () => {
    const { path, onPush, job, states } = deployed(team('shop'));
    onPush('echo >> tries; echo The branch is protected; exit 1');
    expect(await job(MORNING)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('protected'),
    });
    expect([readFileSync(join(path, 'tries'), 'utf8'), states()]).toEqual(['\n\n\n', { shop: 'stopped' }]);
  });
});

describe('the token', () => {
  const TOKEN = 'se$cret "token\' %s';

  test('lets the job push, and is neither shown nor stored', async () => {
    const remote = deployed(team('shop'));
    const KPARK_REPOSITORY = `${await serveWithToken(remote, TOKEN)}/deploy.git`;
    const HOME = folder({ '.gitconfig': '[credential]\nhelper = store\n' });
    const wrong = await remote.job(MORNING, { KPARK_REPOSITORY, KPARK_TOKEN: 'other-secret' });
    const right = await remote.job(MORNING, { KPARK_REPOSITORY, KPARK_TOKEN: TOKEN, HOME });
    expect([wrong.status, right.status, remote.states()], right.stderr).toEqual([2, 0, { shop: 'running' }]);
    expect(JSON.stringify([wrong, right])).not.toContain('cret');
    expect(Object.keys(readTree(HOME))).toEqual(['.gitconfig']);
  });

  test("doesn't go to a submodule's server", async () => {
    const offered = [];
    const elsewhere = await serve((request, response) => {
      offered.push(request.headers.authorization);
      response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    });
    const remote = deployed(team('shop'), (work) => {
      addSubmodule(work, commitAll(folder()), 'vendor');
      git(work, 'config', '--file=.gitmodules', 'submodule.vendor.url', `${elsewhere}/vendor.git`);
    });
    const KPARK_REPOSITORY = `${await serveWithToken(remote, TOKEN)}/deploy.git`;
    await remote.job(['render'], { KPARK_REPOSITORY, KPARK_TOKEN: TOKEN });
    expect(new Set(offered)).toEqual(new Set([undefined]));
  });
});

describe('the form', () => {
  const FILLED = {
    FORM_ACTION: 'start',
    FORM_APP: 'shop',
    FORM_HOURS: '2',
    FORM_REASON: 'A demo',
    FORM_USER: 'dev',
  };
  const overridesIn = ({ show }) =>
    documentsOf(show('apps/shop/kpark.yaml'))[0].spec.apps.flatMap(({ override }) => override ?? []);

  test('lands ten wakes at once, one on top of the other', async () => {
    const names = numbered('app', 10);
    const remote = deployed({ 'apps/shop/kpark.yaml': ASLEEP, ...manifestsOf([...names, 'unasked']) });
    const results = await Promise.all(names.map((FORM_APP) => remote.job(['form'], { ...FILLED, FORM_APP })));
    results.forEach(output);
    expect(remote.states()).toEqual({ ...all(names, 'running'), unasked: 'stopped' });
    expect([overridesIn(remote).length, remote.log().length]).toEqual([10, 12]);
    expectRenderedFromItsSources(remote);
  });

  test('records who asked, until when, and the reason as it was typed', async () => {
    const remote = deployed(team('shop', NO_RULES));
    const trap = join(folder(), 'ran');
    const FORM_REASON = `--all "$(touch ${trap})" \`id\` \${HOME} it's\n  state: absent # *a`;
    const typed = { ...FILLED, FORM_ACTION: 'stop', FORM_APP: 'shop/shop', FORM_HOURS: '24', FORM_REASON };
    output(await remote.job(['form', '--now=2027-01-04T22:00Z'], typed));
    expect(overridesIn(remote)).toEqual([
      { state: 'stopped', until: '2027-01-05T22:00:00Z', reason: `${FORM_REASON} (asked by dev)` },
    ]);
    expect([remote.log('%an')[0], remote.states(), existsSync(trap)]).toEqual([
      'dev',
      { shop: 'stopped' },
      false,
    ]);
  });

  test('and all other routine work leave a held app stopped and sealed, and show who holds it and why', async () => {
    const remote = deployed({ 'apps/shop/kpark.yaml': ASLEEP, ...manifestsOf(['shop', 'blog']) });
    const reason = 'INC-42\n::error::do not ##[group]start\u001b[0Ksection_start:1:a\r';
    const hold = ['stop', 'shop', '--wake=never', `--reason=${reason}`];
    output(await remote.job(hold, { GIT_AUTHOR_NAME: 'on ##[call]' }));
    const sealed = remote.show('rendered/shop/shop.yaml');

    for (const day of ['04', '05', '06', '07', '08', '09', '10']) {
      const at = (hour) => `--now=2027-01-${day}T${hour}:05Z`;
      output(await remote.job(['tick', '-R', at('08')]));
      const wake = day < '07' ? ['form', at('09')] : ['start', 'shop', '--for=3d', at('09')];
      const { status, stderr } = await remote.job(wake, FILLED);
      expect([status, stderr]).toEqual([
        2,
        expect.stringMatching(/INC-42.*stopped by on \[call\], in commit/s),
      ]);
      expect(stderr).not.toMatch(/^\s*::|##\[|[^\P{Cc}\n]/mu);
      output(await remote.job(['form', at('10')], { ...FILLED, FORM_ACTION: 'stop' }));
      output(await remote.job(['start', '--all', ...(day < '07' ? ['--for=12h'] : []), at('11')]));
      output(await remote.job(['tick', '-R', at('19')]));
      expect(remote.show('rendered/shop/shop.yaml')).toBe(sealed);
    }
    expect(overridesIn(remote)).toEqual([{ state: 'stopped', reason: reason.trim() }]);
    expect(await remote.job(['form', '--force'], FILLED)).toMatchObject({ status: 2 });

    output(await remote.job(['start', 'shop', '--now=2027-01-11T07:00Z']));
    for (const [time, state] of [
      ['09', 'running'],
      ['20', 'stopped'],
    ]) {
      output(await remote.job(['tick', '-R', `--now=2027-01-11T${time}:00Z`]));
      expect(remote.states().shop).toBe(state);
    }
    expectRenderedFromItsSources(remote);
  }, 300_000);

  test('refuses all but one app under its path, for a limited time, with a reason', async () => {
    const { job, log } = deployed({ ...team('shop'), ...team('production') });
    const [before, trap] = [log(), join(folder(), 'ran')];
    const refused = {
      FORM_APP: [
        `x"; touch ${trap}; $(touch ${trap}) \`id\`\n- {name: '*'} # &a`,
        'shop\n',
        's*',
        '--all',
        '',
        'production',
      ],
      FORM_ACTION: ['render', 'start --all', ''],
      FORM_HOURS: ['25', '0', '-1', '1.5', '2h', '010', '18446744073709551617', `a[$(touch ${trap})]`, ''],
      FORM_REASON: ['', ' ', 'x'.repeat(201)],
      FORM_USER: [''],
    };
    for (const [field, values] of Object.entries(refused)) {
      for (const value of values) {
        const result = await job(['form', '--path', 'apps/shop'], { ...FILLED, [field]: value });
        expect(result, `${field}=${value}`).toMatchObject({ status: 2, stdout: '' });
        expect(result.stderr).toMatch(/^(kpark-commit|error\[unknown-app\]): /);
      }
    }
    expect([log(), existsSync(trap)]).toEqual([before, false]);
    output(
      await job(['form', '--path', 'apps/shop'], { ...FILLED, FORM_HOURS: '25', FORM_MOST_HOURS: '72' }),
    );
  });
});

test("the manual's recipe starts previews side by side, renews one, and lets them expire", async () => {
  const [, section] = readFileSync(join(root, 'docs/schedules.md'), 'utf8').split('## Previews that expire');
  const [rule, command] = [...section.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, block]) => block);
  const names = numbered('pr', 3);
  const state = stateFile(documentsOf(rule));
  const { job, settings, states, show } = deployed({ 'apps/shop/kpark.yaml': state, ...manifestsOf(names) });
  const deploy = async (NUMBER) =>
    output(await runJob('sh', ['-c', command], { env: jobEnvironment({ ...settings, NUMBER }) }));

  await Promise.all(['0', '1'].map(deploy));
  await deploy('1');
  expect(states()).toEqual({ 'pr-0': 'running', 'pr-1': 'running', 'pr-2': 'stopped' });
  output(await job(['tick', '-R', `--now=${new Date(Date.now() + 4 * 86_400_000).toISOString()}`]));
  expect([states(), show('apps/shop/kpark.yaml')]).toEqual([all(names, 'stopped'), state]);
});
