import { describe, expect, test } from 'vitest';
import { KNATIVE_SERVICE } from '../../src/kinds/knative-service/kind.js';
import { standingOf, unappliedSetting } from '../../src/kinds/ownership.js';
import { parseState } from '../../src/state/file/parse.js';
import {
  documentsOf,
  domainMapping,
  MIN_SCALE,
  renderText,
  STOPPED,
  service,
  stateFile,
  stream,
  VISIBILITY,
} from '../support/manifests.js';

const KEEP = 'kpark.dev/keep-revisions';
const WEB = service('web', { annotations: { [MIN_SCALE]: '2' } });
const under = (name, rule, text) =>
  renderText(text, stateFile(rule ? [{ name: 'web', ...rule }] : [], {}, name)).text;
const read = (text) => {
  const [{ metadata, spec }] = documentsOf(text);
  return { ...metadata.labels, ...spec.template.metadata?.annotations };
};

describe("another state file's settings", () => {
  const first = under('first', { scale: { min: 7 }, visibility: 'cluster-local' }, WEB);

  test('stand beside a rule that says something else, render after render', () => {
    const second = under('second', { revisions: { keep: 5 } }, first);
    expect(read(second)).toMatchObject({ [MIN_SCALE]: '7', [VISIBILITY]: 'cluster-local', [KEEP]: '5' });
    expect(under('second', { revisions: { keep: 5 } }, second)).toBe(second);
    expect(under('first', undefined, second)).toBe(WEB);
  });

  test('give way one by one', () => {
    expect(read(under('second', { scale: { min: 3 } }, first))).toMatchObject({
      [MIN_SCALE]: '3',
      [VISIBILITY]: 'cluster-local',
    });
    const both = read(under('second', { scale: { min: 3 }, visibility: 'public' }, first));
    expect([both[MIN_SCALE], both[VISIBILITY], both['kpark.dev/managed-by']]).toEqual([
      '3',
      undefined,
      'second',
    ]);
  });

  test.each([
    [{ scale: { max: 8 } }, { max: '8', min: '2' }],
    [{ scale: { min: 1, max: 8 } }, { max: '8', min: '1' }],
    [{ scale: { initial: 3 } }, { initial: '3', min: '2' }],
  ])('gain no bound that neither file sets, after %j', (rule, bounds) => {
    const second = read(under('second', { state: 'running' }, under('first', rule, WEB)));
    const [min, max, initial] = ['min', 'max', 'initial'].map(
      (bound) => second[`autoscaling.knative.dev/${bound}-scale`],
    );
    expect({ min, max, initial }).toEqual(bounds);
  });

  test('include a seal, and the Revisions that it keeps', () => {
    const sealed = under('first', { state: 'stopped', wake: 'never', revisions: { keep: 3 } }, WEB);
    expect(under('second', { state: 'stopped' }, sealed)).toBe(sealed);
    const started = read(under('second', { state: 'running' }, sealed));
    expect([started[STOPPED], started[KEEP]]).toEqual([undefined, '3']);
  });

  test("don't include the DomainMappings that a seal kept, once the app can wake", () => {
    const sealed = under(
      'first',
      { state: 'stopped', wake: 'never' },
      stream(WEB, domainMapping('a.org', 'web')),
    );
    const rule = { name: 'web', state: 'stopped', wake: 'in-cluster' };
    expect(renderText(sealed, stateFile([rule], {}, 'second')).codes).toEqual(['domain-mapping']);
  });
});

test.each([
  [{ state: 'stopped' }],
  [{ state: 'stopped', revisions: { keep: 1 } }],
  [{ scale: { max: 3 } }],
  [{ revisions: { keep: 9 } }],
])("a user's own labels outlive %j", (rule) => {
  const source = service('web', { labels: { [KEEP]: '5', 'kpark.dev/domain-mappings': 'keep' } });
  const once = under('shop', rule, source);
  expect(read(once)[KEEP]).toBe(`${rule.revisions?.keep ?? 5}`);
  expect(under('shop', rule, once)).toBe(once);
  expect(under('shop', undefined, once)).toBe(source);
});

test.each([
  ['min-scale', 'minScale', { state: 'stopped' }],
  ['minScale', 'min-scale', { state: 'stopped' }],
  ['initial-scale', 'initialScale', { state: 'stopped' }],
  ['target-burst-capacity', 'targetBurstCapacity', { state: 'stopped', wake: 'never' }],
  ['max-scale', 'maxScale', { scale: { max: 9 } }],
])('%s, spelled %s after a render, gets its value back', (from, to, rule) => {
  const withKey = (key) => service('web', { annotations: { [`autoscaling.knative.dev/${key}`]: '2' } });
  const respelled = under('shop', rule, withKey(from)).replace(`/${from}:`, `/${to}:`);
  expect(under('shop', undefined, respelled)).toBe(withKey(to));
});

test.each([
  '{"v":1,"was":{"scale-down-delay":"15m"}}',
  '{"v":1,"was":{"seal.target":"5"}}',
  '{"v":1,"wrote":{"window":"6s"}}',
  '{"v":1,"empty":{"spec":{}}}',
  '{"v":2,"added":["seal.window"]}',
  '{"v":3}',
])('the record %s is refused', (record) => {
  const text = service('web', { annotations: { 'kpark.dev/restore': record } });
  expect(renderText(text, stateFile([{ name: 'web', state: 'running' }])).codes).toEqual(['bad-record']);
});

test.each([
  [{ scale: { min: 5 } }, { scale: { min: 5 } }, undefined],
  [{ scale: { min: 5 } }, undefined, 'scale.min: 2'],
  [{ scale: { max: 5 } }, { state: 'running' }, 'scale.max: (unset)'],
  [{ visibility: 'cluster-local' }, undefined, 'visibility: public'],
  [{ state: 'stopped' }, undefined, 'state: running'],
  [{ state: 'stopped' }, { state: 'stopped', wake: 'never' }, 'wake: never'],
  [{ state: 'stopped', wake: 'never' }, { state: 'stopped' }, 'wake: in-cluster'],
  [{ state: 'stopped', wake: 'never' }, { state: 'stopped', wake: 'never' }, undefined],
  [undefined, { state: 'absent' }, 'state: absent'],
])('with %j applied and %j wished, what is yet to arrive is %s', (applied, wished, expected) => {
  const [live] = documentsOf(under('shop', applied, WEB));
  const state = parseState({ path: '', text: stateFile(wished ? [{ name: 'web', ...wished }] : []) });
  expect(unappliedSetting(KNATIVE_SERVICE, live, standingOf(KNATIVE_SERVICE, live, state))).toBe(expected);
});
