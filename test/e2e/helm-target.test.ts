import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folder, kpark, readTree } from '../support/cli.js';
import { documentsOf, service, stateFile } from '../support/manifests.js';
import { output, run, statesOf } from './support/hosts.js';

const CHART = {
  '.git/HEAD': '',
  'charts/shop/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
  'charts/shop/values.yaml': 'app: web\n',
  'charts/shop/templates/app.yaml': service('NAME', { namespace: 'SPACE' })
    .replace('NAME', '{{ .Release.Name }}-{{ .Values.app }}')
    .replace('SPACE', '{{ .Release.Namespace }}'),
};
const staging = (helm, apps = []) => ({
  'staging/kpark.yaml': stateFile(apps, {
    source: { namespace: 'staging', helm: { chart: '../charts/shop', ...helm } },
  }),
});
const refusal = (pattern) => ({ status: 2, stdout: '', stderr: expect.stringMatching(pattern) });

function repositoryFor(program, files) {
  const [cwd, bin] = [folder({ ...CHART, ...files }), folder()];
  symlinkSync(output(run('sh', ['-c', `command -v ${program}`])).trim(), join(bin, 'helm'));
  return { cwd, run: (...args) => kpark(args, { cwd, env: { PATH: bin, HOME: bin } }) };
}

const settings = (name, rest) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${rest}`;

test('Helm 3 and Helm 4 give the same bytes', () => {
  const files = {
    ...staging({}),
    'charts/shop/crds/a.yaml': `---\n${settings('crd', '\n\n')}`,
    'charts/shop/templates/blank.yaml': `\n\n${settings('blank', 'data: {}  \n  \n\n')}`,
    'charts/shop/templates/crds/a.yaml': settings('templated-crd', '\n'),
    'charts/shop/templates/block.yaml': settings('block', 'data:\n  x: |\n    a\n\n    b\n\n\n'),
    'charts/shop/templates/crlf.yaml': `${settings('one', '\n---\n')}${settings('two', '\n')}`.replaceAll(
      '\n',
      '\r\n',
    ),
    'charts/shop/templates/empty.yaml': '{{ if false }}x{{ end }}\n\n',
    'charts/shop/templates/comment.yaml': '# Nothing yet.\n\n',
    'charts/shop/templates/hook.yaml': settings('hook', '  annotations: {helm.sh/hook: pre-install}\n\n'),
    'charts/shop/templates/unended.yaml': settings('unended', 'data: {}'),
  };
  const [three, four] = ['helm3', 'helm'].map((helm) =>
    output(repositoryFor(helm, files).run('render', 'staging')),
  );
  expect(four).toBe(three);
  expect(three.match(/^kind: ConfigMap/gm)).toHaveLength(8);
});

describe.each(['helm3', 'helm'])('with %s', (program) => {
  const repository = (files) => repositoryFor(program, files);

  test.each(['|+\n    a\n\n', '|\n    a  \n'])(
    'a template that ends in %j keeps the value that Helm gives it',
    (end) => {
      const files = { ...staging({}), 'charts/shop/templates/a.yaml': settings('a', `data:\n  x: ${end}`) };
      const { cwd, run: runKpark } = repository(files);
      const dataIn = (result) => documentsOf(output(result)).find(({ data }) => data).data;
      expect(dataIn(runKpark('render', 'staging'))).toEqual(
        dataIn(run(program, ['template', join(cwd, 'charts/shop')])),
      );
    },
  );

  test('a chart is built as its state file says, and stopped from the root', () => {
    const values = 'a, "b".yaml';
    const { run } = repository({
      ...staging({ release: 'eu', values: [values] }),
      [`staging/${values}`]: 'app: api',
    });
    expect(output(run('stop', 'eu-api'))).toMatch(/^staging\/eu-api: stopped\n.*Wrote staging\/kpark.yaml/s);
    expect(statesOf(documentsOf(output(run('render', 'staging'))))).toEqual({ 'eu-api': 'stopped' });
    expect(output(run('validate', '-R', '--strict'))).toBe('Valid.\n');
  });

  test('a chart with no state file is a target, and stop says that its release was a guess', () => {
    const { run } = repository();
    expect(run('stop', 'shop-web')).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('unnamed-release'),
    });
    expect(statesOf(documentsOf(output(run('render', 'charts/shop'))))).toEqual({ 'shop-web': 'stopped' });
  });

  test.each(['shop-web', '--all'])('stop %s holds in whichever namespace the release gets', (choice) => {
    const { run } = repository();
    output(run('stop', choice, '-n', 'test'));
    const rendered = output(run('render', 'charts/shop', '-n', 'prod'));
    expect(statesOf(documentsOf(rendered))).toEqual({ 'shop-web': 'stopped' });
  });

  test('stop makes no state file in a chart that other targets build', () => {
    const { run } = repository(staging({}));
    expect(run('stop', 'shop-web', '--path', 'charts/shop')).toEqual(refusal(/with --path staging/));
  });

  test("a state file's text is no flag", () => {
    const { cwd, run } = repository(staging({ release: '--output-dir=out' }));
    const before = readTree(cwd);
    expect(run('render', 'staging')).toEqual(refusal(/helm-failed.*release name/));
    expect(readTree(cwd)).toEqual(before);
  });

  test("Helm's own error shows", () => {
    const { run } = repository({
      ...staging({}),
      'charts/shop/templates/db-secret.yaml': '{{ required "set db.password" .Values.none }}',
    });
    expect(run('render', 'staging')).toEqual(refusal(/db-secret.yaml.*set db.password/));
  });

  test('but not a value that it quotes', () => {
    const { run } = repository({
      ...staging({}),
      'charts/shop/values.yaml': 'app: web\npassword: hunter2',
      'charts/shop/values.schema.json': '{"properties": {"password": {"pattern": "^x"}}}',
    });
    const { stderr } = run('render', 'staging');
    expect(stderr).toContain('helm-failed');
    expect(stderr).not.toContain('hunter2');
  });

  test('a manifest beside the state file is not left out in silence', () => {
    const { run } = repository({ ...staging({}), 'staging/more.yaml': service('more') });
    expect(run('render', 'staging')).toEqual(refusal(/^staging.more.yaml: error\[bad-source/));
  });

  test('a chart that Flux installs is stopped through its HelmRelease', () => {
    const { cwd, run } = repository({
      'charts/shop/templates/main.yaml': service('shop'),
      'flux/release.yaml': `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec: {chart: {spec: {chart: ./charts/shop, sourceRef: {kind: GitRepository, name: repo}}}}
`,
    });
    expect(run('stop', 'shop-web')).toEqual(refusal(/kpark stop shop --kind HelmRelease/));
    expect(run('stop', '--all')).toEqual(refusal(/add --exclude charts.shop/));
    output(run('stop', 'shop'));
    expect(readFileSync(join(cwd, 'flux/kpark.yaml'), 'utf8')).toContain('kind: HelmRelease');
  });
});
