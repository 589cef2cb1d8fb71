import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseState } from '../src/state/file/parse.js';
import { bin, folder, root } from './support/cli.js';
import { documentsOf, stateFile, stoppedApps } from './support/manifests.js';

const PAGES = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)];
/** The example that a page's commands are run in, if not the plain one. */
const EXAMPLES = {
  'docs/argocd.md': 'argocd/example',
  'docs/flux.md': 'flux',
  'docs/on-call.md': 'flux',
  'docs/repositories.md': 'repository',
  'docs/pre-commit.md': 'flux',
  'docs/schedules.md': 'schedule',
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

const commandsOf = (page) =>
  blocksOf(page, 'sh').flatMap((block) => block.replaceAll('\\\n', '').split(/ \|\s+| && |\n/));
const isOurs = (command) => /^(\w+=\S+ +)*kpark |^cd (?!kpark)/.test(command);

test.each(pagesWith((page) => commandsOf(page).filter(isOurs)))(
  'the commands of %s work in their order, with no warning',
  (page, commands) => {
    const run = shellFor(page);
    for (const command of commands) {
      const { status, stdout } = run(command);
      // These get as far as looking for the cluster, so their flags are right.
      if (/kpark (status|reconcile|doctor|idle|setup autoscaler --apply)/.test(command))
        expect(stdout, command).toContain('error[bad-kubeconfig]');
      else expect(status, `${command}\n${stdout}`).toBe(0);
      expect(stdout, command).not.toContain('warning[');
    }
  },
);

test("the README's first stop needs no state file, and passes validate --strict", () => {
  const run = shellFor('README.md');
  const stop = commandsOf('README.md').find((command) => command.startsWith('kpark stop'));
  run('rm kpark.yaml night.yaml');

  expect(run(stop)).toMatchObject({ status: 0, stdout: expect.not.stringContaining('warning[') });
  expect(run('kpark validate --strict').stdout).toBe('Valid.\n');
  const { apps } = JSON.parse(run('kpark render | kpark status -A --from - -o json').stdout);
  expect(apps.filter(({ desired }) => desired === 'stopped')).toMatchObject([
    { name: 'checkout', wake: 'anyone' },
  ]);
});

test("tested.md says of each other program's command whether a test runs it", () => {
  const [, section] = read('docs/tested.md').split('| Other commands |');
  const unlisted = PAGES.flatMap(commandsOf)
    .filter((command) => !isOurs(command))
    .map((command) => /^(?:\w+=\S+ +)*([a-z-]+ [a-z]+)/.exec(command)?.[1])
    .filter((verb) => verb && !verb.startsWith('cd ') && !section.includes(`\`${verb}`));
  expect(unlisted).toEqual([]);
});

test.each(pagesWith((page) => blocksOf(page, 'console')))(
  '%s shows what is really printed',
  (page, blocks) => {
    const run = shellFor(page);
    for (const block of blocks) {
      const commands = block.match(/(?<=^\$ ).*/gm);
      expect(commands.map((command) => `$ ${command}\n${run(command).stdout}`).join('')).toBe(block);
    }
  },
);

const stateFilesOf = (page) =>
  blocksOf(page, 'yaml').flatMap((block) => {
    if (/^- (name|selector):/.test(block)) return stateFile(documentsOf(block));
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

  test.each(PAGES)('in %s lead somewhere', (page) => {
    for (const [link, path, anchor] of read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      expect(existsSync(join(root, target)), link).toBe(true);
      if (anchor) expect(anchorsOf(target), link).toContain(anchor);
    }
  });
});
