// The flags of the commands that read manifests, and the repository that they open.
import { type Command, Option } from 'commander';
import { fail } from '../base/diagnostics/diagnostic.js';
import { isSameLocation } from '../disk/paths.js';
import { hasMarker } from '../disk/read/folder-marks.js';
import { STATE_FILE } from '../disk/read/state-file.js';
import { STDIN } from '../disk/read/text-file.js';
import { Repository, type RepositoryOptions } from '../repo/repository.js';

export interface InputFlags {
  readonly state?: string;
  readonly namespace?: string;
  readonly exclude?: string[];
  readonly recursive?: boolean;
  readonly keepGoing?: boolean;
}

export const PATHS_HELP = 'files, folders, globs, or - for stdin (default: .)';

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

export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function pathsOf(given: readonly string[], { state }: InputFlags): readonly string[] {
  if (given.length === 0 && hasMarker('.')) {
    const fix = 'Run kpark on the sources, or name the folder if you mean it.';
    fail('rendered-input', "this folder is kpark's output", fix);
  }
  if (state === STDIN && given.includes(STDIN)) {
    fail('bad-usage', "stdin can't be both the state file and the manifests", 'Name a file for one of them.');
  }
  return given.length > 0 ? given : ['.'];
}

export function openRepository(
  given: readonly string[],
  flags: InputFlags,
  more?: RepositoryOptions,
): Repository {
  const { state, namespace, exclude } = flags;
  return new Repository(pathsOf(given, flags), {
    state,
    namespace,
    exclude,
    onProgress: showProgress,
    ...more,
  });
}

export function showProgress(done: number, all: number): void {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb' || all < 2) return;
  process.stderr.write(`\r\u001b[K${done < all ? `Built ${done} of ${all} targets` : ''}`);
}
