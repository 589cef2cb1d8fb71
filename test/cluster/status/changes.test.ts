import { expect, test } from 'vitest';
import { fleetOf } from '../../../src/cluster/fleet/fleet.js';
import { changesSince } from '../../../src/cluster/status/changes.js';
import { reportsOn } from '../../../src/cluster/status/fleet-reports.js';
import { builders, pin } from '../objects.js';

const { service, revision, pod } = builders();
const revisions = [revision(1), revision(2), revision(3)];

/** What a watch prints over these snapshots. */
function watch(...snapshots) {
  const histories = [];
  return snapshots.flatMap((items) => {
    const since = changesSince(
      histories.at(-1),
      reportsOn(fleetOf({ items }), { scope: { namespace: undefined } }),
    );
    histories.push(since.sightings);
    return since.changes;
  });
}
const eventsOf = (...snapshots) => watch(...snapshots).map(({ event }) => event);

test('a watch tells the current state, and then only what changes', () => {
  const [idle, busy] = [[service(1)], [service(1), pod(1)]];
  expect(eventsOf(idle, idle, busy, busy, [], idle)).toEqual(['current', 'changed', 'removed', 'added']);
});

test('a move backwards is a fallback, even after the Revision that it left is gone', () => {
  const withThirdComing = (ready) => service(ready, { status: { latestCreatedRevisionName: 'web-3' } });
  const rest = [revision(1), revision(3)];
  const changes = watch(
    [service(2), ...revisions],
    [withThirdComing(2), ...rest],
    [withThirdComing(1), ...rest],
  );
  expect(changes.at(-1)).toMatchObject({
    event: 'fallback',
    status: {
      message: expect.stringMatching(/^fell back from web-2 to web-1;.*web-1 serving in place of web-3$/),
    },
  });
});

test.each([
  ['going back to a named Revision', service(1)],
  ['pinning an older Revision', service(2, { status: { traffic: [pin('web-1')] } })],
])('%s is no fallback', (_, next) => {
  expect(eventsOf([service(2), ...revisions], [next, ...revisions])).toEqual(['current', 'changed']);
});
