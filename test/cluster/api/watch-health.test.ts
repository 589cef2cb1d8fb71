import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Pulse } from '../../../src/cluster/api/watch-health.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Whether a watch is alive `seconds` into an attempt that ends in this way, after `lasting` seconds. */
async function isGoodAfter(pulse, seconds, { lasting = 9999, fails = false } = {}) {
  const attempt = new Promise((resolve, reject) => setTimeout(fails ? reject : resolve, lasting * 1000));
  pulse.during(attempt).catch(() => {});
  await vi.advanceTimersByTimeAsync(seconds * 1000);
  return pulse.isAlive;
}

test.each([
  ['a quiet watch that the server ends on time', true, [240, { lasting: 120 }]],
  ['one that a load balancer cuts', true, [200, { lasting: 60, fails: true }]],
  ['one that is refused', false, [1, { lasting: 0, fails: true }]],
  ['one that opens after a refusal', true, [1, { lasting: 0, fails: true }], [3]],
  ['one that hangs', false, [181]],
  ['one that hangs again after it was given up', false, [150, { lasting: 150, fails: true }], [31]],
])('with %s, all is good: %s', async (_, isGood, ...attempts) => {
  const [pulse, retired] = [new Pulse(), new Pulse()];
  retired.retire();
  const answers = [];
  for (const [seconds, ending] of attempts) answers.push(await isGoodAfter(pulse, seconds, ending));
  expect([answers.at(-1), retired.isAlive]).toEqual([isGood, true]);
});
