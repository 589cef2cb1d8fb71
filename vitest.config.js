import { defineConfig } from 'vitest/config';

const minutes = (count) => count * 60_000;

const slowProject = (name, more) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    fileParallelism: false,
    testTimeout: minutes(5),
    hookTimeout: minutes(5),
    ...more,
  },
});

/** These start the command hundreds of times, which is most of what a test run costs. So the end-to-end run has them. */
const COMMAND_TESTS = [
  'test/repo/{appliers,charts,flux-changes,helm-release-charts,init,keep-going,lost-stops,reading,removal,repository}.test.ts',
  'test/plan/{moves,versions}.test.ts',
  'test/cli/{cluster/commands,idle/idle,completion}.test.ts',
  'test/stop/command.test.ts',
];

// Vitest would leave a core free, which is half of a small machine. No test changes a module, so the files share them.
const parallelProject = (name, more) => ({
  test: { name, testTimeout: minutes(2), maxWorkers: '100%', isolate: false, ...more },
});

export default defineConfig({
  test: {
    projects: [
      parallelProject('unit', {
        include: ['test/**/*.test.ts'],
        exclude: ['test/{e2e,executable,live,release}/**', ...COMMAND_TESTS],
      }),
      parallelProject('commands', { include: COMMAND_TESTS }),
      slowProject('e2e'),
      slowProject('live'),
      slowProject('release', { hookTimeout: minutes(15) }),
      // The release's executable takes the package's place, in its own tests and in some of the package's.
      slowProject('executable', {
        include: ['test/executable/*.test.ts', 'test/**/{golden,connection,kubeconfig,completion}.test.ts'],
        globalSetup: 'test/executable/unpack.ts',
        setupFiles: 'test/executable/without-node.ts',
      }),
    ],
  },
});
