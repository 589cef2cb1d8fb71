import { Option } from 'commander';
import { fail } from '../../base/diagnostics/diagnostic.js';
import type { FileChange } from '../../disk/write/destination.js';
import { describeObject } from '../../manifests/names.js';
import { joinFiles } from '../../manifests/stream.js';
import { judgeAll, requireSound } from '../../repo/judge-all.js';
import { foldersToUpgrade, judgeForOutDir, writeOutDir, writeOverInput } from '../../repo/render/write.js';
import type { Repository } from '../../repo/repository.js';
import type { SoundVerdict } from '../../repo/verdict.js';
import type { Command } from '../command.js';
import { type InputFlags, inputCommand, keepGoingOption, openRepository } from '../flags.js';
import { EXIT, note, print, printDiagnostics, setExitCode } from '../output.js';

interface Flags extends InputFlags {
  readonly outDir?: string;
  readonly inPlace?: boolean;
  readonly allowRemoval?: boolean;
  /** For kpark-commit: render only the output folders whose marker is still version 1. */
  readonly upgrade?: boolean;
  readonly check?: boolean;
  readonly exitCode?: boolean;
}

export function addRender(program: Command): void {
  inputCommand(program, 'render')
    .description('Print or write the manifests, patched as the state file asks')
    .addOption(new Option('--out-dir <dir>', 'mirror the input in this folder').conflicts('inPlace'))
    .option('--in-place', 'overwrite the input files')
    .addOption(keepGoingOption())
    .option('--allow-removal', 'let objects leave the output that may not be meant to')
    .addOption(new Option('--upgrade').hideHelp())
    .option('--check', 'write nothing, and exit 1 if a file would change')
    .option('--exit-code', 'write, and exit 1 if a file changed')
    .examples(
      'kpark render apps | kubectl apply -f -',
      'kpark render apps --out-dir rendered',
      'kpark render -R --out-dir rendered --check',
      'helm template shop ./chart | kpark render - -s kpark.yaml -n shop',
    )
    .action(run);
}

async function run(given: string[], flags: Flags): Promise<void> {
  const { outDir, recursive } = flags;
  if (outDir === '') fail('bad-usage', '--out-dir is empty', 'Name a folder.');
  if (flags.exitCode && outDir === undefined && !flags.inPlace)
    fail('bad-usage', '--exit-code is about written files', 'Add --out-dir or --in-place.');
  if (recursive && outDir === undefined)
    fail('bad-usage', 'with -R, each target needs an output folder of its own', 'Add --out-dir.');
  if (flags.keepGoing && !recursive) fail('bad-usage', '--keep-going is about several targets', 'Add -R.');

  const repository = openRepository(given, flags, { allowRemoval: flags.allowRemoval });
  await (outDir === undefined ? renderOne(repository, flags) : renderInto(outDir, repository, flags));
}

async function renderOne(repository: Repository, flags: Flags): Promise<void> {
  const judgement = await judgeAll(repository);
  const [verdict] = requireSound(judgement) as [SoundVerdict];
  printDiagnostics(judgement.diagnostics);
  if (flags.inPlace || flags.check) reportChanges(writeOverInput(verdict, flags.inPlace, flags.check), flags);
  else print(joinFiles(verdict.rendered.files));
}

async function renderInto(outDir: string, repository: Repository, flags: Flags): Promise<void> {
  const { recursive, keepGoing, check } = flags;
  const covers = flags.upgrade ? foldersToUpgrade(repository, outDir) : undefined;
  if (flags.upgrade && !covers) return;
  const request = { repository, outDir, recursive, keepGoing, check, covers };
  const judgement = await judgeForOutDir(request);
  if (!keepGoing) requireSound(judgement);
  printDiagnostics(judgement.diagnostics);

  const { changes, leaving, diagnostics } = await writeOutDir(request, judgement.verdicts);
  printDiagnostics(diagnostics);
  for (const object of leaving)
    note(`${describeObject(object)} ${check ? 'would leave' : 'leaves'} ${object.folder}`);
  reportChanges(changes, flags);
  setExitCode([...judgement.diagnostics, ...diagnostics]);
}

function reportChanges(changes: readonly FileChange[], { check, exitCode }: Flags): void {
  for (const { action, path } of changes) note(check ? `would ${action} ${path}` : `${action}d ${path}`);
  if (changes.length > 0 && (check || exitCode)) process.exitCode = EXIT.difference;
}
