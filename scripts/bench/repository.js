// Times `list -R`, `plan` and the tick job on a repository of overlays, beside a loop of `kustomize build` over the same ones.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { writeFleet } from './fleet.js';
import { cpuSeconds, kpark, machine, median, race, ratioRow } from './measure.js';

const TEAMS = 50;
const ENVIRONMENTS = ['dev', 'test', 'staging', 'production'];
const SERVICES_PER_BASE = 3;
const ROUNDS = 5;
const OVERLAYS = TEAMS * ENVIRONMENTS.length;

const CHANGED = 'teams/7/overlays/staging';

const COMMANDS = {
  kpark: kpark('list', '-R', 'teams', '-o', 'json'),
  plan: kpark('plan', '--base', 'HEAD', '-o', 'json'),
  kustomize: ['sh', '-ec', 'for overlay in teams/*/overlays/*; do kustomize build "$overlay"; done'],
};

const STOPPED = [{ name: '*', state: 'stopped' }];
const SCHEDULED = [{ name: '*', state: 'running', schedule: { start: '0 8 * * *', stop: '0 19 * * *' } }];
const stateFile = (apps) => ({
  apiVersion: 'kpark.dev/v1',
  kind: 'DesiredState',
  spec: { autoscaler: 'external', apps },
});

const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', ...args], {
    cwd,
    encoding: 'utf8',
  });

function commitAll(top) {
  git(top, 'init', '--quiet', '--initial-branch=main');
  git(top, 'add', '--all');
  git(top, 'commit', '--quiet', '--no-gpg-sign', '--no-verify', '--message=Add the overlays');
}

function writeOverlays(top, rulesOf) {
  const write = (path, data) => {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), stringify(data));
  };
  for (let team = 0; team < TEAMS; team++) {
    const base = `teams/${team}/base`;
    mkdirSync(join(top, base), { recursive: true });
    writeFleet(join(top, base), SERVICES_PER_BASE);
    write(`${base}/kustomization.yaml`, { resources: ['apps/all.yaml'] });
    for (const environment of ENVIRONMENTS) {
      const overlay = `teams/${team}/overlays/${environment}`;
      write(`${overlay}/kustomization.yaml`, {
        resources: ['../../base'],
        namespace: `team-${team}-${environment}`,
        labels: [{ pairs: { environment } }],
      });
      write(`${overlay}/kpark.yaml`, stateFile(rulesOf(environment)));
    }
  }
}

function check(tool, output) {
  const services = OVERLAYS * SERVICES_PER_BASE;
  if (tool === 'kustomize') return assert.equal(output.match(/^kind: Service$/gm).length, services);
  const { apps, changes } = JSON.parse(output);
  if (tool === 'plan') {
    const rows = changes.map(({ target, to }) => `${target} ${to}`);
    return assert.deepEqual(rows, Array(SERVICES_PER_BASE).fill(`${CHANGED} stopped`));
  }
  assert.equal(apps.length, services);
  assert.equal(new Set(apps.map(({ target }) => target)).size, OVERLAYS);
  assert.equal(apps.filter(({ desired }) => desired === 'stopped').length, (TEAMS + 1) * SERVICES_PER_BASE);
}

function timeLooking(top) {
  writeOverlays(top, (environment) => (environment === 'dev' ? STOPPED : []));
  commitAll(top);
  writeFileSync(join(top, CHANGED, 'kpark.yaml'), stringify(stateFile(STOPPED)));
  const times = race(COMMANDS, top, ROUNDS, check);
  return [
    ratioRow(`list -R on ${OVERLAYS} overlays`, times.kpark, 'kustomize, in a loop', times.kustomize),
    ratioRow('plan of a change to one', times.plan, 'kustomize, in a loop', times.kustomize),
  ];
}

/** The whole job: its clone, tick, commit and push, and the server's side of them. */
function timeTickJob(top) {
  const [work, remote, bin] = ['work', 'remote.git', 'bin'].map((name) => join(top, name));
  writeOverlays(work, () => SCHEDULED);
  const [node, program, ...render] = kpark('render', '-R', 'teams', '--out-dir', 'rendered');
  execFileSync(node, [program, ...render], { cwd: work, stdio: 'pipe' });
  commitAll(work);
  git(work, 'repack', '-adq');
  mkdirSync(bin);
  symlinkSync(program, join(bin, 'kpark'));
  const job = (now) => [
    'env',
    `PATH=${bin}${delimiter}${process.env.PATH}`,
    `KPARK_REPOSITORY=file://${remote}`,
    'KPARK_RENDER=teams --out-dir rendered',
    join(import.meta.dirname, '../../integrations/jobs/kpark-commit'),
    ...['tick', '-R', '--keep-going', `--now=${now}`],
  ];
  const countCommits = () => Number(git(remote, 'rev-list', '--count', 'main'));

  const rounds = Array.from({ length: ROUNDS }, () => {
    rmSync(remote, { recursive: true, force: true });
    git(top, 'clone', '--quiet', '--bare', work, remote);
    const idle = cpuSeconds(job('2027-01-04T12:00Z'), top);
    assert.equal(countCommits(), 1);
    const due = cpuSeconds(job('2027-01-04T19:05Z'), top);
    const stops = git(
      remote,
      'grep',
      '-h',
      '^    flyte.org/app-stopped',
      'main',
      '--',
      'rendered/*/manifests.yaml',
    );
    assert.equal(stops.trimEnd().split('\n').length, OVERLAYS * SERVICES_PER_BASE);
    return { idle, due, loop: cpuSeconds(COMMANDS.kustomize, work) };
  });
  const [idle, due, loop] = ['idle', 'due', 'loop'].map((name) => median(rounds.map((round) => round[name])));
  return [
    ratioRow('CPU of the tick job, nothing due', idle, 'kustomize, in a loop', loop),
    ratioRow('CPU of the tick job, every app due', due, 'kustomize, in a loop', loop),
  ];
}

console.log(machine());
const top = mkdtempSync(join(tmpdir(), 'kpark-bench-'));
try {
  console.table([...timeLooking(join(top, 'look')), ...timeTickJob(join(top, 'tick'))]);
} finally {
  rmSync(top, { recursive: true });
}
