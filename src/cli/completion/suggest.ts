// Everything comes from the commands' own definitions, so a new flag needs nothing here.
import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import type { Command, Option } from 'commander';
import { type Position, positionIn } from './position.js';
import { LOOKUP_COMMAND, SHELLS, type Shell, type Suggestion } from './shells.js';

declare const KPARK_IS_EXECUTABLE: boolean;

/** The placeholders, as in `--state <file>`, that stand for something on disk. */
const ON_DISK = /^(file|path|folder|dir)$/;
const APP = 'name';
/** Bash puts a candidate on the line unquoted, and a manifest can name an app anything. */
const PLAIN_WORD = /^[\w.,:=/-]+$/;
/** In milliseconds. */
const LONGEST_LOOKUP = 3_000;

/** The lines that the shell's script gets back. */
export async function suggest(program: Command, shell: Shell, line: string): Promise<string[]> {
  const position = positionIn(program, line);
  const { typed } = position;
  const all = await candidatesAt(position, line);
  if (all === 'files') return ['files'];
  const fitting = all.filter(({ word }) => word.startsWith(typed) && PLAIN_WORD.test(word));
  return ['words', ...fitting.map((each) => SHELLS[shell].format(each, typed))];
}

async function candidatesAt(position: Position, line: string): Promise<Suggestion[] | 'files'> {
  const { command, operands, option, typed } = position;
  if (option) return valuesOf(option, typed);

  const help = command.createHelp();
  const { registeredArguments } = command;
  const argument = registeredArguments.find(({ variadic }, index) => variadic || index === operands.length);
  if (typed.startsWith('-') || (!argument && command.commands.length === 0)) {
    return help.visibleOptions(command).map(({ long = '', description }) => ({ word: long, description }));
  }
  if (!argument) {
    return help
      .visibleCommands(command)
      .map((each) => ({ word: each.name(), description: each.description() }));
  }
  if (ON_DISK.test(argument.name())) return 'files';
  const words = argument.name() === APP ? await lookUpApps(line) : (argument.argChoices ?? []);
  return words.filter((word) => !operands.includes(word)).map((word) => ({ word }));
}

function valuesOf({ flags, argChoices = [] }: Option, typed: string): Suggestion[] | 'files' {
  if (ON_DISK.test(flags.match(/<(\w+)/)?.[1] ?? '')) return 'files';
  // The flag itself, as in `--output=`, or the earlier items of a list.
  const before = typed.match(/^.*[=,]/)?.[0] ?? '';
  return argChoices.map((choice) => ({ word: before + choice }));
}

/**
 * Finds app names in a process group of its own. That has no terminal to prompt on, and can be ended whole,
 * whether it is busy with a huge folder or waits for a builder or a credential plugin.
 */
async function lookUpApps(line: string): Promise<string[]> {
  const script = KPARK_IS_EXECUTABLE ? [] : process.argv.slice(1, 2);
  const child = spawn(process.execPath, [...script, LOOKUP_COMMAND, line], {
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const end = (): void => void (child.pid && process.kill(-child.pid, 'SIGKILL'));
  const timer = setTimeout(end, LONGEST_LOOKUP);
  // The terminal's Ctrl-C doesn't reach another group.
  process.once('SIGINT', end);
  const names = await text(child.stdout);
  clearTimeout(timer);
  process.off('SIGINT', end);
  return names.split('\n');
}
