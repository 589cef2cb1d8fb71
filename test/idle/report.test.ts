import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { candidatesIn } from '../../src/idle/candidate.js';
import { formatLength, periodOf } from '../../src/idle/period.js';
import { analyse, entryOf } from '../../src/idle/report.js';
import { blankUsage, revisionIn } from '../../src/idle/usage.js';
import { checkSchedule } from '../../src/state/calendar/check.js';
import { scheduledState } from '../../src/state/calendar/schedule.js';
import { HPA, STOPPED } from '../cluster/objects.js';
import { searching } from '../support/property.js';
import { clockIn, DAY, HOUR, isOfficeTime, MINUTE, ofRelease, service } from './apps.js';

/** A Wednesday. */
const NOW = Date.parse('2027-01-20T12:34:56Z');
const utc = clockIn('UTC');

/** How the message of each check begins or ends. */
const CAUSES = {
  otherAutoscaler: /reports no load$/,
  noGauge: /^no load gauge/,
  young: /^created only/,
  rareScrapes: /^scraped about every/,
  unscrapedRevision: /^no data for the Revision/,
  gaps: /^no data for \d/,
  sampledPods: /can have missed a request$/,
  fewIdlePods: /without requests$/,
  littleToSave: /through long gaps$/,
  shortPeriod: /takes a week of data$/,
  noPattern: /in no pattern that recurs$/,
};
const causeIn = ({ message }) => Object.keys(CAUSES).find((cause) => CAUSES[cause].test(message));

/** Each app says, of the middle of a slot, whether it had a request, how many pods, and how many minutes lacked data. */
function study(
  apps,
  { days = 7, now = NOW, timeZone = 'UTC', scrapeInterval = 30_000, config, prices } = {},
) {
  const period = periodOf(days * DAY, now);
  const settings = config
    ? [{ kind: 'ConfigMap', metadata: { name: 'config-autoscaler' }, data: config }]
    : [];
  const candidates = candidatesIn([
    ...Object.entries(apps).map(([name, app]) => service(name, app)),
    ...settings,
  ]);
  const usages = candidates.map((candidate) => {
    const {
      requested = () => false,
      pods = () => 1,
      sampled = () => false,
      missing = () => 0,
      revisions = { [`${candidate.name}-1`]: () => ({}) },
    } = apps[candidate.name];
    const usage = blankUsage(period);
    period.slots.forEach((end, slot) => {
      const time = end - period.step / 2;
      usage.requested[slot] = Number(requested(time));
      usage.pods[slot] = pods(time);
      usage.sampled[slot] = Number(sampled(time));
      for (const [name, sampleAt] of Object.entries(revisions)) {
        const sample = sampleAt(time);
        if (!sample) continue;
        const { watched, hadPods } = revisionIn(usage, name);
        watched[slot] = period.step / MINUTE - (sample.missing ?? missing(time));
        hadPods[slot] = Number((sample.pods ?? pods(time)) > 0);
      }
    });
    return [`shop/${candidate.name}`, usage];
  });
  const history = { period, usages: new Map(usages), scrapeInterval: scrapeInterval || undefined };
  const { judgements, proposals } = analyse({
    apps: candidates,
    neighbours: candidates,
    history,
    timeZone,
    prices,
  });
  const entries = judgements.map((judgement) => entryOf(judgement, prices));
  return { entries, causes: judgements.map(causeIn), proposals, period };
}

const entry = (app, options = {}) => study({ web: app }, options).entries[0];
/** True of the slots that hold these times. */
const at =
  (...times) =>
  (time) =>
    times.some((each) => Math.abs(Date.parse(`2027-01-${each}Z`) - time) <= 5 * MINUTE);
const during = (days, from, to) => (time) =>
  days.includes(utc(time).day) && utc(time).hour >= from && utc(time).hour < to;
const either =
  (...tests) =>
  (time) =>
    tests.some((holds) => holds(time));
const WORKDAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri'];
const EVERY_DAY = [...WORKDAYS, 'Sat', 'Sun'];
const office = (time) => isOfficeTime(utc(time));

describe('an app without requests', () => {
  test('is idle, and wastes what its pods request', () => {
    const requests = { cpu: 2, memory: '4Gi', 'nvidia.com/gpu': 1 };
    expect(entry({ requests, pods: () => 3 }, { prices: { cpu: 0.5, memory: 0.25, gpu: 10 } })).toEqual({
      namespace: 'shop',
      name: 'web',
      verdict: 'idle',
      idlePodHours: 504,
      requests: { cpu: 2, memory: 2 ** 32, gpu: 1 },
      saving: 504 * 12,
      schedule: null,
      wakeAnyone: null,
      whileStopped: null,
      message: expect.stringContaining('7d'),
    });
  });

  test('has no saving without prices', () => expect(entry({}).saving).toBeNull());

  test('stays idle through a restart of the autoscaler', () => {
    const missing = (time) => (at('15T10:05', '15T10:15')(time) ? 2 : 0);
    expect(entry({ missing })).toMatchObject({
      verdict: 'idle',
      message: expect.stringMatching(/7d.* 4m/),
    });
  });

  test.each([
    ['scales to zero', { pods: (time) => Number(at('15T10:05')(time)) }],
    ['is stopped', { labels: STOPPED }],
  ])('has nothing to save if it %s', (_, app) => {
    const { entries, proposals } = study({ web: app }, { prices: { cpu: 1 } });
    expect([entries, proposals]).toMatchObject([[{ verdict: 'busy', saving: 0 }], []]);
  });
});

test.each([
  ['the HPA class', { annotations: HPA }, {}, 'otherAutoscaler', 'HPA'],
  ["the cluster's class", {}, { config: { 'pod-autoscaler-class': 'keda' } }, 'otherAutoscaler', 'keda'],
  ['no metrics', { missing: () => 10 }, { scrapeInterval: 0 }, 'noGauge', 'metrics-protocol'],
  ['no series', { missing: () => 10 }, {}, 'noGauge', ''],
  ['its youth', { created: NOW - 6.5 * DAY }, {}, 'young', '6d'],
  ['rare scrapes', {}, { scrapeInterval: 90_000 }, 'rareScrapes', '1m30s'],
  ['a short window', { annotations: { 'autoscaling.knative.dev/window': '10s' } }, {}, 'rareScrapes', '10s'],
  ['a sample of its pods', { sampled: at('17T03:05') }, {}, 'sampledPods', ''],
  ["the cluster's window", {}, { config: { 'stable-window': '20s' } }, 'rareScrapes', '20s'],
  [
    'a gap',
    { missing: (time) => at('18T10:05', '18T10:15')(time) * 3 },
    {},
    'gaps',
    '6m.*2027-01-18T10:20:00Z',
  ],
  ['a short retention', { missing: (time) => (time < NOW - 3 * DAY) * 10 }, {}, 'gaps', '--since 3d\\b'],
  ['a gap that goes on', { missing: (time) => (time > NOW - HOUR) * 10 }, {}, 'gaps', 'now'],
  ['many small holes', { missing: (time) => Number(utc(time).minute === 5) }, {}, 'gaps', '2h48m'],
  [
    'a serving Revision without series',
    { revisions: { 'web-0': () => ({ pods: 0 }) } },
    {},
    'unscrapedRevision',
    'web-1',
  ],
])('%s leaves an app unknown', (_, app, options, cause, facts) => {
  for (const requested of [() => false, office]) {
    const { entries, causes, proposals } = study(
      { web: { ...app, requested } },
      { ...options, prices: { cpu: 1 } },
    );
    expect(entries).toMatchObject([{ verdict: 'unknown', idlePodHours: null, saving: null, schedule: null }]);
    expect(causes).toEqual([cause]);
    expect(entries[0].message).toMatch(new RegExp(facts));
    expect(proposals).toEqual([]);
  }
});

test('a sample of the pods casts no doubt on hours in which the app would run anyway', () => {
  expect(entry({ requested: office, sampled: office }).verdict).toBe('part-time');
  expect(entry({ requested: () => true, sampled: () => true }).verdict).toBe('busy');
});

describe('coverage counts the Revisions that were serving', () => {
  const ago = (days) => NOW - days * DAY;
  /** A Revision with samples from one time on, which has pods until another. */
  const serving =
    (from, to = Infinity, missing = () => 0) =>
    (time) =>
      time >= from && { pods: Number(time < to), missing: missing(time) };
  const zeros =
    (from = 0, to = Infinity) =>
    (time) =>
      time >= from && time < to && { pods: 0 };
  const hole = (time) => at('18T10:05', '18T10:15')(time) * 9;
  const causeOf = (revisions, { status, ...more } = {}) => {
    const routed = Object.keys(revisions).at(-1);
    const traffic = [{ revisionName: routed, percent: 100 }];
    const { entries, causes } = study({ web: { revisions, status: { traffic, ...status }, ...more } });
    return causes[0] ?? entries[0].verdict;
  };
  const readySince = (time) => ({
    status: {
      conditions: [{ type: 'Ready', status: 'True', lastTransitionTime: new Date(time).toISOString() }],
    },
  });

  test.each([
    ['an 18-minute hole in the routed one', { 'web-1': zeros(), 'web-2': serving(0, Infinity, hole) }],
    [
      'an 18-minute hole in one that has been replaced since',
      { 'web-1': zeros(), 'web-2': serving(0, ago(1), hole), 'web-3': serving(ago(1)) },
    ],
    ['a hole in one side of a split', { 'web-1': serving(0, ago(1), hole), 'web-2': serving(0) }],
    ['six days under an HPA', { 'web-1': zeros(), 'web-3': serving(ago(1)) }],
    ['six days under an HPA, between named Revisions', { 'web-blue': zeros(), 'web-green': serving(ago(1)) }],
    ['a successor that was scraped late', { 'web-1': serving(0, ago(3)), 'web-2': serving(ago(2)) }],
    [
      'a Revision that took the traffic before its first sample',
      { 'web-1': zeros(), 'web-2': serving(ago(1)) },
      readySince(ago(6)),
    ],
  ])("an old Revision's zeros don't hide %s", (_, revisions, more) => {
    expect(causeOf(revisions, more)).toBe('gaps');
  });

  test("a pin's zeros don't hide the days for which an HPA had the traffic", () => {
    const pinned = (time) => ({ pods: Number(time < ago(5) || time > ago(1)) });
    expect(causeOf({ 'web-3': zeros(ago(1)), 'web-1': pinned })).toBe('gaps');
  });

  test.each([
    ['a release', { 'web-1': serving(0, ago(3)), 'web-2': serving(ago(3)) }, readySince(ago(3))],
    ['a named release', { 'web-blue': serving(0, ago(3)), 'web-green': serving(ago(3)) }],
    ['a Revision too brief to be scraped', { 'web-1': serving(0, ago(3)), 'web-3': serving(ago(3)) }],
    ['a hole in a retired Revision', { 'web-1': zeros(0, ago(3)), 'web-2': serving(0) }],
    [
      'a broken release that was held back',
      { 'web-1': serving(0, ago(2)), 'web-2': zeros(ago(4)), 'web-3': serving(ago(2)) },
    ],
    [
      'a stop, whose Revision is deleted after the start',
      { 'web-1': serving(0, ago(4)), 'web-2': zeros(ago(4), ago(2)), 'web-3': serving(ago(2)) },
      readySince(ago(2)),
    ],
    ['a newer release that has no traffic', { 'web-2': zeros(ago(3)), 'web-1': zeros() }],
    ['a release that scaled to zero', { 'web-1': zeros(), 'web-2': serving(ago(3)) }, readySince(ago(3))],
  ])('%s leaves no gap', (_, revisions, more) => {
    expect(causeOf(revisions, more)).toBe('idle');
  });
});

describe('a schedule', () => {
  test.each([
    ['office hours', office, 7, '0 8 * * 1-5', '0 18 * * 1-5'],
    [
      'a lunch break',
      either(during(WORKDAYS, 9, 11), during(WORKDAYS, 15, 17)),
      7,
      '0 8 * * 1-5',
      '0 18 * * 1-5',
    ],
    ['one quiet Wednesday', during(['Mon', 'Tue', 'Thu', 'Fri'], 9, 17), 7, '0 8 * * 1-5', '0 18 * * 1-5'],
    [
      'two quiet Wednesdays',
      during(['Mon', 'Tue', 'Thu', 'Fri'], 9, 17),
      14,
      '0 8 * * 1-2,4-5',
      '0 18 * * 1-2,4-5',
    ],
    ['one short Saturday', either(office, during(['Sat'], 11, 13)), 7, '0 8 * * 1-6', '0 18 * * 1-6'],
    [
      'two short Saturdays',
      either(office, during(['Sat'], 11, 13)),
      14,
      ['0 8 * * 1-5', '0 10 * * 6'],
      ['0 18 * * 1-5', '0 14 * * 6'],
    ],
    ['a stray request at night', either(office, at('19T01:35')), 7, '0 1,8 * * 1-5', '0 3,18 * * 1-5'],
    [
      'a job around midnight',
      either(during(EVERY_DAY, 23, 24), during(EVERY_DAY, 0, 1)),
      7,
      '0 22 * * *',
      '0 2 * * *',
    ],
    ['a weekly job', at('10T04:05', '17T04:05'), 14, '0 3 * * 0', '0 5 * * 0'],
    ['whole workdays', during(WORKDAYS, 0, 24), 7, '0 23 * * 0', '0 1 * * 6'],
  ])('fits %s', (_, requested, days, start, stop) => {
    expect(entry({ requested }, { days })).toMatchObject({
      verdict: 'part-time',
      schedule: { start, stop, timeZone: 'UTC' },
    });
  });

  test('saves only the hours in which the app is stopped', () => {
    const { idlePodHours, saving } = entry(
      { requested: office, requests: { cpu: 1 } },
      { prices: { cpu: 1 } },
    );
    expect([idlePodHours, saving]).toEqual([168 - 40, 168 - 50]);
  });

  test.each([
    ['one request', { requested: at('15T10:05') }, 14, 'noPattern'],
    ['two requests at one time of day', { requested: at('12T10:05', '14T10:05') }, 14, 'noPattern'],
    ['scattered requests', { requested: at('14T02:05', '15T19:05', '17T11:05', '19T07:05') }, 7, 'noPattern'],
    ['a weekly job that was seen once', { requested: at('17T04:05') }, 7, 'noPattern'],
    ['less than a week', { requested: office }, 5, 'shortPeriod'],
    ['an hourly job', { requested: (time) => utc(time).minute === 5 }, 7, 'littleToSave'],
    [
      'an app that scales to zero at night',
      { requested: office, pods: (time) => Number(office(time)) },
      7,
      'fewIdlePods',
    ],
  ])('is not made of %s', (_, app, days, cause) => {
    expect(study({ web: app }, { days })).toMatchObject({
      entries: [{ verdict: 'busy', schedule: null }],
      causes: [cause],
    });
  });

  test.each([
    ['a few requests', { requested: at('14T02:05', '17T11:05') }, { saving: 167.67 }],
    ['requests for two days on end', { requested: (time) => time > NOW - 2 * DAY }, null],
    [
      'a min-scale of 0',
      { requested: at('15T10:05'), annotations: { 'autoscaling.knative.dev/min-scale': '0' } },
      null,
    ],
    [
      'an owner that kpark has no stop for',
      { requested: at('15T10:05'), owner: { kind: 'App', name: 'a' } },
      null,
    ],
  ])('gives way to "wake: anyone", or to nothing, for an app with %s', (_, app, wakeAnyone) => {
    const { entries, proposals } = study({ web: app }, { prices: { cpu: 2 } });
    expect(entries).toMatchObject([{ verdict: 'busy', saving: 0, wakeAnyone }]);
    expect(proposals.map(({ wake }) => wake)).toEqual(wakeAnyone ? ['anyone'] : []);
  });

  test('runs from half an hour before each request, in any zone and across clock changes', () => {
    const zones = [
      'Europe/Berlin',
      'America/Santiago',
      'Asia/Kathmandu',
      'Australia/Lord_Howe',
      'America/New_York',
    ];
    const ends = ['2027-03-17', '2027-04-06', '2026-10-29', '2026-11-04', '2026-09-09', '2026-10-07'];
    const habit = fc.record({ days: fc.subarray(EVERY_DAY, { minLength: 1 }), minute: fc.nat(24 * 6 - 1) });
    let schedules = 0;
    const servesAll = (timeZone, end, habits, strays) => {
      const [now, local] = [Date.parse(end), clockIn(timeZone)];
      const isHabit = (time) => {
        const { day, hour, minute } = local(time);
        return habits.some(
          (each) => each.days.includes(day) && each.minute === hour * 6 + Math.floor(minute / 10),
        );
      };
      const requested = (time) => isHabit(time) || strays.includes(Math.floor((now - time) / (10 * MINUTE)));
      const { entries, period } = study({ web: { requested } }, { days: 14, now, timeZone });
      const [{ verdict, schedule }] = entries;
      expect(verdict).not.toBe('idle');
      if (!schedule) return;
      schedules++;
      checkSchedule(schedule, () => ({}));
      for (const slotEnd of period.slots.filter((each) => requested(each - 5 * MINUTE))) {
        for (const time of [slotEnd - 40 * MINUTE, slotEnd])
          expect(scheduledState(schedule, time)).toBe('running');
      }
    };
    const inputs = [
      fc.constantFrom(...zones),
      fc.constantFrom(...ends),
      fc.array(habit, { minLength: 1, maxLength: 3 }),
      fc.array(fc.nat(2000), { maxLength: 2 }),
    ];
    fc.assert(fc.property(...inputs, servesAll), searching(30));
    expect(schedules).toBeGreaterThan(15);
  });
});

test('apps rank by money, or without prices by GPUs and then CPU, and unknown ones come last', () => {
  const apps = {
    a: { annotations: HPA, requests: { cpu: 64 } },
    b: { requested: () => true },
    cores: { requests: { cpu: 32 } },
    gpu: { requests: { 'nvidia.com/gpu': 1 } },
    small: { requests: { cpu: 1 } },
  };
  const order = (prices) => study(apps, { prices }).entries.map(({ name }) => name);
  expect(order(undefined)).toEqual(['gpu', 'cores', 'small', 'b', 'a']);
  expect(order({ cpu: 0.1, gpu: 1 })).toEqual(['cores', 'gpu', 'small', 'b', 'a']);
});

describe('a Service that has an owner', () => {
  const owner = { kind: 'InferenceService', name: 'model' };

  test('is stopped through KServe, once', () => {
    expect(study({ 'model-predictor': { owner }, 'model-explainer': { owner } }).proposals).toEqual([
      { kind: 'InferenceService', namespace: 'shop', name: 'model', schedule: undefined },
    ]);
  });

  test.each([
    ['is in use', { requested: () => true }],
    ['keeps other hours', { requested: office }],
    ['is unknown', { annotations: HPA }],
  ])('is not stopped if its sibling %s', (_, sibling) => {
    const apps = { 'model-explainer': { owner }, 'model-predictor': { owner, ...sibling } };
    const { entries, proposals } = study(apps, { prices: { cpu: 1 } });
    expect(proposals).toEqual([]);
    expect(entries[0]).toMatchObject({
      verdict: 'idle',
      saving: 0,
      message: expect.stringContaining('model-explainer, model-predictor'),
    });
  });

  test('is stopped through its HelmRelease, unless that deploys a Service in use', () => {
    const inUse = { requested: () => true };
    const apps = { web: ofRelease('web'), api: { ...ofRelease('web', 'other'), ...inUse } };
    expect(study(apps).proposals).toEqual([{ kind: 'HelmRelease', namespace: 'flux-system', name: 'web' }]);
    expect(study({ ...apps, api: { ...ofRelease('web'), ...inUse } }).proposals).toEqual([]);
  });

  test("is KServe's, even with the labels of the model's HelmRelease", () => {
    expect(study({ web: { owner, ...ofRelease('web') } }).proposals).toMatchObject([owner]);
  });

  test('gets no proposal if kpark cannot stop the owner', () => {
    expect(study({ web: { owner: { kind: 'Integration', name: 'web' } } }).proposals).toEqual([]);
  });
});

test.each([
  [0, '0s'],
  [90_500, '1m30s'],
  [7 * DAY + 5 * MINUTE, '7d'],
  [2 * DAY - 1, '1d23h'],
])('%d ms are written %s', (length, text) => expect(formatLength(length)).toBe(text));
