import { describe, expect, test } from 'vitest';
import { overdueTicks } from '../../../src/state/calendar/due.js';
import { futureStates, stateAt, upcomingFor } from '../../../src/state/calendar/forecast.js';
import { nextFlip, scheduledState } from '../../../src/state/calendar/schedule.js';
import { formatTime } from '../../../src/state/calendar/time.js';
import { parseState } from '../../../src/state/file/parse.js';
import { wishFor } from '../../../src/state/rules/wish.js';
import { renderText, service, stateFile, stoppedApps, stream } from '../../support/manifests.js';
import { repository } from '../../support/orders.js';

const HOUR = 3_600_000;
const DAILY = { start: '0 8 * * *', stop: '0 19 * * *' };
const parsed = (rules) => parseState({ path: 'kpark.yaml', text: stateFile(rules) });

test('a month with two windows a day, skipped days, a plan and a clock change is right at every hour', () => {
  const apps = stream(service('pr-1'), service('pr-2'));
  const schedule = {
    start: ['0 8 * * 1-5', '0 14 * * 1-5'],
    stop: ['0 12 * * *', '0 19 * * *'],
    skip: ['2027-03-08', '2027-03-26..2027-03-29'],
    timeZone: 'Europe/Berlin',
  };
  const repo = repository(apps, stateFile([{ name: 'pr-*', state: 'stopped', schedule }]));
  const first = Date.UTC(2027, 2, 1);
  repo.run('start pr-2 --from 2027-03-27T20:00Z --until 2027-03-28T09:00Z', formatTime(first));
  const planned = repo.state();

  const expectedAt = (now) => {
    const berlin = new Date(now + (now < Date.UTC(2027, 2, 28, 1) ? HOUR : 2 * HOUR));
    const [day, hour] = [berlin.getUTCDate(), berlin.getUTCHours()];
    const isWorkday = berlin.getUTCDay() % 6 !== 0 && ![8, 26, 29].includes(day);
    if (isWorkday && ((hour >= 8 && hour < 12) || (hour >= 14 && hour < 19))) return [];
    return Date.UTC(2027, 2, 27, 20) <= now && now < Date.UTC(2027, 2, 28, 9) ? ['pr-1'] : ['pr-1', 'pr-2'];
  };
  const nextExpected = (now) =>
    expectedAt(now + HOUR).includes('pr-2') === expectedAt(now).includes('pr-2')
      ? nextExpected(now + HOUR)
      : now + HOUR;

  for (let now = first; now < Date.UTC(2027, 3, 1); now += HOUR) {
    const time = formatTime(now);
    repo.tick(time);
    const forecast = repo.apps(stateAt(planned, now)).filter(({ state }) => state === 'stopped');
    expect(stoppedApps(renderText(apps, repo.text()).text), time).toEqual(expectedAt(now));
    expect(
      forecast.map(({ name }) => name),
      time,
    ).toEqual(expectedAt(now));
    if (now % (5 * HOUR) !== 0) continue;
    expect(upcomingFor(repo.state(), { name: 'pr-2', labels: {}, unruled: 'running' }, now).at, time).toBe(
      formatTime(nextExpected(now)),
    );
  }
  expect(repo.text()).toBe(stateFile([{ name: 'pr-*', state: 'stopped', schedule }]));
});

test('a week with a timed start, a held stop and a start at night is right at every hour', () => {
  const rules = [{ name: 'pr-*', state: 'stopped', schedule: DAILY }];
  const repo = repository(stream(service('pr-1'), service('pr-2')), stateFile(rules));
  const commands = { '05T23': 'start pr-1 --for 4h', '07T10': 'stop pr-2', '08T20': 'start pr-2' };

  for (let now = Date.UTC(2027, 0, 4); now < Date.UTC(2027, 0, 11); now += HOUR) {
    const time = formatTime(now);
    const hour = time.slice(8, 13);
    const within = (from, to) => from <= hour && hour < to;
    const isOpen = hour.slice(3) >= '08' && hour.slice(3) < '19';
    const runs = {
      'pr-1': isOpen || within('05T23', '06T03'),
      'pr-2': (isOpen && !within('07T10', '08T20')) || within('08T20', '09T08'),
    };
    repo.tick(time);
    if (commands[hour]) repo.run(commands[hour], time);
    expect(repo.stopped(), time).toEqual(Object.keys(runs).filter((name) => !runs[name]));
  }
  expect(repo.text()).toBe(stateFile(rules));
});

describe('skip', () => {
  const nextStart = (schedule, now) => formatTime(nextFlip(schedule, Date.parse(now)));

  test("goes by the date in the schedule's zone", () => {
    const schedule = {
      start: '0 0 * * *',
      stop: '0 6 * * *',
      skip: ['2027-01-05'],
      timeZone: 'Pacific/Auckland',
    };
    expect(nextStart(schedule, '2027-01-04T00:00Z')).toBe('2027-01-05T11:00:00Z');
  });

  test('takes a day that has no midnight', () => {
    const schedule = {
      start: '0 0 * * *',
      stop: '0 6 * * *',
      skip: ['2027-09-05'],
      timeZone: 'America/Santiago',
    };
    expect(nextStart(schedule, '2027-09-04T12:00Z')).toBe('2027-09-06T03:00:00Z');
  });

  test('holds back starts, and stops nothing itself', () => {
    const schedule = { start: '0 8 * * MON', stop: '0 19 * * FRI', skip: ['2027-01-06'], timeZone: 'UTC' };
    expect(scheduledState(schedule, Date.parse('2027-01-06T12:00Z'))).toBe('running');
  });

  test('with a start and a stop at once, stops the app on those days alone', () => {
    const [{ schedule }] = parsed([
      { name: 'a', schedule: { start: '@daily', stop: '@daily', skip: ['2027-12-25'] } },
    ]).rules;
    expect(['2027-01-04T12:00Z', '2027-12-25T00:00Z'].map((now) => nextStart(schedule, now))).toEqual([
      '2027-12-25T00:00:00Z',
      '2027-12-26T00:00:00Z',
    ]);
  });

  test('passes a long range in one step', () => {
    const skip = ['2000-01-01..2999-12-31'];
    const schedule = { start: '* * * * *', stop: '0 0 * * *', skip, timeZone: 'Europe/Berlin' };
    expect(nextStart(schedule, '2027-06-01T12:00Z')).toBe('2999-12-31T23:00:00Z');
  });
});

test('a plan that was missed altogether is lifted, and never begun', () => {
  const override = { state: 'stopped', from: '2027-01-05T00:00Z', until: '2027-01-06T00:00Z' };
  const repo = repository(service('web'), stateFile([{ name: 'web', override }]));
  expect([repo.tick('2027-02-01T00:00Z'), repo.rules()]).toEqual([['Lift the expired override of web'], []]);
});

describe('an overdue tick', () => {
  const sinceOf = (rule, now) =>
    overdueTicks(parsed([{ name: 'web', ...rule }]), Date.parse(now)).map(
      ({ message }) => /\d\S+Z/.exec(message)[0],
    );

  test.each([
    [{ state: 'running', schedule: DAILY }, '2027-01-04T19:00:00Z'],
    [{ state: 'stopped', schedule: DAILY }, '2027-01-04T08:00:00Z'],
    [{ state: 'running', schedule: { stop: DAILY.stop } }, '2027-01-04T19:00:00Z'],
    [{ override: { state: 'stopped', until: '2027-01-04T10:00Z' } }, '2027-01-04T10:00:00Z'],
    [{ override: { state: 'stopped', from: '2027-01-04T10:00Z' } }, '2027-01-04T10:00:00Z'],
  ])('of %j is reported after an hour', (rule, due) => {
    const after = (delay) => sinceOf(rule, formatTime(Date.parse(due) + delay));
    expect([after(HOUR), after(HOUR + 1000)]).toEqual([[], [due]]);
  });

  test('counts from the first firing that was missed', () => {
    const rule = { state: 'running', schedule: { start: '0 8 1 6 *', stop: '*/5 * * 9-12 *' } };
    expect(sinceOf(rule, '2026-12-25T12:00Z')).toEqual(['2026-09-01T00:00:00Z']);
  });
});

describe('the states that ticks can bring', () => {
  const statesOf = (rules) =>
    futureStates(parsed(rules)).map((state) =>
      ['a', 'b'].map((name) => wishFor(state, { name, labels: {} })?.state).join(),
    );

  test('are none if nothing is timed', () => {
    expect(statesOf([{ name: 'a', state: 'running', override: { state: 'stopped' } }])).toEqual([]);
  });

  test('include each schedule both ways, under a plan and without it', () => {
    const rules = [
      { name: 'a', state: 'running', schedule: DAILY },
      { name: 'b', override: { state: 'absent', from: '2027-01-01T00:00Z' } },
    ];
    expect(statesOf(rules)).toEqual(['running,absent', 'stopped,', 'stopped,absent']);
  });

  test('include what a timed override hides', () => {
    const rule = { name: 'a', state: 'stopped', override: { state: 'running', until: '2027-01-01T00:00Z' } };
    expect(statesOf([rule])).toEqual(['stopped,']);
  });
});
