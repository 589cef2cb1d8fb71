import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished, vi } from 'vitest';
import { commandFor, folder, root } from '../support/cli.js';

/** Starts the built command without blocking this process, where a test's own server may be running. */
export function startKpark(args, env = {}, cwd = folder({})) {
  const child = spawn(...commandFor(args), {
    // A wait looks for the state file of a named app below its folder, and this project has many.
    cwd,
    env: { PATH: process.env.PATH, KUBECONFIG: `${root}/no-such-kubeconfig`, ...env },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const ended = once(child, 'close').then(([status]) => ({ status, ...output }));
  return {
    output,
    ended,
    /** The JSON lines that it has printed so far. */
    events: () =>
      output.stdout
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
  };
}

export const runKpark = (...how) => startKpark(...how).ended;

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 25 });
