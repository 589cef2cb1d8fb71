// Generates the repositories of repository-model.ts.
import { dirname, join, relative } from 'node:path';
import fc from 'fast-check';
import { APP, DOMAIN, deploymentOf, emitted, isApp, isCoherent, targetsOf } from './repository-model.js';

export const sometimes = (oneIn) => fc.noBias(fc.nat(oneIn - 1)).map((roll) => roll === oneIn - 1);
export const anyOf = (...values) => fc.noBias(fc.constantFrom(...values));
export const anyIndex = fc.noBias(fc.nat(59));
export const pick = (items, index) => items[index % items.length];

const OFFICE_HOURS = { start: '0 8 * * *', stop: '0 19 * * *' };
export const scheduledStateAt = (hour) => (hour >= 8 && hour < 19 ? 'running' : 'stopped');

const CLAIM = 'PersistentVolumeClaim';
const BASE = 'common/base';
const COMPONENT = 'common/component';
const SHARED_CHART = 'common/chart';

const manifest = (kind, name, more) => ({ file: `${name}.yaml`, kind, name, ...more });

/** What several sites are built from. None of it names a namespace. */
const COMMON = [
  {
    path: BASE,
    shape: 'kustomization',
    manifests: [
      manifest(APP, 'cart'),
      manifest(CLAIM, 'carts'),
      manifest(DOMAIN, 'cart.test', { app: 'cart' }),
    ],
  },
  { path: COMPONENT, shape: 'component', manifests: [manifest(APP, 'debug')] },
  { path: SHARED_CHART, shape: 'chart', manifests: [manifest(APP, 'web'), manifest(CLAIM, 'cache')] },
];

const anySite = fc.record({
  path: anyOf('shop/dev', 'shop/prod', 'blog/dev', 'blog/prod', 'tools'),
  shape: anyOf('plain', 'plain', 'kustomization', 'overlay', 'overlay', 'overlay', 'chart', 'release'),
  stateFile: anyOf('own', 'own', 'own', 'above', 'above', 'above', 'none'),
  apps: anyOf(['web'], ['api'], ['web', 'api'], ['web', 'api'], []),
  hasClaim: sometimes(2),
  hasSettings: sometimes(4),
  hasDomain: sometimes(2),
  hasComponent: sometimes(3),
  hasPrefix: sometimes(3),
  hasGenerator: sometimes(2),
  isNested: sometimes(3),
  isListed: anyOf(true, true, true, false),
  // As with two clusters, whose apps have the same names in the same namespace.
  sharesNamespace: sometimes(4),
});

const anyRule = fc.record({
  app: anyIndex,
  wish: anyOf(
    { state: 'stopped' },
    { state: 'running', schedule: OFFICE_HOURS },
    { state: 'stopped', schedule: OFFICE_HOURS },
    { state: 'stopped', reason: 'Leaks memory' },
    { state: 'absent' },
  ),
  domainMappings: anyOf('drop', 'drop', 'keep'),
});

export const anyRepository = fc
  .record({
    sites: fc.uniqueArray(anySite, { minLength: 2, maxLength: 4, selector: ({ path }) => path }),
    hasRootStateFile: sometimes(5),
    listsByGlob: sometimes(3),
    rules: fc.array(anyRule, { maxLength: 4 }),
    strayDomains: fc.array(fc.record({ app: anyIndex, site: anyIndex }), { maxLength: 1 }),
  })
  .map(assemble)
  .filter((model) => isCoherent(model) && emitted(model, deploymentOf(model).written).some(isApp));

function assemble({ sites, hasRootStateFile, listsByGlob, rules, strayDomains }) {
  const own = sites.map(toSite);
  const common = COMMON.filter(({ path }) => own.some(({ bases }) => bases.includes(path)));
  const model = {
    sites: [...own, ...common.map((site) => structuredClone({ ...site, bases: [] }))],
    stateFiles: {},
  };

  if (hasRootStateFile) model.stateFiles['.'] = { rules: [] };
  for (const { path, shape, stateFile } of sites) {
    if (stateFile === 'own' || shape === 'release') model.stateFiles[path] = { rules: [] };
    else if (stateFile === 'above') model.stateFiles[path.split('/')[0]] = { rules: [] };
  }
  for (const { path, home } of deploymentOf(model).undeclared) {
    const entry = relative(home, path);
    const { isListed } = sites.find((site) => site.path === path);
    const file = model.stateFiles[home];
    file.targets = [...new Set([...(file.targets ?? []), isListed ? globOf(entry, listsByGlob) : 'retired'])];
  }

  const apps = appsOf(model);
  for (const { app, wish, domainMappings } of rules)
    setRule(model, pick(apps, app), { ...wish, domainMappings });
  for (const { app, site } of strayDomains) addStrayDomain(pick(own, site), pick(apps, app));
  return model;
}

const globOf = (path, isWide) => (isWide ? join(dirname(path), '*') : path);

function toSite({ path, shape, apps, ...traits }) {
  const id = path.replace('/', '-');
  const namespace = traits.sharesNamespace ? 'common' : id;
  if (shape === 'release') return { path, shape, namespace, bases: [SHARED_CHART], manifests: [] };

  const isKustomized = shape === 'kustomization' || shape === 'overlay';
  const prefix = isKustomized && traits.hasPrefix ? 'eu-' : undefined;
  const manifests = [
    ...apps.map((name) => manifest(APP, name)),
    ...(traits.hasClaim ? [manifest(CLAIM, 'orders')] : []),
    ...(traits.hasSettings ? [manifest('ConfigMap', 'settings')] : []),
    // kustomize doesn't put a prefix on the name that a DomainMapping leads to.
    ...(traits.hasDomain ? apps : []).map((app) =>
      manifest(DOMAIN, `${app}.test`, { app: (prefix ?? '') + app }),
    ),
  ].map((each) => ({
    ...each,
    file: `${traits.isNested && shape === 'plain' ? 'more/' : ''}${id}-${each.file}`,
    namespace: shape === 'overlay' ? undefined : namespace,
  }));
  if (shape !== 'overlay') return { path, shape, prefix, bases: [], manifests };
  const bases = traits.hasComponent ? [BASE, COMPONENT] : [BASE];
  const generates = traits.hasGenerator ? 1 : undefined;
  return { path, shape: 'kustomization', namespace, prefix, generates, bases, manifests };
}

/** The apps of every target, each with the folder of its state file. */
export const appsOf = (model) =>
  targetsOf(model).flatMap(({ objects, home }) => objects.filter(isApp).map((app) => ({ ...app, home })));

export function setRule(model, app, wish) {
  const file = model.stateFiles[app?.home];
  if (file) file.rules = [...file.rules.filter(({ name }) => name !== app.name), { name: app.name, ...wish }];
}

/** A DomainMapping that may lie in another target than its app. */
function addStrayDomain(site, app) {
  if (!app || site.shape === 'release') return;
  const file = join(dirname(site.manifests[0]?.file ?? '.'), 'stray.test.yaml');
  site.manifests.push(manifest(DOMAIN, 'stray.test', { file, app: app.name, namespace: app.namespace }));
}
