// The reconciler's metrics, in Prometheus's text format.
import { numberAt, SCALE_PATHS } from '../../base/knative/service.js';
import { KNATIVE_SERVICE } from '../../kinds/knative-service/kind.js';
import { followsStop } from '../revisions/releases.js';
import { PHASES } from '../status/phase.js';
import { type Report, stopOutlook } from '../status/report.js';

export interface Observed {
  /** Undefined until the cluster has been read. */
  readonly reports: readonly Report[] | undefined;
  readonly watchesAreUp: boolean;
  readonly deletions: number;
  readonly failures: number;
}

type Sample = readonly [value: number, labels?: Readonly<Record<string, string>>];

export function formatMetrics({ reports, watchesAreUp, deletions, failures }: Observed): string {
  const inPhase = (phase: string): Sample => [
    reports?.filter(({ status }) => status.phase === phase).length ?? 0,
    { phase },
  ];
  const oneForEach = (applies: (report: Report) => boolean): Sample[] =>
    (reports ?? []).filter(applies).map(({ status }) => [1, appLabelsOf(status)]);
  const unfinished = oneForEach(
    (each) => each.status.desired === 'stopped' && stopOutlook(each) !== 'reached',
  );
  const failing = oneForEach(hasFailedStart);
  const sealed = oneForEach(({ status }) => status.wake === 'never');
  // Without its watches, it can't tell that an app is still stopped.
  const freed = watchesAreUp ? (reports ?? []).flatMap(freedBy) : [];
  return [
    metric('kpark_apps', 'Knative Services in each phase.', reports ? PHASES.map(inPhase) : []),
    metric('kpark_unfinished_stop', "1 for each app that is meant to be stopped, and isn't.", unfinished),
    metric('kpark_failed_start', '1 for each app that was stopped, should run, and is failing.', failing),
    metric('kpark_sealed', '1 for each app that no request wakes.', sealed),
    metric(
      'kpark_freed',
      'The warm pods that each stopped app gave up, and their cores, bytes and GPUs.',
      freed,
    ),
    metric('kpark_watches_up', '1 while every watch of the cluster works.', [[Number(watchesAreUp)]]),
    metric('kpark_revisions_deleted_total', 'Revisions deleted.', [[deletions]]),
    metric('kpark_write_failures_total', 'Writes to Revisions that failed.', [[failures]]),
  ].join('');
}

function hasFailedStart({ status: { desired, phase }, app }: Report): boolean {
  const isFailing = phase === 'failed' || phase === 'degraded';
  return desired === 'running' && isFailing && app !== undefined && followsStop(app);
}

/** A stop without a record, Flyte's or a HelmRelease's, hides the `min-scale`, and so counts as freeing nothing. */
function freedBy({ status, app }: Report): Sample[] {
  if (!app || status.phase !== 'stopped') return [];
  const own = numberAt(KNATIVE_SERVICE.restore(app.service.manifest), SCALE_PATHS.min) ?? 0;
  const pods = Math.max(0, own - app.service.warm);
  const { cpu, memory, gpu } = app.service.podRequests;
  return Object.entries({ pods: 1, cpu, memory, gpu }).map(([resource, each]) => [
    Number((pods * each).toFixed(3)),
    { ...appLabelsOf(status), resource },
  ]);
}

// A scrape adds labels called `namespace` and `service`, which would push these aside.
function appLabelsOf({ namespace, name }: Report['status']): Record<string, string> {
  return { app_namespace: namespace, app_name: name };
}

function metric(name: string, help: string, samples: readonly Sample[]): string {
  const type = name.endsWith('_total') ? 'counter' : 'gauge';
  const lines = samples.map(([value, labels = {}]) => {
    const pairs = Object.entries(labels).map(([key, text]) => `${key}=${JSON.stringify(text)}`);
    return `${name}${pairs.length > 0 ? `{${pairs.join(',')}}` : ''} ${value}\n`;
  });
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join('')}`;
}
