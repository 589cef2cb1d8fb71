// A stopped app that comes under another state file.
import { expect, test } from 'vitest';
import { app, gitRepository, NO_RULES, renderedRepository } from '../support/git-repository.js';
import { service, stateFile } from '../support/manifests.js';

const schedule = { start: '0 8 * * *', stop: '0 19 * * *' };
const HELD = { name: 'web', state: 'stopped', reason: 'Leak' };
const ASLEEP = { name: '*', state: 'stopped', schedule };
const teams = (a, b = []) => ({
  'kpark.yaml': NO_RULES,
  'blog.yaml': app('blog'),
  'a/kpark.yaml': stateFile(a, { unmatched: 'ignore' }),
  'a/apps/web.yaml': app('web'),
  'a/cart.yaml': app('cart'),
  'b/kpark.yaml': stateFile(b, { unmatched: 'ignore' }),
  'b/pay.yaml': app('pay'),
});
const toB = ({ move }) => move('a/apps/web.yaml', 'b/web.yaml');
const rewrittenInB = (text) => (repository) => {
  repository.remove('a/apps/web.yaml');
  repository.write({ 'b/web.yaml': text });
};

/** What `plan` says with no output at all, and then what `validate -R` and `render` say with one. */
function errorsAfter(files, change) {
  const [bare, rendered] = [gitRepository(files), renderedRepository(files)];
  bare.commit();
  for (const each of [bare, rendered]) change(each);
  const results = [bare.run('plan', '--base', 'HEAD'), rendered.run('validate', '-R'), rendered.render()];
  return results.map(({ errors }) => errors.join());
}

test.each([
  ['a hold, by a move', teams([HELD]), toB],
  ['a stop with no reason', teams([{ name: '*', state: 'stopped' }]), toB],
  ['absence', teams([{ name: 'web', state: 'absent' }]), toB],
  ['a sleep, to a file with no schedule', teams([ASLEEP]), toB],
  ['a stop, to a schedule that sleeps for now', teams([{ name: 'web', state: 'stopped' }], [ASLEEP]), toB],
  ['a hold, to a pattern that says running', teams([HELD], [{ name: '*', state: 'running' }]), toB],
  ['a hold, to a pattern that says stopped', teams([HELD], [{ name: '*', state: 'stopped' }]), toB],
  [
    'a hold, as its manifest gets a namespace',
    { ...teams([HELD]), 'a/apps/web.yaml': service('web') },
    rewrittenInB(app('web')),
  ],
  ['a hold, as its manifest loses its namespace', teams([HELD]), rewrittenInB(service('web'))],
  ['a hold, by a new state file', teams([HELD]), ({ write }) => write({ 'a/apps/kpark.yaml': NO_RULES })],
  ['a hold, by a deleted state file', teams([HELD]), ({ remove }) => remove('a/kpark.yaml')],
  ['a hold, by a renamed state file', teams([HELD]), ({ move }) => move('a/kpark.yaml', 'a/kpark.yaml.off')],
])('losing %s is refused', (_, files, change) => {
  expect(errorsAfter(files, change)).toEqual(['lost-stop', 'lost-stop', 'lost-stop']);
});

test.each([
  ['its rule', teams([HELD], [HELD]), toB],
  ['a rule that says running', teams([HELD], [{ name: 'web', state: 'running' }]), toB],
  ['its schedule, before the next tick', teams([ASLEEP], [{ ...ASLEEP, state: 'running' }]), toB],
  ['its folder and state file', teams([HELD, ASLEEP]), ({ move }) => move('a', 'c')],
  ['no stop', teams([]), toB],
  ['another namespace, as a new app', teams([HELD]), rewrittenInB(service('web', { namespace: 'lab' }))],
])('an app moves with %s', (_, files, change) => {
  expect(errorsAfter(files, change)).toEqual(['', '', '']);
});

test("a namesake's stop is no concern of a new app", () => {
  expect(errorsAfter(teams([HELD]), ({ write }) => write({ 'b/web.yaml': app('web') }))).toEqual([
    '',
    '',
    '',
  ]);
});

const clusters = {
  'shop/prod/kpark.yaml': NO_RULES,
  'shop/prod/web.yaml': app('web'),
  'shop/test/kpark.yaml': stateFile([HELD]),
  'shop/test/web.yaml': app('web'),
};

test.each([
  ['each as it was', {}, ''],
  ['but not the stop', { 'store/demo/kpark.yaml': NO_RULES }, expect.stringContaining('lost-stop')],
])('a stopped app and its running namesake move together, %s', (_, edits, errors) => {
  const rename = ({ move, write }) => {
    move('shop/prod', 'store/live');
    move('shop/test', 'store/demo');
    write(edits);
  };
  expect(errorsAfter(clusters, rename)).toEqual([errors, errors, errors]);
});

test('the rule that a refusal offers starts no namesake in another namespace', () => {
  const repository = renderedRepository(teams([HELD]));
  toB(repository);
  expect(repository.render().stderr).toContain('{name: web, namespace: shop, state: running}');
});

test('--keep-going leaves both folders as they are, until the rule has followed', () => {
  const repository = renderedRepository(teams([HELD]));
  toB(repository);
  repository.write({ 'wiki.yaml': app('wiki') });
  for (const _ of [1, 2]) {
    const { status, stderr } = repository.render('--keep-going', '--allow-removal');
    expect([status, stderr]).toEqual([2, expect.stringContaining('belongs in b/kpark.yaml')]);
    expect(repository.apps()).toEqual(expect.arrayContaining(['shop/web stopped', 'shop/wiki running']));
  }
  repository.write({ 'b/kpark.yaml': stateFile([HELD]) });
  expect(repository.render().status).toBe(0);
  expect(repository.output()).toHaveProperty(['b/web.yaml']);
});

test.each(['a', 'b'])('with a render for each folder, that of %s is refused', (first) => {
  const repository = gitRepository(teams([HELD]));
  const render = (team) => repository.run('render', team, '--out-dir', `rendered/${team}`);
  expect(['a', 'b'].map((team) => render(team).status)).toEqual([0, 0]);
  toB(repository);
  expect(render(first).errors).toContain('lost-stop');
  repository.write({ 'b/kpark.yaml': stateFile([HELD]) });
  expect(['b', 'a'].map((team) => render(team).status)).toEqual([0, 0]);
});

test.each([
  ['init', 'a'],
  ['stop', 'cart'],
])('%s puts no new state file in place of one that held an app', (...command) => {
  const { 'kpark.yaml': _, 'blog.yaml': __, ...files } = teams([HELD]);
  const repository = renderedRepository(files);
  repository.remove('a/kpark.yaml', 'b/kpark.yaml');
  expect(repository.run('init', 'b').status).toBe(0);
  expect(repository.run(...command).errors).toEqual(['lost-stop']);
  repository.render();
  expect(repository.apps()).toContain('shop/web stopped');
});

test("the start that a hold's messages offer works beside a namesake", () => {
  const { run } = renderedRepository({ ...teams([]), 'b/web.yaml': service('web', { namespace: 'demo' }) });
  const said = [
    run('stop', 'shop/web', '--reason', 'Leak').stdout,
    run('start', 'shop/web', '--for', '1h').stderr,
  ];
  for (const text of said) expect(run(...text.match(/"kpark (start .*?)"/)[1].split(' ')).status).toBe(0);
});
