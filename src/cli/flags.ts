// The flags that several commands share, and the repository that they open.

import { InvalidArgumentError, Option } from 'commander';
import { fail } from '../base/diagnostics/diagnostic.js';
import { isSameLocation } from '../disk/paths.js';
import { hasMarker } from '../disk/read/folder-marks.js';
import { STATE_FILE } from '../disk/read/state-file.js';
import { STDIN } from '../disk/read/text-file.js';
import { Repository, type RepositoryOptions } from '../repo/repository.js';
import { parseTime } from '../state/calendar/time.js';
import { APP_KINDS } from '../state/types.js';
import type { Command } from './command.js';
import { showProgress } from './output.js';

export interface InputFlags {
  readonly state?: string;
  readonly namespace?: string;
  readonly exclude?: string[];
  readonly recursive?: boolean;
  readonly keepGoing?: boolean;
}

/** A command that takes its paths as one target or, with `-R`, each target in them. */
export function inputCommand(program: Command, name: string): Command {
  return addInputFlags(program.command(name))
    .argument('[path...]', 'files, folders, globs, or - for stdin (default: .)')
    .addOption(recursiveOption());
}

export function addInputFlags(command: Command): Command {
  return command
    .addOption(stateOption(`the state file (default: the nearest ${STATE_FILE} at or above the input)`))
    .addOption(namespaceOption())
    .addOption(excludeOption());
}

export function stateOption(help: string): Option {
  return new Option('-s, --state <file>', help).argParser((file, earlier?: string) => {
    if (earlier !== undefined && !isSameLocation(earlier, file)) {
      const fix = 'Merge the two, or pipe one render into "kpark render - --state" with the other.';
      fail('bad-usage', `--state is given twice, as ${earlier} and as ${file}`, fix);
    }
    return file;
  });
}

export function namespaceOption(): Option {
  return new Option('-n, --namespace <name>', 'the namespace of manifests that name none');
}

export function excludeOption(): Option {
  return new Option('--exclude <glob>', 'files or folders that are no input; repeatable').argParser(repeated);
}

export function recursiveOption(): Option {
  return new Option('-R, --recursive', 'take every target below, each with its own state file').conflicts(
    'state',
  );
}

export function keepGoingOption(): Option {
  return new Option('--keep-going', 'with -R, write the sound targets although others fail, and exit 2');
}

export function nowOption(): Option {
  return new Option('--now <time>', 'act as if it were this time, such as 2027-01-04T21:00:00Z').argParser(
    (text) => parseTime(text),
  );
}

export function kindOption(description = 'only apps of these kinds'): Option {
  return listOption('--kind <kinds>', description, APP_KINDS);
}

/** Takes choices in any letter case, with commas between them or with the flag repeated. */
export function listOption(flags: string, description: string, choices: readonly string[]): Option {
  const choiceOf = (word: string): string => {
    const choice = choices.find((each) => each.toLowerCase() === word.trim().toLowerCase());
    if (choice === undefined) throw new InvalidArgumentError(`Allowed choices are ${choices.join(', ')}.`);
    return choice;
  };
  return new Option(flags, description)
    .choices(choices)
    .argParser((text, earlier: readonly string[] = []) => [
      ...new Set([...earlier, ...text.split(',').map(choiceOf)]),
    ]);
}

export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function openRepository(
  given: readonly string[],
  flags: InputFlags,
  more?: RepositoryOptions,
): Repository {
  const { state, namespace, exclude } = flags;
  if (given.length === 0 && hasMarker('.')) {
    const fix = 'Run kpark on the sources, or name the folder if you mean it.';
    fail('rendered-input', "this folder is kpark's output", fix);
  }
  if (state === STDIN && given.includes(STDIN)) {
    fail('bad-usage', "stdin can't be both the state file and the manifests", 'Name a file for one of them.');
  }
  const paths = given.length > 0 ? given : ['.'];
  return new Repository(paths, { state, namespace, exclude, onProgress: showBuilt, ...more });
}

function showBuilt(done: number, all: number): void {
  if (all > 1) showProgress(done < all ? `Built ${done} of ${all} targets` : '');
}
