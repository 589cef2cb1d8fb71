import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../scripts/bundle.js';
import { THIS_SYSTEM } from '../../scripts/release/executables.js';
import { findKind, output, readObjects, run } from '../e2e/support/hosts.js';
import { folder, root } from '../support/cli.js';
import { signedPages } from './support/mach-o.js';

const cwd = join(root, 'release');
const shell = (script) => output(run('sh', ['-c', script], { cwd }));

/** How an executable for each system starts: the mark of its format, and then its processor. */
const HEADERS = {
  darwin_arm64: /^cffaedfe0c000001/,
  linux_amd64: /^7f454c46.{28}3e00/,
  linux_arm64: /^7f454c46.{28}b700/,
};
const archiveFor = (system) => `kpark_${version}_${system}.tar.gz`;

test('checksums.txt has the sum of each other file', () => {
  const files = ['install.yaml', `kpark-${version}.tgz`, ...Object.keys(HEADERS).map(archiveFor)];

  expect(readdirSync(cwd)).toEqual(['checksums.txt', ...files]);
  expect(shell('sha256sum -c checksums.txt').match(/.+(?=: OK)/g)).toEqual(files);
});

test.each(Object.entries(HEADERS))(
  'the archive for %s holds kpark, built for that system, and the licences',
  (system, header) => {
    expect(shell(`tar -tvzf ${archiveFor(system)}`)).toMatch(
      /^-rwxr-xr-x root\/root .* kpark\n.* LICENSE\n.* BUNDLED-LICENSES.txt\n.* BUN-NOTICE.txt\n.* LGPL-2.0.txt\n.* LGPL-2.1.txt\n$/,
    );
    expect(shell(`tar -xOzf ${archiveFor(system)} kpark | od -An -N20 -tx1`).replace(/\s/g, '')).toMatch(
      header,
    );
  },
);

function unpack(system) {
  const path = folder();
  output(run('tar', ['-xzf', archiveFor(system), '-C', path], { cwd }));
  return (name) => join(path, name);
}

test("the Mac's signature has the right hash for each page", () => {
  const program = readFileSync(unpack('darwin_arm64')('kpark'));
  const { pages, start } = signedPages(program);

  expect(pages.filter(({ recorded, actual }) => recorded !== actual)).toEqual([]);
  expect(pages.at(-1).end).toBe(start);
});

test('the notice names the source of the Bun that is in the executable, and of its LGPL parts', () => {
  const file = unpack(THIS_SYSTEM);
  const script = 'console.log(JSON.stringify({ ...process.versions, commit: Bun.revision }))';
  // With this variable, the executable acts as the Bun that it holds.
  const { bun, commit, webkit, tinycc } = JSON.parse(
    output(run(file('kpark'), ['--eval', script], { env: { BUN_BE_BUN: '1' } })),
  );
  const notice = readFileSync(file('BUN-NOTICE.txt'), 'utf8');

  for (const fact of [`Bun ${bun}`, `bun/tree/${commit}`, `WebKit/tree/${webkit}`, `tinycc/tree/${tinycc}`])
    expect(notice).toContain(fact);
});

test('install.yaml names the image that `npm run test:release` gave, at this version', () => {
  const { containers } = findKind(readObjects(join(cwd, 'install.yaml')), 'Deployment').spec.template.spec;
  expect(containers).toMatchObject([{ image: `registry.example.com/team/kpark:${version}` }]);
});

test('every shipped manifest and page names this version', () => {
  const pins = output(
    run('git', ['grep', '-hoE', '(kpark:|^version: )0\\.[0-9.]+', 'docs', 'integrations', ':!*/Chart.yaml'], {
      cwd: root,
    }),
  );
  expect(new Set(pins.match(/0\.[\d.]+/g))).toEqual(new Set([version]));
});
