// Builds kpark as one file that needs no Node.js: the bundled command, its bytecode and Bun's runtime.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { bundle, programOptions } from '../bundle.js';

/** By the names that Go and Kubernetes use. Not darwin_amd64, in which Bun leaves an invalid signature. */
export const SYSTEMS = ['linux_amd64', 'linux_arm64', 'darwin_arm64'];
export const THIS_SYSTEM = `${process.platform}_${process.arch.replace('x64', 'amd64')}`;

const bunName = (system) => `bun-${system.replace('_amd64', '-x64').replace('_arm64', '-aarch64')}`;
const bunFor = (system) => join(import.meta.dirname, 'node_modules/@oven', bunName(system), 'bin/bun');

const run = (program, args, cwd) =>
  execFileSync(program, args, { cwd, stdio: ['ignore', 'ignore', 'inherit'] });

/** Writes `SYSTEM/kpark` into `folder`, for each system. `npm run build` has to have run. */
export async function buildExecutables(folder, systems) {
  // Without --force, npm refuses the packages for other systems than this one.
  run(
    'npm',
    ['ci', '--force', '--ignore-scripts', '--no-audit', '--loglevel=error', '--prefix=.'],
    import.meta.dirname,
  );
  await bundle({ ...programOptions({ isExecutable: true }), outfile: join(folder, 'kpark.cjs') });
  for (const system of systems) {
    const flags = [
      '--compile',
      '--bytecode',
      `--target=${bunName(system)}`,
      `--compile-executable-path=${bunFor(system)}`,
      // Bun would run the preload of a bunfig.toml, and read a .env, in any repository that kpark is run in.
      '--no-compile-autoload-bunfig',
      '--no-compile-autoload-dotenv',
      `--outfile=${system}/kpark`,
    ];
    run(bunFor(THIS_SYSTEM), ['build', ...flags, 'kpark.cjs'], folder);
  }
}
