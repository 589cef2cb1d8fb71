import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tick } from '../../src/state/calendar/tick.js';
import { folder, kpark } from '../support/cli.js';
import { service, stoppedApps, stream } from '../support/manifests.js';

const HOUR = 3_600_000;
const APPS = stream(
  service('web'),
  ...['pr-1', 'pr-2'].map((name) => service(name, { labels: { env: 'preview' } })),
);
const STATE = `apiVersion: kpark.dev/v1
kind: DesiredState
spec:
  autoscaler: external
  apps:
    # Office hours.
    - selector: env=preview
      state: 'stopped'   # tick keeps this current
      schedule: {start: "0 8 * * 1-5", stop: "0 19 * * 1-5", timeZone: Europe/Berlin}
`;
const OVERRIDE = '    - name: pr-1\n      override: {state: running, until: 2027-01-04T21:00:00Z}\n';

function project(state = STATE) {
  const cwd = folder({ 'apps.yaml': APPS, 'kpark.yaml': state });
  const path = join(cwd, 'kpark.yaml');
  return { path, run: (...args) => kpark(args, { cwd }), text: () => readFileSync(path, 'utf8') };
}

test('list --at shows what a tick at that time would make of a plan, and writes nothing', () => {
  const { run, text } = project();
  run('stop', 'web', '--from', '2027-03-27T20:00Z', '--for', '2d', '--now', '2027-03-01T00:00Z');
  const planned = text();
  const stoppedAt = (time) =>
    JSON.parse(run('list', '--at', time, '-o', 'json').stdout)
      .apps.filter(({ desired }) => desired === 'stopped')
      .map(({ name }) => name);
  // Berlin's clocks go forward on 28 March, so on the Monday the office opens at 06:00 in UTC.
  expect(['2027-03-26T06:00Z', '2027-03-29T06:00Z', '2027-03-29T20:00Z'].map(stoppedAt)).toEqual([
    ['pr-1', 'pr-2'],
    ['web'],
    ['pr-1', 'pr-2'],
  ]);
  expect(text()).toBe(planned);
});

test('one late tick ends where a tick at every hour does', () => {
  const start = { path: 'kpark.yaml', text: STATE + OVERRIDE };
  let hourly = start;
  for (let now = Date.UTC(2027, 0, 3); now < Date.UTC(2027, 0, 11); now += HOUR) {
    hourly = tick(hourly, now).file;
    expect(tick(start, now).file).toEqual(hourly);
  }
});

test('only the value changes, and the output is a commit message', () => {
  const { run, text } = project();
  expect(run('tick', '--now', '2027-01-04T08:00+01:00').stdout).toBe('Start env=preview on schedule\n');
  expect(text()).toBe(STATE.replace("'stopped'", "'running'"));
});

test('several changes get a subject and a list', () => {
  const { run, text } = project(STATE + OVERRIDE);
  expect(run('tick', '--now', '2027-01-05T12:00Z').stdout).toBe(
    'Apply 2 scheduled changes\n\n- Start env=preview on schedule\n- Lift the expired override of pr-1\n',
  );
  expect(text()).not.toContain('pr-1');
});

test('with nothing due, the file is not even written', () => {
  const { run, path } = project();
  const { ino } = statSync(path);
  expect(run('tick', '--now', '2027-01-04T20:00Z')).toEqual({ status: 0, stdout: '', stderr: '' });
  expect(statSync(path).ino).toBe(ino);
});

test('--check exits 1 if a change is due, and writes nothing', () => {
  const { run, text } = project();
  const statuses = ['2027-01-04T06:59Z', '2027-01-04T07:00Z'].map(
    (now) => run('tick', '--check', '--now', now).status,
  );
  expect([statuses, text()]).toEqual([[0, 1], STATE]);
});

test('a schedule with no state yet gets one', () => {
  const { run } = project(STATE.replace(/ +state:.*\n/, ''));
  run('tick', '--now', '2027-01-04T20:00Z');
  expect(stoppedApps(run('render').stdout)).toEqual(['pr-1', 'pr-2']);
});

test('with state files only below, tick advises -R', () => {
  const { status, stderr } = kpark(['tick'], { cwd: folder({ 'apps/kpark.yaml': STATE }) });
  expect(status).toBe(2);
  expect(stderr).toMatch(/no-state-file.*\n.*Add -R/);
  expect(kpark(['tick'], { cwd: folder({ 'apps.yaml': APPS }) }).stderr).toContain('Create one');
});

test("the machine's own time zone makes no difference", () => {
  const cwd = folder({ 'kpark.yaml': STATE });
  for (const TZ of ['America/Los_Angeles', 'Pacific/Auckland', 'Europe/London']) {
    const due = (now) => kpark(['tick', '--check', '--now', now], { cwd, env: { TZ } }).status;
    expect([due('2027-03-29T05:59Z'), due('2027-03-29T06:00Z')], TZ).toEqual([0, 1]);
  }
});

test("list shows each app's next change", () => {
  const { run } = project(STATE + OVERRIDE);
  const nextAt = (now) =>
    JSON.parse(run('list', '-o', 'json', '--now', now).stdout).apps.map(({ next }) => next);
  expect(nextAt('2027-01-04T20:00Z')).toEqual([
    { state: 'stopped', at: '2027-01-04T21:00:00Z', due: false },
    { state: 'running', at: '2027-01-05T07:00:00Z', due: false },
    null,
  ]);
  // The override ends during office hours, so the app runs on until the evening.
  const longer = project(STATE + OVERRIDE.replace('04T21', '05T12'));
  expect(longer.run('list', '--now', '2027-01-04T20:00Z').stdout).toMatch(
    /pr-1 .* stopped at 2027-01-05T18:00:00Z/,
  );
  expect(run('list', '--now', '2027-01-05T09:00Z').stdout).toMatch(/pr-2 .* running at the next tick/);
});
