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
/** What an applier deploys, and where to. */
type Source = Omit<Applier, 'kind' | 'name' | 'file'>;

export const MENTIONS_APPLIER = /argoproj\.io\/|toolkit\.fluxcd\.io\//;
export const PLACEHOLDER = /\{\{|\$\{/;

export function appliersAmong(found: readonly Found[]): Applier[] {
  const repositories = found.map(({ object }) => object).filter(({ kind }) => kind === 'GitRepository');
  return found.flatMap(({ file, object }): Applier[] => {
    const { kind } = object;
    const group = groupOf(typeOf(object));
    const spec = mapAt(object, ['spec']);
    const name = nameOf(object);
    if (group === 'argoproj.io' && kind === 'Application')
      return argocdSourcesOf(spec).map((source) => ({ kind, name, file, ...source }));
    if (group === 'argoproj.io' && kind === 'ApplicationSet')
      return generatedBy(spec).map((source) => ({ kind, name, file, ...source }));
    if (group.endsWith('.toolkit.fluxcd.io') && (kind === 'Kustomization' || kind === 'HelmRelease'))
      return fluxSourcesOf(object, repositories).map((source) => ({ kind, name, file, ...source }));
    return [];
  });
}

function fluxSourcesOf(object: DataMap, repositories: readonly DataMap[]): Source[] {
  const settings = mapAt(object, object.kind === 'HelmRelease' ? ['spec', 'chart', 'spec'] : ['spec']);
  const reference = mapAt(settings, ['sourceRef']);
  if (reference.kind !== 'GitRepository') return [];
  const namespace = namespaceOf(object);
  const namesakes = repositories.filter((each) => nameOf(each) === reference.name);
  const meant = namesakes.find((each) => namespaceOf(each) === (reference.namespace ?? namespace));
  const url = textAt(meant ?? namesakes[0], ['spec', 'url']);
  return [{ namespace, url, path: String(settings.path ?? settings.chart ?? '.'), except: [], settings }];
}

function argocdSourcesOf(spec: Data): Source[] {
  const namespace = textAt(spec, ['destination', 'namespace']);
  return [valueAt(spec, ['source']), ...listAt(spec, ['sources'])].filter(isMap).flatMap((settings) => {
    const [url, path] = [textAt(settings, ['repoURL']), textAt(settings, ['path'])];
    return path === undefined ? [] : { namespace, url, path, except: [], settings };
  });
}

/** A directory generator's glob stands for each folder that it matches. Other generators leave the template as it is. */
function generatedBy(set: DataMap): Source[] {
  const template = mapAt(set, ['template', 'spec']);
  const sourcesWith = (parameters: Data): Source[] => argocdSourcesOf(filledIn(template, parameters));
  const sourcesAt = ({ path = '' }: DataMap): Source[] => sourcesWith({ path, 'path.path': path });
  const sources = listAt(set, ['generators']).flatMap((generator) => {
    if (valueAt(generator, ['list', 'elements']))
      return listAt(generator, ['list', 'elements'])
        .filter((element) => matchesLabelSelector(mapAt(generator, ['selector']), mapAt(element, [])))
        .flatMap(sourcesWith);
    const directories = listAt(generator, ['git', 'directories']).filter(isMap);
    if (directories.length === 0) return sourcesWith({});
    const excluded = directories.filter(({ exclude }) => exclude).flatMap(sourcesAt);
    const included = directories.filter(({ exclude }) => !exclude).flatMap(sourcesAt);
    return included.map((source) => ({ ...source, except: excluded.map(({ path }) => path) }));
  });
  // A templatePatch is a program, so kpark only sees whether it may name its plugin, or change the source otherwise.
  const patch = textAt(set, ['templatePatch']) ?? '';
  if (!/\bsources?:/.test(patch)) return sources;
  const patched: DataMap = patch.includes('kpark') ? { plugin: {} } : { templatePatch: { patch } };
  return sources.map((each) => ({ ...each, settings: { ...each.settings, ...patched } }));
}

/** Fills in each `{{name}}` that the generator has a parameter for. */
function filledIn(template: DataMap, parameters: Data): Data {
  const fill = (text: string): string =>
    text.replace(/\{\{\s*\.?([\w.]+)\s*\}\}/g, (all, name) => textAt(parameters, [name]) ?? all);
  return JSON.parse(JSON.stringify(template), (_, value) =>
    typeof value === 'string' ? fill(value) : value,
  );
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
