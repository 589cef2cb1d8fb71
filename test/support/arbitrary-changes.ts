// Generates what people do to the repositories of repository-model.ts.
import { basename, dirname, relative } from 'node:path';
import fc from 'fast-check';
import { anyIndex, anyOf, appsOf, pick, setRule } from './arbitrary-repository.js';
import { FAULTY_MANIFESTS } from './repository-files.js';
import { homeOf, isCoherent, isInside, siteAt, targetsOf } from './repository-model.js';

const without = (items, item) => items.filter((other) => other !== item);
const sitesOf =
  (...shapes) =>
  ({ sites }) =>
    sites.filter(({ shape }) => shapes.includes(shape));
const kustomizations = sitesOf('kustomization');
const manifestsIn = (sites) =>
  sites.flatMap((site) => site.manifests.map((manifest) => ({ site, manifest })));
const allManifests = ({ sites }) => manifestsIn(sites);
const isBase = ({ sites }, { path }) => sites.some(({ bases }) => bases.includes(path));
const isFree = (model, path) =>
  !(path in model.stateFiles) && !model.sites.some((site) => isInside(path, site.path));

/** A release is nothing without its state file. */
const loneStateFiles = (model) =>
  Object.keys(model.stateFiles).filter((path) => siteAt(model, path)?.shape !== 'release');

function moveFolder(model, from, to) {
  if (!isFree(model, to)) return;
  const moved = (path) => (isInside(from, path) ? to + path.slice(from.length) : path);
  for (const site of model.sites)
    Object.assign(site, { path: moved(site.path), bases: site.bases.map(moved) });
  const stateFiles = Object.entries(model.stateFiles).map(([path, file]) => [moved(path), file]);
  model.stateFiles = Object.fromEntries(stateFiles);
}

function moveManifest({ site, manifest }, next, isListed) {
  if (!next || next.manifests.some(({ file }) => file === manifest.file)) return;
  site.manifests = without(site.manifests, manifest);
  next.manifests.push({ ...manifest, isUnlisted: !isListed });
}

function addKustomization(model, path, more) {
  if (!isFree(model, path)) return undefined;
  model.sites.push({ path, shape: 'kustomization', bases: [], manifests: [], ...more });
  return model.sites.at(-1);
}

/** Each change names what it can be done to, and does it to one of those. */
const DELETIONS = {
  'delete a manifest': {
    to: allManifests,
    apply: (_, { site, manifest }) => Object.assign(site, { manifests: without(site.manifests, manifest) }),
  },
  'take a manifest off its kustomization': {
    to: (model) => manifestsIn(sitesOf('kustomization', 'component')(model)),
    apply: (_, { manifest }) => Object.assign(manifest, { isUnlisted: true }),
  },
  'take a base off its overlay': {
    to: (model) => kustomizations(model).filter(({ bases }) => bases.length > 0),
    apply: (_, site, which) => site.bases.splice(which % site.bases.length, 1),
  },
};

const SOURCE_CHANGES = {
  ...DELETIONS,
  'release a new version': {
    to: ({ sites }) => sites,
    apply(_, site) {
      for (const manifest of site.manifests) manifest.release = 2;
      site.generates &&= 2;
    },
  },
  'rename an object': {
    to: allManifests,
    apply: (_, { manifest }) => Object.assign(manifest, { name: `new-${manifest.name}` }),
  },
  'rename a file': {
    to: allManifests,
    apply: (_, { manifest }) => Object.assign(manifest, { file: `renamed-${basename(manifest.file)}` }),
  },
  'change a prefix': {
    to: kustomizations,
    apply: (_, site) => Object.assign(site, { prefix: site.prefix ? undefined : 'us-' }),
  },
  'change a namespace': {
    to: kustomizations,
    apply: (_, site) => Object.assign(site, { namespace: 'elsewhere' }),
  },
  'move a manifest to another site': {
    to: allManifests,
    apply(model, chosen, where) {
      const others = without(model.sites, chosen.site).filter(({ shape }) => shape !== 'release');
      chosen.manifest.file = basename(chosen.manifest.file);
      moveManifest(chosen, pick(others, where), true);
    },
  },
  'move a manifest to a kustomization, and forget to list it': {
    to: allManifests,
    apply: (model, chosen, where) =>
      moveManifest(chosen, pick(without(kustomizations(model), chosen.site), where), false),
  },
  'split a manifest off into a new kustomization': {
    to: allManifests,
    apply(model, chosen, where) {
      const { path, shape, namespace, prefix } = chosen.site;
      const next = shape === 'kustomization' && where % 2 ? `${path}/split` : `${path}-split`;
      moveManifest(chosen, addKustomization(model, next, { namespace, prefix }), true);
    },
  },
  'make a site the base of a new overlay': {
    to: sitesOf('kustomization', 'plain'),
    apply(model, site, where) {
      const path = `${pick(['variants', 'shop'], where)}/on-${basename(site.path)}`;
      if (addKustomization(model, path, { bases: [site.path] })) site.shape = 'kustomization';
    },
  },
  'delete a kustomization.yaml': {
    to: (model) => kustomizations(model).filter((site) => !isBase(model, site)),
    apply(_, site) {
      for (const manifest of site.manifests) manifest.isUnlisted = false;
      for (const field of ['namespace', 'prefix', 'generates']) delete site[field];
      Object.assign(site, { shape: 'plain', bases: [] });
    },
  },
};

/** These may move or change state files too. */
const LAYOUT_CHANGES = {
  'delete a site': {
    to: (model) => model.sites.filter((site) => site.shape !== 'chart' || !isBase(model, site)),
    apply(model, site) {
      model.sites = without(model.sites, site);
      for (const other of model.sites) other.bases = without(other.bases, site.path);
      delete model.stateFiles[site.path];
    },
  },
  'move a site': {
    to: ({ sites }) => sites,
    apply: (model, { path }, where) =>
      moveFolder(
        model,
        path,
        `${pick(['clusters', 'clusters/eu', 'shop', 'blog'], where)}/${path.replaceAll('/', '-')}`,
      ),
  },
  "rename a team's folder": {
    to: ({ sites }) => sites.map(({ path }) => dirname(path)).filter((path) => path !== '.'),
    apply: (model, path) => moveFolder(model, path, `team-${basename(path)}`),
  },
  'delete a state file': {
    to: loneStateFiles,
    apply: ({ stateFiles }, path) => delete stateFiles[path],
  },
  'add a state file': {
    to: (model) => targetsOf(model).filter(({ path, home }) => path !== home),
    apply: ({ stateFiles }, { path }) => Object.assign(stateFiles, { [path]: { rules: [] } }),
  },
  'take a target off its list': {
    to: ({ stateFiles }) => Object.values(stateFiles).filter(({ targets }) => targets),
    apply: (_, file, which) => file.targets.splice(which % file.targets.length, 1, 'retired'),
  },
  'delete a list of targets': {
    to: ({ stateFiles }) => Object.values(stateFiles).filter(({ targets }) => targets),
    apply: (_, file) => delete file.targets,
  },
  'exclude a site': {
    to: (model) => model.sites.filter(({ path }) => ![path, undefined].includes(homeOf(model, path))),
    apply(model, { path }) {
      const home = homeOf(model, path);
      model.stateFiles[home].exclude = [relative(home, path)];
    },
  },
};

const RULE_CHANGES = {
  'make an app absent': { to: appsOf, apply: (model, app) => setRule(model, app, { state: 'absent' }) },
  'stop an app by hand': {
    to: appsOf,
    apply: (model, app) => setRule(model, app, { state: 'stopped', domainMappings: 'drop' }),
  },
  'delete a rule': {
    to: ({ stateFiles }) => Object.values(stateFiles).filter(({ rules }) => rules.length > 0),
    apply: (_, { rules }, which) => rules.splice(which % rules.length, 1),
  },
};

const SOURCE_FAULTS = {
  'break a manifest': {
    to: sitesOf('plain', 'kustomization', 'chart'),
    apply: (_, site, which) => Object.assign(site, { fault: pick(Object.keys(FAULTY_MANIFESTS), which) }),
  },
  'add a base by a wrong path': { to: kustomizations, apply: (_, { bases }) => bases.push('common/typo') },
};

const STATE_FAULTS = {
  'break a state file': {
    to: (model) => targetsOf(model).flatMap(({ home }) => model.stateFiles[home] ?? []),
    apply: (_, file) => Object.assign(file, { isFaulty: true }),
  },
};

const CHANGES = { ...SOURCE_CHANGES, ...LAYOUT_CHANGES, ...RULE_CHANGES, ...SOURCE_FAULTS, ...STATE_FAULTS };

const anyStep = (...tables) =>
  fc.record({ kind: anyOf(...tables.flatMap(Object.keys)), subject: anyIndex, detail: anyIndex });
const anySteps = (...tables) => fc.array(anyStep(...tables), { minLength: 1, maxLength: 3 });

// A change of layout is what strands an object most often, so it counts double.
const anyRework = anySteps(SOURCE_CHANGES, LAYOUT_CHANGES, LAYOUT_CHANGES, RULE_CHANGES);
// A refusal would hide a deletion that is mixed with it, so some changes only delete.
export const anyChanges = fc.noBias(fc.oneof({ arbitrary: anyRework, weight: 3 }, anySteps(DELETIONS)));
export const anyFault = anyStep(SOURCE_FAULTS, STATE_FAULTS);
export const anyMishaps = anySteps(CHANGES, SOURCE_FAULTS, RULE_CHANGES);

/** A step is not taken if there is nothing to do it to, or if a build would then hold an object twice. */
export function changed(model, steps) {
  return steps.reduce((current, { kind, subject, detail }) => {
    const next = structuredClone(current);
    const { to, apply } = CHANGES[kind];
    const chosen = pick(to(next), subject);
    if (chosen) apply(next, chosen, detail);
    return isCoherent(next) ? next : current;
  }, model);
}
