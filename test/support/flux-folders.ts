import { configMap } from './git-repository.js';

const nameFor = (path) => path.toLowerCase().replace(/[^a-z]+/g, '-');
const manifests = (...paths) => Object.fromEntries(paths.map((path) => [path, configMap(nameFor(path))]));

/** Files beside `shop/app.yaml`, and those that Flux treats differently once `shop` is rendered into `rendered/shop`. */
export const FLUX_FOLDERS = {
  'a hidden folder': [
    manifests('shop/a/.extra/deep/claim.yaml', 'shop/.dot.yaml'),
    ['shop/a/.extra/deep/claim.yaml'],
  ],
  node_modules: [manifests('shop/node_modules/claim.yml'), ['shop/node_modules/claim.yml']],
  'hidden folders that Flux never gets': [
    { ...manifests('shop/.github/a.yaml', 'shop/.cache/a.yaml'), '.gitignore': '.cache/\n' },
    [],
  ],
  'an ignored hidden folder': [{ ...manifests('shop/.extra/a.yaml'), 'shop/.sourceignore': '.extra/' }, []],
  'names that Flux skips in both places': [
    {
      ...manifests('shop/upper.YAML'),
      'shop/a.json': '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}}',
    },
    [],
  ],
  'a .sourceignore in the folder': [
    {
      ...manifests('shop/draft.yaml', 'shop/old/a.yaml', 'shop/old/b.yaml'),
      'shop/.sourceignore': '# app.yaml\r\ndraft.yaml\r\nold/\r\n!old/b.yaml\r\n',
    },
    ['shop/draft.yaml', 'shop/old/a.yaml'],
  ],
  'a .sourceignore that covers both places': [
    { ...manifests('shop/draft.yaml'), '.sourceignore': 'draft.yaml' },
    [],
  ],
  'a .sourceignore that hides part of the output': [
    { ...manifests('shop/claim.yaml'), '.sourceignore': '/*\n!/shop/\n!app.yaml\n' },
    ['rendered/shop/claim.yaml'],
  ],
};
