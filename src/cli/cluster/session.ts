// A command's time on a cluster, from its flags to its end by a signal or the timeout.
import { setMaxListeners } from 'node:events';
import { fail } from '../../base/diagnostics/diagnostic.js';
import { Client, deadline, type Limits } from '../../cluster/api/transport/client.js';
import { Connection } from '../../cluster/api/transport/connection.js';
import { TimeLimit } from '../../cluster/api/transport/errors.js';
import { readDuration } from '../../state/calendar/time.js';
import { printDiagnostics } from '../output.js';
import type { ClusterFlags } from './options.js';

const DEFAULT_WAIT = '5m';
/** Without a time limit, each request is retried for this long. */
const DEFAULT_PATIENCE = 30_000;
/** A timer can't count much further. */
const LONGEST_TIMEOUT = 500 * 3_600_000;
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
const EXIT_GRACE = 500;

/** Runs `work` against the chosen cluster, and interrupts it on a signal or when its time is up. */
export async function withCluster<T>(
  flags: ClusterFlags,
  work: (client: Client, defaultNamespace: string) => Promise<T>,
): Promise<T> {
  const timeLimit = timeLimitOf(flags);
  const login = (await import('../../cluster/api/transport/login.js')).loadLogin(flags);
  const ending = new AbortController();
  setMaxListeners(0, ending.signal);
  const limits = limitsOf(timeLimit, ending);
  const client = new Client(new Connection(login, limits.warn), limits);
  const onSignal = (name: string): void => ending.abort(`interrupted by ${name}`);
  for (const name of SIGNALS) process.once(name, onSignal);

  try {
    return await work(client, login.namespace);
  } finally {
    for (const name of SIGNALS) process.off(name, onSignal);
    ending.abort('ended');
    // A credential plugin that hangs would keep the process alive for good.
    process.stdout.write('', () => setTimeout(() => process.exit(), EXIT_GRACE).unref());
  }
}

export function limitsOf(timeLimit: TimeLimit | undefined, ending?: AbortController): Limits {
  return {
    signal: deadline(timeLimit, ending),
    patience: timeLimit ? Infinity : DEFAULT_PATIENCE,
    warn: (diagnostic) => printDiagnostics([diagnostic]),
  };
}

export function timeLimitOf({ timeout, wait, watch }: ClusterFlags): TimeLimit | undefined {
  const text = timeout ?? (wait ? DEFAULT_WAIT : watch ? '0' : undefined);
  if (text === undefined) return undefined;
  const duration = text === '0' ? 0 : readDuration(text);
  if (duration !== undefined && duration <= LONGEST_TIMEOUT) return new TimeLimit(duration || Infinity, text);
  const hint = 'Give a number and a unit, such as 90s, 5m or 1h30m, or 0 for no limit.';
  return fail('bad-usage', `--timeout "${text}" isn't a duration of up to 500h`, hint);
}
