import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseState } from '../src/state/file/parse.js';
import { bin, folder, root } from './support/cli.js';
import { documentsOf, stateFile, stoppedApps } from './support/manifests.js';

const PAGES = [
  'README.md',
  ...readdirSync(join(root, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
/** The example that a page's commands are run in, if not the plain one. */
const EXAMPLES = {
  'docs/argocd.md': 'argocd/example',
  'docs/flux.md': 'flux',
  'docs/on-call.md': 'flux',
  'docs/repositories.md': 'repository',
  'docs/pre-commit.md': 'flux',
  'docs/schedules.md': 'schedule',
};
/** What turns the example into the folder that a page starts from. */
const BEFORE = {
  'docs/tutorial.md': 'rm -rf .git ./*',
  'docs/flux.md': `rm -r rendered apps/shop/kpark.yaml
    perl -pi -e 's#./rendered/apps/shop#./apps/shop#' clusters/production/shop.yaml`,
};

const read = (page) => readFileSync(join(root, page), 'utf8');
const blocksOf = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, text]) => text);
const pagesWith = (find) => PAGES.map((page) => [page, find(page)]).filter(([, found]) => found.length > 0);

function commitAll(cwd) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  for (const args of [
    ['init'],
    ['add', '--all'],
    [...identity, 'commit', '--no-verify', '--no-gpg-sign', '--message=Save'],
  ])
    execFileSync('git', args, { cwd, stdio: 'pipe' });
}

/** A shell in a copy of the page's example, with kpark installed and no cluster to reach. */
function shellFor(page) {
  const home = folder();
  let cwd = join(home, 'work');
  cpSync(join(root, 'integrations', EXAMPLES[page] ?? 'example'), cwd, { recursive: true });
  commitAll(cwd);
  if (BEFORE[page]) execFileSync('sh', ['-ec', BEFORE[page]], { cwd });
  mkdirSync(join(home, 'node_modules/.bin'), { recursive: true });
  symlinkSync(root, join(home, 'node_modules/kpark'));
  symlinkSync(bin, join(home, 'node_modules/.bin/kpark'));
  const PATH = [join(home, 'node_modules/.bin'), process.env.PATH].join(delimiter);
  const env = { PATH, HOME: home, KUBECONFIG: join(home, 'no-such-kubeconfig') };
  return (command, input) => {
    if (command.startsWith('cd ')) cwd = join(cwd, command.slice(3));
    return spawnSync('sh', ['-c', `{ ${command.replace(/^cd .*/, ':')}\n} 2>&1`], {
      cwd,
      env,
      input,
      encoding: 'utf8',
    });
  };
}

const isFile = (block) => block.startsWith('cat > ');
const commandsIn = (block) =>
  isFile(block) ? [block] : block.replaceAll('\\\n', '').split(/ \|\s+| && |\n/);
const commandsOf = (page) => blocksOf(page, 'sh').flatMap(commandsIn);
const isOurs = (command) => isFile(command) || /^(\w+=\S+ +)*kpark |^cd (?!kpark)/.test(command);

function expectToWork(run, command) {
  const { status, stdout } = run(command);
  // These get as far as looking for the cluster, so their flags are right.
  if (/kpark (status|reconcile|doctor|idle|setup autoscaler --apply)/.test(command))
    expect(stdout, command).toContain('error[bad-kubeconfig]');
  else expect(status, `${command}\n${stdout}`).toBe(0);
  expect(stdout, command).not.toContain('warning[');
}

const transcriptOf = (run, block) =>
  block
    .match(/(?<=^\$ ).*/gm)
    .map((command) => `$ ${command}\n${run(command).stdout}`)
    .join('');

const stepsOf = (page) =>
  [...read(page).matchAll(/^```(sh|console)\n(.*?)^```/gms)]
    .map(([, language, block]) => ({ language, block }))
    .filter(({ language, block }) => language === 'console' || commandsIn(block).some(isOurs));

test.each(pagesWith(stepsOf))(
  'the commands of %s work in their order, and print what it shows',
  (page, steps) => {
    const run = shellFor(page);
    for (const { language, block } of steps) {
      expect(block).not.toContain('warning[');
      if (language === 'console') expect(transcriptOf(run, block)).toBe(block);
      else for (const command of commandsIn(block).filter(isOurs)) expectToWork(run, command);
    }
  },
);

test('a first stop that anyone wakes needs no state file, and passes validate --strict', () => {
  const run = shellFor('docs/tutorial.md');
  run(commandsOf('docs/tutorial.md').find(isFile));

  expectToWork(run, 'kpark stop hello --wake anyone');
  expect(run('kpark validate --strict').stdout).toBe('Valid.\n');
  const { apps } = JSON.parse(run('kpark render | kpark status -A --from - -o json').stdout);
  expect(apps).toMatchObject([{ name: 'hello', desired: 'stopped', wake: 'anyone' }]);
});

test('the README shows every line that a stop changes', () => {
  const [shown] = blocksOf('README.md', 'diff');
  const { stdout } = shellFor('README.md')('kpark stop recommender && kpark diff');
  expect(stdout).toContain(shown);
  expect(stdout.replace(shown, '')).not.toMatch(/^[+-] /m);
});

/** The strings of a union type in the source. */
const membersOf = (file, type) =>
  read(file)
    .split(`type ${type} =`)[1]
    .split("';")[0]
    .match(/(?<=\| ')[\w-]+/g);

test('the reference explains every code once, and no other', () => {
  const [, section] = read('docs/commands.md').split(/^## (?:Codes|The library)$/m);
  const explained = section.match(/^\| `[^|]+/gm).flatMap((cell) => cell.match(/[a-z][a-z-]+/g));
  expect(explained.sort()).toEqual(membersOf('src/base/diagnostics/codes.ts', 'Code').sort());
});

test.each([
  ['src/kinds/live/cause.ts', 'StatusReason', ['docs/commands.md', 'docs/on-call.md']],
  ['src/cluster/revisions/fates.ts', 'FateReason', ['docs/reconciler.md']],
])('the manual names every reason of %s', (file, type, pages) => {
  const text = pages.map(read).join('');
  expect(membersOf(file, type).filter((reason) => !text.includes(`\`${reason}\``))).toEqual([]);
});

test("tested.md says of each other program's command whether a test runs it", () => {
  const [, section] = read('docs/development/tested.md').split('| Other commands |');
  const unlisted = PAGES.flatMap(commandsOf)
    .filter((command) => !isOurs(command))
    .map((command) => /^(?:\w+=\S+ +)*([a-z-]+ [a-z]+)/.exec(command)?.[1])
    .filter((verb) => verb && !verb.startsWith('cd ') && !section.includes(`\`${verb}`));
  expect(unlisted).toEqual([]);
});

const stateFilesOf = (page) =>
  blocksOf(page, 'yaml').flatMap((block) => {
    if (/^- ({ )?(name|selector|kind):/.test(block)) return stateFile(documentsOf(block));
    return block.includes('DesiredState') ? block : [];
  });

test.each(pagesWith(stateFilesOf))('the state files of %s are valid', (path, texts) => {
  for (const text of texts) expect(parseState({ path, text }).rules).not.toEqual([]);
});

test("the library's example stops an app", () => {
  const [program] = blocksOf('docs/commands.md', 'js');
  const { stdout } = shellFor('docs/commands.md')('node --input-type=module', program);
  expect(stoppedApps(stdout)).toEqual(['recommender']);
});

describe('links', () => {
  const anchorsOf = (page) =>
    read(page)
      .match(/(?<=^#+ ).*/gm)
      .map((heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );

  test.each([...PAGES, 'CHANGELOG.md'])('in %s lead somewhere', (page) => {
    for (const [link, path, anchor] of read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      expect(existsSync(join(root, target)), link).toBe(true);
      if (anchor) expect(anchorsOf(target), link).toContain(anchor);
    }
  });
});
