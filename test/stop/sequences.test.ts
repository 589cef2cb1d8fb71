import fc from 'fast-check';
import { expect, test } from 'vitest';
import { attempt, Failure, isError } from '../../src/base/diagnostics/diagnostic.js';
import { overdueTicks } from '../../src/state/calendar/due.js';
import { stateAt } from '../../src/state/calendar/forecast.js';
import { formatTime } from '../../src/state/calendar/time.js';
import { describeRule } from '../../src/state/rules/rule.js';
import { wishFor } from '../../src/state/rules/wish.js';
import { domainMapping, service, stateFile, stream } from '../support/manifests.js';
import { model, NOON, repository } from '../support/orders.js';
import { promisesIn } from '../support/printed-course.js';
import { searching } from '../support/property.js';

const HOUR = 3_600_000;
const labels = { env: 'preview' };
const APPS = stream(
  service('web', { namespace: 'a' }),
  service('web', { namespace: 'b', labels }),
  service('pr-1', { namespace: 'a', labels }),
  service('pr-2', { namespace: 'b', labels, traffic: [{ revisionName: 'pr-2-00001', percent: 100 }] }),
  model('pr-1', { namespace: 'a', labels }),
  domainMapping('a.org', 'web', 'a'),
);
const schedule = { start: '0 8 * * *', stop: '0 19 * * *' };
const BOTH = ['Service', 'InferenceService'];

/** `firm` has what the rules with a reason, or `absent`, say of their apps. */
const beginnings = fc.constantFrom(
  {},
  { rules: [] },
  { rules: [{ selector: 'env=preview', kind: 'Service', state: 'running', schedule }] },
  { rules: [{ name: 'pr-1', kind: BOTH, state: 'running', schedule }] },
  { rules: [{ name: 'web', state: 'running' }], hasBareException: true },
  {
    rules: [{ name: '*', kind: 'Service', state: 'stopped', schedule: { stop: schedule.stop } }],
    hasNoStart: true,
  },
  {
    rules: [
      { name: 'pr-*', kind: BOTH, state: 'running', schedule },
      { name: 'pr-2', state: 'running', reason: 'Launch' },
    ],
    firm: { 'b/pr-2': 'running' },
  },
  {
    rules: [{ name: 'web', state: 'stopped', reason: 'Leak' }],
    firm: { 'a/web': 'stopped', 'b/web': 'stopped' },
  },
  {
    rules: [{ name: 'pr-1', kind: BOTH, state: 'absent' }],
    firm: { 'a/pr-1': 'absent', 'InferenceService a/pr-1': 'absent' },
  },
  {
    rules: [{ name: 'pr-2', state: 'running', schedule, reason: 'Office' }],
    firm: { 'b/pr-2': 'scheduled' },
  },
);
const NAMES = ['a/web', 'b/web pr-2', 'pr-1 --kind Service', 'pr-1 --kind InferenceService', 'pr-2'];
const PATTERNS = [
  '--all',
  '--all -n b',
  'pr-*',
  '-l env=preview',
  `pr-* --kind ${BOTH.join(' --kind ')}`,
  '*/web',
];
const orders = fc.record({
  verb: fc.constantFrom('stop', 'start'),
  choice: fc.constantFrom(...NAMES, ...PATTERNS),
  from: fc.constantFrom('', '', '', '--from +2', '--from +9'),
  end: fc.constantFrom('', '', '', '--for 1h', '--for 5h', '--until +11', '--until +30'),
  reason: fc.constantFrom('', '', '--reason Why'),
  setting: fc.constantFrom(
    '',
    '',
    '',
    '',
    '--wake never',
    '--wake in-cluster',
    '--wake anyone',
    '--domain-mappings keep',
  ),
});
/** Time passes, and a tick may come late. */
const waits = fc.record({
  hours: fc.integer({ min: 1, max: 14 }),
  ticks: fc.constantFrom(true, true, false),
});
const steps = fc.array(fc.oneof({ weight: 3, arbitrary: orders }, waits), { maxLength: 10, size: 'max' });
/** Each names a choice that only the user can make. */
const REFUSALS = ['bad-usage', 'domain-mapping', 'held-app', 'stop-would-open'];

const IDENTITIES = repository(APPS, stateFile([])).apps();
const nameOf = ({ kind, name, namespace }) => describeRule({ kind, name, namespace });

test('what stop and start print stays true, and a rule with a reason yields only to its name', () => {
  let carriedOut = 0;
  const property = fc.property(
    beginnings,
    steps,
    ({ rules, hasNoStart, hasBareException, firm = {} }, sequence) => {
      const repo = repository(APPS, rules ? stateFile(rules, { defaults: { domainMappings: 'drop' } }) : '');
      let now = Date.parse(NOON);
      const history = [];
      const story = () => `${history.join('\n')}\n${repo.text()}`;
      const printed = new Map();
      // What only a command that names the app may change.
      const held = new Map(
        Object.entries(firm).map(([app, state]) => [app, { state, from: now, until: Infinity }]),
      );

      const statesUnder = (state) =>
        new Map(IDENTITIES.map((app) => [nameOf(app), wishFor(state, app)?.state ?? 'running']));
      const forecast = () => {
        const state = repo.state();
        return future().map((at) => statesUnder(stateAt(state, at)));
      };
      const byClock = (at) => {
        const hour = new Date(at).getUTCHours();
        return !hasNoStart && hour >= 8 && hour < 19 ? 'running' : 'stopped';
      };
      const future = () => [0, 1, 3, 6, 10, 13, 20, 31, 45].map((hours) => now + hours * HOUR);
      function expectPromisesKept(at, states) {
        for (const [app, stretches] of printed) {
          const { state, isScheduled } = stretches.findLast(({ from }) => from <= at);
          expect(states.get(app), `${app} at ${formatTime(at)}\n${story()}`).toBe(
            isScheduled ? byClock(at) : state,
          );
        }
        for (const [app, { state, from, until }] of held) {
          if (at < from || at >= until) continue;
          expect(states.get(app), `firm ${app} at ${formatTime(at)}\n${story()}`).toBe(
            state === 'scheduled' ? byClock(at) : state,
          );
        }
      }

      for (const step of sequence) {
        if (step.hours) {
          now += step.hours * HOUR;
          if (!step.ticks || repo.text() === '') continue;
          history.push(`tick at ${formatTime(now)}`);
          repo.tick(formatTime(now));
          expect(overdueTicks(repo.state(), now)).toEqual([]);
          expectPromisesKept(now, new Map(repo.apps().map((app) => [nameOf(app), app.state])));
          continue;
        }

        const { verb, choice, from, end, reason, setting } = step;
        const words = [verb, choice, from, end, reason, verb === 'stop' && setting]
          .filter(Boolean)
          .join(' ')
          .replace(/\+(\d+)/g, (_, hours) => formatTime(now + hours * HOUR));
        const before = repo.text() === '' ? [] : forecast();
        const closed = repo.text() === '' ? [] : repo.apps().filter(({ wake }) => wake && wake !== 'anyone');
        const result = attempt(() => repo.run(words, formatTime(now)));
        if (result instanceof Failure) {
          const { code } = result.diagnostics.find(isError);
          expect(REFUSALS, `${words}: ${result.message}`).toContain(code);
          // Without a time, nothing in the state file stands in an order's way.
          if (!from && !end) expect(code, `${words}\n${story()}`).not.toBe('held-app');
          continue;
        }
        carriedOut++;
        history.push(`${words} at ${formatTime(now)}`, result.printed);
        const wanted = verb === 'stop' ? 'stopped' : 'running';
        const promises = new Map(promisesIn(result.lines, now));
        expect([...promises.keys()]).toEqual(result.apps.map(nameOf));

        for (const [app, stretches] of promises) {
          printed.set(app, stretches);
          expect(stretches[0].state, story()).toBe(result.apps.find((each) => nameOf(each) === app).state);
          if (!NAMES.includes(choice)) continue;
          // A stop leaves a held app's state as it is.
          const note = result.lines.slice(
            result.lines.findIndex((line) => line.startsWith(`${app}:`)) + 1,
          )[0];
          if (
            verb === 'stop' &&
            (note?.startsWith('  It is held absent') || (note?.startsWith('  It is held') && (from || end)))
          )
            continue;
          // A named app gets what was asked. Only a start may hand it to its schedule, or end with that.
          const begins = from ? Date.parse(/--from (\S+)/.exec(words)[1]) : Number.NEGATIVE_INFINITY;
          const index = stretches.findLastIndex((stretch) => stretch.from <= begins);
          expect(stretches[index].state, story()).toBe(wanted);
          const isEndless = index === stretches.length - 1 && !stretches[index].isScheduled;
          if (verb === 'stop' && !end && !from) expect(isEndless, story()).toBe(true);
          held.delete(app);
          // A start hands an app back to its schedule, though a pattern's override may still hold it off that.
          const goesToSchedule =
            verb === 'start' &&
            result.lines.some((line) => line.startsWith(`${app}:`) && /schedule$/.test(line));
          if (reason && (end || (isEndless && !goesToSchedule))) {
            const until = stretches[index + 1]?.from ?? Infinity;
            const asked = end.startsWith('--for')
              ? Math.max(begins, now) + parseInt(end.slice(6), 10) * HOUR
              : until;
            held.set(app, { state: wanted, from: begins, until: Math.min(until, asked) });
          }
        }
        if (repo.text() === '') continue;

        const open = repo.apps().filter(({ wake }) => wake === 'anyone');
        for (const app of NAMES.includes(choice) ? [] : closed.map(nameOf)) {
          const { state, from, until } = held.get(app) ?? {};
          if (state === 'stopped' && from <= now && now < until)
            expect(open.map(nameOf), `opened ${app}\n${story()}`).not.toContain(app);
        }
        forecast().forEach((states, index) => {
          expectPromisesKept(future()[index], states);
          for (const [app, state] of before[index] ?? [])
            if (!promises.has(app)) expect(states.get(app), `unchosen ${app}\n${story()}`).toBe(state);
        });
        if (!from) {
          const unmoved = NAMES.includes(choice) ? [] : result.apps.filter(({ state }) => state !== wanted);
          expect(
            result.lines.filter((line) => line.startsWith('  The rule')),
            story(),
          ).toHaveLength(unmoved.length);
          const once = repo.text();
          expect(repo.run(words, formatTime(now)).stateFile.text, `twice\n${story()}`).toBe(once);
        }
        // A rule that keeps an app running can't give way while the app has an override with a reason. `validate` says so.
        const mayShadow = hasBareException && history.some((line) => line.includes('--reason'));
        // An open stop leaves the pin of pr-2 in place, and its new state file says nothing of the autoscaler flag.
        const wasOpen = history.some((line) => line.includes('--wake anyone'));
        const expected = [
          mayShadow && 'shadowed-stop',
          ...(wasOpen ? ['pods-stay', 'autoscaler-flag-missing'] : []),
        ];
        expect(
          repo.findings().filter((code) => !expected.includes(code)),
          story(),
        ).toEqual([]);
      }
    },
  );
  fc.assert(property, searching(80));
  expect(carriedOut).toBeGreaterThan(150);
});
