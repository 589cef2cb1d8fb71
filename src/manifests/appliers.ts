// The objects that have Flux or Argo CD apply a folder of a Git repository.
import { groupOf, nameOf, namespaceOf, typeOf } from '../base/kube/object.js';
import { matchesLabelSelector } from '../base/kube/selector.js';
import { type Data, type DataMap, isEmpty, isMap, listAt, mapAt, textAt, valueAt } from '../base/values.js';

export interface Applier {
  readonly kind: 'Kustomization' | 'HelmRelease' | 'Application' | 'ApplicationSet';
  readonly name: string;
  /** Of Flux's object, or the one that Argo CD deploys to. */
  readonly namespace: string | undefined;
  readonly file: string;
  /** Undefined if the GitRepository is defined elsewhere. */
  readonly url: string | undefined;
  /** A glob from the top of that repository. It keeps each placeholder that kpark can't fill. */
  readonly path: string;
  readonly except: readonly string[];
  /** Flux's spec, or Argo CD's source. */
  readonly settings: DataMap;
}

type Found = { readonly file: string; readonly object: DataMap };

export const MENTIONS_APPLIER = /argoproj\.io\/|toolkit\.fluxcd\.io\//;
export const PLACEHOLDER = /\{\{|\$\{/;

export function appliersAmong(found: readonly Found[]): Applier[] {
  const repositories = found
    .map(({ object }) => object)
    .filter((each) => typeOf(each).kind === 'GitRepository');
  return found.flatMap(({ file, object }): Applier[] => {
    const [{ kind }, group = ''] = [typeOf(object), groupOf(typeOf(object))];
    const [spec, own] = [mapAt(object, ['spec']), { name: nameOf(object), file, except: [] }];
    if (group === 'argoproj.io' && kind === 'Application')
      return argocdSourcesOf(spec).map((source) => ({ ...own, ...source, kind }));
    if (group === 'argoproj.io' && kind === 'ApplicationSet')
      return generatedBy(spec).map((source) => ({ ...own, ...source, kind }));
    if (!group.endsWith('.toolkit.fluxcd.io') || (kind !== 'Kustomization' && kind !== 'HelmRelease'))
      return [];

    const settings = kind === 'HelmRelease' ? mapAt(spec, ['chart', 'spec']) : spec;
    const [reference, namespace] = [mapAt(settings, ['sourceRef']), namespaceOf(object)];
    if (reference.kind !== 'GitRepository') return [];
    const namesakes = repositories.filter((each) => nameOf(each) === reference.name);
    const meant = namesakes.find((each) => namespaceOf(each) === (reference.namespace ?? namespace));
    const url = textAt(meant ?? namesakes[0], ['spec', 'url']);
    return [{ ...own, kind, namespace, url, path: String(settings.path ?? settings.chart ?? '.'), settings }];
  });
}

function argocdSourcesOf(spec: Data) {
  const namespace = textAt(spec, ['destination', 'namespace']);
  return [valueAt(spec, ['source']), ...listAt(spec, ['sources'])].filter(isMap).flatMap((settings) => {
    const [url, path] = [textAt(settings, ['repoURL']), textAt(settings, ['path'])];
    return path === undefined ? [] : { namespace, url, path, settings };
  });
}

/** A directory generator's glob stands for each folder that it matches. Other generators leave the template as it is. */
function generatedBy(set: DataMap) {
  const filled = (values: Data) =>
    argocdSourcesOf(
      JSON.parse(JSON.stringify(mapAt(set, ['template', 'spec'])), (_, value) =>
        typeof value === 'string'
          ? value.replace(/\{\{\s*\.?([\w.]+)\s*\}\}/g, (all, key) => textAt(values, [key]) ?? all)
          : value,
      ),
    );
  const sources = listAt(set, ['generators']).flatMap((generator) => {
    if (valueAt(generator, ['list', 'elements']))
      return listAt(generator, ['list', 'elements'])
        .filter((element) => matchesLabelSelector(mapAt(generator, ['selector']), mapAt(element, [])))
        .flatMap(filled);
    const directories = listAt(generator, ['git', 'directories']).filter(isMap);
    const from = ({ path = '' }: DataMap) => filled({ path, 'path.path': path });
    const except = directories.flatMap((each) => (each.exclude ? from(each) : [])).map(({ path }) => path);
    const included = directories.flatMap((each) => (each.exclude ? [] : from(each)));
    return directories.length > 0 ? included.map((source) => ({ ...source, except })) : filled({});
  });
  // A templatePatch is a program, so kpark only sees whether it may name its plugin, or change the source otherwise.
  const patch = textAt(set, ['templatePatch']) ?? '';
  const patched: DataMap = patch.includes('kpark') ? { plugin: {} } : { templatePatch: { patch } };
  if (!/\bsources?:/.test(patch)) return sources;
  return sources.map((each) => ({ ...each, settings: { ...each.settings, ...patched } }));
}

/**
 * The settings that act otherwise on what kpark has built than on the source. Flux lays its own over the source's
 * kustomization, where images and objects still have their first names. Argo CD gives a plugin none of its tools' settings.
 */
export function settingsAtRisk(
  { kind, settings }: Applier,
  built: { readonly text: string; readonly names: readonly string[]; readonly kustomization: string },
): string[] {
  if (kind !== 'Kustomization')
    return ['kustomize', 'helm', 'directory', 'plugin', 'templatePatch'].filter((tool) =>
      Object.entries(mapAt(settings, [tool])).some(([key, value]) => key !== 'recurse' && !isEmpty(value)),
    );
  if (built.kustomization === '') return [];
  const words = new Set(built.text.split(/[\s"',{}]+/).map((word) => word.replace(/(:[\w.-]+)?(@.*)?$/, '')));
  const isRenamed = (name = ''): boolean => /^[\w-]+$/.test(name) && !built.names.includes(name);
  const stacks = (field: string): boolean => field in settings && built.kustomization.includes(`${field}:`);
  return Object.entries({
    images: listAt(settings, ['images']).some((image) => !words.has(textAt(image, ['name']) ?? '')),
    patches: listAt(settings, ['patches']).some((patch) =>
      isRenamed(textAt(patch, ['target', 'name']) ?? nameInPatch(patch)),
    ),
    namePrefix: stacks('namePrefix'),
    nameSuffix: stacks('nameSuffix'),
    components: listAt(settings, ['components']).length > 0,
  }).flatMap(([field, isAtRisk]) => (isAtRisk ? `spec.${field}` : []));
}

function nameInPatch(patch: Data): string | undefined {
  return valueAt(patch, ['target'])
    ? undefined
    : /\bname: "?([\w-]+)/.exec(textAt(patch, ['patch']) ?? '')?.[1];
}
