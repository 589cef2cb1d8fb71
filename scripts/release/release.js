// Writes the files of a release into release/. KPARK_IMAGE names the image for install.yaml, without a tag.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { version } from '../bundle.js';
import { buildExecutables, SYSTEMS } from './executables.js';

const EXAMPLE_IMAGE = 'registry.example.com/kpark';
const BUN_NOTICES = ['BUN-NOTICE.txt', 'LGPL-2.0.txt', 'LGPL-2.1.txt'].map(
  (name) => `scripts/release/notices/${name}`,
);
const LICENCES = ['LICENSE', 'dist/BUNDLED-LICENSES.txt', ...BUN_NOTICES];

const run = promisify(execFile);
const scratch = mkdtempSync(join(tmpdir(), 'kpark-release-'));
const files = join(scratch, 'files');

async function writeManifests() {
  const image = process.env.KPARK_IMAGE || EXAMPLE_IMAGE;
  const { stdout } = await run('kubectl', ['kustomize', 'integrations/reconciler/cluster']);
  writeFileSync(join(files, 'install.yaml'), stdout.replaceAll(`${EXAMPLE_IMAGE}:`, `${image}:`));
  if (image === EXAMPLE_IMAGE) console.warn(`install.yaml names ${image}. Set KPARK_IMAGE to your own.`);
}

function archive(system) {
  const file = join(files, `kpark_${version}_${system}.tar.gz`);
  const folder = join(scratch, system);
  for (const path of LICENCES) cpSync(path, join(folder, basename(path)));
  const names = ['kpark', ...LICENCES.map((path) => basename(path))];
  return run('tar', ['-czf', file, '--owner=0', '--group=0', '-C', folder, ...names]);
}

function writeChecksums() {
  const sumOf = (name) =>
    createHash('sha256')
      .update(readFileSync(join(files, name)))
      .digest('hex');
  const lines = readdirSync(files).map((name) => `${sumOf(name)}  ${name}\n`);
  writeFileSync(join(files, 'checksums.txt'), lines.join(''));
}

try {
  rmSync('release', { recursive: true, force: true });
  mkdirSync(files);
  await writeManifests();
  // Packing builds, even for someone who has turned npm's scripts off.
  await run('npm', ['pack', '--ignore-scripts=false', `--pack-destination=${files}`]);
  await buildExecutables(scratch, SYSTEMS);
  await Promise.all(SYSTEMS.map(archive));
  writeChecksums();
  cpSync(files, 'release', { recursive: true });
  for (const name of readdirSync('release')) console.log(`release/${name}`);
} catch (failure) {
  console.error(
    failure.code === 'ENOENT' && failure.cmd ? `${failure.path} has to be on PATH.` : failure.message,
  );
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
