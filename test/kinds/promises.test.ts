// Each promise, against every kind of app and every way of stopping it.
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { outlineOf } from '../../src/render/charts.js';
import { decideAll } from '../../src/render/decide.js';
import { scan } from '../../src/render/scan.js';
import { validate } from '../../src/render/validate/validate.js';
import { parseState } from '../../src/state/file/parse.js';
import { withForcedStates } from '../../src/state/rules/forced-states.js';
import { kafkaSource, refTo, trigger } from '../support/eventing.js';
import { helmRelease } from '../support/helm-release.js';
import { domainMapping, service, stateFile, stream } from '../support/manifests.js';

const object = (apiVersion, kind, spec, metadata) =>
  stringify({ apiVersion, kind, metadata: { name: 'web', ...metadata }, spec });
const model = (kind, spec) => (metadata) => object('serving.kserve.io/v1beta1', kind, spec, metadata);

/** Each makes an app that answers as "web". A release has that Service in its chart. */
const APPS = {
  Service: (options) => service('web', options),
  InferenceService: model('InferenceService', { predictor: {} }),
  InferenceGraph: model('InferenceGraph', { nodes: {} }),
  LLMInferenceService: model('LLMInferenceService', { replicas: 1 }),
  HelmRelease: (options) => service('web', options),
};
const WAYS = {
  default: { state: 'stopped' },
  anyone: { state: 'stopped', wake: 'anyone' },
  'in-cluster': { state: 'stopped', wake: 'in-cluster' },
  never: { state: 'stopped', wake: 'never' },
  absent: { state: 'absent' },
  private: { visibility: 'cluster-local' },
  'anyone, private': { state: 'stopped', wake: 'anyone', visibility: 'cluster-local' },
  parameter: { reason: 'Stopped by a host' },
};

/** For each way that a kind has: whether it turns events away, and whether it calls the app private. */
const MODEL = { default: 'deaf', anyone: 'open', never: 'deaf', absent: 'deaf' };
const RELEASE = { ...MODEL, default: 'private', 'in-cluster': 'private' };
const EFFECTS = {
  Service: { ...RELEASE, private: 'private', 'anyone, private': 'private', parameter: 'private' },
  InferenceService: MODEL,
  InferenceGraph: MODEL,
  LLMInferenceService: { default: 'deaf', never: 'deaf', absent: 'deaf' },
  HelmRelease: RELEASE,
};
const ROWS = Object.entries(EFFECTS).flatMap(([kind, ways]) =>
  Object.entries(ways).map(([way, effect]) => ({ kind, way, effect })),
);

function outcome({ kind, way }, { beside = [], inChart = [], app, rule, spec } = {}) {
  const isRelease = kind === 'HelmRelease';
  const own = APPS[kind](app);
  const text = stream(isRelease ? stringify(helmRelease('web')) : own, ...beside);
  const chart = outlineOf(scan([{ path: 'chart', text: stream(own, ...inChart) }]));
  const inventory = scan([{ path: 'apps.yaml', text }], isRelease ? { 'flux-system/web': chart } : {});
  const stateWith = (more) => {
    const rules = [{ kind, name: 'web', ...WAYS[way], ...rule, ...more }];
    const state = parseState({ path: 'kpark.yaml', text: stateFile(rules, spec) });
    return way === 'parameter' ? withForcedStates(state, new Map([['web', 'stopped']])) : state;
  };
  const errorsIn = (findings) =>
    findings.filter(({ severity }) => severity === 'error').map(({ code }) => code);
  const decided = decideAll(inventory, stateWith());
  const errors = errorsIn(decided.diagnostics);
  if (WAYS[way].state === 'stopped') {
    const byDay = stateWith({ state: 'running', schedule: { start: '0 8 * * *', stop: '0 19 * * *' } });
    expect([...new Set(errorsIn(validate(inventory, byDay)))]).toEqual([...new Set(errors)]);
  }
  return {
    errors,
    app: decided.apps[0],
    result: decided.appDecisions[0].result,
    hint: decided.diagnostics[0]?.hint,
  };
}

const FRONTS = [
  object('networking.k8s.io/v1', 'Ingress', { defaultBackend: { service: { name: 'web' } } }),
  object('gateway.networking.k8s.io/v1', 'HTTPRoute', { rules: [{ backendRefs: [{ name: 'web' }] }] }),
  object('serving.knative.dev/v1', 'Route', { traffic: [{ revisionName: 'web-00001' }] }),
  object('networking.istio.io/v1', 'VirtualService', {
    gateways: ['public'],
    http: [{ route: [{ destination: { host: 'web' } }] }],
  }),
  object('gateway.networking.k8s.io/v1', 'GRPCRoute', { rules: [{ backendRefs: [{ name: 'web' }] }] }),
  object('route.openshift.io/v1', 'Route', { to: { kind: 'Service', name: 'web' } }),
];
const INTERNAL_ROUTES = [
  stringify({ ...parse(FRONTS[1]), spec: { ...parse(FRONTS[1]).spec, parentRefs: [{ kind: 'Service' }] } }),
  FRONTS[2].replace(
    'name: web\n',
    'name: web\n  labels: {networking.knative.dev/visibility: cluster-local}\n',
  ),
  FRONTS[3].replace('public', 'mesh'),
];
const CANARY = [
  { revisionName: 'web-00001', percent: 90 },
  { latestRevision: true, percent: 10 },
];

describe.each(ROWS)('$kind, $way', (row) => {
  const { kind, way, effect } = row;
  const isModel = kind.includes('Inference');
  /** An absent release takes its chart's objects with it. */
  const homes = kind === 'HelmRelease' && way !== 'absent' ? ['beside', 'inChart'] : ['beside'];
  const refuses = (isBroken, code, given, consent) => {
    const { errors, hint } = outcome(row, given);
    expect(errors).toEqual(isBroken ? [code] : []);
    if (!isBroken) return;
    expect(hint).toContain(`"${stringify(consent).trim()}"`);
    expect(hint).toContain('kpark.yaml');
    expect(outcome(row, { ...given, rule: { ...given.rule, ...consent } }).errors).toEqual([]);
  };

  test.each(homes)('loses no event of a sender %s', (home) => {
    const others = [
      object('camel.apache.org/v1', 'Pipe', { sink: refTo('web') }),
      object('sources.triggermesh.io/v1alpha1', 'AWSSQSSource', { sink: refTo('web') }),
    ];
    for (const sender of [trigger(refTo('web')), kafkaSource(refTo('web')), ...others])
      refuses(effect === 'deaf', 'events-lost', { [home]: [sender] }, { events: 'keep' });
    if (isModel) return;
    const byPublicUrl = {
      [home]: [trigger({ uri: 'https://web.apps.example.com' })],
      spec: { urlTemplate: 'https://{name}.apps.example.com' },
    };
    refuses(effect !== 'open', 'events-lost', byPublicUrl, { events: 'keep' });
  });

  test('pauses a source only while it is stopped, and not for anyone', () => {
    const { app } = outcome(row, { beside: [kafkaSource(refTo('web'))], rule: { events: 'pause' } });
    expect(app.callers.map(({ fate }) => fate)).toEqual([/anyone|private/.test(way) ? 'kept' : 'paused']);
  });

  test.each(homes)('is not called private while something %s keeps it public', (home) => {
    for (const front of [domainMapping('a.org', 'web'), ...FRONTS])
      refuses(effect === 'private', 'domain-mapping', { [home]: [front] }, { domainMappings: 'keep' });
    expect(outcome(row, { [home]: INTERNAL_ROUTES }).errors).toEqual([]);
  });

  test.skipIf(isModel || way === 'absent')('gives a canary no more requests, unless "wake" says so', () => {
    const { app, result } = outcome(row, { app: { traffic: CANARY } });
    const keepsSplit =
      kind === 'HelmRelease' ? !stringify(result).includes('traffic') : result.spec.traffic.length === 2;
    expect(keepsSplit || app.wake === 'never').toBe(kind === 'HelmRelease' || way !== 'in-cluster');
  });

  test('is not left to requests that would never wake it', () => {
    const annotations = isModel
      ? { 'serving.kserve.io/autoscalerClass': 'keda' }
      : { 'autoscaling.knative.dev/target': 'Inf' };
    refuses(way.startsWith('anyone'), 'stop-ignored', { app: { annotations } }, { wake: 'never' });
  });
});

describe('"wake: anyone" for a model', () => {
  const MODE = 'serving.kserve.io/deploymentMode';
  const standardByDefault = stringify({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'inferenceservice-config' },
    data: { deploy: '{"defaultDeploymentMode": "Standard"}' },
  });
  test.each([
    ['LLMInferenceService', {}, [], ['stop-ignored']],
    ['InferenceService', {}, [standardByDefault], ['stop-ignored']],
    [
      'InferenceService',
      { [MODE]: 'Knative', 'serving.kserve.io/autoscalerClass': 'none' },
      [standardByDefault],
      [],
    ],
  ])('%s with %j', (kind, annotations, beside, expected) => {
    expect(outcome({ kind, way: 'anyone' }, { app: { annotations }, beside }).errors).toEqual(expected);
  });
});

test("no rule drops a chart's own DomainMapping, so it still keeps the app public", () => {
  const row = { kind: 'HelmRelease', way: 'default' };
  const errorsWith = (home) =>
    outcome(row, { [home]: [domainMapping('a.org', 'web')], rule: { domainMappings: 'drop' } }).errors;
  expect([errorsWith('beside'), errorsWith('inChart')]).toEqual([[], ['domain-mapping']]);
});
