import { Argument } from 'commander';
import type { Command } from '../command.js';
import { LOOKUP_COMMAND, SHELLS, type Shell, SUGGEST_COMMAND } from '../completion/shells.js';
import { print, printLines } from '../output.js';

export function addCompletion(program: Command): void {
  const shell = (): Argument => new Argument('<shell>', 'your shell').choices(Object.keys(SHELLS));
  program
    .command('completion')
    .description('Print the script that completes commands, flags and app names in a shell')
    .addArgument(shell())
    .examples('eval "$(kpark completion bash)"', 'source <(kpark completion zsh)')
    .action((name: Shell) => print(SHELLS[name].script));

  program
    .command(SUGGEST_COMMAND, { hidden: true })
    .addArgument(shell())
    .argument('<line>')
    .action(async (name: Shell, line: string) => {
      const { suggest } = await import('../completion/suggest.js');
      printLines(await suggest(program, name, line));
    });

  program
    .command(LOOKUP_COMMAND, { hidden: true })
    .argument('<line>')
    .action(async (line: string) => {
      print((await (await import('../completion/app-names.js')).appNames(program, line)).join('\n'));
    });
}
