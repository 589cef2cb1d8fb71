import { dirname } from 'node:path';
import { distinct, fail, isError } from '../../base/diagnostics/diagnostic.js';
import { someOf } from '../../base/diagnostics/wording.js';
import { STATE_FILE } from '../../disk/read/state-file.js';
import { changesOutput } from '../../output/io/switch-outputs.js';
import { chooseStateFile } from '../../repo/discover/state-choice.js';
import { Repository } from '../../repo/repository.js';
import { type Ticked, tickStateFiles } from '../../repo/tick.js';
import type { Instant } from '../../state/calendar/time.js';
import type { Command } from '../command.js';
import {
  excludeOption,
  type InputFlags,
  keepGoingOption,
  nowOption,
  recursiveOption,
  stateOption,
} from '../flags.js';
import { note, printDiagnostics, printLines, setExitCode } from '../output.js';

interface Flags extends InputFlags {
  readonly now?: Instant;
  readonly check?: boolean;
}

export function addTick(program: Command): void {
  program
    .command('tick')
    .description('Apply schedules to the state file and its outputs, and print a commit message')
    .argument('[folder...]', 'with -R, where to look (default: .)')
    .addOption(stateOption(`the state file (default: ${STATE_FILE} here, else above)`))
    .addOption(recursiveOption())
    .addOption(excludeOption())
    .addOption(keepGoingOption())
    .option('--check', 'write nothing, and exit 1 if a change is due')
    .addOption(nowOption())
    .examples(
      'kpark tick -R',
      'kpark tick -s apps/kpark.yaml',
      'kpark tick --check --now 2027-01-04T19:00:00+01:00',
    )
    .action(run);
}

async function run(folders: string[], flags: Flags): Promise<void> {
  const { recursive, state, exclude, check, now = Date.now() } = flags;
  if (!recursive && (folders.length > 0 || exclude || flags.keepGoing)) {
    const fix = 'Add -R, or name one state file with --state.';
    fail('bad-usage', 'tick takes folders, --exclude and --keep-going only with -R', fix);
  }
  const repository = new Repository(folders.length > 0 ? folders : [dirname(state ?? '.')], { exclude });
  const stateFiles = recursive ? repository.stateFiles() : [state ?? stateFileHere(repository)];
  if (stateFiles.length === 0)
    fail('no-state-file', 'there is no state file here or below', 'Create one with "kpark stop NAME".');

  const { due, diagnostics } = await tickStateFiles(stateFiles, repository.outputs(), now, flags);
  printDiagnostics(distinct(diagnostics));
  setExitCode(diagnostics, check && due.length > 0);
  const unswitched = due.filter(({ outputs }) => outputs.length === 0).map(({ edit }) => edit.before.path);
  if (unswitched.length > 0 && !check)
    note(
      `No output was switched for ${someOf(unswitched)}, so that takes effect once it is rendered and applied.`,
    );
  printLines(commitMessage(due, recursive));
}

function stateFileHere(repository: Repository): string {
  const { path, found } = chooseStateFile(['.']);
  if (found === 'new' && repository.stateFiles().length > 0)
    fail('no-state-file', 'there is no state file here, only below', 'Add -R, or name one with --state.');
  return path;
}

function commitMessage(due: readonly Ticked[], namesFolders = false): string[] {
  const lines = due.flatMap(({ edit: { before }, changes, outputs }) => {
    const folder = dirname(before.path);
    if (changes.length > 0)
      return namesFolders && folder !== '.' ? changes.map((each) => `${each} (${folder})`) : changes;
    return outputs
      .filter(changesOutput)
      .map((output) => `Bring ${output.folder} in line with ${before.path}`);
  });
  const failed = due
    .filter(({ diagnostics }) => diagnostics.some(isError))
    .map(({ edit }) => edit.before.path);
  const caveat = failed.length > 0 ? ['', `An error left some apps of ${someOf(failed)} as they were.`] : [];
  if (lines.length < 2) return [...lines, ...caveat];
  return [`Apply ${lines.length} scheduled changes`, '', ...lines.map((line) => `- ${line}`), ...caveat];
}
