// The promise of a hold, through all that a team does: commands, the form, ticks, merges, edits by hand and switches.
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { attempt, Failure } from '../../src/base/diagnostics/diagnostic.js';
import { switchOutput } from '../../src/output/switch.js';
import { formatTime } from '../../src/state/calendar/time.js';
import { editRules } from '../../src/state/file/edit-rules.js';
import { salvageState } from '../../src/state/file/parse.js';
import { liftsHolds } from '../../src/stop/order.js';
import { folder, writeTree } from '../support/cli.js';
import { documentsOf, renderText, service, stateFile, stream } from '../support/manifests.js';
import { NOON, repository } from '../support/orders.js';
import { searching } from '../support/property.js';

const APPS = stream(...['web', 'wiki', 'api'].map((name) => service(name)));
const schedule = { start: '0 8 * * *', stop: '0 19 * * *' };
// Rules in between keep the edits of two branches apart, so that Git merges them.
const FILLER = [
  { name: 'api', wake: 'never' },
  { name: 'wiki', revisions: { keep: 3 } },
];

const beginnings = fc.constantFrom(
  [{ name: 'web', revisions: { keep: 3 } }, ...FILLER],
  [{ name: 'web', state: 'running', schedule }, ...FILLER],
  [{ name: 'web', state: 'running', reason: 'Launch', revisions: { keep: 3 } }, ...FILLER],
  [{ name: 'web', state: 'running', reason: 'Launch', wake: 'never', revisions: { keep: 3 } }, ...FILLER],
  [{ name: 'web', reason: 'Ours', wake: 'never', revisions: { keep: 3 } }, ...FILLER],
  [{ name: 'web', state: 'stopped', wake: 'never', revisions: { keep: 3 } }, ...FILLER],
  [{ name: '*', state: 'running', schedule }, ...FILLER],
  [{ name: 'w*', state: 'stopped' }, ...FILLER],
);
const words = (...parts) =>
  fc.tuple(...parts.map((each) => fc.constantFrom(...each))).map((all) => all.filter(Boolean).join(' '));
const TIMES = ['', '--for 2h', '--for 3d', '--from +3', '--from +3 --for 9h'];
const REASONS = ['', '--reason Routine'];
const WAKES = ['', '', '--wake anyone', '--wake in-cluster'];

const ordersForMany = fc.oneof(
  words(['start'], ['--all', 'w*', 'wiki'], TIMES, REASONS),
  words(['stop'], ['--all', 'w*', 'wiki'], TIMES, REASONS, WAKES),
);
const form = words(['start', 'stop'], ['web'], ['--for 1h', '--for 24h'], ['--reason Demo']);
const byHand = fc.record({
  add: fc.constantFrom(
    { selector: '!env', state: 'running' },
    { selector: '!env', override: { state: 'running', reason: 'Launch' } },
    { selector: '!env', override: [{ state: 'stopped', wake: 'anyone' }] },
    { selector: '!env', state: 'running', schedule },
  ),
});
const wait = fc.record({ hours: fc.integer({ min: 1, max: 30 }) });
const unnamed = fc.oneof(ordersForMany, byHand, wait);
const routine = fc.oneof(unnamed, form, words(['stop'], ['web'], TIMES, REASONS, WAKES));
// Most orders for the app itself end in a conflict, so the others are drawn more often.
const onAnotherBranch = fc.oneof(unnamed, routine);
const steps = (step, maxLength) => fc.array(step, { maxLength, size: 'max' });

/** A branch with a state file, and an output that each change of it switches. */
function branch(text, now = Date.parse(NOON)) {
  const output = { present: [], unpatched: [{ path: 'apps.yaml', text: APPS }], held: [] };
  const self = {
    text,
    now,
    output,
    switch(mayLift = () => false) {
      const { files, held } = switchOutput(
        output,
        salvageState({ path: 'kpark.yaml', text: self.text }),
        mayLift,
      );
      Object.assign(output, { held, present: files.length > 0 ? files : output.present });
    },
    take(step) {
      const repo = repository(APPS, self.text);
      if (step.add) {
        self.text = editRules({ path: 'kpark.yaml', text: self.text }, (rules) => [...rules, step.add]).text;
        return self.switch();
      }
      self.now += (step.hours ?? 0) * 3_600_000;
      const [later, time] = [formatTime(self.now + 3 * 3_600_000), formatTime(self.now)];
      const result = attempt(() =>
        step.hours ? repo.tick(time) : repo.run(step.replace('+3', later), time),
      );
      if (result instanceof Failure)
        return expect(['held-app', 'stop-would-open'], result.message).toContain(result.diagnostics[0].code);
      self.text = repo.text();
      self.switch(({ name }) => Boolean(result.order && liftsHolds(result.order)) && step.includes(name));
    },
  };
  output.present = [{ path: 'apps.yaml', text: renderText(APPS, text).text }];
  return self;
}

/** Undefined if a person has to settle it: Git finds a conflict, or kpark refuses the result. */
function merged(cwd, base, ours, theirs) {
  writeTree(cwd, { base, ours, theirs });
  const { status, stdout } = spawnSync('git', ['merge-file', '-p', 'ours', 'base', 'theirs'], {
    cwd,
    encoding: 'utf8',
  });
  return status === 0 && !(attempt(() => repository(APPS, stdout).state()) instanceof Failure)
    ? stdout
    : undefined;
}

test('a held app stays stopped and sealed, with its reason, until a plain start names it', () => {
  const cwd = folder();
  let merges = 0;
  const stories = [beginnings, steps(routine, 3), steps(onAnotherBranch, 3), steps(routine, 8)];
  const property = fc.property(...stories, (rules, before, meanwhile, after) => {
    const main = branch(stateFile(rules));
    for (const step of before) main.take(step);
    const [base, other] = [main.text, branch(main.text, main.now)];
    for (const step of meanwhile) other.take(step);
    main.take('stop web --reason INC-42 --wake never');
    const [sealed] = documentsOf(main.output.present[0].text);

    const merge = merged(cwd, base, main.text, other.text);
    if (merge && merge !== main.text) merges++;
    main.text = merge ?? main.text;
    for (const step of [{ hours: 1 }, ...after]) {
      main.take(step);
      const [web] = repository(APPS, main.text).apps();
      expect(web, main.text).toMatchObject({ state: 'stopped', wake: 'never' });
      expect(web.wish.reason, main.text).toContain('INC-42');
      expect(documentsOf(main.output.present[0].text)[0], main.text).toEqual(sealed);
      expect(main.output.present[0].text).toBe(renderText(APPS, main.text).text);
    }

    main.take('start web');
    expect(repository(APPS, main.text).stopped(), main.text).not.toContain('web');
    expect(main.output.present[0].text).toBe(renderText(APPS, main.text).text);
    expect(main.output.held).not.toContain('Service web');
  });
  fc.assert(property, searching(140));
  expect(merges).toBeGreaterThan(10);
});
