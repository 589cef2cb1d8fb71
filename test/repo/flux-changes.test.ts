// test/live/flux-folders.test.ts holds the same folders against Flux's own controllers.
import { expect, test } from 'vitest';
import { FLUX_FOLDERS } from '../support/flux-folders.js';
import { app, configMap, gitRepository, kustomization, NO_RULES } from '../support/git-repository.js';
import { stateFile } from '../support/manifests.js';

const SHOP = { 'shop/app.yaml': app('web'), 'shop/kpark.yaml': NO_RULES };
const ONE_TARGET = ['render', 'shop', '--out-dir', 'rendered/shop'];

test.each(Object.entries(FLUX_FOLDERS))(
  'render refuses what Flux would treat differently, with %s',
  (_, [files, changed]) => {
    for (const args of [ONE_TARGET, ['render', '-R', '--out-dir', 'rendered']]) {
      const { run, output } = gitRepository({ ...SHOP, ...files });
      const { status, stderr, warnings } = run(...args);
      const named = /error\[unlike-flux\].*: (.*)/.exec(stderr)?.[1].split(', ') ?? [];
      expect({ status, named, warnings }).toEqual({
        status: changed.length > 0 ? 2 : 0,
        named: changed,
        warnings: [],
      });
      expect('shop/app.yaml' in output()).toBe(changed.length === 0);
    }
  },
);

test('what the state file excludes is meant', () => {
  const { run } = gitRepository({
    ...SHOP,
    'shop/kpark.yaml': stateFile([], { source: { exclude: ['.extra', 'draft.yaml'] } }),
    'shop/.extra/a.yaml': configMap('a'),
    'shop/draft.yaml': configMap('draft'),
    'shop/.sourceignore': 'draft.yaml',
  });
  expect(run(...ONE_TARGET)).toMatchObject({ status: 0, warnings: [] });
});

test("a kustomization chooses its own files, and only its output's folder counts", () => {
  const { run, write } = gitRepository({
    ...SHOP,
    'shop/kustomization.yaml': kustomization(['app.yaml']),
    'shop/.extra/a.yaml': configMap('a'),
  });
  expect(run(...ONE_TARGET)).toMatchObject({ status: 0, warnings: [] });
  write({ '.sourceignore': '/*\n!/shop\n' });
  expect(run(...ONE_TARGET)).toMatchObject({ status: 2, errors: ['unlike-flux'] });
  write({ '.gitignore': 'rendered\n' });
  expect(run(...ONE_TARGET).status).toBe(0);
});

test("a folder's only manifest is refused too, if a .sourceignore singles it out", () => {
  const { run } = gitRepository({ ...SHOP, 'shop/.sourceignore': 'app.yaml' });
  expect(run(...ONE_TARGET).errors).toEqual(['unlike-flux']);
});

test('a source that is hidden from Flux whole was never applied, so its output changes nothing', () => {
  const { run } = gitRepository({ ...SHOP, '.sourceignore': '/shop/\n' });
  expect(run(...ONE_TARGET)).toMatchObject({ status: 0, warnings: [] });
});

test('a hidden manifest counts if Git tracks it, whatever .gitignore says', () => {
  const { run, git } = gitRepository({
    ...SHOP,
    'shop/.extra/a.yaml': configMap('a'),
    '.gitignore': '.extra\n',
  });
  expect(run(...ONE_TARGET).errors).toEqual([]);
  git('add', '--force', 'shop/.extra/a.yaml');
  expect(run(...ONE_TARGET).errors).toEqual(['unlike-flux']);
});
