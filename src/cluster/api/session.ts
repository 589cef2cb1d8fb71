import { setMaxListeners } from 'node:events';
import { Client, type Limits } from './transport/client.js';
import { Connection } from './transport/connection.js';
import { Timeout } from './transport/errors.js';
import type { KubeconfigChoice } from './transport/kubeconfig.js';

const DEFAULT_PATIENCE = 30_000;
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
const EXIT_GRACE = 500;

export interface TimeLimit {
  /** In milliseconds, and Infinity for no limit. */
  readonly duration: number;
  /** As the user wrote it. */
  readonly text: string;
}

export interface Session extends KubeconfigChoice {
  /** For all of the work. Without one, each request is retried for half a minute. */
  readonly timeLimit: TimeLimit | undefined;
  readonly warn: Limits['warn'];
}

/** Runs `work` against the chosen cluster, and interrupts it on a signal or when its time is up. */
export async function inSession<T>(
  session: Session,
  work: (client: Client, defaultNamespace: string) => Promise<T>,
): Promise<T> {
  const login = (await import('./transport/login.js')).loadLogin(session);
  const ending = new AbortController();
  setMaxListeners(0, ending.signal);
  const client = new Client(new Connection(login, session.warn), limitsOf(session, ending));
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

export function limitsOf({ timeLimit, warn }: Session, ending?: AbortController): Limits {
  return { signal: deadline(timeLimit, ending), patience: timeLimit ? Infinity : DEFAULT_PATIENCE, warn };
}

/** Aborts `ending` when the time is up. */
export function deadline(limit: TimeLimit | undefined, ending = new AbortController()): AbortSignal {
  if (limit && limit.duration < Infinity) {
    setTimeout(() => ending.abort(new Timeout(limit.text)), limit.duration).unref();
  }
  return ending.signal;
}
