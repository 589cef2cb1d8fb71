import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { unifiedDiff } from '../../src/manifests/diff.js';
import { renderFiles } from '../../src/render/emit.js';
import { parseState } from '../../src/state/file/parse.js';
import { folder, readTree } from '../support/cli.js';
import { service, stateFile } from '../support/manifests.js';

const STATE = stateFile([
  { name: 'stops*', state: 'stopped' },
  { name: 'goes*', state: 'absent' },
]);
const SECRET = 'apiVersion: v1\nkind: Secret\nstringData:\n  password: hunter2\n';

const json = (text, indent) => JSON.stringify(parse(text), null, indent);
const list = (texts) =>
  `apiVersion: v1\nkind: List\nitems:\n${texts.map((text) => `- ${text.replace(/\n(?=.)/g, '\n  ')}`).join('')}`;

function diffOf(path, text) {
  const [file] = renderFiles([{ path, text }], parseState({ path: 'kpark.yaml', text: STATE })).outcomes;
  return { diff: unifiedDiff(file), rendered: file.text };
}

function expectApplies(path, text, ...flags) {
  const { diff, rendered } = diffOf(path, text);
  const cwd = folder({ [path]: text });
  execFileSync('git', ['apply', '--whitespace=nowarn', ...flags], {
    cwd,
    input: diff,
    env: { PATH: process.env.PATH },
  });
  expect(readTree(cwd)).toEqual({ [path]: rendered });
  expect(diff).not.toContain('hunter2');
  return diff;
}

const MIXED = [service('goes-1'), SECRET, service('stops'), service('runs'), SECRET, service('goes-2')];

test.each([
  ['a List', list(MIXED)],
  ['a List that loses every item', list([service('goes-1'), service('goes-2')])],
  ['a JSON List', json(list(MIXED), 2)],
  ['a JSON List on one line', json(list([service('goes'), service('stops'), service('runs')]))],
  ['JSON objects in a row', MIXED.map((text) => json(text, 2)).join('\n')],
  ['JSON objects on one line', ['goes', 'stops', 'runs'].map((name) => json(service(name))).join('')],
  ['a file with a byte order mark', `\ufeff${service('goes')}---\n${service('stops')}`],
])('git apply takes the diff of %s', (_, text) => {
  expectApplies('apps.yaml', text);
});

test('a Secret on the very next line is no context, though git then needs a flag', () => {
  expectApplies('apps.json', `${json(service('stops'))}\n${json(SECRET)}\n`, '--unidiff-zero');
});

test('a file name can not forge a line or drive the terminal', () => {
  const diff = expectApplies('a\n+b\u001b[2J\u202e.yaml', service('stops'));
  expect(diff.split('\n')[0]).toBe(String.raw`--- "a/a\n+b\033[2J\342\200\256.yaml"`);
});
