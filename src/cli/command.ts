import { Command as Commander } from 'commander';

/** A command whose help can close with examples. So can that of its subcommands. */
export class Command extends Commander {
  override createCommand(name?: string): Command {
    return new Command(name);
  }

  examples(...lines: readonly string[]): this {
    return this.addHelpText('after', `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`);
  }
}
