import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { fail, isError } from '../../base/diagnostics/diagnostic.js';
import { describeObject } from '../../manifests/names.js';
import { joinFiles } from '../../manifests/stream.js';
import { judgeAll, requireSound } from '../../repo/judge-all.js';
import { foldersToUpgrade, judgeForOutDir, writeOutDir, writeOverInput } from '../../repo/render/write.js';
import {
  addInputFlags,
  type InputFlags,
  keepGoingOption,
  openRepository,
  PATHS_HELP,
  recursiveOption,
} from '../input-flags.js';
import { EXIT, examples, note, print, printDiagnostics } from '../output.js';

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
  addInputFlags(program.command('render'))
    .description('Print or write the manifests, patched as the state file asks')
    .argument('[path...]', PATHS_HELP)
    .addOption(recursiveOption())
    .addOption(new Option('--out-dir <dir>', 'mirror the input in this folder').conflicts('inPlace'))
    .option('--in-place', 'overwrite the input files')
    .addOption(keepGoingOption())
    .option('--allow-removal', 'let objects leave the output that may not be meant to')
    .addOption(new Option('--upgrade').hideHelp())
    .option('--check', 'write nothing, and exit 1 if a file would change')
    .option('--exit-code', 'write, and exit 1 if a file changed')
    .addHelpText(
      'after',
      examples(
        'kpark render apps | kubectl apply -f -',
        'kpark render apps --out-dir rendered',
        'kpark render -R --out-dir rendered --check',
        'helm template shop ./chart | kpark render - -s kpark.yaml -n shop',
      ),
    )
    .action(run);
}

async function run(given: string[], flags: Flags): Promise<void> {
  const { outDir, recursive, check } = flags;
  const writes = outDir !== undefined || flags.inPlace;
  if (outDir === '') fail('bad-usage', '--out-dir is empty', 'Name a folder.');
  if (flags.exitCode && !writes)
    fail('bad-usage', '--exit-code is about written files', 'Add --out-dir or --in-place.');
  if (recursive && outDir === undefined)
    fail('bad-usage', 'with -R, each target needs an output folder of its own', 'Add --out-dir.');
  if (flags.keepGoing && !recursive) fail('bad-usage', '--keep-going is about several targets', 'Add -R.');

  const repository = openRepository(given, flags, { allowRemoval: flags.allowRemoval });
  const covers = flags.upgrade && outDir ? foldersToUpgrade(repository, outDir) : undefined;
  if (flags.upgrade && !covers) return;
  const request =
    outDir === undefined ? undefined : { outDir, recursive, keepGoing: flags.keepGoing, covers };
  const judgement = await (request ? judgeForOutDir(repository, request) : judgeAll(repository));
  const [verdict] = flags.keepGoing ? [] : requireSound(judgement);
  printDiagnostics(judgement.diagnostics);
  if (verdict && !writes && !check) return print(joinFiles(verdict.rendered.files));

  const written = request
    ? await writeOutDir(repository, judgement.verdicts, request, check)
    : verdict && writeOverInput(verdict, flags.inPlace, check);
  const { changes = [], leaving = [], diagnostics = [] } = written ?? {};
  printDiagnostics(diagnostics);
  for (const object of leaving)
    note(
      `${describeObject(object)} ${check ? 'would leave' : 'leaves'} ${join(outDir ?? '', object.folder)}`,
    );
  for (const { action, path } of changes) note(check ? `would ${action} ${path}` : `${action}d ${path}`);
  if ([...judgement.diagnostics, ...diagnostics].some(isError)) process.exitCode = EXIT.failed;
  else if (changes.length > 0 && (check || flags.exitCode)) process.exitCode = EXIT.difference;
}
