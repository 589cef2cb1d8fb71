import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { delimiter, join, resolve } from 'node:path';

const root = resolve(import.meta.dirname, '../..');
const REPORT_PEAK = `data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS))`;

// It doubles the time that Node.js takes to start.
delete process.env.NODE_EXTRA_CA_CERTS;
process.env.PATH = [join(root, '.tools/bin'), process.env.PATH].join(delimiter);

export const kpark = (...args) => [process.execPath, join(root, 'dist/kpark.cjs'), ...args];

export const machine = () => `Node.js ${process.version}, ${cpus().length} × ${cpus()[0].model}`;

/** Runs a command in `cwd`, with its output going to a file there. */
export function run([program, ...args], cwd) {
  const file = join(cwd, 'stdout.txt');
  const stdout = openSync(file, 'w');
  const began = performance.now();
  const { status, stderr, error } = spawnSync(program, args, { cwd, stdio: ['ignore', stdout, 'pipe'] });
  const seconds = (performance.now() - began) / 1000;
  closeSync(stdout);
  if (error) throw new Error(`Could not run ${program}. scripts/install-tools.sh installs it.`);
  if (status !== 0) throw new Error(`${program} failed: ${stderr}`);
  return { seconds, stderr: String(stderr), output: () => readFileSync(file, 'utf8') };
}

/** Each command's median time. They take turns, so that a busy moment slows them alike. */
export function race(commands, cwd, rounds, check) {
  const times = Object.keys(commands).map(() => []);
  for (let round = 0; round < rounds; round++) {
    Object.entries(commands).forEach(([name, command], index) => {
      const { seconds, output } = run(command, cwd);
      if (round === 0) check(name, output());
      times[index].push(seconds);
    });
  }
  return Object.fromEntries(Object.keys(commands).map((name, index) => [name, median(times[index])]));
}

/** The CPU time of a command and of all that it starts, which a busy machine changes little. */
export function cpuSeconds(command, cwd) {
  const { stderr } = run(['bash', '-c', 'TIMEFORMAT="%3U %3S"; time "$@"', 'bash', ...command], cwd);
  const [user, system] = stderr.trim().split('\n').at(-1).replaceAll(',', '.').split(' ');
  return Number(user) + Number(system);
}

export const median = (list) => list.toSorted((a, b) => a - b)[list.length >> 1];

export function peakMegabytes([node, ...args], cwd) {
  const { stderr } = run([node, '--import', REPORT_PEAK, ...args], cwd);
  return Math.round((Number(stderr.trim().split('\n').at(-1)) * 1024) / 1e6);
}

export function ratioRow(work, seconds, peer, peerSeconds) {
  const round = (value) => Number(value.toPrecision(3));
  return {
    work,
    'kpark s': round(seconds),
    peer,
    'peer s': round(peerSeconds),
    ratio: round(seconds / peerSeconds),
  };
}
