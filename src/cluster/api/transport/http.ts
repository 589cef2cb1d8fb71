// One HTTP exchange, with the API server or with Prometheus.
import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';

export interface HttpResponse extends Pick<IncomingMessage, 'headers'> {
  readonly status: number;
  /** Already unzipped. */
  readonly body: Readable;
}

/** Follows no redirect, so the headers reach no other host. `options.timeout` is the longest silence. */
export async function sendHttp(url: URL, options: RequestOptions, payload?: Buffer): Promise<HttpResponse> {
  const { signal, timeout } = options;
  const headers = { accept: 'application/json', 'user-agent': 'kpark', ...options.headers };
  const outgoing = (url.protocol === 'http:' ? httpRequest : httpsRequest)(url, { ...options, headers });
  const silence = (): Error => new Error(`no answer for ${Number(timeout) / 1000} s`);
  if (timeout) outgoing.on('timeout', () => outgoing.destroy(silence()));
  // Once the answer has begun, its own stream reports what breaks.
  outgoing.on('error', () => {});
  // Until a proxy has made its tunnel there is no socket, so the request's own signal and timeout don't act.
  const timer = timeout && setTimeout(() => outgoing.emit('error', silence()), timeout);
  const answered = once(outgoing.end(payload), 'response', { signal }).finally(() => clearTimeout(timer));
  const response: IncomingMessage = (await answered)[0];
  // A broken pipeline destroys its last stream with the error, so the reader sees it.
  const isZipped = response.headers['content-encoding'] === 'gzip';
  const body = isZipped ? pipeline(response, createGunzip(), () => {}) : response;
  return { status: response.statusCode ?? 0, headers: response.headers, body };
}
