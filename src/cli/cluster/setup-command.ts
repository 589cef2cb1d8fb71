import type { Command } from '../command.js';
import { addConnectionFlags } from './commands.js';
import type { SetupOptions } from './setup.js';

export function addSetup(program: Command): void {
  const examples = ['kpark setup autoscaler --apply --dry-run', 'kpark setup autoscaler --apply'];
  const setup = program
    .command('setup')
    .description('Set up what a cluster needs once')
    .examples(...examples);
  addConnectionFlags(setup.command('autoscaler'))
    .description("Turn on Knative's allow-zero-initial-scale, which every stop needs")
    .option('--apply', 'patch that one key in the cluster; without this, print the kubectl command')
    .option('--dry-run', 'ask the cluster whether it would take the patch, and change nothing')
    .option(
      '--knative-namespace <name>',
      'where Knative Serving is (default: wherever its KnativeServing is, else knative-serving)',
    )
    .examples(...examples)
    .action(async (options: SetupOptions) => {
      process.exitCode = await (await import('./setup.js')).setUpAutoscaler(options);
    });
}
