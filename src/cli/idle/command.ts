import { clusterCommand } from '../cluster/commands.js';
import type { Command } from '../command.js';
import { repeated } from '../flags.js';
import type { IdleOptions } from './idle.js';

export function addIdle(program: Command): void {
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
      (await import('./idle.js')).idle(names, options),
    );
}
