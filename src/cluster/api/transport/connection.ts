import { addAbortListener } from 'node:events';
import type { RequestOptions } from 'node:https';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { type Diagnostic, Failure, warning } from '../../../base/diagnostics/diagnostic.js';
import { parseJson } from '../../../base/json.js';
import { type Data, type DataMap, isMap } from '../../../base/values.js';
import { credentialFailure, HTTP, httpFailure, networkFailure } from './errors.js';
import { type HttpResponse, sendHttp } from './http.js';
import type { Login } from './login.js';
import type { Route } from './route.js';

/** Tokens rotate, but asking on every request would run a credential plugin each time. */
const CREDENTIALS_LIFETIME = 60_000;
const LONGEST_SILENCE = 30_000;
const WATCH_SECONDS = 120;
const SLOW_CREDENTIALS = 5_000;
const WAITING_FOR_PLUGIN = warning(
  'slow-credentials',
  "still waiting for the kubeconfig's credential plugin, whose prompts kpark can't show",
  'If it wants you to log in, run any kubectl command first.',
);

export interface ApiRequest {
  readonly method?: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | undefined>>;
  readonly body?: Data;
}

/**
 * Tries each request once, and throws a RequestFailure if it fails. The Kubernetes library only provides
 * credentials, since its own requests and watches hide `Retry-After` and swallow broken events.
 */
export class Connection {
  readonly server: URL;
  private route: Route;
  private credentials: { options: Promise<RequestOptions>; expires: number } | undefined;
  private hasAnswered = false;

  constructor(
    private login: Login,
    private readonly warn: (diagnostic: Diagnostic) => void,
  ) {
    this.server = login.server;
    this.route = login.route();
  }

  async send(request: ApiRequest, signal: AbortSignal): Promise<DataMap> {
    try {
      return parseObject(await text(await this.open(request, signal, LONGEST_SILENCE)));
    } catch (thrown) {
      throw this.explain(thrown, signal);
    }
  }

  /** The events of one watch, until the server ends it. */
  async *watch({ path, query }: ApiRequest, signal: AbortSignal): AsyncGenerator<DataMap> {
    const watching = { ...query, watch: 1, allowWatchBookmarks: 1, timeoutSeconds: WATCH_SECONDS };
    try {
      const body = await this.open({ path, query: watching }, signal, WATCH_SECONDS * 1000 + LONGEST_SILENCE);
      let unfinished = '';
      for await (const chunk of body.setEncoding('utf8')) {
        const lines = `${unfinished}${chunk}`.split('\n');
        unfinished = lines.pop() ?? '';
        yield* lines.filter(Boolean).map(parseObject);
      }
    } catch (thrown) {
      throw this.explain(thrown, signal);
    }
  }

  private async open(request: ApiRequest, signal: AbortSignal, silence: number): Promise<Readable> {
    let response = await this.exchange(request, signal, silence);
    if (response.status === HTTP.unauthorized) {
      response.body.resume();
      // The token may have been rotated or revoked since it was read.
      this.login = this.login.again();
      this.credentials = undefined;
      response = await this.exchange(request, signal, silence);
    }
    const { status, headers, body } = response;
    if (status < 300) return body;
    const said = await text(body).then(parseJson, () => null);
    throw httpFailure(request.method ?? 'GET', request.path, status, said, headers['retry-after']);
  }

  private async exchange(request: ApiRequest, signal: AbortSignal, timeout: number): Promise<HttpResponse> {
    const { method = 'GET', path, query = {}, body } = request;
    const url = new URL(this.server.href.replace(/\/$/, '') + path);
    for (const [key, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(key, String(value));
    }
    const credentials = await unlessAborted(this.authorize(), signal);
    // With a string, Node.js would encode the headers along with it, a second time.
    const payload = Buffer.from(body === undefined ? '' : JSON.stringify(body));
    const headers = {
      ...credentials.headers,
      ...this.login.headers,
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      'content-length': payload.length,
    };
    const options = { ...credentials, ...this.route.options, method, headers, signal, timeout };
    const response = await sendHttp(url, options, payload);
    this.hasAnswered = true;
    return response;
  }

  private authorize(): Promise<RequestOptions> {
    if (!this.credentials || this.credentials.expires < Date.now()) {
      this.credentials = { options: this.readCredentials(), expires: Date.now() + CREDENTIALS_LIFETIME };
    }
    return this.credentials.options.catch((thrown: unknown) => {
      this.credentials = undefined;
      throw credentialFailure(thrown, this.hasAnswered);
    });
  }

  private async readCredentials(): Promise<RequestOptions> {
    // Certificate authorities rotate too.
    this.route = this.login.route();
    const slow = setTimeout(this.warn, SLOW_CREDENTIALS, WAITING_FOR_PLUGIN).unref();
    return this.login.credentials().finally(() => clearTimeout(slow));
  }

  private explain(thrown: unknown, signal: AbortSignal): Failure {
    if (thrown instanceof Failure) return thrown;
    const cause = signal.aborted ? new Error('no answer came in time') : thrown;
    return networkFailure(this.route, cause, this.hasAnswered);
  }
}

function parseObject(json: string): DataMap {
  const data = parseJson(json);
  if (isMap(data)) return data;
  throw new Error("the answer isn't from a Kubernetes API, or was cut short");
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}
