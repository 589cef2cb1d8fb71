import { printable } from '../../base/diagnostics/wording.js';
import { fromHere } from '../../disk/paths.js';
import { unifiedDiff } from '../../manifests/diff.js';
import { judgeAll, requireSound } from '../../repo/judge-all.js';
import type { Command } from '../command.js';
import { type InputFlags, inputCommand, openRepository } from '../flags.js';
import { type Colour, EXIT, paint, print, printDiagnostics } from '../output.js';

const COLOUR_OF_SIGN: Record<string, Colour> = { '+': 'green', '-': 'red', '@': 'cyan' };

export function addDiff(program: Command): void {
  inputCommand(program, 'diff')
    .description('Show what render changes; exit 1 if anything')
    .examples('kpark diff', 'kpark diff apps -s staging.yaml', 'kpark diff -R')
    .action(run);
}

async function run(paths: string[], flags: InputFlags): Promise<void> {
  const judgement = await judgeAll(openRepository(paths, flags), flags.recursive);
  const verdicts = requireSound(judgement);
  printDiagnostics(judgement.diagnostics);
  const diff = verdicts
    .flatMap(({ rendered }) => rendered.outcomes)
    .map((file) => unifiedDiff({ ...file, path: printable(fromHere(file.path)) }))
    .join('');
  print(process.stdout.isTTY ? diff.replace(/([^\n]*?)\r?\n/g, (_, line) => `${forTerminal(line)}\n`) : diff);
  if (diff !== '') process.exitCode = EXIT.difference;
}

function forTerminal(line: string): string {
  const colour = /^(?:--- a|\+\+\+ b|... \/dev)\//.test(line) ? 'bold' : COLOUR_OF_SIGN[line.charAt(0)];
  const text = line.split('\t').map(printable).join('\t');
  return colour ? paint(process.stdout, colour, text) : text;
}
