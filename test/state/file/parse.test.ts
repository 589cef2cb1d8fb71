import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../../support/cli.js';
import { renderText, service } from '../../support/manifests.js';

const HEAD = 'apiVersion: kpark.dev/v1\nkind: DesiredState\nspec:\n  apps:\n';
const schedule = (start, more = '') =>
  `    - name: web\n      schedule:\n        start: "${start}"\n        stop: "0 19 * * *"\n${more}`;

// The first rule is on line 5.
test.each([
  ['    - name: web\n      stat: stopped\n', '6:7 bad-state'],
  ['    - name: web\n      state: stoped\n', '6:7 bad-state'],
  ['    - name: web\n      state: [stopped]\n', '6:7 bad-state'],
  ['    - name: web\n      state:\n', '6:7 bad-state'],
  ['    - name: web\n      scale: {max: 0}\n', '6:15 bad-state'],
  ['    - name: web\n      scale: {min: 1.5}\n', '6:15 bad-state'],
  ['    - name: web\n      scale: {min: 3, max: 2}\n', '6:7 bad-scale'],
  ['    - name: web\n      revisions: {keep: -1}\n', '6:19 bad-state'],
  ['    - state: stopped\n', '5:5 bad-state'],
  ['    - web\n', '5:5 bad-state'],
  ['    - name: shop/web\n', '5:7 bad-state'],
  [schedule('0 8 * * *', '        timeZone: BST\n'), '9:9 bad-schedule'],
  ['    - name: a, b\n', '5:7 bad-state'],
  ['    - name: Web\n', '5:7 bad-state'],
  ['    - name: PR-*\n', '5:7 bad-state'],
  ['    - name: web.shop\n', '5:7 bad-state'],
  ['    - name: pr-.*\n', '5:7 bad-state'],
  ['    - name: pr-\n', '5:7 bad-state'],
  ['    - name: pr-[1\n', '5:7 bad-state'],
  [`    - name: ${'a'.repeat(64)}\n`, '5:7 bad-state'],
  ['    - name: "*"\n      namespace: ops, infra\n', '6:7 bad-state'],
  ['    - name: "*"\n      namespace: "!ops"\n', '6:7 bad-state'],
  ['    - name: a\n      kind: Inferenceservice\n', '6:7 bad-state'],
  ['    - name: a\n      kind: [Service, Job]\n', '6:23 bad-state'],
  ['    - name: a\n      kind: []\n', '6:7 bad-state'],
  ['    - name: a\n      wake: false\n', '6:7 bad-state'],
  ['    - name: a\n      events: paused\n', '6:7 bad-state'],
  ['    - {name: a, kind: InferenceService, wake: in-cluster}\n', '5:41 bad-state'],
  ['    - {name: a, kind: HelmRelease, scale: {min: 1}}\n', '5:36 bad-state'],
  ['    - name: a\n    - {name: a, kind: [HelmRelease, Service]}\n', '6:5 duplicate-rule'],
  ['  source: {exclude: charts}\n', '5:12 bad-state'],
  ['  source: {kustomize: {enableHelm: maybe}}\n', '5:24 bad-state'],
  ['  source: {helm: {value: [a.yaml]}}\n', '5:19 bad-state'],
  ['    - name: web\n    - name: web\n', '6:5 duplicate-rule'],
  ['    - name: a\n      state: stopped\n      name: b\n', '7:7 bad-state'],
  ['    - selector: env in preview\n', '5:7 bad-selector'],
  ['    - selector: {env: preview}\n', '5:7 bad-state'],
  ['    - name: web\n\tstate: stopped\n', '6:1 bad-yaml'],
  ['    - name: web\n---\nkind: DesiredState\n', '6:1 bad-state'],
  ['    - name: web\n      override: {until: 2027-01-04T21:00:00Z}\n', '6:7 bad-state'],
  ['    - name: web\n      override: {state: running, until: 2027-01-04}\n', '6:34 bad-time'],
  ['    - name: web\n      override: {state: running, until: 2027-02-30T00:00Z}\n', '6:34 bad-time'],
  [schedule('0 8 * *'), '7:9 bad-schedule'],
  [schedule('0 0 8 * * *'), '7:9 bad-schedule'],
  [schedule('0 25 * * *'), '7:9 bad-schedule'],
  [schedule('0 8 30 2 *'), '7:9 bad-schedule'],
  [schedule('TZ=UTC 0 8 * * *'), '7:9 bad-schedule'],
  [schedule('@every 1h'), '7:9 bad-schedule'],
  [schedule('0 19-8 * * *'), '7:9 bad-schedule'],
  [schedule('*/0 8 * * *'), '7:9 bad-schedule'],
  [schedule('0 8 * * 5-8'), '7:9 bad-schedule'],
  [schedule('0 8 * * ,'), '7:9 bad-schedule'],
  [schedule('0 8 * * *', '        skip: [2027-02-30]\n'), '9:16 bad-schedule'],
  [schedule('0 8 * * *', '        skip: [12-25]\n'), '9:16 bad-schedule'],
  [schedule('0 8 * * *', '        skip: [2027-01-02..2027-01-01]\n'), '9:16 bad-schedule'],
  [schedule('0 8 * * *', '        skip: 2027-01-02\n'), '9:9 bad-state'],
  ['    - {name: a, schedule: {stop: "@daily", skip: [2027-01-01]}}\n', '5:44 bad-schedule'],
  ['    - {name: a, schedule: {stop: ["@daily", "0 19"]}}\n', '5:45 bad-schedule'],
  ['    - {name: a, schedule: {stop: []}}\n', '5:28 bad-state'],
  ['    - {name: a, schedule: {start: "@daily"}}\n', '5:17 bad-state'],
  ['    - {name: a, override: {state: stopped, from: soon}}\n', '5:44 bad-time'],
  [
    '    - {name: a, override: {state: stopped, from: 2027-01-02T00:00Z, until: 2027-01-01T00:00Z}}\n',
    '5:69 bad-time',
  ],
  [schedule('0 8 * * *', '        skip: [0027-01-01]\n'), '9:16 bad-schedule'],
  [schedule('0 8 * * *,MOON'), '7:9 bad-schedule'],
  [schedule('@reboot'), '7:9 bad-schedule'],
  [schedule('0 19 * * *'), '8:9 bad-schedule'],
  [schedule('0 8 * * *', '        timeZone: Europe/Berlim\n'), '9:9 bad-schedule'],
  [schedule('0 8 * * *', '        timeZone: "+01:00"\n'), '9:9 bad-schedule'],
  [schedule('0 8 * * *', '      state: absent\n'), '9:7 bad-schedule'],
])('%j is refused at %s', (rules, expected) => {
  const { ok, diagnostics } = renderText(service('web'), HEAD + rules);
  expect(ok).toBe(false);
  expect(diagnostics.map(({ line, column, code }) => `${line}:${column} ${code}`)).toEqual([expected]);
});

test.each([
  ['    - name: web\n      stat: stopped\n', 'state'],
  ['    - name: web\n      state: stoped\n', 'stopped'],
  ['    - name: a\n      kind: Inferenceservice\n', 'InferenceService'],
  ['    - name: a\n      events: paused\n', 'pause'],
  ['  source: {helm: {value: [a.yaml]}}\n', 'values'],
])('the typo in %j is taken for %s', (rules, meant) => {
  expect(renderText(service('web'), HEAD + rules).diagnostics[0].hint).toContain(`"${meant}"`);
});

test.each(['', '\n', '# All rules went.\n', '---\n'])(
  '%j is refused, since it would start every app',
  (text) => {
    expect(renderText(service('web'), text).diagnostics).toMatchObject([{ code: 'bad-state' }]);
  },
);

test('a list of rules may be left empty', () => {
  expect(renderText(service('web'), HEAD)).toMatchObject({ text: service('web'), diagnostics: [] });
});

test("the schema describes every field, for an editor's completion", () => {
  const schema = JSON.parse(readFileSync(join(root, 'schemas/desired-state.schema.json'), 'utf8'));
  const fieldsOf = ({ properties = {} }) =>
    Object.entries(properties).flatMap(([name, field]) => [[name, field], ...fieldsOf(field)]);
  const fields = [schema, ...Object.values(schema.definitions)].flatMap(fieldsOf);
  const described = (field) => (schema.definitions[field.$ref?.split('/').at(-1)] ?? field).description;
  expect(fields.length).toBeGreaterThan(25);
  expect(fields.filter(([, field]) => !described(field))).toEqual([]);
});
