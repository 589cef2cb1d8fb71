// Who applies each file and folder, as far as the repository's own Flux and Argo CD objects show.
import { dirname, join, resolve } from 'node:path';
import { attempt, Failure } from '../base/diagnostics/diagnostic.js';
import { memoized } from '../base/memo.js';
import { isMap, isPresent, mapAt, valueAt } from '../base/values.js';
import { askGitNow, gitRoot } from '../disk/git.js';
import { fromHere, isInside } from '../disk/paths.js';
import { hiddenFromFlux } from '../disk/read/source-ignore.js';
import { readTextFile, roughText } from '../disk/read/text-file.js';
import { type Applier, appliersAmong, MENTIONS_APPLIER, PLACEHOLDER } from '../manifests/appliers.js';
import { parseAll } from '../yaml/parse/parse.js';
import { matching } from './discover/exclude.js';
import type { Tree } from './discover/folders.js';

/** An applier, and the folder that it is pointed at: for base/web.yaml, that may be envs/prod. `top` is the repository's. */
export interface Applied extends Applier {
  readonly top: string;
  readonly folder: string;
}

const appliersIn = memoized(({ folders, tops: [first = '.'] }: Tree) => {
  const top = gitRoot(first) ?? first;
  const found = [...folders.values()]
    .flatMap(({ path, files }) => (isInside(top, path) ? files : []))
    .filter((file) => MENTIONS_APPLIER.test(roughText(file)))
    .flatMap((file) => {
      const objects = attempt(() => parseAll(readTextFile(file)));
      return objects instanceof Failure
        ? []
        : objects.filter(isMap).map((object) => ({ file: fromHere(file), object }));
    });
  const appliers = ofThisRepository(appliersAmong(found), top).map((applier) => {
    const path = join('.', applier.path);
    const [isListed, isExcepted] = [matching([path], top), matching(applier.except, top)];
    return { ...applier, top, path, covers: (folder: string) => isListed(folder) && !isExcepted(folder) };
  });
  return { appliers, isHiddenFromFlux: hiddenFromFlux(top) };
});

/**
 * Leaves out the appliers of other repositories. A URL is this repository's if a remote has its owner and name or, where
 * none has, as in a fork, its name alone. Without a URL or a remote to compare, an applier counts unless its path is the
 * top folder, which every repository has. Flux's own bootstrap source always counts.
 */
function ofThisRepository(appliers: readonly Applier[], top: string): Applier[] {
  const listed = (appliers.length > 0 && askGitNow(top, ['remote', '-v'])?.match(/\S+:\S+/g)) || [];
  const remotes = listed.filter((remote) => !remote.startsWith('file:'));
  const isRemote = (url: string, parts: number): boolean =>
    remotes.some((remote) => endOfUrl(remote, parts) === endOfUrl(url, parts));
  const parts = appliers.some(({ url = '' }) => isRemote(url, 2)) ? 2 : 1;
  return appliers.filter(({ url, path, settings }) =>
    url === undefined || PLACEHOLDER.test(url) || remotes.length === 0
      ? resolve(top, path) !== top || mapAt(settings, ['sourceRef']).name === 'flux-system'
      : isRemote(url, parts),
  );
}

/** For git@example.com:team/shop.git, the last two parts are "team/shop". */
function endOfUrl(url: string, parts: number): string {
  const bare = url.toLowerCase().replace(/(\.git)?\/?$/, '');
  return bare.split(/[/:]/).slice(-parts).join('/');
}

/** `path` is absolute, and needn't exist: a file of manifests, or a folder that kustomize or Helm builds. */
export function appliersOf(tree: Tree, path: string): Applied[] {
  const { appliers, isHiddenFromFlux } = appliersIn(tree);
  if (appliers.length === 0) return [];
  const starts = [...foldersLeadingTo(path, tree)];
  return appliers.flatMap((applier) => {
    const { kind, settings, covers } = applier;
    if (kind === 'Kustomization' && isHiddenFromFlux(path)) return [];
    const { recurse, include, exclude } = mapAt(settings, ['directory']);
    const recurses = kind === 'Kustomization' || (recurse === true && !include && !exclude);
    const [folder] =
      starts.find(([each, takesRecursion]) => (recurses || !takesRecursion) && covers(each)) ?? [];
    return folder === undefined ? [] : { ...applier, folder };
  });
}

/**
 * Each folder from which a GitOps tool would come to `path`, and whether it has to read subfolders for that. For
 * apps/shop/web.yaml those are apps/shop, then apps with its subfolders, and each kustomization that lists one of them.
 */
function foldersLeadingTo(path: string, { folders, includers, parts }: Tree): Map<string, boolean> {
  const hasKustomization = (folder: string): boolean => Boolean(folders.get(folder)?.kustomization);
  const isChart = (folder: string): boolean =>
    Boolean(folders.get(folder)?.hasChartFile) && !hasKustomization(folder);
  const starts = new Map([[path, false]]);
  for (const [step, takesRecursion] of starts) {
    const users = [...(includers().get(step) ?? []), ...(parts().get(step) ?? [])];
    for (const user of users.filter(hasKustomization)) starts.set(user, false);
    // No tool builds a chart that it finds in a subfolder, and a folder that is built takes only what its build names.
    const parent = dirname(step);
    if (isChart(step) || isChart(parent) || hasKustomization(parent) || starts.has(parent)) continue;
    starts.set(parent, takesRecursion || step !== path || folders.has(step));
  }
  return starts;
}

/** Also true where kpark can't tell: for a path with a placeholder, and for Argo CD's own filters. */
export function mayBeApplied(tree: Tree, path: string): boolean {
  const mayReach = ({ top, path: glob, settings }: Applier & { top: string }): boolean =>
    (PLACEHOLDER.test(glob) || isPresent(valueAt(settings, ['directory', 'recurse']))) &&
    path.startsWith(join(top, glob.split(/[{$*]/)[0] ?? ''));
  return appliersOf(tree, path).length > 0 || appliersIn(tree).appliers.some(mayReach);
}

export function describeApplier({ kind, name, file }: Applier): string {
  return `the ${kind} "${name}" (${file})`;
}
