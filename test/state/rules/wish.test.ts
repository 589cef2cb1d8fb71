import { describe, expect, test } from 'vitest';
import { parseState } from '../../../src/state/file/parse.js';
import { withForcedStates } from '../../../src/state/rules/forced-states.js';
import { wishFor } from '../../../src/state/rules/wish.js';
import { renderText, service, stateFile, stoppedApps, stream } from '../../support/manifests.js';

const app = { name: 'pr-7', namespace: 'shop', labels: { env: 'preview' } };
const wish = (rules, spec) => wishFor(parseState({ path: 'kpark.yaml', text: stateFile(rules, spec) }), app);

describe('the stronger rule wins wherever it stands', () => {
  const weakToStrong = [{ selector: 'env=preview' }, { name: 'pr-7' }, { name: 'pr-7', namespace: 'shop' }];

  test.each([
    [0, 1],
    [0, 2],
    [1, 2],
  ])('%i loses to %i', (weak, strong) => {
    const rules = [
      { ...weakToStrong[weak], state: 'stopped' },
      { ...weakToStrong[strong], state: 'running' },
    ];
    expect([wish(rules).state, wish(rules.toReversed()).state]).toEqual(['running', 'running']);
  });
});

test('of two patterns, the later wins', () => {
  const rules = [
    { name: 'pr-*', state: 'stopped' },
    { selector: 'env', state: 'running' },
  ];
  expect([wish(rules).state, wish(rules.toReversed()).state]).toEqual(['running', 'stopped']);
});

test('each field is resolved on its own, over the defaults', () => {
  const rules = [
    { name: 'pr-7', scale: { max: 9 }, revisions: { keep: 1 } },
    { name: '*', state: 'running', scale: { min: 2, max: 3 } },
  ];
  expect(wish(rules, { defaults: { domainMappings: 'drop', revisions: { keep: 5 } } })).toMatchObject({
    state: 'running',
    scale: { min: 2, max: 9 },
    revisions: { keep: 1 },
    domainMappings: 'drop',
  });
});

test('the weakest override beats the strongest state', () => {
  const rules = [
    { name: '*', override: { state: 'stopped', until: '2001-01-01T00:00:00Z' } },
    { name: 'pr-7', namespace: 'shop', state: 'running' },
  ];
  expect(wish(rules).state).toBe('stopped');
});

test.each([
  [{ name: 'pr-7', namespace: 'other' }],
  [{ name: 'pr-7', selector: 'env=production' }],
  [{ name: 'qr-*' }],
  [{ selector: 'env=preview', namespace: 'other' }],
])('%j does not match, so the defaults do not apply either', (rule) => {
  expect(wish([{ ...rule, state: 'stopped' }], { defaults: { revisions: { keep: 1 } } })).toBeUndefined();
});

test.each([
  ['Stopped', 'stopped'],
  ['ABSENT', 'absent'],
  ['active', 'running'],
  ['Started', 'running'],
])('the state %s means %s', (written, meant) => {
  expect(wish([{ name: 'pr-7', state: written }]).state).toBe(meant);
});

test.each(['no', '007', '1e3', 'null'])('an unquoted name, %s, stays text', (name) => {
  const state = stateFile([{ name: 'NAME', state: 'stopped' }]).replace('NAME', name);
  const manifest = service('NAME').replace('NAME', `"${name}"`);
  expect(stoppedApps(renderText(manifest, state).text)).toEqual([name]);
});

test('a rule with a namespace asks for -n where the manifest names none', () => {
  const state = stateFile([{ name: 'web', namespace: 'shop', state: 'stopped' }]);
  expect(renderText(service('web'), state).codes).toEqual(['unknown-namespace']);
  expect(stoppedApps(renderText(service('web'), state, { namespace: 'shop' }).text)).toEqual(['web']);
  expect(stoppedApps(renderText(service('web'), state, { namespace: 'other' }).text)).toEqual([]);
});

test.each([
  [undefined, true, ['warning']],
  ['error', false, ['error']],
  ['ignore', true, []],
])('unmatched: %s', (unmatched, ok, severities) => {
  const rules = [
    { name: 'chekout', state: 'stopped' },
    { name: 'gone-*', state: 'stopped' },
  ];
  const result = renderText(stream(service('checkout'), service('cart')), stateFile(rules, { unmatched }));
  expect(result.ok).toBe(ok);
  expect(result.diagnostics).toMatchObject(
    severities.map((severity) => ({
      severity,
      line: 8,
      code: 'unmatched-rule',
      hint: 'Did you mean "checkout"? Otherwise remove the rule.',
    })),
  );
});

test("another state file's stop stands until a rule states what it wants instead", () => {
  const { text } = renderText(service('web'), stateFile([{ name: 'web', state: 'stopped' }], {}, 'theirs'));
  expect(renderText(text, stateFile([])).text).toBe(text);
  expect(renderText(text, stateFile([{ name: 'web', reason: 'Ours' }])).text).toBe(text);
  expect(renderText(text, stateFile([{ name: 'web', state: 'running' }])).text).toBe(service('web'));
});

test('a core Service of the same name is left alone', () => {
  const core = 'apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n';
  const { text } = renderText(stream(core, service('web')), stateFile([{ name: 'web', state: 'stopped' }]));
  expect(text.startsWith(`${core}---\n`)).toBe(true);
  expect(stoppedApps(text)).toEqual(['web']);
});

const parsed = (rules, spec) => parseState({ path: 'kpark.yaml', text: stateFile(rules, spec) });

test('apps of one name and several kinds each have a rule of their own', () => {
  const state = parsed([
    { name: 'pr-7', state: 'running' },
    { name: 'pr-7', kind: ['InferenceService', 'InferenceGraph'], state: 'stopped' },
  ]);
  const kinds = [undefined, 'Service', 'InferenceService', 'InferenceGraph', 'HelmRelease'];
  const states = kinds.map((kind) => wishFor(state, { ...app, kind })?.state);
  expect(states).toEqual(['running', 'running', 'stopped', 'stopped', undefined]);
  expect(state.exact).toEqual(state.rules);
});

test('a field that means nothing for one of several kinds is passed over for that kind', () => {
  const kinds = ['Service', 'HelmRelease', 'InferenceService'];
  const state = parsed([{ name: '*', kind: kinds, wake: 'never', scale: { min: 1 } }], {
    defaults: { revisions: { keep: 2 } },
  });
  const wishes = kinds.map((kind) => wishFor(state, { ...app, kind }));
  expect(wishes.map(({ wake, revisions, scale }) => [wake, revisions.keep, scale.min])).toEqual([
    ['never', 2, 1],
    ['never', 2, undefined],
    ['never', undefined, undefined],
  ]);
});

test('a glob in the namespace makes the rule a pattern', () => {
  const inShops = { name: 'pr-7', namespace: 'sh*', state: 'stopped' };
  expect(wish([inShops]).state).toBe('stopped');
  expect(wish([{ ...inShops, namespace: 'team-*' }])).toBeUndefined();
  expect(wish([{ name: 'pr-7', state: 'running' }, inShops]).state).toBe('running');
  expect(wish([inShops, { name: '*', state: 'running' }]).state).toBe('running');
});

test.each([`web-\${BRANCH}`, `\${APP:=web}`, '$(APP)-web', '$APP'])('%s matches itself', (name) => {
  const state = parsed([{ name, namespace: name, state: 'stopped' }]);
  expect(wishFor(state, { name, namespace: name, labels: {} }).state).toBe('stopped');
});

describe("a host's parameter", () => {
  const forced = (rules, overrides, spec) =>
    wishFor(withForcedStates(parsed(rules, spec), new Map(Object.entries(overrides))), app);

  test('changes the state and nothing else', () => {
    const rules = [{ name: 'pr-7', selector: 'env=live', visibility: 'public', revisions: { keep: 0 } }];
    expect(forced(rules, { 'pr-7': 'running' }, { defaults: { revisions: { keep: 1 } } })).toMatchObject({
      state: 'running',
      visibility: undefined,
      revisions: { keep: undefined },
    });
  });

  test('stops as the defaults and the matching rules say', () => {
    const spec = { defaults: { domainMappings: 'drop' } };
    expect(forced([], { 'pr-7': 'stopped' }, spec).domainMappings).toBe('drop');
    expect(forced([{ name: 'pr-7', wake: 'never' }], { 'pr-7': 'stopped' }).wake).toBe('never');
  });

  test('beats every rule, and loses only to a parameter with a namespace', () => {
    const rules = [{ name: 'pr-7', namespace: 'shop', override: { state: 'stopped' } }];
    expect(forced(rules, { 'pr-7': 'running' }).state).toBe('running');
    expect(forced([], { 'shop/pr-7': 'stopped', 'pr-7': 'running' }).state).toBe('stopped');
  });
});
