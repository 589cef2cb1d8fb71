// The on-call page's stop under Flux, with Flux's CLI on a real API server. No controller of Flux's runs.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { folder, writeTree } from '../support/cli.js';
import { blockOf } from '../support/pages.js';
import { startApiServer } from './support/api-server.js';
import { definitionOf } from './support/definitions.js';
import { checkOut, commitAll, git, output, run, statesOf, userEnvironment } from './support/hosts.js';

let server: Awaited<ReturnType<typeof startApiServer>>;
beforeAll(async () => {
  server = await startApiServer();
});
afterAll(() => server?.stop());

const KUSTOMIZATION = '/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/flux-system/kustomizations/shop';
const SERVICES = '/apis/serving.knative.dev/v1/namespaces/shop/services';
const SECRET = '/api/v1/namespaces/shop/secrets/database';

// How kustomize-controller applies a build.
const SYNC = `flux build kustomization shop --path rendered/apps/shop |
  kubectl apply --server-side --force-conflicts --field-manager=kustomize-controller -f -`;

const get = (path) => server.request('GET', path);

async function services() {
  const { items } = await get(SERVICES);
  return items.map(({ metadata: { labels, annotations }, spec }) => ({ labels, annotations, spec }));
}

test('the stop suspends Flux, spares a Secret, and goes whole with the next sync', async () => {
  const cwd = checkOut('flux');
  const env = { ...userEnvironment(folder()), KUBECONFIG: server.kubeconfig };
  const shell = (commands) => output(run('bash', ['-e', '-o', 'pipefail', '-c', commands], { cwd, env }));
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'database' } };
  const encrypted = {
    ...secret,
    stringData: { password: 'ENC[AES256_GCM,data:x]' },
    sops: { mac: 'ENC[x]' },
  };

  writeTree(cwd, { 'crd.yaml': stringify(definitionOf('kustomize.toolkit.fluxcd.io/v1', 'Kustomization')) });
  shell(`kubectl create namespace flux-system
    kubectl apply -f crd.yaml
    kubectl wait --for=condition=Established --timeout=3m -f crd.yaml
    kubectl apply -f clusters/production
    ${SYNC}
    kubectl create secret generic database --namespace shop --from-literal=password=decrypted
    kubectl annotate ksvc checkout --namespace shop example.com/ticket=by-hand`);
  writeTree(join(cwd, 'apps/shop'), { 'secret.yaml': stringify(encrypted) });
  commitAll(cwd);
  const before = { services: await services(), secret: await get(SECRET) };

  shell(blockOf('docs/on-call.md', 'flux suspend'));
  expect(statesOf((await get(SERVICES)).items)).toEqual({ checkout: 'stopped', preview: 'stopped' });
  expect((await get(KUSTOMIZATION)).spec).toMatchObject({ suspend: true });
  expect(await get(SECRET)).toEqual(before.secret);

  git(cwd, 'restore', '.');
  git(cwd, 'clean', '--force');
  shell(SYNC);
  expect(await services()).toEqual(before.services);
});
