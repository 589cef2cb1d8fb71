// The arguments and flags with which `stop` and `start` say what is wanted, and of which apps.

import { type Command, Option } from 'commander';
import { fail } from '../../base/diagnostics/diagnostic.js';
import { formatTime, type Instant, parseDuration, parseTime } from '../../state/calendar/time.js';
import { isGlob } from '../../state/rules/glob.js';
import type { AppKindName } from '../../state/types.js';
import { WAKES } from '../../state/types.js';
import type { Choice, Order } from '../../stop/order.js';
import { kindOption } from '../choice-options.js';
import { nowOption } from '../now-option.js';

export interface OrderFlags extends Omit<Order, 'state' | 'now'> {
  readonly selector?: string;
  readonly all?: boolean;
  readonly kind?: readonly AppKindName[];
  readonly namespace?: string;
  readonly for?: number;
  readonly now?: Instant;
}

/** Adds the names too. `-n` is left to the flags of the manifests. */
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

export function readOrder(state: Order['state'], flags: OrderFlags): Order {
  const { now = Date.now(), reason, force, domainMappings, wake, warm, events } = flags;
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
  return {
    state,
    now,
    from,
    until,
    reason: reason?.trim() || undefined,
    force,
    domainMappings,
    wake,
    warm,
    events,
  };
}

export function readChoice(names: readonly string[], flags: OrderFlags): Choice {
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
  return { names: all ? ['*'] : names, selector, kinds, namespace: flags.namespace || undefined };
}
