import type { Command } from 'commander';
import { EXIT, printDiagnostics } from '../output.js';

/** Hidden, since only .pre-commit-hooks.yaml calls it. Its arguments are those of `render`. */
export function addPreCommitCommand(program: Command): void {
  program
    .command('pre-commit', { hidden: true })
    .argument('[args...]')
    .allowUnknownOption()
    .action(async (args: string[]) => {
      await program.parseAsync(['render', '--exit-code', ...args], { from: 'user' });
      const outDir = program.commands
        .find((command) => command.name() === 'render')
        ?.getOptionValue('outDir');
      if (process.exitCode || typeof outDir !== 'string') return;

      const { findUntrackedOutput } = await import('../../hosts/pre-commit.js');
      const untracked = await findUntrackedOutput(outDir);
      printDiagnostics(untracked);
      if (untracked.length > 0) process.exitCode = EXIT.difference;
    });
}
