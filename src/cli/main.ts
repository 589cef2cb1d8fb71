import { CommanderError } from 'commander';
import { error, Failure } from '../base/diagnostics/diagnostic.js';
import { addClusterCommands } from './cluster/commands.js';
import { Command } from './command.js';
import { addCompletion } from './commands/completion.js';
import { addDiff } from './commands/diff.js';
import { addHostCommands } from './commands/hosts.js';
import { addInit } from './commands/init.js';
import { addList } from './commands/list.js';
import { addPlan } from './commands/plan.js';
import { addRender } from './commands/render.js';
import { addStopAndStart } from './commands/stop-start.js';
import { addTick } from './commands/tick.js';
import { addValidate } from './commands/validate.js';
import { EXIT, printDiagnostics } from './output.js';

declare const KPARK_VERSION: string;

function createProgram(): Command {
  const program = new Command('kpark')
    .description('Stop and start Knative Services from Git.')
    .version(KPARK_VERSION)
    .showHelpAfterError('(add --help for usage)')
    .exitOverride();
  addInit(program);
  addRender(program);
  addDiff(program);
  addStopAndStart(program);
  addList(program);
  addValidate(program);
  addPlan(program);
  addTick(program);
  addClusterCommands(program);
  addCompletion(program);
  addHostCommands(program);
  return program;
}

function report(thrown: unknown): void {
  const isCommanders = thrown instanceof CommanderError;
  process.exitCode = isCommanders && thrown.exitCode === 0 ? EXIT.done : EXIT.failed;
  if (isCommanders) return;
  const cause = thrown instanceof Error ? thrown.message : String(thrown);
  printDiagnostics(
    thrown instanceof Failure
      ? thrown.diagnostics
      : [error('internal-error', cause, 'This is a bug in kpark. Please report it, with the command.')],
  );
}

// A reader that has seen enough, such as `head`, closes the pipe. Any other lost output must fail the run.
process.stdout.on('error', ({ code }: NodeJS.ErrnoException) => {
  if (code === 'EPIPE') process.exit();
  printDiagnostics([error('cannot-write', `can't write to stdout: ${code}`, 'Check where it leads.')]);
  process.exit(EXIT.failed);
});
process.stderr.on('error', () => {});

// Node.js ends with success once nothing is pending, even if the command is still waiting.
const unfinished = (): void => report(new Error('the command ended before its work did'));
process.once('beforeExit', unfinished);
void createProgram()
  .parseAsync()
  .catch(report)
  .finally(() => process.off('beforeExit', unfinished));
