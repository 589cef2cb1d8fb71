import { homedir } from 'node:os';
import type { Command, Option } from 'commander';

/** A quote may still be open in the word at the cursor. */
const WORD = /(?:[^\s'"\\]|\\.?|'[^']*'?|"(?:[^"\\]|\\.?)*"?)+/gs;
const QUOTED = /\\(.?)|'([^']*)'?|"((?:[^"\\]|\\.?)*)"?/gs;

/** What the cursor is at, in a command line that isn't finished. */
export interface Position {
  readonly command: Command;
  /** The finished words after the command's name. */
  readonly args: readonly string[];
  /** Those of them that are no flag, nor a flag's value. */
  readonly operands: readonly string[];
  /** The flag whose value is being typed. */
  readonly option: Option | undefined;
  /** The word so far. */
  readonly typed: string;
}

export function positionIn(program: Command, line: string): Position {
  // The underscore makes a word at the cursor, even where nothing has been typed yet.
  const words = (`${line}_`.match(WORD) ?? []).slice(1).map(expand);
  const typed = words.pop()?.slice(0, -1) ?? '';
  let command = program;
  let args: string[] = [];
  let operands: string[] = [];
  let option: Option | undefined;
  for (const word of words) {
    const isOperand = !option && !word.startsWith('-');
    const subcommand = isOperand && command.commands.find((each) => each.name() === word);
    option = option ? undefined : optionTakingValue(command, word);
    args.push(word);
    if (isOperand) operands.push(word);
    if (subcommand) [command, args, operands] = [subcommand, [], []];
  }
  const joined = typed.match(/^(--[^=]+)=/)?.[1];
  return { command, args, operands, typed, option: option ?? optionTakingValue(command, joined ?? '') };
}

function optionTakingValue(command: Command, flag: string): Option | undefined {
  return command.options.find(({ required, short, long }) => required && (flag === short || flag === long));
}

/** Does what a shell does with quotes and "~", and runs nothing. */
function expand(word: string): string {
  const text = word.replace(QUOTED, (_, escaped, single, double) => escaped ?? single ?? double);
  return word.startsWith('~/') ? homedir() + text.slice(1) : text;
}
