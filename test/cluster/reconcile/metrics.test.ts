import { expect, test } from 'vitest';
import { fleetOf } from '../../../src/cluster/fleet/fleet.js';
import { formatMetrics } from '../../../src/cluster/reconcile/metrics.js';
import { reportOnService } from '../../../src/cluster/status/report.js';
import { builders, OPEN_STOP, restoring, SEAL, STOPPED, STOPPED_BY, WARM_STOP, ZEROS } from '../objects.js';

const { service, revision, pod } = builders();
const CLOSED = { ...ZEROS, ...restoring({ 'min-scale': '3' }).annotations };

function samplesOf(annotations, { labels = STOPPED, pods = [], watchesAreUp = true } = {}) {
  const app = service(1, { labels, template: { annotations } });
  const requests = { cpu: '100m', memory: '1Gi', 'nvidia.com/gpu': 1 };
  app.spec.template.spec = { containers: [{ resources: { requests } }] };
  const { apps } = fleetOf({ items: [app, revision(1, { routing: 'active' }), ...pods] });
  const reports = apps.map((each) => reportOnService(each, undefined));
  return formatMetrics({ reports, watchesAreUp, deletions: 0, failures: 0 })
    .split('\n')
    .filter((line) => line.includes('app_namespace="default",app_name="web"'))
    .map((line) => line.replace(/\{.*?(?:resource="(\w+)")?\}/, ' $1').replace('  ', ' '));
}

const freed = (pods) =>
  [`pods ${pods}`, `cpu ${pods / 10}`, `memory ${pods * 2 ** 30}`, `gpu ${pods}`].map(
    (each) => `kpark_freed ${each}`,
  );

test.each([
  ['a stop', samplesOf(CLOSED), freed(3)],
  ['a seal', samplesOf({ ...CLOSED, ...SEAL }), ['kpark_sealed 1', ...freed(3)]],
  ['an open stop', samplesOf(OPEN_STOP, { labels: {} }), freed(2)],
  ['a stop that keeps 2 of 5 pods', samplesOf(WARM_STOP, { labels: {}, pods: [pod(1)] }), freed(3)],
  ['an open stop that is awake', samplesOf(OPEN_STOP, { labels: {}, pods: [pod(1)] }), []],
  ['a stop that was woken', samplesOf(CLOSED, { pods: [pod(1)] }), ['kpark_unfinished_stop 1']],
  ['a stop without a record', samplesOf(STOPPED_BY.flyte), freed(0)],
  ['a running app without pods', samplesOf({}, { labels: {} }), []],
  ['a stop that the reconciler no longer sees', samplesOf(CLOSED, { watchesAreUp: false }), []],
])('the samples of %s', (_, samples, expected) => {
  expect(samples).toEqual(expected);
});

const CRASHED = { status: { conditions: [{ type: 'Ready', status: 'False' }] } };

test.each([
  ['a stop', [CLOSED], 1, true],
  ['an open stop', [OPEN_STOP], 1, true],
  ['a stop, and a first try at a fix', [CLOSED, {}], 1, true],
  ['a start that worked', [CLOSED, {}], 2, false],
  ['no stop', [{}], 1, false],
])('whether a failing Revision is a failed start, after %s', (_, earlier, lastReady, expected) => {
  const newest = earlier.length + 1;
  const items = [
    service(newest, { labels: {}, status: { latestReadyRevisionName: `web-${lastReady}` } }),
    ...earlier.map((annotations, index) => revision(index + 1, { annotations })),
    revision(newest, CRASHED),
  ];
  const reports = fleetOf({ items }).apps.map((each) => reportOnService(each, undefined));
  const metrics = formatMetrics({ reports, watchesAreUp: true, deletions: 0, failures: 0 });
  expect(reports[0].status.phase).toBe('failed');
  expect(metrics.includes('kpark_failed_start{app_namespace="default",app_name="web"} 1')).toBe(expected);
});
