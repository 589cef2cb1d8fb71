import fc from 'fast-check';
import { expect, test } from 'vitest';
import { totalsOf } from '../../src/idle/report.js';
import { searching } from '../support/property.js';

const hours = fc.double({ min: 0, max: 1000, noNaN: true });
const judgements = fc.record({
  app: fc.record({
    namespace: fc.constantFrom('shop', 'blog', ''),
    podRequests: fc.constant({ cpu: 0.333, memory: 0, gpu: 0 }),
  }),
  savedPodHours: hours,
  wake: fc.constantFrom('anyone', undefined),
  whileStopped: fc.record({
    hours,
    podHours: hours,
    freed: fc.record({ cpu: hours, memory: hours.map((gib) => gib * 2 ** 30), gpu: hours }),
  }),
});
const cents = (value) => Math.round(value * 100);

test('the groups add up to the total, to the cent', () => {
  fc.assert(
    fc.property(fc.array(judgements), (all) => {
      const { total, groups } = totalsOf({ judgements: all, prices: { cpu: 0.037 } }, (app) => app.namespace);
      for (const figure of ['saving', 'podHours', 'saved'])
        expect(groups.reduce((sum, group) => sum + cents(group[figure]), 0)).toBe(cents(total[figure]));
    }),
    searching(100),
  );
});

test('the total counts an open stop that is proposed and a stop that was made, with no money without prices', () => {
  const app = { podRequests: { cpu: 2, memory: 0, gpu: 0 } };
  const whileStopped = { hours: 1, podHours: 3, freed: { cpu: 6, memory: 0, gpu: 0 } };
  const all = [
    { app, savedPodHours: 10, wake: 'anyone' },
    { app, whileStopped },
  ];
  expect(totalsOf({ judgements: all, prices: { cpu: 1 } }).total).toEqual({
    saving: 20,
    podHours: 3,
    saved: 6,
  });
  expect(totalsOf({ judgements: all }).total).toEqual({ saving: null, podHours: 3, saved: null });
});
