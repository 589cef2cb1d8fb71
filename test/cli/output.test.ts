import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { bin, folder, kpark } from '../support/cli.js';
import { documentsOf, service, stateFile, stream } from '../support/manifests.js';

const ESCAPE = '\u001b';
const STOP_ALL = stateFile([{ name: '*', state: 'stopped' }]);
const KPARK = `"${process.execPath}" "${bin}"`;

function shell(command, cwd, env = {}) {
  const options = { cwd, encoding: 'utf8', env: { PATH: process.env.PATH, TERM: 'xterm', ...env } };
  return spawnSync('bash', ['--norc', '-o', 'pipefail', '-c', command], options);
}

test('every command has examples in its help', () => {
  const commands = [...kpark(['--help']).stdout.matchAll(/^ {2}([a-z]+) /gm)].map(([, name]) => name);
  expect(commands.length).toBeGreaterThan(12);
  for (const name of commands.filter((other) => other !== 'help'))
    expect(kpark([name, '--help']).stdout, name).toMatch(/Examples:\n.*kpark/s);
});

test.each([[[]], [['rendr']], [['render', '--out']], [['list', '-o', 'wide']], [['render', '--exit-code']]])(
  'bad usage exits 2: %j',
  (args) => {
    expect(kpark(args, { cwd: folder() })).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/usage/i),
    });
  },
);

// The flags of `script`, and /dev/full, are Linux's.
const isLinux = process.platform === 'linux';

describe.runIf(isLinux)('colour', () => {
  const diff = (prefix, env) => {
    const cwd = folder({ 'web.yaml': service('web'), 'kpark.yaml': STOP_ALL });
    const { stdout, stderr } = shell(
      prefix ? `${prefix} '${KPARK} diff' /dev/null` : `${KPARK} diff`,
      cwd,
      env,
    );
    expect(stdout, stderr).toContain('app-stopped');
    return stdout;
  };

  test('shows on a terminal', () => expect(diff('script -qec')).toContain(`${ESCAPE}[32m+`));
  test('yields to NO_COLOR', () => expect(diff('script -qec', { NO_COLOR: '1' })).not.toContain(ESCAPE));
  test('stays out of a pipe', () => expect(diff('', { FORCE_COLOR: '1' })).not.toContain(ESCAPE));
});

describe('a large output', () => {
  const fleet = () =>
    folder({
      'apps.yaml': stream(...Array.from({ length: 2000 }, (_, index) => service(`app-${index}`))),
      'kpark.yaml': STOP_ALL,
    });

  test('ends quietly when the pipe closes', () => {
    expect(shell(`${KPARK} render | head -n 1`, fleet())).toMatchObject({
      status: 0,
      stdout: 'apiVersion: serving.knative.dev/v1\n',
      stderr: '',
    });
  });

  test('reaches a slow reader whole', () => {
    expect(shell(`${KPARK} render | (sleep 1; grep -c app-stopped)`, fleet()).stdout).toBe('2000\n');
  });

  test.runIf(isLinux)('fails when it can not be written', () => {
    expect(shell(`${KPARK} render > /dev/full`, fleet())).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('cannot-write'),
    });
  });
});

describe('list', () => {
  const apps = stream(
    service('web', { namespace: 'shop' }),
    service('api', { namespace: 'shop', labels: { 'networking.knative.dev/visibility': 'cluster-local' } }),
  );
  const list = (reason, ...flags) => {
    const state = stateFile([{ name: 'w*', state: 'stopped', reason }], {
      urlTemplate: 'https://{name}.{namespace}.example.com',
    });
    return kpark(['list', ...flags], { cwd: folder({ 'apps.yaml': apps, 'kpark.yaml': state }) }).stdout;
  };

  test('reads like kubectl', () => {
    expect(list('Idle').split('\n')).toEqual([
      'NAMESPACE   NAME   DESIRED   RULE          NEXT   URL                                 REASON',
      'shop        api    running   -             -      http://api.shop.svc.cluster.local   -',
      'shop        web    stopped   w* (line 8)   -      https://web.shop.example.com        Idle',
      '',
    ]);
  });

  test('keeps control characters off the terminal, and in the data', () => {
    const reason = `${ESCAPE}[2Jyes\nno`;
    expect(list(reason)).toContain('\\u001b[2Jyes\\u000ano');
    expect(JSON.parse(list(reason, '-o', 'json')).apps[1].reason).toBe(reason);
    expect(documentsOf(list(reason, '-o', 'yaml'))).toEqual([JSON.parse(list(reason, '-o', 'json'))]);
  });

  test('needs no state file', () => {
    expect(kpark(['list'], { cwd: folder({ 'apps.yaml': apps }) }).stdout).toMatch(/web +running/);
  });
});
