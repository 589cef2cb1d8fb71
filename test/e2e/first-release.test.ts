// The first release, built from this repository's history, beside today's kpark.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, kpark, readTree } from '../support/cli.js';
import { service, stateFile } from '../support/manifests.js';
import { output } from './support/hosts.js';
import { earlierRelease, FIRST_RELEASE } from './support/releases.js';

const { checkout, released } = earlierRelease(FIRST_RELEASE);
const stateWith = (rules) => join(folder({ 'kpark.yaml': stateFile(rules) }), 'kpark.yaml');

test('the first release builds', () => {
  expect(released(['--version']).stdout).toBe('0.1.0\n');
});

test('it refuses a record with slots that it would drop', () => {
  const sealed = stateWith([{ name: 'web', state: 'stopped', wake: 'never' }]);
  const input = output(kpark(['render', '-', '-s', sealed], { input: service('web') }));
  expect(released(['render', '-', '-s', stateWith([])], { input })).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('error[bad-record]'),
  });
});

test('what it stopped starts with this one just as with itself', () => {
  const cases = join(checkout, 'fixtures/render');
  const names = readdirSync(cases).filter((name) => /^(stop|run)-/.test(name));
  expect(names.length).toBeGreaterThan(10);
  for (const name of names) {
    const start = (program) => {
      const out = folder();
      output(program(['render', join(cases, name, 'expected'), '-s', stateWith([]), '--out-dir', out]));
      return { ...readTree(out), '.kpark-output': undefined };
    };
    expect(start(kpark), name).toEqual(start(released));
  }
});
