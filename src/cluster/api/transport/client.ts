import { setTimeout as sleep } from 'node:timers/promises';
import { asWarning, type Diagnostic } from '../../../base/diagnostics/diagnostic.js';
import type { DataMap } from '../../../base/values.js';
import type { ApiRequest, Connection } from './connection.js';
import { HTTP, Interrupted, onStatus, RequestFailure, type TimeLimit } from './errors.js';

const FIRST_BACKOFF = 100;
const LONGEST_BACKOFF = 5_000;
const LONGEST_RETRY_AFTER = 300_000;
/** Failures that last this long are worth a warning. */
const QUIET_PERIOD = 3_000;

export interface Limits {
  /** Ends all work. As text, its reason is a phrase, such as "timed out after 30s". */
  readonly signal: AbortSignal;
  /** For how many milliseconds one request is tried again. */
  readonly patience: number;
  readonly warn: (diagnostic: Diagnostic) => void;
}

/** Aborts `ending` when the time is up. */
export function deadline(limit: TimeLimit | undefined, ending = new AbortController()): AbortSignal {
  if (limit && limit.duration < Infinity) setTimeout(() => ending.abort(limit), limit.duration).unref();
  return ending.signal;
}

/** A connection that outlasts throttling, server errors and dropped sockets. */
export class Client {
  private lastWarning = 0;

  constructor(
    readonly connection: Connection,
    readonly limits: Limits,
  ) {}

  /** Tries the request once. */
  send(request: ApiRequest): Promise<DataMap> {
    return this.connection.send(request, this.limits.signal);
  }

  /** Only for requests that are safe to repeat. */
  read(request: ApiRequest, patience?: number): Promise<DataMap> {
    return this.retry(() => this.send(request), patience);
  }

  /** Undefined where the server has no such object or API. */
  readIfPresent(path: string): Promise<DataMap | undefined> {
    return this.read({ path }).catch(onStatus([HTTP.notFound], () => undefined));
  }

  async retry<T>(work: () => Promise<T>, patience = this.limits.patience): Promise<T> {
    const { signal } = this.limits;
    const start = Date.now();
    let last: RequestFailure | undefined;
    for (let backoff = FIRST_BACKOFF; ; backoff = Math.min(backoff * 2, LONGEST_BACKOFF)) {
      if (signal.aborted) throw this.interruption(last);
      try {
        return await work();
      } catch (thrown) {
        if (signal.aborted) throw this.interruption(last);
        if (!(thrown instanceof RequestFailure && thrown.facts.transient)) throw thrown;
        last = thrown;
      }
      const asked = Math.min(last.facts.retryAfter ?? 0, LONGEST_RETRY_AFTER);
      const delay = Math.max(asked, backoff * (0.5 + Math.random() / 2));
      if (Date.now() + delay - start > patience) throw last;
      if (Date.now() - start > QUIET_PERIOD) this.warnOfRetry(last);
      await this.pause(delay);
    }
  }

  /** Ends early at the signal, which by default is the work's interruption. */
  async pause(milliseconds: number, signal = this.limits.signal): Promise<void> {
    await sleep(milliseconds, undefined, { signal }).catch(() => {});
  }

  /** What to throw once the signal has ended the work. */
  interruption(last?: RequestFailure): Interrupted {
    return new Interrupted(String(this.limits.signal.reason), this.connection.server, last);
  }

  private warnOfRetry({ diagnostics }: RequestFailure): void {
    if (Date.now() - this.lastWarning < 10 * QUIET_PERIOD) return;
    this.lastWarning = Date.now();
    for (const diagnostic of diagnostics) {
      this.limits.warn(asWarning(diagnostic, `${diagnostic.message}; retrying`));
    }
  }
}
