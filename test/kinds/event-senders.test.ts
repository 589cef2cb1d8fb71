import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { kafkaSource, pingSource, refTo, trigger } from '../support/eventing.js';
import { domainMapping, renderText, service, stateFile, stream } from '../support/manifests.js';
import { repository } from '../support/orders.js';

const SHOP = { namespace: 'shop' };
const WEB = service('web', { ...SHOP, traffic: [{ latestRevision: true, percent: 100, tag: 'beta' }] });
const MAPPED = stream(
  WEB,
  domainMapping('hooks.example.org', 'web', 'shop'),
  domainMapping('a.org', 'web', 'shop'),
);
const urlTemplate = 'https://{name}.{namespace}.example.com';
const toMapping = (name, more) => ({
  ref: { apiVersion: 'serving.knative.dev/v1beta1', kind: 'DomainMapping', name, ...more },
});
const rules = (rule, spec) => stateFile([{ name: 'web', state: 'stopped', ...rule }], spec);
const findings = (text, rule, spec) => repository(text, rules(rule, spec)).findings();

function pauses(apps, sink, spec) {
  const text = stream(pingSource(sink, SHOP), apps);
  const stopped = renderText(text, rules({ wake: 'never', events: 'pause' }, spec));
  expect(renderText(stopped.text, rules({ state: 'running' }, spec)).text).toBe(text);
  return stopped.text.includes('0 0 30 2 *');
}

describe('a sender that goes by a public name', () => {
  test.each([
    [true, toMapping('hooks.example.org')],
    [true, { ...toMapping('hooks.example.org', SHOP), uri: '/events' }],
    [true, { uri: 'https://Hooks.example.org:443/events?a=b' }],
    [true, { uri: 'http://a.org' }],
    [true, { uri: 'http://web.shop.example.com/events' }],
    [true, { uri: 'https://beta-web.shop.example.com' }],
    [false, toMapping('hooks.example.org', { namespace: 'other' })],
    [false, toMapping('web.shop.example.com')],
    [false, { uri: 'https://hooks.example.org.example.net' }],
    [false, { uri: 'https://web.other.example.com' }],
  ])('pauses: %s, with the sink %j', (expected, sink) => {
    expect(pauses(MAPPED, sink, { urlTemplate })).toBe(expected);
  });

  test.each([
    [true, 'https://apps.example.com/{name}', 'https://apps.example.com/web/events'],
    [false, 'https://apps.example.com/{name}', 'https://apps.example.com/webshop'],
    [false, 'https://apps.example.com', 'https://apps.example.com'],
    [true, 'https://{name}-{namespace}.example.com', 'https://web-team-a.example.com'],
    [true, 'https://{name}.{namespace}.${DOMAIN}', 'https://web.shop.${DOMAIN}/events'],
    [false, urlTemplate, 'https://webshop.shop.example.com'],
  ])('pauses: %s, under %s, for %s and an app without a namespace', (expected, urlTemplate, uri) => {
    expect(pauses(service('web'), { uri }, { urlTemplate })).toBe(expected);
  });

  test("is found by an export's status", () => {
    const uri = 'https://web.shop.example.net';
    expect([pauses(WEB, { uri }), pauses(`${WEB}status:\n  url: ${uri}\n`, { uri })]).toEqual([false, true]);
  });

  const BY_MAPPING = pingSource(toMapping('a.org'), SHOP);
  const BY_URL = pingSource({ uri: 'https://web.shop.example.com' }, SHOP);
  test.each([
    [BY_MAPPING, { wake: 'never' }, ['events-lost']],
    [BY_MAPPING, { domainMappings: 'keep' }, ['sink-wakes-app']],
    [BY_MAPPING, { domainMappings: 'drop', wake: 'in-cluster' }, ['events-lost']],
    [BY_MAPPING, { domainMappings: 'drop', events: 'pause' }, []],
    [BY_URL, { domainMappings: 'keep' }, ['events-lost']],
    [BY_URL, { domainMappings: 'keep', events: 'keep' }, []],
    [BY_URL, { wake: 'anyone' }, []],
    [BY_URL, { state: 'running', visibility: 'cluster-local', domainMappings: 'keep' }, ['events-lost']],
    [trigger(toMapping('a.org')), { domainMappings: 'drop' }, ['events-lost']],
  ])('loses no event without a finding (%#)', (sender, rule, codes) => {
    expect(findings(stream(sender, MAPPED), rule, { urlTemplate })).toEqual(codes);
  });

  test('is told by stop that its events are lost', () => {
    const repo = repository(stream(BY_URL, WEB), stateFile([], { urlTemplate }));
    expect(repo.run('stop web --events keep').lines.join('\n')).toMatch(/PingSource.*lost/);
  });
});

const binding = (subject, sink) =>
  stringify({
    apiVersion: 'sources.knative.dev/v1',
    kind: 'SinkBinding',
    metadata: { name: 'bound', ...SHOP },
    spec: { subject: { apiVersion: 'serving.knative.dev/v1', kind: 'Service', ...subject }, sink },
  });

test.each([
  [trigger(refTo('web')), {}, ['events-lost']],
  [trigger(refTo('web')), { reason: 'Retired' }, ['events-lost']],
  [trigger(refTo('web')), { events: 'keep' }, []],
  [pingSource(toMapping('a.org')), {}, ['events-lost']],
  [kafkaSource(refTo('web')), { events: 'pause' }, []],
  [binding({ name: 'other' }, refTo('web')), {}, ['events-lost']],
  [binding({ name: 'web' }, refTo('other')), {}, []],
])('a sender to an absent app (%#)', (sender, rule, codes) => {
  expect(findings(stream(sender, MAPPED), { state: 'absent', ...rule })).toEqual(codes);
});

describe('a SinkBinding and a named template', () => {
  const named = parse(service('web', { ...SHOP, labels: { tier: 'front' } }));
  named.spec.template.metadata = { name: 'web-v1' };
  const expression = (operator, values) => ({ matchExpressions: [{ key: 'tier', operator, values }] });
  const warns = (subject, app = stringify(named), rule = {}) =>
    findings(stream(app, binding(subject, refTo('audit'))), rule).includes('named-template-bound');

  test.each([
    [true, { name: 'web' }],
    [true, { selector: {} }],
    [true, { selector: { matchLabels: { tier: 'front' } } }],
    [true, { selector: expression('In', ['front', 'back']) }],
    [true, { selector: expression('Exists') }],
    [false, { selector: { matchLabels: { tier: 'back' } } }],
    [false, { selector: expression('NotIn', ['front']) }],
    [false, { name: 'web', namespace: 'other' }],
    [false, { name: 'web', apiVersion: 'apps/v1', kind: 'Deployment' }],
  ])('warns: %s, for the subject %j', (expected, subject) => {
    expect(warns(subject)).toBe(expected);
  });

  test('only a named template that is stopped, now or by a tick, is at risk', () => {
    const nightly = { state: 'running', schedule: { start: '0 8 * * *', stop: '0 19 * * *' } };
    const subject = { name: 'web' };
    expect([
      warns(subject, WEB),
      warns(subject, undefined, { state: 'running' }),
      warns(subject, undefined, nightly),
    ]).toEqual([false, false, true]);
  });
});
