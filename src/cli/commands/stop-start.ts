import { Option } from 'commander';
import { distinct, fail } from '../../base/diagnostics/diagnostic.js';
import { someOf } from '../../base/diagnostics/wording.js';
import { changesOutput, saveSwitches } from '../../output/io/switch-outputs.js';
import { formatTime, type Instant, parseDuration, parseTime } from '../../state/calendar/time.js';
import { isGlob } from '../../state/rules/glob.js';
import { type AppKindName, WAKES } from '../../state/types.js';
import { type EditedStateFile, editStateFiles } from '../../stop/io/edit-state-files.js';
import type { Choice, Order } from '../../stop/order.js';
import type { Command } from '../command.js';
import { addInputFlags, type InputFlags, kindOption, nowOption, openRepository, repeated } from '../flags.js';
import { printDiagnostics, printLines, setExitCode } from '../output.js';

interface Flags extends InputFlags, Omit<Order, 'state' | 'now'> {
  readonly selector?: string;
  readonly all?: boolean;
  readonly kind?: readonly AppKindName[];
  readonly for?: number;
  readonly now?: Instant;
  readonly path?: string[];
  readonly dryRun?: boolean;
}

export function addStopAndStart(program: Command): void {
  addCommand(program, 'stop', 'stopped').examples(
    'kpark stop checkout --reason "Idle until the launch"',
    'kpark stop shop/checkout --domain-mappings drop --path apps',
    'kpark stop -l env=preview --dry-run',
    'kpark stop pr-812 --until 2027-01-04T21:00:00Z',
  );
  addCommand(program, 'start', 'running').examples(
    'kpark start checkout',
    'kpark start pr-812 --for 2h',
    'kpark start --all --path apps/staging',
  );
}

function addCommand(program: Command, verb: string, state: Order['state']): Command {
  const command = addInputFlags(program.command(verb))
    .description(`Mark apps as ${state}, in their state files and in the rendered output`)
    .option('--path <path>', 'where to look for the apps; repeatable (default: .)', repeated)
    .option('--dry-run', 'say what would change, and write nothing');
  return addOrderFlags(command, state).action((names: string[], flags: Flags) => run(names, state, flags));
}

/** The names and flags that say what is wanted, and of which apps. `-n` is left to the flags of the manifests. */
export function addOrderFlags(command: Command, state: Order['state']): Command {
  const choice = (flags: string, help: string, choices: readonly string[]): Option =>
    new Option(flags, help).choices(choices);
  command
    .argument('[name...]', 'apps, as NAME or NAMESPACE/NAME; a glob in quotes writes one rule')
    .option('-l, --selector <selector>', 'the apps with these labels, as one rule')
    .addOption(
      new Option('--all', 'every Knative Service, or every app of --kind, as one rule').conflicts('selector'),
    )
    .addOption(kindOption())
    .option('--reason <text>', 'why');
  if (state === 'stopped') {
    command
      .addOption(choice('--wake <choice>', 'which requests wake the stopped app', [...WAKES]))
      .option('--warm <pods>', 'with --wake anyone, keep this many warm pods', parseWarm)
      .addOption(
        choice('--events <choice>', "what a stop does with the app's event senders", ['keep', 'pause']),
      )
      .addOption(
        choice('--domain-mappings <choice>', 'what a stop does with DomainMappings', ['drop', 'keep']),
      );
  } else command.option('--force', 'with a time, start a named app though it is held');
  return command
    .option('--from <time>', 'not before this time; takes a tick', (text) => parseTime(text))
    .addOption(
      new Option('--for <duration>', 'only for this long, such as 2h; takes a tick')
        .argParser(parseDuration)
        .conflicts('until'),
    )
    .option('--until <time>', 'only until this time; takes a tick', (text) => parseTime(text))
    .addOption(nowOption());
}

function parseWarm(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  return fail('bad-usage', `--warm "${text}" isn't a count`, 'Give a whole number of pods, such as 1.');
}

async function run(names: string[], state: Order['state'], flags: Flags): Promise<void> {
  const [order, choice] = [readOrder(state, flags), readChoice(names, flags)];
  const repository = openRepository(flags.path ?? [], flags, { namespaceChooses: true }).withGlobbedFolders();
  const { files, warnings } = await editStateFiles(repository, choice, order);
  if (!flags.dryRun) await saveSwitches(files);

  const ofSwitches = files.flatMap(({ diagnostics }) => diagnostics);
  printDiagnostics(distinct([...warnings, ...ofSwitches]));
  printLines(files.flatMap((file) => [...file.lines, closingLine(file, flags.dryRun)]));
  setExitCode(ofSwitches);
}

export function readOrder(state: Order['state'], flags: Flags): Order {
  const { now = Date.now() } = flags;
  // The state file holds whole seconds.
  const whole = (time: Instant | undefined): Instant | undefined => time && parseTime(formatTime(time));
  const from = whole(flags.from);
  const until = whole(flags.for === undefined ? flags.until : (from ?? now) + flags.for);
  for (const time of [from, until]) {
    if (time !== undefined && time <= now)
      fail('bad-time', `${formatTime(time)} has passed`, 'Give a later time.');
  }
  if (from !== undefined && until !== undefined && until <= from) {
    fail('bad-time', 'it would end before it begins', 'Put --until after --from.');
  }
  return { ...flags, state, now, from, until, reason: flags.reason?.trim() || undefined };
}

export function readChoice(names: readonly string[], flags: Flags): Choice {
  const { selector, all, kind: kinds } = flags;
  if (names.length === 0 && selector === undefined && !all) {
    fail('bad-usage', 'no app is named', 'Give a NAME, a glob in quotes, -l SELECTOR or --all.');
  }
  if (all && names.length > 0)
    fail('bad-usage', "--all can't be used with names", 'Leave out one or the other.');
  // An unset variable in a script must not choose every app.
  if (selector?.trim() === '') fail('bad-selector', 'the selector is empty', 'For every app, use --all.');
  if (selector !== undefined && !names.every(isGlob)) {
    fail('bad-usage', "-l narrows a glob, but can't be used with a name", 'Leave out one or the other.');
  }
  const namespace = flags.namespace || undefined;
  return { names: all ? ['*'] : names, selector, kinds, namespace, arePathsNamed: flags.path !== undefined };
}

function closingLine({ edit, outputs, needsRender }: EditedStateFile, isDryRun = false): string {
  const { before, text } = edit;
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
