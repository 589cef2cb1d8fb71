import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { scan } from '../../../src/render/scan.js';
import { validate } from '../../../src/render/validate/validate.js';
import { parseState } from '../../../src/state/file/parse.js';
import { readTree, root } from '../../support/cli.js';
import { kafkaSource, refTo } from '../../support/eventing.js';
import { service, stateFile, stream } from '../../support/manifests.js';

const scaling = (values) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [`autoscaling.knative.dev/${key}`, value]));
const settings = (data) =>
  stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'config-autoscaler' }, data });
const NIGHTLY = { start: '0 8 * * *', stop: '0 19 * * *' };

function findings(files, state) {
  const inputs = Object.entries(files).map(([path, text]) => ({ path, text }));
  return validate(scan(inputs), parseState({ path: 'kpark.yaml', text: state }));
}
const codesOf = (text, rules, spec) =>
  findings({ 'a.yaml': text }, stateFile(rules, spec)).map(({ severity, code }) =>
    severity === 'error' ? `${code}!` : code,
  );

describe('fixtures/validate', () => {
  /** Each case's findings, and the choice that settles them, made in its last rule. */
  const CASES = {
    'activation-scale': [['kpark.yaml:7 bad-scale'], { scale: { min: 2 } }],
    'bare-visibility': [['a.yaml:7 misplaced-visibility', 'b.yaml:7 obsolete-visibility']],
    'custom-class': [['web.yaml:10 other-autoscaler'], { wake: 'never' }],
    'event-senders': [
      ['src.yaml:16 domain-mapping', 'src.yaml:22 domain-mapping'],
      { wake: 'never', events: 'pause' },
    ],
    'flux-long-name': [['web.yaml:7 stopped-name-too-long', 'web.yaml:10 named-template-defaults']],
    'kserve-selector': [['kpark.yaml:8 kind-left-running'], { kind: 'Service' }],
    'max-scale-limit': [['kpark.yaml:8 bad-scale'], { scale: { max: 8 } }],
    'selector-typo': [['kpark.yaml:8 near-miss'], { selector: 'env=preview' }],
    'two-schedules': [['kpark.yaml:11 hidden-schedule'], { reason: 'Saturdays only' }],
    'virtualservice-front': [['vs.yaml:1 domain-mapping'], { domainMappings: 'keep' }],
  };

  test.each(readdirSync(join(root, 'fixtures/validate')))('%s', (name) => {
    const { 'kpark.yaml': state, ...files } = readTree(join(root, 'fixtures/validate', name));
    const [expected, choice] = CASES[name];
    expect(findings(files, state).map(({ file, line, code }) => `${file}:${line} ${code}`)).toEqual(expected);
    if (!choice) return;
    const settled = parse(state);
    Object.assign(settled.spec.apps.at(-1), choice);
    expect(findings(files, stringify(settled))).toEqual([]);
  });
});

test.each([
  [{ 'activation-scale': '2' }, { scale: { min: 2, max: 2 } }, []],
  [{ 'activation-scale': '3' }, { scale: { max: 2 } }, ['bad-scale!']],
  [{ 'activation-scale': '2' }, { scale: { min: 3 }, state: 'stopped' }, []],
  [{ 'activation-scale': '2' }, { scale: { min: 3 }, state: 'stopped', schedule: NIGHTLY }, ['bad-scale!']],
  [{ 'activation-scale': '${N}' }, { scale: { min: 3 } }, []],
  [{ maxScale: '2' }, { scale: { min: 3 } }, ['bad-scale!']],
  [
    { class: 'hpa.autoscaling.knative.dev', 'metric-aggregation-algorithm': 'mean' },
    { state: 'stopped' },
    ['bad-service!'],
  ],
  [{ metricAggregationAlgorithm: 'mean' }, { state: 'stopped' }, []],
  [{ metricAggregationAlgorithm: 'mean' }, { state: 'stopped', wake: 'never' }, ['bad-service!']],
  [{ metricAggregationAlgorithm: 'linear' }, { state: 'stopped', wake: 'never' }, []],
  [{ class: 'mpa.example.com' }, { state: 'running', schedule: NIGHTLY }, ['other-autoscaler']],
])('the annotations %j under the rule %j: %j', (annotations, rule, expected) => {
  expect(codesOf(service('web', { annotations: scaling(annotations) }), [{ name: 'web', ...rule }])).toEqual(
    expected,
  );
});

test.each([
  [{ 'pod-autoscaler-class': 'hpa.autoscaling.knative.dev' }, {}, ['other-autoscaler']],
  [{ 'pod-autoscaler-class': 'hpa.autoscaling.knative.dev' }, { wake: 'never' }, []],
  [{ 'allow-zero-initial-scale': 'false' }, {}, ['autoscaler-flag-missing']],
])("the input's settings %j, and a stop with %j: %j", (data, rule, expected) => {
  expect(
    codesOf(stream(service('web'), settings(data)), [{ name: 'web', state: 'stopped', ...rule }]),
  ).toEqual(expected);
});

test.each([
  [{ selector: 'enviroment=preview' }, ['near-miss']],
  [{ selector: 'environment in (staging, previw)' }, ['near-miss']],
  [{ name: 'chekout-*' }, ['near-miss']],
  [{ name: '*', namespace: 'previws' }, ['near-miss']],
  [{ selector: 'environment=production' }, []],
  [{ name: 'checkout-13*' }, []],
])('the pattern %j: %j', (rule, expected) => {
  const text = service('checkout-12', { namespace: 'previews', labels: { environment: 'preview' } });
  expect(codesOf(text, [{ ...rule, state: 'stopped' }])).toEqual(expected);
  expect(codesOf(text, [{ ...rule, state: 'stopped' }], { unmatched: 'ignore' })).toEqual([]);
});

test.each([
  ['web-${SHA}', false],
  ['web-of-the-shop-${SHA}', true],
  ['web-of-the-shop-${SHA:0:8}', false],
])('the name %s is too long once stopped: %s', (templateName, expected) => {
  const codes = codesOf(service('web', { templateName }), [{ name: 'web', state: 'stopped' }]);
  expect(codes.includes('stopped-name-too-long')).toBe(expected);
});

test.each([
  [{}, ['sops-mac']],
  [{ mac_only_encrypted: true }, []],
])('a SOPS-encrypted Service with %j: %j', (more, expected) => {
  const text = service('web') + stringify({ sops: { mac: 'ENC[AES256_GCM,data:x]', ...more } });
  expect(codesOf(text, [{ name: 'web', state: 'stopped' }])).toEqual(expected);
  expect(codesOf(text, [])).toEqual([]);
});

test('an exception to a stop is settled by its reason', () => {
  const rules = (reason) => [
    { name: '*', state: 'stopped' },
    { name: 'web', state: 'running', reason },
  ];
  expect([codesOf(service('web'), rules()), codesOf(service('web'), rules('On call'))]).toEqual([
    ['shadowed-stop'],
    [],
  ]);
});

test('an edit that only a tick will need is tried now', () => {
  const text = `${service('web')}  traffic: [{revisionName: web-a, percent: 100}]\n  <<: {traffic: []}\n`;
  expect(codesOf(text, [{ name: 'web', state: 'stopped' }])).toEqual(['cannot-edit!']);
  expect(codesOf(text, [{ name: 'web', state: 'running', schedule: NIGHTLY }])).toEqual(['cannot-edit!']);
});

describe('a sender to a stopped model', () => {
  const type = { apiVersion: 'serving.kserve.io/v1beta1', kind: 'InferenceService' };
  const model = stringify({ ...type, metadata: { name: 'mnist' } });
  const rule = { kind: type.kind, name: 'mnist', state: 'stopped' };

  test.each([
    [{ ref: { ...type, name: 'mnist' } }, ['events-lost!']],
    [{ uri: 'http://mnist.shop.svc.cluster.local/v1/models/mnist:predict' }, ['events-lost!']],
    [refTo('mnist-transformer'), ['events-lost!']],
    [{ ref: { ...type, kind: 'InferenceGraph', name: 'mnist' } }, []],
    [refTo('mnist-ui'), []],
  ])('with the sink %j: %j', (sink, expected) => {
    const text = stream(kafkaSource(sink), model);
    expect(codesOf(text, [rule])).toEqual(expected);
    expect(codesOf(text, [{ ...rule, events: 'keep' }])).toEqual([]);
  });

  test("isn't taken for one to a Service of that name", () => {
    const text = stream(kafkaSource({ ref: { ...type, name: 'mnist' } }), model, service('mnist'));
    expect(codesOf(text, [{ name: 'mnist', state: 'stopped', wake: 'never' }])).toEqual([]);
  });
});

test.each([
  [{ name: 'web' }, {}, ['empty-rule']],
  [{ name: 'w*', kind: 'Service' }, {}, ['empty-rule']],
  [{ name: 'web' }, { revisions: { keep: 3 } }, ['empty-rule']],
  [{ name: '*' }, { revisions: { keep: 3 } }, []],
  [{ name: 'web', override: { state: 'stopped', until: '2027-01-04T12:00Z' } }, {}, []],
  [{ name: 'web', reason: 'Takes the defaults' }, {}, []],
])('a merge may leave the rule %j, under the defaults %j', (rule, defaults, codes) => {
  expect(codesOf(service('web'), [rule], { defaults })).toEqual(codes);
});
