// The commands that a host runs. Every command pays for this file's imports, so each action loads its own.
import { fail } from '../../base/diagnostics/diagnostic.js';
import { readTextFile, STDIN } from '../../disk/read/text-file.js';
import type { Command } from '../command.js';
import { namespaceOption } from '../flags.js';
import { EXIT, print, printDiagnostics, setExitCode } from '../output.js';

export function addHostCommands(program: Command): void {
  program
    .command('fn')
    .description('Run as a KRM function, with the state file as its functionConfig')
    .addOption(namespaceOption())
    .examples('kustomize build --enable-alpha-plugins --enable-exec .', 'kpark fn < resource-list.yaml')
    .action(fn);

  const argocd = program
    .command('argocd')
    .description("The Argo CD plugin's entry points, run in an Application's folder")
    .examples(
      'kpark argocd discover',
      'ARGOCD_APP_NAMESPACE=shop kpark argocd generate',
      `ARGOCD_APP_PARAMETERS='[{"name": "stop", "array": ["checkout"]}]' kpark argocd generate`,
    );
  argocd
    .command('discover')
    .description('Print a line if the Application has a state file, and nothing otherwise')
    .action(discover);
  argocd.command('generate').description("Print the Application's rendered manifests").action(generate);

  // It is hidden, since only .pre-commit-hooks.yaml calls it. Its arguments are those of `render`.
  program
    .command('pre-commit', { hidden: true })
    .argument('[args...]')
    .allowUnknownOption()
    .action((args: string[]) => preCommit(program, args));
}

async function fn({ namespace }: { namespace?: string }): Promise<void> {
  const { runFunction } = await import('../../hosts/krm/function.js');
  const { isatty } = await import('node:tty');
  if (isatty(0)) {
    fail('bad-usage', '"kpark fn" reads a ResourceList from stdin', 'See "kpark fn --help".');
  }
  const { resourceList, diagnostics } = runFunction(readTextFile(STDIN), namespace);
  printDiagnostics(diagnostics);
  print(resourceList);
  setExitCode(diagnostics);
}

async function discover(): Promise<void> {
  const { isOurApplication } = await import('../../hosts/argocd/discover.js');
  if (isOurApplication(process.env)) print('kpark\n');
}

async function generate(): Promise<void> {
  const { generateManifests } = await import('../../hosts/argocd/generate.js');
  const { manifests, diagnostics } = await generateManifests(process.env);
  printDiagnostics(diagnostics);
  print(manifests);
}

async function preCommit(program: Command, args: readonly string[]): Promise<void> {
  await program.parseAsync(['render', '--exit-code', ...args], { from: 'user' });
  const outDir = program.commands.find((command) => command.name() === 'render')?.getOptionValue('outDir');
  if (process.exitCode || typeof outDir !== 'string') return;

  const { findUntrackedOutput } = await import('../../hosts/pre-commit.js');
  const untracked = await findUntrackedOutput(outDir);
  printDiagnostics(untracked);
  if (untracked.length > 0) process.exitCode = EXIT.difference;
}
