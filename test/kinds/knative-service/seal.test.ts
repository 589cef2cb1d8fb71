import { describe, expect, test } from 'vitest';
import { render } from '../../../src/index.js';
import { kafkaSource, pingSource, refTo } from '../../support/eventing.js';
import {
  documentsOf,
  domainMapping,
  renderText,
  service,
  stateFile,
  stream,
} from '../../support/manifests.js';

const stop = (text, rule, spec, name) =>
  renderText(text, stateFile([{ name: 'web', state: 'stopped', ...rule }], spec, name));
const isSealed = ({ text }) => /target: "?Inf/.test(text);
const isPaused = ({ text }) => /consumers: 0|0 0 30 2/.test(text);
const HELD_BACK = service('web', { traffic: [{ revisionName: 'web-00001', percent: 100 }] });

test.each([
  [false, undefined],
  [false, [{ latestRevision: true, percent: '${ALL}' }]],
  [false, [{ revisionName: 'web-v2', percent: 100 }]],
  [true, [{ revisionName: 'web-v1', percent: 99 }, { percent: 1 }]],
  [true, [{ revisionName: 'web-v1', percent: 100 }]],
  [
    true,
    [
      { revisionName: 'web-v1', percent: 100 },
      { latestRevision: true, tag: 'next' },
    ],
  ],
  [
    true,
    [
      { revisionName: 'web-v1', percent: 100 },
      { revisionName: 'web-v2', percent: 0, tag: 'next' },
    ],
  ],
  [true, [{ revisionName: '${LIVE}', percent: 100 }]],
])('sealed unasked: %s, with the traffic %j', (expected, traffic) => {
  const source = service('web', { templateName: 'web-v2', traffic });
  expect(isSealed(stop(source))).toBe(expected);
  expect(isSealed(stop(source, { wake: 'in-cluster' }))).toBe(false);
});

test('changing wake on a stopped app gives what stopping it afresh would', () => {
  const source = service('web', {
    templateName: 'web-a',
    annotations: { 'autoscaling.knative.dev/target': '5' },
  });
  const [plain, sealed] = [stop(source).text, stop(source, {}, { defaults: { wake: 'never' } }).text];
  expect(documentsOf(stop(plain, { wake: 'never' }).text)).toEqual(documentsOf(sealed));
  expect(documentsOf(stop(sealed).text)).toEqual(documentsOf(plain));
});

test.each([
  ['another state file', stop(service('web'), {}, {}, 'first').text],
  ['Flyte', service('web', { labels: { 'flyte.org/app-stopped': 'true' } })],
])('what %s stopped is sealed only by a rule with a state, and a warning says so', (_, text) => {
  const [alone, withState] = [stop(text, { state: undefined, wake: 'never' }), stop(text, { wake: 'never' })];
  expect([isSealed(alone), alone.codes]).toEqual([false, ['stop-ignored']]);
  expect([isSealed(withState), withState.codes]).toEqual([true, []]);
});

test("a sealed app's DomainMapping stays unless it is dropped", () => {
  const text = stream(domainMapping('a.org', 'web'), service('web'));
  expect(stop(text, { wake: 'never' }).text).toContain('a.org');
  expect(stop(text, { wake: 'never', domainMappings: 'drop' }).text).not.toContain('a.org');
});

describe('a sender', () => {
  const WEB = service('web', { namespace: 'shop' });
  const PAUSE = { events: 'pause' };

  test.each([
    [true, refTo('web')],
    [true, { ...refTo('web'), uri: '/events' }],
    [true, { ref: { apiVersion: 'v1', kind: 'Service', name: 'web' } }],
    [true, { uri: 'http://web' }],
    [true, { uri: 'http://web.shop:80/events' }],
    [true, { uri: 'https://web.shop.svc.cluster.local' }],
    [false, { uri: 'http://web.other.svc' }],
    [false, { uri: 'https://web.shop.example.com' }],
    [false, { ref: { ...refTo('web').ref, namespace: 'other' } }],
    [false, { ref: { apiVersion: 'eventing.knative.dev/v1', kind: 'Broker', name: 'web' } }],
  ])('pauses: %s, with the sink %j', (expected, sink) => {
    expect(isPaused(stop(stream(pingSource(sink, { namespace: 'shop' }), WEB), PAUSE))).toBe(expected);
  });

  test("to a host on the Internet is no app's, even where namespaces are unknown", () => {
    expect(isPaused(stop(stream(pingSource({ uri: 'https://web.com' }), service('web')), PAUSE))).toBe(false);
  });

  test.each(['${NS}', '${NS:=shop}', 'pr-${N}', '$(NS)'])(
    'is found by a URI with the namespace %s',
    (namespace) => {
      const text = stream(
        pingSource({ uri: `http://web.${namespace}.svc.cluster.local` }),
        service('web', { namespace }),
      );
      expect(stop(text, { wake: 'never' }).codes).toEqual(['events-lost']);
      expect(isPaused(stop(text, PAUSE))).toBe(true);
    },
  );

  test('follows its app from another file, and resumes with it', () => {
    const files = [
      { path: 'a.yaml', text: kafkaSource(refTo('web')) },
      { path: 'b.yaml', text: WEB },
    ];
    const under = (input, state) =>
      render(input, { path: 'kpark.yaml', text: stateFile([{ name: 'web', state, ...PAUSE }]) }).files;
    const paused = under(files, 'stopped');
    expect(isPaused(paused[0])).toBe(true);
    expect(under(paused, 'running')).toEqual(files);
  });

  test.each([
    [service('web'), {}, [], false],
    [service('web'), { wake: 'never' }, ['events-lost'], false],
    [service('web'), { wake: 'never', events: 'keep' }, [], false],
    [service('web'), { wake: 'never', events: 'pause' }, [], true],
    [service('web'), { wake: 'never', state: 'running' }, [], false],
    [HELD_BACK, {}, ['events-lost'], false],
    [HELD_BACK, { events: 'pause' }, [], true],
    [HELD_BACK, { events: 'keep' }, [], false],
    [HELD_BACK, { wake: 'in-cluster' }, [], false],
    [HELD_BACK, { wake: 'never' }, ['events-lost'], false],
  ])('loses no event without a stated choice (%#)', (app, rule, codes, paused) => {
    const result = stop(stream(kafkaSource(refTo('web')), app), rule);
    expect([result.codes, isPaused(result)]).toEqual([codes, paused]);
  });

  test('of an absent app is paused, never dropped, and stays so when the output is rendered again', () => {
    const rule = { state: 'absent', ...PAUSE };
    const once = stop(stream(kafkaSource(refTo('web')), WEB), rule);
    const twice = stop(once.text, rule, { unmatched: 'ignore' });
    expect([isPaused(once), twice.text, twice.codes]).toEqual([true, once.text, ['paused-without-app']]);
  });

  test('that another state file paused stays so until its app runs', () => {
    const { text } = stop(stream(kafkaSource(refTo('web')), WEB), { wake: 'never', ...PAUSE }, {}, 'first');
    expect(renderText(text, stateFile([])).text).toBe(text);
    expect(isPaused(stop(text))).toBe(true);
    expect(isPaused(stop(text, { state: 'running' }))).toBe(false);
  });

  test('that KEDA scales gets a warning', () => {
    const annotations = { 'autoscaling.eventing.knative.dev/class': 'keda.autoscaling.knative.dev' };
    expect(stop(stream(kafkaSource(refTo('web'), { annotations }), WEB), PAUSE).codes).toEqual([
      'pause-ignored',
    ]);
  });

  test('that could mean two apps is an error', () => {
    const text = stream(kafkaSource(refTo('web')), WEB, service('web', { namespace: 'other' }));
    expect(stop(text, { namespace: 'shop', ...PAUSE }).codes).toEqual(['unknown-namespace']);
  });

  test("that kpark can't read passes only while no event is at stake", () => {
    const text = stream(`${kafkaSource(refTo('web'))}data: "a\nb"\n  c: [\n`, WEB);
    expect([stop(text).codes, stop(text, { wake: 'never' }).codes]).toEqual([[], ['bad-yaml']]);
  });
});
