import type { Command } from 'commander';
import { distinct, isError } from '../../base/diagnostics/diagnostic.js';
import { printable } from '../../base/diagnostics/format.js';
import { someOf } from '../../base/diagnostics/wording.js';
import { changesOutput, saveSwitches } from '../../output/io/switch-outputs.js';
import { type EditedStateFile, editStateFiles } from '../../stop/io/edit-state-files.js';
import type { Order } from '../../stop/order.js';
import { addInputFlags, type InputFlags, openRepository, repeated } from '../input-flags.js';
import { EXIT, examples, print, printDiagnostics } from '../output.js';
import { addOrderFlags, type OrderFlags, readChoice, readOrder } from './order-flags.js';

interface Flags extends InputFlags, OrderFlags {
  readonly path?: string[];
  readonly dryRun?: boolean;
}

export function addStopAndStart(program: Command): void {
  addCommand(program, 'stop', 'stopped').addHelpText(
    'after',
    examples(
      'kpark stop checkout --reason "Idle until the launch"',
      'kpark stop shop/checkout --domain-mappings drop --path apps',
      'kpark stop -l env=preview --dry-run',
      'kpark stop pr-812 --until 2027-01-04T21:00:00Z',
    ),
  );
  addCommand(program, 'start', 'running').addHelpText(
    'after',
    examples('kpark start checkout', 'kpark start pr-812 --for 2h', 'kpark start --all --path apps/staging'),
  );
}

function addCommand(program: Command, verb: string, state: Order['state']): Command {
  const command = addInputFlags(program.command(verb))
    .description(`Mark apps as ${state}, in their state files and in the rendered output`)
    .option('--path <path>', 'where to look for the apps; repeatable (default: .)', repeated)
    .option('--dry-run', 'say what would change, and write nothing');
  return addOrderFlags(command, state).action((names: string[], flags: Flags) => run(names, state, flags));
}

async function run(names: string[], state: Order['state'], flags: Flags): Promise<void> {
  const [order, choice] = [readOrder(state, flags), readChoice(names, flags)];
  const repository = openRepository(flags.path ?? [], flags, { namespaceChooses: true }).withGlobbedFolders();
  const { files, warnings } = await editStateFiles(repository, choice, order, flags.path !== undefined);
  if (!flags.dryRun) await saveSwitches(files);

  const ofSwitches = files.flatMap(({ diagnostics }) => diagnostics);
  printDiagnostics(distinct([...warnings, ...ofSwitches]));
  const lines = files.flatMap((file) => [...file.lines, closingLine(file, flags.dryRun)]);
  print(lines.map((line) => `${printable(line)}\n`).join(''));
  if (ofSwitches.some(isError)) process.exitCode = EXIT.failed;
}

function closingLine(
  { edit: { before, text }, outputs, needsRender }: EditedStateFile,
  isDryRun = false,
): string {
  if (text === '') return `${before.path} isn't needed for this.`;
  const folders = outputs.filter(changesOutput).map(({ folder }) => folder);
  const written = [
    ...(text === before.text ? [] : [before.path]),
    ...(folders.length > 0 ? [someOf(folders)] : []),
  ];
  if (written.length === 0) return `${before.path} already says so.`;
  if (isDryRun) return `Would write ${written.join(' and ')}.`;
  return `Wrote ${written.join(' and ')}. It takes effect once it is ${needsRender ? 'rendered' : 'committed'} and applied.`;
}
