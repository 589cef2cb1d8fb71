import { saveStateFiles } from '../../disk/write/state-files.js';
import type { Readied } from '../../repo/init.js';
import { AUTOSCALER_LINE } from '../../stop/obey.js';
import type { Command } from '../command.js';
import { excludeOption, type InputFlags, openRepository } from '../flags.js';
import { printDiagnostics, printLines } from '../output.js';

interface Flags extends InputFlags {
  readonly dryRun?: boolean;
}

export function addInit(program: Command): void {
  program
    .command('init')
    .description('Give each target a state file, and say how to send it through kpark')
    .argument('[path...]', 'the folders whose targets are to be deployed through kpark (default: .)')
    .addOption(excludeOption())
    .option('--dry-run', 'say what would change, and write nothing')
    .examples('kpark init --dry-run', 'kpark init apps/shop')
    .action(run);
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const { readyRepository } = await import('../../repo/init.js');
  const { edits, warnings, advice } = await readyRepository(openRepository(paths, flags), paths.length > 0);
  if (!flags.dryRun) await saveStateFiles(edits);
  printDiagnostics(warnings);
  const lines = edits.map((edit) => describe(edit, flags.dryRun));
  if (edits.some(({ before }) => before.text === '')) lines.push(AUTOSCALER_LINE);
  if (lines.length === 0) lines.push('There is nothing to add.');
  printLines([...lines, ...advice]);
}

function describe({ before, listed }: Readied, isDryRun = false): string {
  if (before.text === '') return `${isDryRun ? 'Would write' : 'Wrote'} ${before.path}.`;
  return `${isDryRun ? 'Would list' : 'Listed'} in spec.targets of ${before.path}: ${listed.join(', ') || 'none'}`;
}
