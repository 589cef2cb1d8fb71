// A repository as its owners think of it, and what must be rendered from it. Nothing here asks kpark.
//
// A model has `sites`, and `stateFiles` by folder. A site is a folder of manifests, and its shape says how it is built:
//   plain           not at all
//   kustomization   with its bases, and perhaps a namespace and a prefix. One that another includes is a base
//   component       only as part of a kustomization
//   chart           by Helm
//   release         by a state file that names a chart, which is its one base
import { dirname, join, relative } from 'node:path';

export const APP = 'Service';
export const DOMAIN = 'DomainMapping';
export const GENERATED = 'env';

export const isInside = (folder, path) => folder === '.' || `${path}/`.startsWith(`${folder}/`);
export const isApp = ({ kind }) => kind === APP;
export const nameOf = ({ namespace, name }) => (namespace ? `${namespace}/${name}` : name);
export const idOf = (object) => `${object.kind} ${nameOf(object)}`;
export const siteAt = ({ sites }, path) => sites.find((site) => site.path === path);

/** The folder of the nearest state file at or above a path. */
export function homeOf(model, path) {
  if (path in model.stateFiles) return path;
  return path === '.' ? undefined : homeOf(model, dirname(path));
}

export function isExcluded(model, path) {
  const home = homeOf(model, path);
  return Boolean(model.stateFiles[home]?.exclude?.some((folder) => isInside(join(home, folder), path)));
}

/** Every target, excluded or not. The plain sites under one state file are one target, in that file's folder. */
export function targetsOf(model) {
  const targetOf = ({ path, shape }) => {
    const isApart = shape !== 'plain' || isExcluded(model, path) || liesInOverlay(model, path);
    return isApart ? path : (homeOf(model, path) ?? path);
  };
  const sites = model.sites.filter((site) => standsAlone(model, site));
  return [...new Set(sites.map(targetOf))].map((path) => {
    const own = sites.filter((site) => targetOf(site) === path);
    const builds = own.map((site) => build(model, site));
    return {
      path,
      home: homeOf(model, path),
      shape: own[0].shape,
      objects: builds.flatMap(({ objects }) => objects).map((object) => ({ ...object, target: path })),
      reads: builds.flatMap(({ reads }) => reads),
      faults: builds.flatMap(({ faults }) => faults),
    };
  });
}

const liesInOverlay = (model, path) => siteAt(model, dirname(path))?.shape === 'kustomization';

function standsAlone(model, { path, shape, manifests, fault }) {
  const isBase = model.sites.some(({ bases }) => bases.includes(path));
  if (shape === 'plain') return manifests.length > 0 || fault !== undefined;
  if (shape === 'chart') return !isBase || path in model.stateFiles;
  return shape !== 'component' && !isBase;
}

/** What a site makes, the files and folders that it reads for that, and the faults that it meets. */
export function build(model, site, release = 'default') {
  const listed = site.manifests
    .filter(({ isUnlisted }) => !isUnlisted)
    .map((manifest) => ({
      ...manifest,
      namespace: manifest.namespace ?? (site.shape === 'chart' ? release : undefined),
      sourceName: manifest.name,
      source: pathOf(site, manifest),
    }));
  const bases = site.bases.map((path) => {
    const base = siteAt(model, path);
    if (base) return build(model, base, site.namespace);
    return { objects: [], reads: [], faults: [{ name: 'missing base', path: site.path }] };
  });
  const transformed = (object) => ({
    ...object,
    name: `${site.prefix ?? ''}${object.name}`,
    namespace: site.namespace ?? object.namespace,
  });
  // A generated object goes by its name without the hash, which changes with each release.
  const generated = site.generates ? [{ kind: 'ConfigMap', name: GENERATED }] : [];
  const objects = [...bases.flatMap((base) => base.objects), ...listed, ...generated];
  return {
    objects: site.shape === 'kustomization' ? objects.map(transformed) : objects,
    reads: [site.path, ...listed.map(({ source }) => source), ...bases.flatMap(({ reads }) => reads)],
    faults: [
      ...(site.fault ? [{ name: site.fault, path: site.path }] : []),
      ...bases.flatMap(({ faults }) => faults),
    ],
  };
}

export const pathOf = ({ path, shape }, { file }) => join(path, shape === 'chart' ? 'templates' : '', file);

/** A garbled record is valid YAML, which only kpark finds fault with. */
export const canBeBuilt = ({ faults }) => faults.every(({ name }) => name === 'garbled record');

/**
 * Sorts the targets into those that `render -R` writes, those that it leaves out, and those that nobody has declared.
 * `earlier` has the targets of the last render.
 */
export function deploymentOf(model, earlier = []) {
  const standingOf = ({ path, home }) => {
    if (home === undefined || isExcluded(model, path)) return 'leftOut';
    if (home === path) return 'written';
    const { targets: globs } = model.stateFiles[home];
    if (globs) return globs.some((glob) => matches(glob, relative(home, path))) ? 'written' : 'leftOut';
    if (liesInOverlay(model, path)) return 'leftOut';
    return earlier.some((target) => target.path === path) ? 'written' : 'undeclared';
  };
  const deployment = { written: [], leftOut: [], undeclared: [] };
  for (const target of targetsOf(model)) deployment[standingOf(target)].push(target);
  return deployment;
}

const matches = (glob, path) => new RegExp(`^${glob.replaceAll('*', '[^/]+')}$`).test(path);

/** The rules of the model go by name alone. */
export const ruleOf = (model, home, name) => model.stateFiles[home]?.rules.find((rule) => rule.name === name);

/** The objects of a target. An app has its `state`, and what a rule leaves out `isDropped`. */
export function decided(model, { home, objects }) {
  return objects.map((object) => {
    const app = isApp(object) ? object : appBehind(object, objects);
    const { state = 'running', domainMappings } = (app && ruleOf(model, home, app.name)) ?? {};
    if (isApp(object)) return { ...object, state, isDropped: state === 'absent' };
    return { ...object, isDropped: state === 'absent' || (state === 'stopped' && domainMappings === 'drop') };
  });
}

/** The app that a DomainMapping leads to, if it is among these objects. */
export const appBehind = ({ app, namespace }, objects) =>
  objects.find((other) => isApp(other) && other.name === app && other.namespace === namespace);

export const emitted = (model, targets) =>
  targets.flatMap((target) => decided(model, target)).filter(({ isDropped }) => !isDropped);

/** Objects as sorted lines, which two outputs are compared by. */
export const linesOf = (objects) =>
  objects.map((object) => `${object.target}: ${idOf(object)} ${object.state ?? ''}`.trim()).sort();

/** No build holds an object twice, as no builder allows. */
export function isCoherent(model) {
  return [...targetsOf(model), ...model.sites.map((site) => build(model, site))].every(({ objects }) => {
    const ids = objects.map((object) => idOf({ ...object, namespace: object.namespace ?? 'default' }));
    return new Set(ids).size === ids.length;
  });
}
