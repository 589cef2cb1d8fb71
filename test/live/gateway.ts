import { get as httpGet } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { eventually } from '../cluster/running.js';
import { namespace } from './cluster.js';

const { KPARK_LIVE_GATEWAY: gateway } = process.env;
if (!gateway) throw new Error('Set KPARK_LIVE_GATEWAY: see docs/development/tested.md.');

export const privateHost = (name) => `${name}.${namespace}.svc.cluster.local`;

export function request(host) {
  return new Promise((resolve, reject) => {
    const options = { headers: { host }, agent: false, signal: AbortSignal.timeout(60_000) };
    httpGet(gateway, options, async (response) =>
      resolve({ status: response.statusCode, body: await text(response) }),
    ).on('error', reject);
  });
}

export const answersFrom = (host, revision) =>
  eventually(async () =>
    expect(await request(host)).toEqual({ status: 200, body: expect.stringContaining(revision) }),
  );
