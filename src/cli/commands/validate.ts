import type { Command } from 'commander';
import { asValue, isError } from '../../base/diagnostics/diagnostic.js';
import { count } from '../../base/diagnostics/wording.js';
import { validateAll } from '../../repo/validate.js';
import {
  addInputFlags,
  type InputFlags,
  openRepository,
  PATHS_HELP,
  recursiveOption,
} from '../input-flags.js';
import {
  EXIT,
  examples,
  type Format,
  formatOption,
  print,
  printDiagnostics,
  printReport,
} from '../output.js';

interface Flags extends InputFlags {
  readonly output: Format;
  readonly strict?: boolean;
}

export function addValidate(program: Command): void {
  addInputFlags(program.command('validate'))
    .description('Check the state file and the manifests for what would defeat a stop')
    .argument('[path...]', PATHS_HELP)
    .addOption(recursiveOption())
    .option('--strict', 'exit 1 on warnings')
    .addOption(formatOption())
    .addHelpText(
      'after',
      examples('kpark validate', 'kpark validate apps --strict -o json', 'kpark validate -R'),
    )
    .action(run);
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const examine = async () => validateAll(openRepository(paths, flags), flags.recursive);
  const diagnostics = await examine().catch((thrown: unknown) => asValue(thrown).diagnostics);
  const errors = diagnostics.filter(isError).length;
  const warnings = diagnostics.length - errors;
  if (flags.output === 'table') {
    printDiagnostics(diagnostics);
    if (errors === 0) print(warnings === 0 ? 'Valid.\n' : `Valid, with ${count(warnings, 'warning')}.\n`);
  } else {
    printReport(flags.output, { diagnostics }, () => []);
  }
  if (errors > 0) process.exitCode = EXIT.failed;
  else if (warnings > 0 && flags.strict) process.exitCode = EXIT.difference;
}
