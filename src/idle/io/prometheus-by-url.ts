import { unescape as decode } from 'node:querystring';
import { text } from 'node:stream/consumers';
import { Failure, fail } from '../../base/diagnostics/diagnostic.js';
import { type Data, textAt } from '../../base/values.js';
import { deadline } from '../../cluster/api/session.js';
import type { Limits } from '../../cluster/api/transport/client.js';
import { HTTP } from '../../cluster/api/transport/errors.js';
import { parseJson, sendHttp } from '../../cluster/api/transport/http.js';
import { routeTo } from '../../cluster/api/transport/route.js';
import { notPrometheus, type Prometheus } from './answer.js';
import { QUERY_RANGE, type UrlAddress } from './flags.js';

const SHORTEST_SECRET = 4;

export function connectByUrl({ url, headers }: UrlAddress, limits: Limits): Prometheus {
  const name = `Prometheus at ${url.origin}`;
  const route = routeTo(url);
  const options = { ...route.options, headers: { ...headers, 'accept-encoding': 'gzip' } };

  return {
    name,
    redact: (said) =>
      secretsOf({ url, headers }).reduce((rest, secret) => rest.replaceAll(secret, '***'), said),
    async queryRange(parameters, signal) {
      const target = new URL(url);
      target.pathname = url.pathname.replace(/\/+$/, '') + QUERY_RANGE;
      for (const [key, value] of Object.entries(parameters)) target.searchParams.set(key, value);
      const patience = deadline({ duration: limits.patience, text: `${limits.patience / 1000}s` });
      const ending = AbortSignal.any([limits.signal, patience]);
      try {
        const response = await sendHttp(target, { ...options, signal: AbortSignal.any([ending, signal]) });
        return readAnswer(name, response.status, parseJson(await text(response.body)));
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
  if (status >= 300 && status < 400) {
    const fix = 'Give the final URL. If it leads to a login page, give credentials with --prometheus-header.';
    fail('prometheus-failed', `${name} sent a redirect (HTTP ${status}), which kpark doesn't follow`, fix);
  }
  if (status < 300 || textAt(answer, ['error']) !== undefined) return answer;
  if (status === HTTP.notFound) notPrometheus(name);
  return fail('prometheus-failed', `${name} answered HTTP ${status}`, 'Check its health, and try again.');
}

/** Each word is a secret of its own, since a server may repeat a token without its "Bearer". */
function secretsOf({ url, headers }: UrlAddress): string[] {
  const login = [url.username, url.password].map((part) => decode(part));
  const basic = Buffer.from(login.join(':')).toString('base64');
  return [...Object.values(headers), ...url.searchParams.values(), ...login, basic]
    .flatMap((value) => value.split(/\s+/))
    .filter(({ length }) => length >= SHORTEST_SECRET);
}
