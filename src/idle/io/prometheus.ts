// Asks Prometheus, by its URL or through the API server.
// No message quotes the address or a header, since they can hold credentials.

import { unescape as decode } from 'node:querystring';
import { text } from 'node:stream/consumers';
import { Failure, fail } from '../../base/diagnostics/diagnostic.js';
import { parseJson } from '../../base/json.js';
import { type Data, type DataMap, isList, listAt, mapAt, textAt, valueAt } from '../../base/values.js';
import { type Client, deadline, type Limits } from '../../cluster/api/transport/client.js';
import { HTTP, RequestFailure, TimeLimit } from '../../cluster/api/transport/errors.js';
import { sendHttp } from '../../cluster/api/transport/http.js';
import { routeTo } from '../../cluster/api/transport/route.js';

export interface Prometheus {
  /** For messages. It holds no credential. */
  readonly name: string;
  readonly queryRange: (query: Readonly<Record<string, string>>, signal: AbortSignal) => Promise<Series[]>;
}

export interface Series {
  readonly labels: DataMap;
  /** Seconds since 1970, and the value as text. */
  readonly points: readonly (readonly [number, string])[];
}

interface UrlAddress {
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
}

interface ServiceAddress {
  readonly namespace: string;
  readonly service: string;
  readonly port: string;
}

const QUERY_RANGE = '/api/v1/query_range';
const SERVICE = /^([a-z0-9-]+)\/([a-z0-9-]+):([a-z0-9-]+)$/;
const HEADER = /^([\w!#$%&'*+.^`|~-]+):([\t\x20-\x7e]*)$/;
const SHORTEST_SECRET = 4;

export function readAddress(where: string, headers: readonly string[]): UrlAddress | ServiceAddress {
  if (/^https?:\/\//i.test(where) && URL.canParse(where)) {
    return { url: new URL(where), headers: Object.fromEntries(headers.map(readHeader)) };
  }
  const [, namespace, service, port] = SERVICE.exec(where) ?? [];
  if (!namespace || !service || !port) {
    const fix = 'Write it like https://prometheus.example.com or monitoring/prometheus-operated:9090.';
    fail('bad-usage', '--prometheus is neither a URL nor NAMESPACE/SERVICE:PORT', fix);
  }
  if (headers.length > 0) {
    const fix = 'Give a URL, such as one that "kubectl port-forward" opens, or leave out the header.';
    fail('bad-usage', "--prometheus-header isn't sent through the API server", fix);
  }
  return { namespace, service, port };
}

function readHeader(header: string, index: number): [string, string] {
  const [, name, value] = HEADER.exec(header.trim()) ?? [];
  if (name && value?.trim()) return [name.toLowerCase(), value.trim()];
  const fix = 'Write it like "Authorization: Bearer TOKEN", on one line and in ASCII.';
  return fail('bad-usage', `--prometheus-header number ${index + 1} isn't a name, a colon and a value`, fix);
}

export function connectByUrl({ url, headers }: UrlAddress, limits: Limits): Prometheus {
  const name = `Prometheus at ${url.origin}`;
  const route = routeTo(url);
  const options = { ...route.options, headers: { ...headers, 'accept-encoding': 'gzip' } };
  const redact = (said: string): string =>
    secretsOf({ url, headers }).reduce((rest, secret) => rest.replaceAll(secret, '***'), said);

  return {
    name,
    async queryRange(query, signal) {
      const target = new URL(url);
      target.pathname = url.pathname.replace(/\/+$/, '') + QUERY_RANGE;
      for (const [key, value] of Object.entries(query)) target.searchParams.set(key, value);
      const patience = deadline(new TimeLimit(limits.patience, `${limits.patience / 1000}s`));
      const ending = AbortSignal.any([limits.signal, patience]);
      try {
        const response = await sendHttp(target, { ...options, signal: AbortSignal.any([ending, signal]) });
        const answer = readAnswer(name, response.status, parseJson(await text(response.body)) ?? null);
        return seriesIn(answer, name, redact);
      } catch (thrown) {
        if (thrown instanceof Failure) throw thrown;
        if (ending.aborted) {
          const fix = 'Check the URL. If Prometheus is only slow, give a longer --timeout.';
          fail('timeout', `${ending.reason}: ${name} had not answered`, fix);
        }
        const { code = '', message } = thrown as NodeJS.ErrnoException;
        const cause = `can't reach Prometheus at ${route.title}: ${message || code}`;
        return fail('prometheus-unreachable', cause, route.hintFor(code) ?? 'Check the URL and the network.');
      }
    },
  };
}

function readAnswer(name: string, status: number, answer: Data): Data {
  if (status === HTTP.unauthorized || status === HTTP.forbidden) {
    const fix = 'Give credentials that it accepts, as in --prometheus-header "Authorization: Bearer TOKEN".';
    fail('prometheus-denied', `${name} denied access (HTTP ${status})`, fix);
  }
  if (status < 300 || textAt(answer, ['error']) !== undefined) return answer;
  const fix =
    "Check the URL, its path prefix and Prometheus' health. kpark follows no redirect, so a login takes --prometheus-header.";
  return fail('prometheus-failed', `${name} answered HTTP ${status}`, fix);
}

/** Each word is a secret of its own, since a server may repeat a token without its "Bearer". */
function secretsOf({ url, headers }: UrlAddress): string[] {
  const login = [url.username, url.password].map((part) => decode(part));
  const basic = Buffer.from(login.join(':')).toString('base64');
  return [...Object.values(headers), ...url.searchParams.values(), ...login, basic]
    .flatMap((value) => value.split(/\s+/))
    .filter(({ length }) => length >= SHORTEST_SECRET);
}

/** Prometheus behind the API server's service proxy. */
export function connectByService({ namespace, service, port }: ServiceAddress, client: Client): Prometheus {
  const name = `Prometheus at ${namespace}/${service}:${port}`;
  const path = `/api/v1/namespaces/${namespace}/services/${service}:${port}/proxy${QUERY_RANGE}`;
  const ending = client.limits.signal;

  function explain(thrown: unknown): never {
    if (ending.aborted) throw client.interruption();
    // If no answer came, the failure says enough.
    if (!(thrown instanceof RequestFailure) || thrown.facts.status === undefined) throw thrown;
    const { status, detail: said } = thrown.facts;
    const detail = `HTTP ${status}${said ? `: ${said}` : ''}`;
    if (status === HTTP.unauthorized || status === HTTP.forbidden) {
      const fix = `You need "get" on services/proxy in ${namespace}. If Prometheus wants a login of its own, give its URL and --prometheus-header.`;
      fail('prometheus-denied', `access to ${name} was denied (HTTP ${status})`, fix);
    }
    if (status === HTTP.notFound || status > HTTP.serverError) {
      const fix = `Check its name, port and pods with "kubectl describe service ${service} -n ${namespace}".`;
      fail('prometheus-unreachable', `the API server can't reach ${name}: ${detail}`, fix);
    }
    const fix = "Check that the port is Prometheus' own. Then try a shorter --since, and check its log.";
    fail('prometheus-failed', `${name} refused a query: ${detail}`, fix);
  }

  return {
    name,
    // Tried once: the proxy's 503 means that the Service has no such port or no pod, which waiting doesn't mend.
    async queryRange(query, signal) {
      const sent = client.connection.send({ path, query }, AbortSignal.any([ending, signal]));
      return seriesIn(await sent.catch(explain), name);
    },
  };
}

/**
 * Refuses all but a whole answer, since a series that is left out may hold the only request.
 * `redact` takes credentials out of what the server said.
 */
function seriesIn(answer: Data, name: string, redact = (said: string): string => said): Series[] {
  const refusal = textAt(answer, ['error']);
  if (refusal !== undefined) {
    const fix = "Try a shorter --since, or one namespace at a time, and check Prometheus' log.";
    fail('prometheus-failed', `${name} refused a query: ${redact(refusal)}`, fix);
  }
  const result = valueAt(answer, ['data', 'result']);
  if (textAt(answer, ['data', 'resultType']) !== 'matrix' || !isList(result)) notPrometheus(name);
  const [warning] = listAt(answer, ['warnings']);
  if (warning !== undefined || valueAt(answer, ['isPartial']) === true) {
    const detail = typeof warning === 'string' ? `: ${redact(warning)}` : '';
    const fix = 'What is missing could make an app look idle. Try again when all its stores answer.';
    fail('prometheus-partial', `${name} gave only a partial answer${detail}`, fix);
  }
  return result.map((series) => {
    const points = valueAt(series, ['values']);
    if (!isList(points) || !points.every(isPoint)) notPrometheus(name);
    return { labels: mapAt(series, ['metric']), points };
  });
}

function notPrometheus(name: string): never {
  const fix =
    'Give the address under which /api/v1/query_range is served, with its path prefix if it has one.';
  return fail('prometheus-failed', `the answer of ${name} isn't one of Prometheus' API`, fix);
}

function isPoint(point: Data): point is readonly [number, string] {
  return isList(point) && typeof point[0] === 'number' && typeof point[1] === 'string';
}
