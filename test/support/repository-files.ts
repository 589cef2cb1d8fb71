// The files that a model of repository-model.ts comes to.
import { join, relative } from 'node:path';
import { stringify } from 'yaml';
import { CHART, kustomization } from './git-repository.js';
import { domainMapping, service, stateFile } from './manifests.js';
import { APP, DOMAIN, GENERATED, pathOf, siteAt } from './repository-model.js';

export const FAULTY_MANIFESTS = {
  'no kind': 'apiVersion: v1\nmetadata:\n  name: faulty\n',
  'garbled record': service('faulty', {
    labels: { 'kpark.dev/managed-by': 'shop' },
    annotations: { 'kpark.dev/restore': 'garbled' },
  }),
};

export function filesOf(model) {
  return Object.fromEntries([
    ...model.sites.flatMap((site) => siteFiles(model, site)),
    ...Object.keys(model.stateFiles).map((path) => [join(path, 'kpark.yaml'), stateText(model, path)]),
  ]);
}

function stateText(model, path) {
  const { rules, targets, exclude, isFaulty } = model.stateFiles[path];
  const site = siteAt(model, path);
  const release = site?.shape === 'release' && {
    helm: { chart: relative(path, site.bases[0]), release: 'shop', values: ['values.yaml'] },
    namespace: site.namespace,
  };
  const source = release || (exclude && { exclude });
  return stateFile(isFaulty ? [...rules, { name: 'typo', state: 'stoped' }] : rules, { targets, source });
}

function siteFiles(model, site) {
  const manifests = [
    ...site.manifests,
    ...(site.fault ? [{ file: 'faulty.yaml', text: FAULTY_MANIFESTS[site.fault] }] : []),
  ];
  // A chart with no action in it would be plain manifests.
  const header = site.shape === 'chart' ? '# Of the release {{ .Release.Name }}\n' : '';
  const files = manifests.map((each) => [
    pathOf(site, each),
    header + (each.text ?? manifestText(site, each)),
  ]);
  const plus = (name, text) => [...files, [join(site.path, name), text]];
  if (site.shape === 'plain') return files;
  if (site.shape === 'chart') return plus('Chart.yaml', CHART);
  if (site.shape === 'release') return plus('values.yaml', `tier: ${site.namespace}\n`);
  const listed = manifests.filter(({ isUnlisted }) => !isUnlisted).map(({ file }) => file);
  return plus('kustomization.yaml', kustomizationText(model, site, listed));
}

function kustomizationText(model, { path, shape, bases, namespace, prefix, generates }, files) {
  if (shape === 'component')
    return kustomization(files, { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' });
  const isComponent = (base) => siteAt(model, base)?.shape === 'component';
  const fromHere = (paths) => paths.map((base) => relative(path, base));
  return kustomization([...fromHere(bases.filter((base) => !isComponent(base))), ...files], {
    namespace,
    namePrefix: prefix,
    configMapGenerator: generates && [{ name: GENERATED, literals: [`release=${generates}`] }],
    components: bases.some(isComponent) ? fromHere(bases.filter(isComponent)) : undefined,
  });
}

function manifestText({ shape }, { kind, name, namespace: own, app, release = 1 }) {
  const namespace = own ?? (shape === 'chart' ? '{{ .Release.Namespace }}' : undefined);
  if (kind === APP) return service(name, { namespace }).replace('app:1', `app:${release}`);
  if (kind === DOMAIN) return domainMapping(name, app, namespace);
  return stringify({
    apiVersion: 'v1',
    kind,
    metadata: { name, namespace, labels: { release: `r${release}` } },
  });
}
