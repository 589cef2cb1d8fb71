import { expect, test } from 'vitest';
import { commitAll } from '../e2e/support/hosts.js';
import { FLUX_FOLDERS } from '../support/flux-folders.js';
import { configMap } from '../support/git-repository.js';
import { stateFile } from '../support/manifests.js';
import { fluxRepository } from './flux.js';

test.each(Object.entries(FLUX_FOLDERS).filter(([, [, refused]]) => refused.length === 0))(
  'Flux applies the same from the output as from the source, with %s',
  async (_, [files]) => {
    const flux = await fluxRepository({
      ...files,
      'shop/app.yaml': configMap('app'),
      'rules/kpark.yaml': stateFile([]),
    });
    await flux.shell('kpark render shop --state rules/kpark.yaml --out-dir rendered/shop');
    commitAll(flux.cwd);
    await flux.upload();
    await flux.fetch();

    async function appliedFrom(path) {
      await flux.addKustomization('shop', { path });
      await flux.shell('flux reconcile kustomization shop');
      return (await flux.get('configmaps')).items.map(({ metadata }) => metadata.name);
    }
    const [before, after] = [await appliedFrom('./shop'), await appliedFrom('./rendered/shop')];
    expect(after).toContain('app');
    expect(after).toEqual(before);
  },
);
