import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { startKpark } from '../cluster/running.js';
import { folder, kpark } from '../support/cli.js';

const { KPARK_LIVE_KUBECONFIG: kubeconfig, KPARK_LIVE_CONTEXT: context, KPARK_LIVE_IMAGE } = process.env;
if (!kubeconfig || !context || !KPARK_LIVE_IMAGE) {
  throw new Error(
    'Set KPARK_LIVE_KUBECONFIG, KPARK_LIVE_CONTEXT and KPARK_LIVE_IMAGE: see docs/development/tested.md.',
  );
}

export const image = KPARK_LIVE_IMAGE;
export const namespace = `kpark-live-${randomUUID().slice(0, 8)}`;
export const target = ['--kubeconfig', kubeconfig, '--context', context, '--namespace', namespace];

export async function kubectl(args, input = '') {
  const running = promisify(execFile)('kubectl', [...target, ...args], { maxBuffer: Infinity });
  running.child.stdin.end(input);
  return (await running).stdout;
}

export const get = async (...args) => JSON.parse(await kubectl(['get', ...args, '-o', 'json']));

// The environment is passed on for credential plugins. The flags choose the cluster.
export const start = (...args) => startKpark([...args, ...target, '-o', 'json'], process.env);

export async function run(...args) {
  const { status, stdout, stderr } = await start(...args).ended;
  expect(status, `kpark ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return JSON.parse(stdout);
}

/** What a GitOps tool would be given for these objects, under this one rule. */
export function render(objects, rule) {
  const state = {
    apiVersion: 'kpark.dev/v1',
    kind: 'DesiredState',
    metadata: { name: 'live' },
    spec: { autoscaler: 'external', apps: [rule] },
  };
  const stateFile = join(folder({ 'kpark.yaml': JSON.stringify(state) }), 'kpark.yaml');
  const input = objects.map((object) => stringify(object)).join('---\n');
  const { status, stdout, stderr } = kpark(['render', '-', '-s', stateFile, '-n', namespace], { input });
  expect(status, stderr).toBe(0);
  return { manifests: stdout, stateFile };
}
