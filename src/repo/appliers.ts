// Who applies each file and folder, as far as the repository's own Flux and Argo CD objects show.
import { dirname, join, resolve } from 'node:path';
import { attempt, Failure } from '../base/diagnostics/diagnostic.js';
import { memoized } from '../base/memo.js';
import { isMap, isPresent, mapAt, valueAt } from '../base/values.js';
import { askGitNow, gitRoot } from '../disk/git.js';
import { fromHere, isInside } from '../disk/paths.js';
import { ignoredBy } from '../disk/read/ignore-files.js';
import { readTextFile, roughText } from '../disk/read/text-file.js';
import { type Applier, appliersAmong, MENTIONS_APPLIER, PLACEHOLDER } from '../manifests/appliers.js';
import { parseAll } from '../yaml/parse/parse.js';
import { matching } from './discover/exclude.js';
import type { Tree } from './discover/folders.js';

/** An applier, and the one of its folders through which it comes to a path. */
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
  return { appliers, isHiddenFromFlux: ignoredBy('.sourceignore', top) };
});

/**
 * The remotes tell which URL is this repository's: by owner and name or, for a fork, by name. Where they can't, it takes
 * a path that is here, so the top, which every repository has, doesn't count.
 */
function ofThisRepository(appliers: readonly Applier[], top: string): Applier[] {
  const remotes = (appliers.length > 0 && askGitNow(top, ['remote', '-v'])?.match(/\S+:\S+/g)) || [];
  const tail = (url: string, parts: number): string =>
    url
      .toLowerCase()
      .replace(/(\.git)?\/?$/, '')
      .split(/[/:]/)
      .slice(-parts)
      .join('/');
  const hosted = remotes.filter((remote) => !remote.startsWith('file:'));
  const isRemote = (url: string, parts: number): boolean =>
    hosted.some((each) => tail(each, parts) === tail(url, parts));
  const parts = appliers.some(({ url = '' }) => isRemote(url, 2)) ? 2 : 1;
  return appliers.filter(({ url, path, settings }) =>
    url === undefined || PLACEHOLDER.test(url) || hosted.length === 0
      ? resolve(top, path) !== top || mapAt(settings, ['sourceRef']).name === 'flux-system'
      : isRemote(url, parts),
  );
}

/** `path` is absolute, and needn't exist: a file of manifests, or a folder that kustomize or Helm builds. */
export function appliersOf(tree: Tree, path: string): Applied[] {
  const { appliers, isHiddenFromFlux } = appliersIn(tree);
  if (appliers.length === 0) return [];
  const isBuilt = (folder: string): boolean =>
    Boolean(tree.folders.get(folder)?.kustomization || tree.folders.get(folder)?.hasChartFile);
  // Each folder from which a tool comes to the path, and whether it has to descend into subfolders for that.
  const ways = new Map([[path, false]]);
  for (const [step, descends] of ways) {
    const users = [...(tree.includers.get(step) ?? []), ...(tree.parts.get(step) ?? [])];
    for (const user of users) if (tree.folders.get(user)?.kustomization) ways.set(user, false);
    const isChart = tree.folders.get(step)?.hasChartFile && !tree.folders.get(step)?.kustomization;
    if (!isChart && !isBuilt(dirname(step)) && !ways.has(dirname(step)))
      ways.set(dirname(step), descends || step !== path || tree.folders.has(step));
  }
  return appliers.flatMap((applier) => {
    const { kind, settings, covers } = applier;
    if (kind === 'Kustomization' && isHiddenFromFlux(path)) return [];
    const { recurse, include, exclude } = mapAt(settings, ['directory']);
    const takesAll = kind === 'Kustomization' || (recurse === true && !include && !exclude);
    const [folder] = [...ways].find(([each, descends]) => (takesAll || !descends) && covers(each)) ?? [];
    return folder === undefined ? [] : { ...applier, folder };
  });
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
