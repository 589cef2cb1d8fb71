import { describe, expect, test } from 'vitest';
import { fleetOf } from '../../../src/cluster/fleet/fleet.js';
import { reportsOn } from '../../../src/cluster/status/fleet-reports.js';
import { stopOutlook } from '../../../src/cluster/status/report.js';
import { parseState } from '../../../src/state/file/parse.js';
import { builders, keep, modelBuilders, restoring, SEAL, STOPPED, STOPPED_BY } from '../objects.js';

const { service, pod, mapping } = builders();

function reportsOf(items, apps, { scope = {}, unseen = [], ...spec } = {}) {
  const file = {
    apiVersion: 'kpark.dev/v1',
    kind: 'DesiredState',
    metadata: { name: 'shop' },
    spec: { apps, ...spec },
  };
  const state = parseState({ path: 'kpark.yaml', text: JSON.stringify(file) });
  return reportsOn(fleetOf({ items, unseen }), { scope: { namespace: 'default', ...scope }, state });
}

const web = (settings) => [{ name: 'web', ...settings }];
const stoppedBy = (owner, labels = {}, options = {}) =>
  service(2, {
    labels: { ...STOPPED, 'kpark.dev/managed-by': owner, ...labels },
    template: restoring({}),
    ...options,
  });

const scaledBy = (owner) =>
  service(2, {
    labels: { 'kpark.dev/managed-by': owner },
    template: {
      annotations: {
        'autoscaling.knative.dev/min-scale': '2',
        'kpark.dev/restore': '{"v":1,"wrote":{"min-scale":"2"}}',
      },
    },
  });

const FLUX = { 'helm.toolkit.fluxcd.io/name': 'shop', 'helm.toolkit.fluxcd.io/namespace': 'flux-system' };
const release = (settings) => [{ kind: 'HelmRelease', name: 'shop', ...settings }];
const stoppedWithRelease = (more = {}) =>
  service(2, { labels: { ...STOPPED, ...FLUX }, template: { annotations: { ...STOPPED_BY.helm, ...more } } });

test.each([
  ['scale.min: (unset)', [scaledBy('shop')], web({ state: 'running' })],
  ['scale.min: (unset)', [scaledBy('shop')], []],
  ['wake: never', [stoppedBy('shop')], web({ state: 'stopped', wake: 'never' })],
  ['state: stopped', [service(1, { labels: FLUX })], release({ state: 'stopped' })],
  ['state: running', [stoppedWithRelease()], release({ state: 'running' })],
  ['wake: never', [stoppedWithRelease()], release({ state: 'stopped', wake: 'never' })],
  ['revisions.keep: 2', [stoppedWithRelease()], release({ state: 'stopped', revisions: { keep: 2 } })],
  ['state: stopped', [service(1)], web({ state: 'stopped' })],
  ['state: absent', [service(1)], web({ state: 'absent' })],
  ['state: running', [stoppedBy('shop')], []],
  ['revisions.keep: 3', [stoppedBy('shop')], web({ state: 'stopped', revisions: { keep: 3 } })],
  ['revisions.keep: (unset)', [stoppedBy('shop', keep(3))], web({ state: 'stopped' })],
  ['visibility: cluster-local', [service(1)], web({ visibility: 'cluster-local' })],
  ['scale.min: 2', [service(1)], web({ scale: { min: 2 } })],
  [
    'domainMappings: drop',
    [stoppedBy('shop'), mapping('a.org')],
    web({ state: 'stopped', domainMappings: 'drop' }),
  ],
])('"%s" is waited for', (setting, items, rules) => {
  expect(reportsOf(items, rules)).toMatchObject([
    {
      outlook: 'pending',
      status: { applied: false, message: expect.stringContaining(`"${setting}" hasn't reached`) },
    },
  ]);
});

const scaled = { template: { annotations: { 'autoscaling.knative.dev/minScale': '2' } } };

test.each([
  [
    'a stop',
    [stoppedBy('shop', keep(1))],
    web({ state: 'stopped', revisions: { keep: 1 }, scale: { min: 2 } }),
  ],
  ['a scale, in either spelling', [service(1, scaled)], web({ scale: { min: 2 } })],
  [
    "a selector on the source's labels",
    [stoppedBy('shop')],
    [{ selector: '!flyte.org/app-stopped', state: 'stopped' }],
  ],
  ["a HelmRelease's seal", [stoppedWithRelease(SEAL)], release({ state: 'stopped', wake: 'never' })],
  ['an absent app that is gone', [], web({ state: 'absent' })],
])('%s has arrived', (_, items, rules) => {
  expect(reportsOf(items, rules)).toMatchObject([{ outlook: 'reached', status: { applied: true } }]);
});

test("another state file's app is left to it", () => {
  const [{ status }] = reportsOf([stoppedBy('other')], web({ revisions: { keep: 3 } }));
  expect([status.desired, status.applied]).toEqual(['stopped', undefined]);
});

test.each([
  ['a HelmRelease stopped', stoppedWithRelease()],
  ['KServe made', service(1, { metadata: modelBuilders('InferenceService').owning })],
])('no rule for Services is about one that %s', (_, app) => {
  const reports = reportsOf([app], web({ state: 'absent' }));
  expect(reports.map(({ outlook, status }) => [outlook, status.applied])).toEqual([['reached', undefined]]);
});

test.each([
  [{ selector: '!nightly' }, 'reached'],
  [{ name: '*' }, 'reached'],
  [{ name: 'web' }, 'pending'],
])('under the rule %j for Services, one that a HelmRelease deploys is %s', (rule, outlook) => {
  expect(reportsOf([service(1, { labels: FLUX })], [{ ...rule, state: 'stopped' }])).toMatchObject([
    { outlook },
  ]);
});

test('an app that Flux has renamed is missing, and the message says why', () => {
  const renamed = builders({ name: 'dev-web' }).service(1, {
    labels: { 'kustomize.toolkit.fluxcd.io/name': 'shop' },
  });
  expect(reportsOf([renamed], web({ state: 'stopped' })).at(-1).status.message).toMatch(
    /namePrefix.*dev-web/,
  );
});

describe('an app that is private', () => {
  const KEY = 'networking.knative.dev/visibility';
  const [LABEL, SPEC] = [{ 'f:metadata': { 'f:labels': { [`f:${KEY}`]: {} } } }, { 'f:spec': {} }];
  const APPLIED = {
    'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ [KEY]: 'cluster-local' }),
  };

  test.each([
    ['by a label set by hand', { 'kubectl-label': LABEL, flux: SPEC }, {}, true],
    ['by an edit of more than that', { 'kubectl-edit': { ...LABEL, ...SPEC }, flux: SPEC }, {}, true],
    ['in Git', { flux: { ...LABEL, ...SPEC } }, {}, false],
    ['by hand, and then in Git', { 'kubectl-label': LABEL, flux: { ...LABEL, ...SPEC } }, {}, false],
    ['by hand, and then by a client-side apply', { 'kubectl-label': LABEL, flux: SPEC }, APPLIED, false],
    ['in a list without managed fields', {}, {}, false],
  ])('%s', (_, managers, annotations, isReported) => {
    const managedFields = Object.entries(managers).map(([manager, fieldsV1]) => ({ manager, fieldsV1 }));
    const app = service(1, { labels: { [KEY]: 'cluster-local' }, metadata: { managedFields, annotations } });
    expect(reportsOf([app], [])[0].status.message.includes('private only on the cluster')).toBe(isReported);
  });
});

test.each([
  ['HelmRelease', undefined, []],
  [['Service', 'HelmRelease'], undefined, []],
  ['InferenceService', undefined, []],
  ['InferenceService', ['Service', 'InferenceService'], ['InferenceService']],
])('a rule for %s, with the kinds %s read, finds %j missing', (kind, kinds, missing) => {
  const reports = reportsOf([], web({ kind, state: 'stopped' }), { scope: { kinds } });
  expect(reports.map(({ status }) => status.kind)).toEqual(missing);
});

describe('an app that the cluster lacks', () => {
  const rules = [
    { name: 'api', state: 'running' },
    { name: 'db', namespace: 'data', state: 'stopped' },
    { name: 'pr-*', state: 'stopped' },
  ];

  test.each([
    ['in its namespace', {}, ['default/api']],
    ['in any namespace', { scope: { namespace: undefined } }, ['/api', 'data/db']],
    ['if it is named', { scope: { names: ['pr-1'] } }, ['default/pr-1']],
    ['unless a selector could be hiding it', { scope: { selector: 'team=red' } }, []],
    ['unless unmatched rules are ignored', { unmatched: 'ignore' }, []],
  ])('is missing %s', (_, options, keys) => {
    const statuses = reportsOf([], rules, options).map(({ status }) => status);
    expect(statuses.map(({ namespace, name, phase }) => [`${namespace}/${name}`, phase])).toEqual(
      keys.map((key) => [key, 'missing']),
    );
  });

  test('has the URL of the template', () => {
    const [{ status }] = reportsOf([], rules, { urlTemplate: 'https://{name}.{namespace}.example.com' });
    expect(status.url).toBe('https://api.default.example.com');
  });
});

describe('a state file with a spec.source.namespace', () => {
  const ALL = { name: '*', state: 'stopped' };
  const inNamespace = (namespace, labels = {}) => builders({ namespace }).service(2, { labels });
  const wishesOf = (items, rules, namespace) =>
    reportsOf(items, rules, { scope: { namespace }, source: { namespace: 'staging' } }).map(
      ({ status }) => `${status.namespace}/${status.name} ${status.phase} ${status.applied}`,
    );

  test.each([
    ['counts in that namespace', inNamespace('staging'), [], false],
    ['passes over another', inNamespace('prod'), [], undefined],
    [
      'counts for an app that it has marked',
      inNamespace('prod', { 'kpark.dev/managed-by': 'shop' }),
      [],
      false,
    ],
    [
      "passes over another file's app",
      inNamespace('prod', { 'kpark.dev/managed-by': 'prod' }),
      [],
      undefined,
    ],
    ['counts where a rule names the namespace', inNamespace('pr-7'), [{ ...ALL, namespace: 'pr-*' }], false],
  ])('%s', (_, app, more, applied) => {
    expect(wishesOf([app], [ALL, ...more])).toEqual([`${app.metadata.namespace}/web running ${applied}`]);
  });

  test('passes over models too', () => {
    const model = modelBuilders('InferenceService', { namespace: 'prod' }).model('ready');
    expect(wishesOf([model], [{ ...ALL, kind: 'InferenceService' }])).toEqual([]);
  });

  test('misses an app in its own namespace alone, whatever namesake another has', () => {
    const [items, rules] = [[inNamespace('prod')], web({ state: 'stopped' })];
    expect(wishesOf(items, rules)).toEqual(['prod/web running undefined', 'staging/web missing false']);
    expect(wishesOf([], rules, 'prod')).toEqual([]);
  });
});

const unobserved = { status: { observedGeneration: 0 } };

test.each([
  ['a running app that is deploying', [service(1, unobserved)], [], 'reached'],
  [
    'a stop that has not settled, mapped or not',
    [stoppedBy('other', {}, unobserved), mapping('a.org')],
    [],
    'pending',
  ],
  ['a settled stop that is still mapped', [stoppedBy('other'), mapping('a.org')], [], 'stuck'],
  ['pods that remain', [stoppedBy('other'), pod(1)], [], 'pending'],
  ["mappings that it can't see", [stoppedBy('other')], ['DomainMapping'], 'reached'],
  ["pods that it can't see", [stoppedBy('other')], ['Pod'], 'stuck'],
])("reconcile's wait for %s", (_, items, unseen, outlook) => {
  expect(reportsOf(items, [], { unseen }).map(stopOutlook)).toEqual([outlook]);
});
