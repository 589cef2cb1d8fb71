// Where `helm template` here may not give what the cluster gets.
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { kpark } from '../support/cli.js';
import { app, CHART, configMap, gitRepository, NO_RULES } from '../support/git-repository.js';
import { documentsOf, stateFile } from '../support/manifests.js';

const onlyIf = (condition, text) => `{{- if ${condition} }}\n${text}{{- end }}\n`;
const stating = (helm) => stateFile([], { source: { helm } });

function chartWith(template, more = {}) {
  return gitRepository({
    'shop/Chart.yaml': CHART,
    'shop/kpark.yaml': NO_RULES,
    'shop/templates/settings.yaml': configMap('settings', '{{ .Release.Namespace }}'),
    'shop/templates/more.yaml': template,
    ...more,
  });
}

describe('a chart that asks about the cluster', () => {
  const API = 'serving.knative.dev/v1';
  const NEEDS_API = onlyIf(`.Capabilities.APIVersions.Has "${API}"`, app('worker'));
  const NAMES_VERSION = configMap('for-{{ .Capabilities.KubeVersion.Version }}');

  test('gets a warning, which apiVersions settles', () => {
    const repository = chartWith(NEEDS_API);
    expect(repository.run('validate', '-R').warnings).toContain('chart-needs-apis');
    expect(repository.run('validate', 'shop').warnings).toContain('chart-needs-apis');

    repository.write({ 'shop/kpark.yaml': stating({ apiVersions: ['example.com/v1', API] }) });
    expect(repository.run('validate', '-R')).toMatchObject({ status: 0, warnings: [] });
    expect([repository.render().status, repository.apps()]).toEqual([0, ['shop/worker running']]);
  });

  test("is built for the state file's kubeVersion, and under Argo CD for the cluster's", () => {
    const { top, env, run } = chartWith(NAMES_VERSION, {
      'shop/kpark.yaml': stating({ kubeVersion: '1.31.2' }),
    });
    const names = ({ stdout }) => documentsOf(stdout).map(({ metadata }) => metadata.name);
    const generate = (more) =>
      kpark(['argocd', 'generate'], { cwd: `${top}/shop`, env: { ...env, ...more } });
    expect(names(run('render', 'shop'))).toContain('for-v1.31.2');
    expect(names(generate({}))).toContain('for-v1.31.2');
    expect(names(generate({ KUBE_VERSION: '1.33.0' }))).toContain('for-v1.33.0');
  });

  test("is built under Argo CD for the cluster's APIs alone", () => {
    const { top, env } = chartWith(NEEDS_API, { 'shop/kpark.yaml': stating({ apiVersions: [API] }) });
    const kindsWith = (KUBE_API_VERSIONS) =>
      documentsOf(
        kpark(['argocd', 'generate'], { cwd: `${top}/shop`, env: { ...env, KUBE_API_VERSIONS } }).stdout,
      ).map(({ kind }) => kind);
    expect(kindsWith('example.com/v1')).toEqual(['ConfigMap']);
    expect(kindsWith(`example.com/v1,${API}`)).toContain('Service');
  });
});

describe('stop of an app in a chart', () => {
  const application = (spec) =>
    stringify({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name: 'shop' }, spec });
  const source = { repoURL: 'https://git.example.com/shop.git', path: 'charts/shop' };
  const withValues = { ...source, helm: { valuesObject: { name: 'checkout' } } };
  const release = stringify({
    apiVersion: 'helm.toolkit.fluxcd.io/v2',
    kind: 'HelmRelease',
    metadata: { name: 'shop' },
    spec: { chart: { spec: { chart: './charts/shop', sourceRef: { kind: 'GitRepository', name: 'shop' } } } },
  });

  function stopBeside(manifest) {
    const repository = gitRepository({
      'charts/shop/Chart.yaml': CHART,
      'charts/shop/values.yaml': 'name: sample\n',
      'charts/shop/templates/web.yaml': app('{{ .Values.name }}'),
      'cluster/shop.yaml': manifest,
    });
    repository.commit();
    return { ...repository.run('stop', 'sample'), changes: repository.git('status', '--porcelain') };
  }

  test.each([
    ['an Application', application({ source: withValues })],
    ['an Application with several sources', application({ sources: [withValues] })],
    ['a HelmRelease', release],
  ])('is refused if %s builds it without kpark', (_, manifest) => {
    const stop = stopBeside(manifest);
    expect(stop).toMatchObject({ status: 2, errors: ['unseen-stop'], changes: '' });
    expect(stop.stderr).toContain('cluster/shop.yaml');
  });

  test.each([
    ["uses kpark's plugin", { ...source, plugin: { name: 'kpark-v1' } }],
    ['builds another folder', { ...withValues, path: 'charts/blog' }],
  ])('goes ahead if the Application %s', (_, other) => {
    expect(stopBeside(application({ source: other }))).toMatchObject({
      status: 0,
      changes: '?? charts/shop/kpark.yaml\n',
    });
  });
});
