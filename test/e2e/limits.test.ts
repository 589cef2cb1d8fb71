import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folder, kpark } from '../support/cli.js';
import { service, stateFile } from '../support/manifests.js';

const MIB = 2 ** 20;
const STATE = stateFile([{ name: 'web', state: 'stopped' }]);
const env = { NODE_OPTIONS: '--max-old-space-size=512' };

const times = (count, piece) => Array.from({ length: count }, (_, index) => piece(index)).join('');
const render = (files) =>
  kpark(['render'], { cwd: folder({ 'web.yaml': service('web'), 'kpark.yaml': STATE, ...files }), env });

// Both kinds of file allow any field in `metadata`.
describe.each([
  ['web.yaml', service('web')],
  ['kpark.yaml', STATE],
])('in %s', (name, text) => {
  const withField = (value) =>
    render({ [name]: text.replace('metadata:\n', () => `metadata:\n  extra: ${value}\n`) });
  const nested = (depth) => times(depth, (level) => `\n${' '.repeat(level + 3)}a:`);

  test.each([
    ['a document over 32 MiB', () => 'x'.repeat(32 * MIB), /more than 32 MiB/],
    ['101 levels', () => nested(99), /nested more than 100 deep/],
    ['a million brackets', () => '['.repeat(1e6), /nested more than 100 deep/],
    ['a million dashes', () => `\n    ${'- '.repeat(1e6)}x`, /nested more than 100 deep/],
    [
      'nesting by aliases',
      () => `[&a0 [], ${times(200, (i) => `&a${i + 1} [*a${i}], `)}]`,
      /nested more than 100 deep/,
    ],
    ['ten million values in a list', () => `[${'a,'.repeat(1e7)}]`, /keys and list items/],
    ['five million values in a block', () => '\n  - a'.repeat(5e6), /keys and list items/],
    ['ten million empty keys', () => `{${': ,'.repeat(1e7)}}`, /YAML tokens/],
    ['ten million blank lines after a tag', () => `!!str a${'\n'.repeat(1e7)}`, /YAML tokens/],
    [
      'a billion laughs',
      () => `[&a0 x, ${times(9, (i) => `&a${i + 1} [${`*a${i},`.repeat(10)}], `)}]`,
      /aliases expand/,
    ],
    [
      'a billion laughs by merge keys',
      () => `[&a0 {x: 1}, ${times(9, (i) => `&a${i + 1} {<<: [${`*a${i},`.repeat(10)}]}, `)}]`,
      /aliases expand/,
    ],
    ['a cyclic alias', () => '&loop [*loop]', /inside the value that it refers to/],
    [
      'a cyclic alias after 2 MB',
      () => `[${'a,'.repeat(1e6)} &loop [*loop]]`,
      /inside the value that it refers to/,
    ],
    [
      'a cyclic alias after as much as the full parser takes',
      () => `[!!str a, ${'{},'.repeat(330_000)} &loop [*loop]]`,
      /inside the value that it refers to/,
    ],
  ])('%s is refused', (_, value, message) => {
    const { status, stdout, stderr } = withField(value());
    expect([status, stdout, stderr.slice(0, 300)]).toEqual([2, '', expect.stringMatching(message)]);
    expect(stderr).toMatch(new RegExp(`^${name}:\\d+:\\d+: error`));
  });

  test.each([
    ['a value of 31 MiB', () => 'x'.repeat(31 * MIB)],
    ['a block of 30 MiB', () => `|\n${'    fifteen letters\n'.repeat(1.5 * MIB)}`],
    ['ten million blank lines', () => `x${'\n'.repeat(1e7)}`],
    ['100 levels', () => nested(98)],
    ['a block map of 60,000 keys', () => times(60_000, (i) => `\n    key${i}: x`)],
    ['a flow map of 60,000 keys', () => `{${times(60_000, (i) => `key${i}: x, `)}}`],
    ['500 uses of one anchor', () => `[&a {x: 1}, ${'*a, '.repeat(500)}]`],
  ])('%s is fine', (_, value) => {
    const { status, stdout, stderr } = withField(value());
    expect([status, stderr.slice(0, 300), stdout.includes('app-stopped')]).toEqual([0, '', true]);
  });

  test('a file over 128 MiB is refused', () => {
    const cwd = folder({ 'web.yaml': service('web'), 'kpark.yaml': STATE });
    truncateSync(join(cwd, name), 128 * MIB + 1);
    expect(kpark(['render'], { cwd, env })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('larger than 128 MiB'),
    });
  });
});

test.each([
  ['deep', '['.repeat(1e6), /nested more than 100 deep/],
  ['long', `[${'0,'.repeat(1e7)}0]}`, /keys and list items/],
])('JSON that is too %s is refused', (_, value, message) => {
  const text = `{"apiVersion": "serving.knative.dev/v1", "kind": "Service", "spec": ${value}`;
  expect(render({ 'a.json': text })).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test('endless input is refused', () => {
  const result = kpark(['render', '/dev/zero'], { cwd: folder({ 'kpark.yaml': STATE }), env });
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('larger than 128 MiB') });
});

test('an object that can not change may be larger than a parsed document', () => {
  const text = `apiVersion: v1\nkind: ConfigMap\ndata:\n  model: ${'x'.repeat(120 * MIB)}\n`;
  const { status, stdout } = render({ 'large.yaml': text });
  expect([status, stdout.startsWith(text)]).toEqual([0, true]);
});

test('a file of nothing but document markers is refused', () => {
  expect(render({ 'large.yaml': '---\n'.repeat(30 * MIB) })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('documents'),
  });
});

test.each([
  [{ selector: `env in (${'a,'.repeat(3000)})` }, /longer than 4096/],
  [{ name: '*a'.repeat(200) }, /253 characters/],
])('an overlong pattern is refused', (rule, message) => {
  expect(render({ 'kpark.yaml': stateFile([rule]) })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});
