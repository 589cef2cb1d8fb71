// A new user does what `kpark init` prints, in a repository that Flux already deploys.
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { commitAll } from '../e2e/support/hosts.js';
import { kustomization } from '../support/git-repository.js';
import { MIN_SCALE, service } from '../support/manifests.js';
import { image } from './cluster.js';
import { fluxRepository, inTime } from './flux.js';

test('adoption makes no Revision, and then a stop and a commit end in no pods', async () => {
  const flux = await fluxRepository({
    'apps/shop/web.yaml': service('web', { annotations: { [MIN_SCALE]: '1' } }).replace('app:1', image),
    // kustomize puts this before the Service, and Flux doesn't.
    'apps/shop/settings.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n',
    'apps/shop/kustomization.yaml': kustomization(['web.yaml', 'settings.yaml'], { namePrefix: 'shop-' }),
  });
  const names = async (kind) => (await flux.get(kind)).items.map(({ metadata }) => metadata.name);
  async function commit() {
    commitAll(flux.cwd);
    await flux.upload();
    await flux.shell('flux reconcile kustomization shop --with-source');
  }
  async function deployFrom(path) {
    const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
    flux.write({
      'cluster/shop.yaml': stringify({
        apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
        kind: 'Kustomization',
        metadata: { name: 'shop', namespace: flux.namespace },
        spec: { interval: '1h', path, prune: true, sourceRef, targetNamespace: flux.namespace },
      }),
    });
    await flux.shell('kubectl apply -f cluster/shop.yaml');
    await commit();
    await flux.shell('kubectl wait ksvc/shop-web --for=condition=Ready --timeout=180s');
  }
  await deployFrom('./apps/shop');
  const [revisions, { metadata }] = [await names('revisions'), await flux.get('ksvc shop-web')];
  expect(await names('pods')).toHaveLength(1);
  expect((await flux.attempt('kpark stop shop-web')).stderr).toContain('unseen-stop');

  const printed = await flux.shell('kpark init');
  await flux.shell(/Run "(kpark render .*?)"/.exec(printed)[1]);
  const compare = /Compare first: (.*)/.exec(printed)[1];
  expect(await flux.shell(compare)).not.toMatch(/drifted|created|deleted/);
  await commit();
  await deployFrom(/spec\.path to (\S+)/.exec(printed)[1]);
  expect(await names('revisions')).toEqual(revisions);
  expect((await flux.get('ksvc shop-web')).metadata).toMatchObject({ uid: metadata.uid, generation: 1 });

  await flux.shell('kpark stop shop-web');
  expect(await flux.attempt(compare)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/drifted.*min-scale/s),
  });
  await commit();
  await inTime(async () => expect(await names('pods')).toEqual([]));
});
