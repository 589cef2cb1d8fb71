import { type Diagnostic, error, Failure } from '../../../base/diagnostics/diagnostic.js';
import { SERVING_GROUP } from '../../../base/knative/names.js';
import { type Data, textAt } from '../../../base/values.js';
import type { Route } from './route.js';

export const HTTP = {
  unauthorized: 401,
  forbidden: 403,
  notFound: 404,
  conflict: 409,
  gone: 410,
  tooManyRequests: 429,
  serverError: 500,
  gatewayTimeout: 504,
} as const;

/** A request that failed. `status` is undefined if no whole answer came. */
export class RequestFailure extends Failure {
  constructor(
    diagnostic: Diagnostic,
    readonly facts: {
      readonly status?: number;
      readonly transient: boolean;
      readonly retryAfter?: number;
      /** The server's own words. */
      readonly detail?: string | undefined;
    },
  ) {
    super([diagnostic]);
  }
}

/** A limit on time, such as `--timeout`. It is also the reason of the signal that it aborts. */
export class TimeLimit {
  /** `duration` is in milliseconds, and Infinity for no limit. `text` is how the user wrote it. */
  constructor(
    readonly duration: number,
    private readonly text: string,
  ) {}

  toString(): string {
    return `timed out after ${this.text}`;
  }
}

/** The command's time ran out, or it was told to end. */
export class Interrupted extends Failure {
  /** `retried` is the failure that was being retried at the time. */
  constructor(
    reason: string,
    server: URL,
    readonly retried?: RequestFailure,
  ) {
    const cause = retried?.message ?? `kpark was still at work on ${server.origin}`;
    super([error('timeout', `${reason}: ${cause}`, 'Run it again, with a longer --timeout if need be.')]);
  }
}

export function hasStatus(thrown: unknown, ...statuses: readonly number[]): thrown is RequestFailure {
  return thrown instanceof RequestFailure && statuses.includes(thrown.facts.status ?? 0);
}

/** For `catch`: handles an answer with one of these statuses, and throws anything else again. */
export function onStatus<T>(statuses: readonly number[], handle: (failure: RequestFailure) => T) {
  return (thrown: unknown): T => {
    if (hasStatus(thrown, ...statuses)) return handle(thrown);
    throw thrown;
  };
}

/** Explains an answer that isn't a success. `body` is the API's Status object, if it sent one. */
export function httpFailure(
  verb: string,
  path: string,
  status: number,
  body: Data | undefined,
  secondsOrDate = '',
): RequestFailure {
  const transient = status === HTTP.tooManyRequests || status >= HTTP.serverError;
  const detail = textAt(body, ['message']);
  const retryAfter = Number(secondsOrDate) * 1000 || Date.parse(secondsOrDate) - Date.now() || 0;
  return new RequestFailure(explain(verb, path, status, detail), { status, transient, retryAfter, detail });
}

function explain(verb: string, path: string, status: number, detail: string | undefined): Diagnostic {
  if (status === HTTP.unauthorized) {
    const hint = 'Log in again, or run kubectl once to refresh the token. Or choose another --context.';
    return error('bad-credentials', 'the cluster rejected these credentials', hint);
  }
  if (status === HTTP.forbidden) {
    const hint = 'Run "kpark doctor" with the same flags to see which permissions are lacking.';
    return error('forbidden', detail ?? `${verb} ${path} is forbidden`, hint);
  }
  if (status === HTTP.notFound && path.includes(SERVING_GROUP)) {
    const hint = 'Install Knative Serving, or choose another --context.';
    return error('knative-missing', `this cluster doesn't serve ${SERVING_GROUP}`, hint);
  }
  const message = `${verb} ${path} got HTTP ${status}${detail ? `: ${detail}` : ''}`;
  return error('request-failed', message, "Try again, and check the API server's health if it goes on.");
}

const DROPPED = /^(ECONNRESET|EPIPE|Z_BUF_ERROR|ERR_STREAM_PREMATURE_CLOSE)$/;

/** For a request that got no whole answer. It is retried only if the server has answered before, or hung up. */
export function networkFailure(route: Route, thrown: unknown, hasAnswered: boolean): RequestFailure {
  const { code = '', message } = thrown as NodeJS.ErrnoException;
  const hint =
    route.hintFor(code) ?? "Check the network, and the context's server and certificate authority.";
  const diagnostic = error('cluster-unreachable', `can't reach ${route.title}: ${message || code}`, hint);
  return new RequestFailure(diagnostic, { transient: hasAnswered || DROPPED.test(code) });
}

export function credentialFailure(thrown: unknown, hasAnswered: boolean): RequestFailure {
  // A parser's message would quote the credential.
  const garbled = thrown instanceof SyntaxError || thrown instanceof TypeError;
  const cause = garbled ? "they aren't in the expected form" : (thrown as Error).message.trim();
  const message = `can't get credentials: ${cause.split('\n').at(-1) || 'the credential plugin failed'}`;
  const diagnostic = error('bad-credentials', message, 'Check that kubectl works with this context.');
  return new RequestFailure(diagnostic, { transient: hasAnswered });
}
