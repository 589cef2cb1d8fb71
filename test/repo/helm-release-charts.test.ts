import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { kafkaSource, refTo, trigger } from '../support/eventing.js';
import { CHART, configMap, gitRepository, NO_RULES, renderedRepository } from '../support/git-repository.js';
import { helmRelease } from '../support/helm-release.js';
import { service } from '../support/manifests.js';

const BARE = {
  'apps/kpark.yaml': NO_RULES,
  'charts/api/Chart.yaml': CHART,
  'charts/api/templates/a.yaml': configMap('{{ .Release.Name }}'),
};
const WEB = service('web')
  .replace('name: web', 'name: {{ .Release.Name }}')
  .replace('app:1', '{{ randAlphaNum 8 }}');
const onlyIf = (value, text) => `{{- if .Values.${value} }}\n${text}{{- end }}\n`;
const FULL = {
  ...BARE,
  'charts/api/templates/web.yaml': WEB,
  'charts/api/templates/trigger.yaml': onlyIf('events', trigger(refTo('shop-api'))),
};
const release = (spec) => ({
  'apps/api.yaml': stringify(helmRelease('api', { targetNamespace: 'shop', ...spec })),
});
const SEAL = ['stop', 'api', '--path', 'apps', '--wake', 'never'];
const BROKEN = { ...FULL, 'charts/api/templates/b.yaml': '{{ fail }}' };

test.each([
  ['no Knative Service', BARE, {}, ['nothing-to-stop']],
  ['a Knative Service', FULL, {}, []],
  ['a fault', BROKEN, {}, ['helm-failed']],
  ['values from the cluster', BROKEN, { valuesFrom: [{ kind: 'Secret', name: 'api' }] }, []],
  ['its home in another repository', {}, {}, []],
])('the stop of a release whose chart has %s', (_, chart, spec, warnings) => {
  const { run } = gitRepository({ ...release(spec), ...chart });
  expect(run(...SEAL)).toMatchObject({ status: 0, warnings });
  expect(run('validate', 'apps')).toMatchObject({ status: 0, warnings });
});

test("the chart is built with the release's name and values", () => {
  const { run } = gitRepository({ ...FULL, ...release({ values: { events: true } }) });
  expect(run(...SEAL)).toMatchObject({ status: 2, errors: ['events-lost'] });
  expect(run(...SEAL, '--events', 'keep').status).toBe(0);
});

test("a switch gives a render's verdict and bytes, without the chart", () => {
  const source = { 'apps/source.yaml': kafkaSource(refTo('shop-api'), { namespace: 'shop' }) };
  const repository = renderedRepository({ ...FULL, ...release(), ...source });
  repository.move('charts', '.charts');
  expect(repository.run(...SEAL)).toMatchObject({ status: 2, errors: ['events-lost'] });
  expect(repository.run(...SEAL, '--events', 'pause').status).toBe(0);
  const switched = repository.output();
  expect(switched['apps/source.yaml']).toContain('consumers: 0');

  // The chart makes up a value in each build, so the marker mustn't keep that.
  repository.move('.charts', 'charts');
  expect(repository.render().status).toBe(0);
  expect(repository.output()).toEqual(switched);
});

test('plan fails on a change to the chart alone that would lose events', () => {
  const { 'charts/api/templates/trigger.yaml': sender, ...quiet } = FULL;
  const { run, commit, write } = gitRepository({ ...quiet, ...release({ values: { events: true } }) });
  expect(run(...SEAL).status).toBe(0);
  commit();
  write({ 'charts/api/templates/trigger.yaml': sender });
  expect(run('plan', '--base', 'HEAD')).toMatchObject({ status: 2, errors: ['events-lost'] });
});
