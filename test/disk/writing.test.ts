import {
  chmodSync,
  existsSync,
  lstatSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../../src/disk/write/atomic.js';
import { folder, kpark, readTree, writeTree } from '../support/cli.js';
import { service, stateFile, stoppedApps } from '../support/manifests.js';

const SOURCES = {
  'kpark.yaml': stateFile([{ name: 'a', state: 'stopped' }]),
  'a.yaml': service('a'),
  'team/b.yaml': service('b'),
};
const OUT = ['--out-dir', 'out'];

function project(files = {}) {
  const cwd = folder({ ...SOURCES, ...files });
  const render = (...args) => kpark(['render', ...args], { cwd });
  const expectRefusal = (args, message) => {
    const before = readTree(cwd);
    expect(render(...args)).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
    expect(readTree(cwd)).toEqual(before);
  };
  return { cwd, render, expectRefusal, at: (path) => join(cwd, path) };
}

describe('--out-dir', () => {
  test('mirrors the tree, and is not read back', () => {
    const { render, at } = project();
    expect(render(...OUT).stderr).toBe(
      'created out/a.yaml\ncreated out/team/b.yaml\ncreated out/.kpark-output\n',
    );
    const marker = {
      version: 2,
      path: 'out',
      stateFile: 'kpark.yaml',
      sources: ['./'],
      files: ['a.yaml', 'team/b.yaml'],
      unpatched: { 'a.yaml': [service('a').split('\n')], 'team/b.yaml': [service('b').split('\n')] },
    };
    expect(readTree(at('out'))).toEqual({
      '.kpark-output': `${JSON.stringify(marker, null, 2)}\n`,
      'a.yaml': render('a.yaml').stdout,
      'team/b.yaml': service('b'),
    });
    expect(render(...OUT, '--exit-code')).toEqual({ status: 0, stdout: '', stderr: '' });
  });

  test("removes what it wrote earlier, and none of the user's files", () => {
    const { render, at } = project({ 'out/mine.yaml': 'mine', 'old/c.yaml': service('c') });
    render(...OUT);
    writeTree(at('out'), { 'team/notes.md': 'notes' });
    rmSync(at('team'), { recursive: true });
    rmSync(at('old'), { recursive: true });
    expect(render(...OUT, '--exit-code').status).toBe(1);
    expect(Object.keys(readTree(at('out')))).toEqual([
      '.kpark-output',
      'a.yaml',
      'mine.yaml',
      'team/notes.md',
    ]);
    expect(existsSync(at('out/old'))).toBe(false);
  });

  test('--check reports, and writes nothing', () => {
    const { render, at } = project();
    expect([render(...OUT, '--check').status, existsSync(at('out'))]).toEqual([1, false]);
    render(...OUT);
    expect(render(...OUT, '--check').status).toBe(0);
    rmSync(at('team/b.yaml'));
    expect(render(...OUT, '--check')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('would remove out/team/b.yaml'),
    });
    expect(existsSync(at('out/team/b.yaml'))).toBe(true);
  });

  test('a new file is no more readable than its source', () => {
    const { render, at } = project();
    chmodSync(at('a.yaml'), 0o600);
    render(...OUT);
    for (const file of ['out/a.yaml', 'out/.kpark-output'])
      expect(statSync(at(file)).mode & 0o777).toBe(0o600);
  });

  test.each([
    [{ 'out/a.yaml': 'mine: true' }, OUT, /did not write this file/],
    [{ 'out/team/b.yaml': service('b') }, ['a.yaml', 'team', ...OUT], /did not write this file/],
    [{ 'out/team': 'a file' }, OUT, /cannot-write/],
    [{ 'out/a.yaml/inner': 'a folder' }, OUT, /did not write this file/],
    [{}, ['--out-dir', '.'], /inside the output folder/],
    [{}, ['--out-dir', 'team'], /inside the output folder/],
    [{ 'z.yaml': 'kind: Service' }, OUT, /incomplete-manifest/],
    [{ 'out/.kpark-output': '{"version": 1, "files": ["../a.yaml"]}' }, OUT, /damaged/],
    [{ 'out/.kpark-output': '{"version": 3, "files": []}' }, OUT, /newer kpark/],
    [{ 'out/.kpark-output': '{"version": 1, "files": [\n' }, OUT, /damaged/],
  ])('with %j it refuses, and touches nothing', (files, args, message) => {
    project(files).expectRefusal(args, message);
  });

  test.each([
    ['team', '../.elsewhere'],
    ['a.yaml', '../.elsewhere/a.yaml'],
    ['a.yaml', '../.elsewhere/new.yaml'],
    ['.kpark-output', '../.elsewhere/new.yaml'],
  ])('never writes through a link, %s → %s', (name, target) => {
    const { expectRefusal, at } = project({ 'out/keep': '', '.elsewhere/a.yaml': 'mine' });
    symlinkSync(target, at(`out/${name}`));
    expectRefusal(['a.yaml', 'team', ...OUT], /unsafe-path/);
  });

  test('never removes through a link', () => {
    const { render, expectRefusal, at } = project();
    render(...OUT);
    renameSync(at('out/team'), at('.moved'));
    symlinkSync('../.moved', at('out/team'));
    expectRefusal(['a.yaml', ...OUT], /unsafe-path/);
  });
});

describe('--in-place', () => {
  test('keeps the mode and the encoding, and comes back to the same bytes', () => {
    const bytes = Buffer.from(`\ufeff${service('a').replaceAll('\n', '\r\n')}`, 'utf16le');
    const { cwd, render, at } = project({ 'a.yaml': bytes });
    chmodSync(at('a.yaml'), 0o754);
    expect(render('--check').status).toBe(1);
    expect(render('--in-place').stderr).toBe('updated a.yaml\n');
    expect(stoppedApps(readFileSync(at('a.yaml'), 'utf16le'))).toEqual(['a']);
    expect(render('--check').status).toBe(0);
    kpark(['start', 'a'], { cwd });
    render('--in-place');
    expect([readFileSync(at('a.yaml')), statSync(at('a.yaml')).mode & 0o777]).toEqual([bytes, 0o754]);
  });

  test('edits the file behind a link that it is given, and the link stays', () => {
    const { render, at } = project();
    symlinkSync('a.yaml', at('link.yaml'));
    render('link.yaml', '--in-place');
    expect(lstatSync(at('link.yaml')).isSymbolicLink()).toBe(true);
    expect(stoppedApps(readFileSync(at('a.yaml'), 'utf8'))).toEqual(['a']);
  });

  test('refuses to remove a document', () => {
    project({ 'kpark.yaml': stateFile([{ name: 'b', state: 'absent' }]) }).expectRefusal(
      ['--in-place'],
      /team\/b.yaml:1:1: error\[in-place-removal/,
    );
  });

  test('changes no file if one is read-only', () => {
    const { expectRefusal, at } = project({ 'kpark.yaml': stateFile([{ name: '*', state: 'stopped' }]) });
    chmodSync(at('team/b.yaml'), 0o444);
    expectRefusal(['--in-place'], /b.yaml: .*read-only/);
  });
});

test.each(['', 'earlier'])('a file that another process has written since it read as %j is kept', (read) => {
  const cwd = folder({ 'kpark.yaml': 'theirs' });
  const write = { path: join(cwd, 'kpark.yaml'), content: Buffer.from('ours'), replaces: Buffer.from(read) };
  expect(() => writeFiles([write])).toThrow('changed after kpark read it');
  expect(readTree(cwd)).toEqual({ 'kpark.yaml': 'theirs' });
});
