import { describe, expect, test } from 'vitest';
import { compareTargets } from '../../src/plan/compare.js';
import { toMarkdown } from '../../src/plan/markdown.js';
import { decide } from '../../src/render/decide.js';
import { scan } from '../../src/render/scan.js';
import { parseState } from '../../src/state/file/parse.js';
import { domainMapping, service, stateFile, stream, VISIBILITY } from '../support/manifests.js';

const WEB = service('web');
const PRIVATE = service('web', { labels: { [VISIBILITY]: 'cluster-local' } });
const TRIGGER = `apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata: {name: orders}
spec: {subscriber: {ref: {apiVersion: serving.knative.dev/v1, kind: Service, name: web}}}
`;
const STOPPED = { state: 'stopped' };
const OPEN = { ...STOPPED, wake: 'anyone' };
const WARM = { ...OPEN, scale: { min: 5 } };

function side(text, rule, target = 'shop') {
  const state = parseState({ path: 'kpark.yaml', text: stateFile(rule ? [{ name: 'web', ...rule }] : []) });
  return [{ target, decided: decide(scan([{ path: 'shop/app.yaml', text }]), state) }];
}

const summary = (before, after) =>
  compareTargets(before, after).map(({ from, to, notes }) => [
    `${from} → ${to}`,
    ...notes.map(({ text, isWarning }) => `${isWarning ? '! ' : ''}${text}`),
  ]);
const DELETED = "! Can't be undone: the Service and every Revision are deleted, where the GitOps tool prunes";

test.each([
  [side(WEB), side(WEB, { ...STOPPED, reason: 'Idle' }), ['running → stopped', 'Reason: Idle']],
  [side(WEB, STOPPED), side(WEB), ['stopped → running', '! Becomes public as it starts']],
  [
    side(stream(WEB, TRIGGER)),
    side(stream(WEB, TRIGGER), OPEN),
    ['running → stopped', 'Any request still wakes it'],
  ],
  [side(WEB, OPEN), side(WEB), ['stopped → running']],
  [
    side(WEB, STOPPED),
    side(WEB, OPEN),
    ['stopped → stopped', '! Becomes public', 'wake: in-cluster → anyone'],
  ],
  [side(WEB, OPEN), side(WEB, STOPPED), ['stopped → stopped', 'wake: anyone → in-cluster']],
  [
    side(WEB),
    side(WEB, { ...WARM, warm: 1 }),
    ['running → stopped', 'Any request still wakes it', 'Keeps 1 warm pod'],
  ],
  [side(WEB, { ...WARM, warm: 1 }), side(WEB, { ...WARM, warm: 2 }), ['stopped → stopped', 'warm: 1 → 2']],
  [side(PRIVATE, STOPPED), side(PRIVATE), ['stopped → running']],
  [side(PRIVATE), side(WEB), ['running → running', '! Becomes public']],
  [side(PRIVATE), side(PRIVATE, { visibility: 'public' }), ['running → running', '! Becomes public']],
  [side(WEB), side(WEB, { state: 'absent' }), ['running → absent', DELETED]],
  [side(WEB), [], ['running → null', DELETED]],
  [[], side(PRIVATE), ['null → running']],
  [side(WEB), side(WEB, { scale: { max: 3 } }), ['running → running', 'scale.max: unset → 3']],
  [
    side(WEB, STOPPED),
    side(WEB, { ...STOPPED, wake: 'never' }),
    ['stopped → stopped', 'wake: in-cluster → never'],
  ],
  [
    side(WEB),
    side(WEB, { override: { state: 'stopped', from: '2027-01-04T21:00:00Z' } }),
    ['running → running', 'override: none → stopped from 2027-01-04T21:00:00Z'],
  ],
  [
    side(WEB, { ...STOPPED, revisions: { keep: 3 } }),
    side(WEB, STOPPED),
    ['stopped → stopped', 'revisions.keep: 3 → unset'],
  ],
  [
    side(WEB, STOPPED),
    side(WEB, { ...STOPPED, revisions: { keep: 0 } }),
    [
      'stopped → stopped',
      "! Can't be undone: reconcile deletes its older Revisions",
      'revisions.keep: unset → 0',
    ],
  ],
  [
    side(stream(WEB, TRIGGER)),
    side(stream(WEB, TRIGGER), { ...STOPPED, wake: 'never', events: 'keep' }),
    ['running → stopped', `! Can't be undone: the events of Trigger "orders" are lost`, 'Nothing wakes it'],
  ],
  [
    side(stream(WEB, domainMapping('shop.example.com', 'web'))),
    side(stream(WEB, domainMapping('shop.example.com', 'web')), { ...STOPPED, domainMappings: 'drop' }),
    ['running → stopped', expect.stringMatching(/^! DomainMapping "shop.example.com" is deleted/)],
  ],
])('change %#', (before, after, expected) => {
  expect(summary(before, after)).toEqual([expected]);
});

test('a new image, or a manifest that comes under another state file, is no change', () => {
  expect(summary(side(WEB), side(WEB.replace('app:1', 'app:2')))).toEqual([]);
  expect(summary(side(WEB), side(WEB, undefined, '.'))).toEqual([]);
});

describe('Markdown', () => {
  test('calls out what cannot be undone, and what was not compared', () => {
    const changes = compareTargets(side(WEB), side(WEB, { state: 'absent' }));
    const note = DELETED.slice(2);
    expect(toMarkdown(changes, ['blog'])).toBe(`### kpark: 1 app is deleted

> [!WARNING]
> - **web** in shop. ${note}.

| App | Target | Change | Notes |
| --- | --- | --- | --- |
| web | shop | running → **absent** | ${note} |

Not compared, since they can't be rendered:

- blog
`);
  });

  test('keeps a reason as text', () => {
    const changes = compareTargets(side(WEB), side(WEB, { ...STOPPED, reason: 'a | <b> [c](d)\n@team' }));
    expect(toMarkdown(changes, [])).toContain(String.raw`Reason: a \| \<b\> \[c\](d)\\u000a@&#8203;team |`);
  });

  test('fits in a comment', () => {
    const [change] = compareTargets(side(WEB), []);
    const text = toMarkdown(Array(5000).fill(change), []);
    expect(text.length).toBeLessThan(65_536);
    expect(text).toMatch(/^### kpark: 5000 apps are deleted.*And \d+ more/s);
  });
});
