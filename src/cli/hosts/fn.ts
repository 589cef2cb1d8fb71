import type { Command } from 'commander';
import { fail, isError } from '../../base/diagnostics/diagnostic.js';
import { readTextFile, STDIN } from '../../disk/read/text-file.js';
import { namespaceOption } from '../input-flags.js';
import { EXIT, examples, print, printDiagnostics } from '../output.js';

export function addFnCommand(program: Command): void {
  program
    .command('fn')
    .description('Run as a KRM function, with the state file as its functionConfig')
    .addOption(namespaceOption())
    .addHelpText(
      'after',
      examples('kustomize build --enable-alpha-plugins --enable-exec .', 'kpark fn < resource-list.yaml'),
    )
    .action(run);
}

async function run({ namespace }: { namespace?: string }): Promise<void> {
  const { runFunction } = await import('../../hosts/krm/function.js');
  const { isatty } = await import('node:tty');
  if (isatty(0)) {
    fail('bad-usage', '"kpark fn" reads a ResourceList from stdin', 'See "kpark fn --help".');
  }
  const { resourceList, diagnostics } = runFunction(readTextFile(STDIN), namespace);
  printDiagnostics(diagnostics);
  print(resourceList);
  if (diagnostics.some(isError)) process.exitCode = EXIT.failed;
}
