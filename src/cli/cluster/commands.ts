import { Option } from 'commander';
import { PHASES } from '../../cluster/status/phase.js';
import type { Command } from '../command.js';
import { kindOption, listOption, recursiveOption, repeated, stateOption } from '../flags.js';
import type { IdleOptions } from '../idle/idle.js';
import { formatOption } from '../output.js';
import type { Options } from './options.js';
import type { ReconcileOptions } from './reconcile.js';
import type { SetupOptions } from './setup.js';
import type { StatusOptions } from './status.js';

// Every command pays for this file's imports, so each action loads its own.
export function addClusterCommands(program: Command): void {
  appsCommand(program, 'status', formatOption('wide'))
    .description('Show the live phase of each app, and the cause')
    .addOption(kindOption('apps of these kinds, and not Knative Services alone'))
    .addOption(recursiveOption().conflicts(['limit', 'continue']))
    .option('--path <dir>', 'with -R, where to look for targets; repeatable (default: .)', repeated)
    .addOption(listOption('--phase <phases>', 'show only the apps in these phases', PHASES))
    .addOption(waitOption('wait until each app is running or stopped'))
    .addOption(watchOption('print the current state, then each change'))
    .option('--limit <count>', 'show at most this many apps')
    .option('--continue <token>', 'go on from the end of the previous page')
    .examples(
      'kpark status -A',
      'kpark status -R --path clusters/staging',
      'kpark status checkout -n shop --wait',
      'kpark status -A --phase stopping,degraded -o wide',
      'kpark status --kind InferenceService',
      'kpark status --watch -o json',
    )
    .action(async (names: string[], options: StatusOptions) =>
      (await import('./status.js')).status(names, options),
    );

  appsCommand(program, 'reconcile')
    .description("Delete stale Revisions, so that a stopped app's pods go at once")
    .addOption(new Option('--dry-run', 'only show what would be done').conflicts('wait'))
    .addOption(waitOption('wait for each stopped app to settle, delete, and wait for its pods to go'))
    .addOption(watchOption('keep reconciling until SIGTERM'))
    .option('--listen <address>', 'with --watch, serve /livez, /readyz and /metrics at [HOST]:PORT')
    .examples(
      'kpark reconcile -A --dry-run',
      'kpark reconcile -n shop --wait --state kpark.yaml',
      'kpark reconcile -A --watch -o json',
    )
    .action(async (names: string[], options: ReconcileOptions) =>
      (await import('./reconcile.js')).reconcile(names, options),
    );

  clusterCommand(program, 'doctor')
    .description('Check that this cluster can stop apps, and that these credentials suffice')
    .option('--knative-namespace <name>', "where Knative's ConfigMaps are (default: knative-serving)")
    .addOption(stateOption("also check that this state file's ticks aren't overdue"))
    .examples('kpark doctor -A', 'kpark doctor -n shop --context staging', 'kpark doctor --state kpark.yaml')
    .action(async (options: Options) => (await import('./doctor.js')).doctor(options));

  clusterCommand(program, 'idle')
    .description('Find the apps that hold pods without requests, and propose stops and schedules')
    .argument('[name...]', 'Knative Services (default: all)')
    .requiredOption('--prometheus <where>', 'a URL, or NAMESPACE/SERVICE:PORT to go through the API server')
    .option(
      '--prometheus-header <header>',
      'such as "Authorization: Bearer TOKEN", for a URL; repeatable',
      repeated,
    )
    .option(
      '--prometheus-selector <matchers>',
      `add these label matchers to each query, such as 'cluster="live"'; repeatable`,
      repeated,
    )
    .option('--since <duration>', 'how far to look back', '7d')
    .option('--price <prices>', 'per core, GiB and GPU hour, such as cpu=0.04,memory=0.005,gpu=2.5')
    .option('--group-by <group>', 'add the savings up by "namespace", or by "label=KEY"')
    .option('--time-zone <name>', 'of the proposed schedules, such as Europe/Berlin', 'UTC')
    .examples(
      'kpark idle -A --prometheus monitoring/prometheus-operated:9090',
      'kpark idle -n shop --prometheus http://localhost:9090 --since 14d --time-zone Europe/Berlin',
      'kpark idle -A --prometheus http://localhost:9090 --price cpu=0.04,memory=0.005,gpu=2.5 -o json',
    )
    .action(async (names: string[], options: IdleOptions) =>
      (await import('../idle/idle.js')).idle(names, options),
    );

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
    .action(async (options: SetupOptions) => (await import('./setup.js')).setUpAutoscaler(options));
}

function clusterCommand(program: Command, name: string, output = formatOption()): Command {
  return addConnectionFlags(program.command(name))
    .option('-n, --namespace <name>', "namespace of the apps (default: the context's)")
    .addOption(new Option('-A, --all-namespaces', 'apps in all namespaces').conflicts('namespace'))
    .addOption(output)
    .option('--from <file>', 'read a saved "kubectl get -o json|yaml", not a cluster; - for stdin');
}

function addConnectionFlags(command: Command): Command {
  return command
    .option('--kubeconfig <file>', 'kubeconfig to use')
    .option('--context <name>', 'kubeconfig context to use')
    .option('--timeout <duration>', 'limit for the whole command, such as 90s or 5m; 0 for none');
}

function appsCommand(program: Command, name: string, output?: Option): Command {
  return clusterCommand(program, name, output)
    .argument('[name...]', 'apps (default: all)')
    .option('-l, --selector <selector>', 'only apps with these labels')
    .addOption(stateOption('also compare the cluster with this state file'));
}

function waitOption(description: string): Option {
  const option = new Option('--wait', `${description} (for 5m, unless --timeout is given)`);
  return option.conflicts(['from', 'limit', 'continue', 'watch']);
}

function watchOption(description: string): Option {
  return new Option('-w, --watch', description).conflicts(['from', 'limit', 'continue']);
}
