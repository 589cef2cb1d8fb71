// Each folder of fixtures/released holds what a released kpark made of a source. These files never change.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTree, root } from '../support/cli.js';
import { renderText, stateFile } from '../support/manifests.js';

const samples = join(root, 'fixtures/released');

// The jobs' tests open the whole repositories in `outputs`, and the state's tests the `state-files`.
const names = readdirSync(samples).filter((name) => !['outputs', 'state-files'].includes(name));

test.each(names)('%s starts again, also by way of a seal', (name) => {
  const [sources, stored] = ['source', 'rendered'].map((part) => readTree(join(samples, name, part)));
  // JSON has no comments to keep the order of keys in.
  const comparable = (text, file) => (file.endsWith('.json') ? JSON.parse(text) : text);
  for (const [file, text] of Object.entries(stored)) {
    const sealed = renderText(text, stateFile([{ name: '*', state: 'stopped', wake: 'never' }])).text;
    for (const each of [text, sealed])
      expect(comparable(renderText(each, stateFile([])).text, file)).toEqual(comparable(sources[file], file));
  }
});
