import { distinct } from '../../base/diagnostics/diagnostic.js';
import type { PlannedChange } from '../../plan/compare.js';
import type { Command } from '../command.js';
import { excludeOption, type InputFlags, namespaceOption, openRepository } from '../flags.js';
import { type Format, formatOption, print, printDiagnostics, printReport, setExitCode } from '../output.js';
import type { Rows } from '../table.js';

interface Flags extends InputFlags {
  readonly base: string;
  readonly output: Format | 'markdown';
  readonly exitCode?: boolean;
}

export function addPlan(program: Command): void {
  program
    .command('plan')
    .description('Show which apps stop, start, appear, go or change since a Git revision')
    .argument('[path...]', 'the folders whose targets are compared (default: .)')
    .requiredOption(
      '--base <revision>',
      'what to compare the work tree with; with ... after it, where this branch left it',
    )
    .addOption(namespaceOption())
    .addOption(excludeOption())
    .addOption(formatOption('markdown'))
    .option('--exit-code', 'exit 1 if an app changes')
    .examples('kpark plan --base HEAD', 'kpark plan --base origin/main... apps -o markdown')
    .action(run);
}

async function run(given: string[], flags: Flags): Promise<void> {
  const { compareVersions } = await import('../../plan/io/compare-versions.js');
  const { toMarkdown } = await import('../../plan/markdown.js');
  const { base, output } = flags;
  const { paths, options } = openRepository(given, flags);
  const { changes, skipped, diagnostics } = await compareVersions(base, paths, options);

  printDiagnostics(distinct(diagnostics));
  const report = changes.map((change) => ({ ...change, notes: change.notes.map(({ text }) => text) }));
  if (output === 'markdown') print(toMarkdown(changes, skipped));
  else if (output === 'table' && changes.length === 0)
    print(`No app changes${skipped.length > 0 ? ' in the other targets' : ''}.\n`);
  else printReport(output, { changes: report }, () => table(changes));

  setExitCode(diagnostics, flags.exitCode && changes.length > 0);
}

/** An app's further notes take a row each. */
function table(changes: readonly PlannedChange[]): Rows {
  const rows = changes.flatMap(({ target, kind, namespace, name, from, to, notes: [first, ...further] }) => {
    const cells = [target, kind, namespace, name, from, to].map((cell) => cell ?? '-');
    return [[...cells, first?.text ?? '-'], ...further.map(({ text }) => [...cells.map(() => ''), text])];
  });
  return [['TARGET', 'KIND', 'NAMESPACE', 'NAME', 'FROM', 'TO', 'NOTES'], ...rows];
}
