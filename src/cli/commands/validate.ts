import { asValue, isError } from '../../base/diagnostics/diagnostic.js';
import { count } from '../../base/diagnostics/wording.js';
import { validateAll } from '../../repo/validate.js';
import type { Command } from '../command.js';
import { type InputFlags, inputCommand, openRepository } from '../flags.js';
import { type Format, formatOption, print, printDiagnostics, printReport, setExitCode } from '../output.js';

interface Flags extends InputFlags {
  readonly output: Format;
  readonly strict?: boolean;
}

export function addValidate(program: Command): void {
  inputCommand(program, 'validate')
    .description('Check the state file and the manifests for what would defeat a stop')
    .option('--strict', 'exit 1 on warnings')
    .addOption(formatOption())
    .examples('kpark validate', 'kpark validate apps --strict -o json', 'kpark validate -R')
    .action(run);
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const examine = async () => validateAll(openRepository(paths, flags), flags.recursive);
  const diagnostics = await examine().catch((thrown: unknown) => asValue(thrown).diagnostics);
  if (flags.output === 'table') {
    printDiagnostics(diagnostics);
    const warnings = diagnostics.length > 0 ? `, with ${count(diagnostics.length, 'warning')}` : '';
    if (!diagnostics.some(isError)) print(`Valid${warnings}.\n`);
  } else {
    printReport(flags.output, { diagnostics }, () => []);
  }
  setExitCode(diagnostics, flags.strict && diagnostics.length > 0);
}
