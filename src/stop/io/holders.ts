// The apps that each searched target offers, and which targets hold those that a name, glob or selector means.
import { basename, dirname, resolve } from 'node:path';
import {
  attempt,
  type Diagnostic,
  error,
  Failure,
  fail,
  isError,
} from '../../base/diagnostics/diagnostic.js';
import { listOf } from '../../base/diagnostics/wording.js';
import { nameOf } from '../../base/kube/object.js';
import { memoized } from '../../base/memo.js';
import { isInside } from '../../disk/paths.js';
import { roughText } from '../../disk/read/text-file.js';
import { installsChart } from '../../kinds/all.js';
import type { Inventory } from '../../render/scan.js';
import type { Contents } from '../../repo/contents.js';
import { sourcesOf } from '../../repo/discover/sources.js';
import { unbuiltTargets } from '../../repo/passed-over.js';
import type { Repository } from '../../repo/repository.js';
import { isRendered, type Target } from '../../repo/target.js';
import { isInstalledChart } from '../../repo/unseen.js';
import { isGlob } from '../../state/rules/glob.js';
import { appsFoundIn, choose, chooses, type FoundApp, type Manifests } from '../choose.js';
import type { Choice } from '../order.js';

export interface Searched {
  readonly repository: Repository;
  readonly built: readonly Contents[];
  readonly unbuilt: ReadonlyMap<Target, Failure>;
}

/** Builds those of the targets that may hold apps. */
export async function buildAll(repository: Repository, all: readonly Target[]): Promise<Searched> {
  const targets = all.filter(({ mayHoldApps }) => mayHoldApps());
  const results = await repository.sideBySide(targets, repository.contentsOf);
  const built = results.flatMap((result) => (result instanceof Failure ? [] : result));
  const unbuilt = new Map<Target, Failure>();
  for (const [index, target] of targets.entries())
    if (results[index] instanceof Failure) unbuilt.set(target, results[index]);
  return { repository, built, unbuilt };
}

export function manifestsOf({ target, inventory, namespace, chart }: Contents): Manifests {
  return {
    inventory,
    namespace,
    helmNamespace: chart?.namespace,
    // The current folder's state file may well have rules for the folders beside `--path`.
    sharesStateFile: target.sharesStateFile || target.stateFile.found === 'here',
  };
}

export const candidatesOf = memoized((contents: Contents): FoundApp[] =>
  appsFoundIn(manifestsOf(contents), contents.stateFile.state),
);

/** `choice` has at most one name. `isPreferred` tells the targets that the user named. */
export function holdersOf(
  choice: Choice,
  searched: Searched,
  isPreferred: (contents: Contents) => boolean,
): Contents[] {
  const isChosen = chooses(choice);
  const all = searched.built.filter((each) => candidatesOf(each).some(isChosen));
  if (all.length === 0) refuseUnknown(choice, searched);
  const [name] = choice.names;
  if (name !== undefined && !isGlob(name))
    return onlyHolder(name, all.some(isPreferred) ? all.filter(isPreferred) : all, searched.repository);

  const withoutNamespace = all.filter(
    (each) =>
      each.stateFile.state.source.namespace === undefined &&
      !isPreferred(each) &&
      candidatesOf(each).some((app) => isChosen(app) && !app.namesNamespace),
  );
  if (!choice.namespace || all.length === 1 || withoutNamespace.length === 0) return all;
  const names = listOf(withoutNamespace.map(({ target }) => target.name));
  const cause = `-n can't tell whether these targets are deployed to "${choice.namespace}", since they name no namespace: ${names}`;
  return fail('several-targets', cause, 'Choose with --path, or give each its spec.source.namespace.');
}

function onlyHolder(name: string, holders: Contents[], repository: Repository): Contents[] {
  if (holders.length === 1) return holders;
  // A HelmRelease is often named as its chart's Service is, and only the HelmRelease can be stopped.
  const others = holders.filter((each) => !isInstalledChart(repository, each));
  const hasHelmRelease = (each: Contents): boolean =>
    candidatesOf(each).some((app) => installsChart(app) && app.name === name);
  if (others.length > 0 && others.length < holders.length && others.every(hasHelmRelease))
    return onlyHolder(name, others, repository);
  const flags = holders.map(({ target }) => `--path ${target.name}`);
  const cause = `"${name}" is in ${holders.length} targets`;
  return fail('several-targets', cause, `Choose one: ${flags.join(', or ')}`);
}

/** The app may be in what couldn't be read, so that is reported too. */
function refuseUnknown(choice: Choice, { built, unbuilt }: Searched): void {
  const unknown = attempt(() => choose(choice, built.flatMap(candidatesOf)));
  if (!(unknown instanceof Failure)) return;
  const isToldInFull = (target: Target): boolean => unbuilt.size === 1 || isRendered(target);
  throw new Failure([
    ...[...unbuilt].flatMap(([target, { diagnostics }]) => (isToldInFull(target) ? diagnostics : [])),
    ...notSearched([...unbuilt.keys()].filter((target) => !isToldInFull(target))),
    ...built.flatMap(({ inventory }) => inventory.diagnostics.filter(isError)),
    ...unknown.diagnostics,
  ]);
}

export function notSearched(targets: readonly Target[]): Diagnostic[] {
  return unbuiltTargets(targets, "and so can't be searched");
}

/**
 * Fails if a choice that fell to `holder` may be meant for a target that can't be read, where a search finds no app.
 * With a typo in envs/dev, "stop web" would otherwise find only the web of envs/prod, and stop that.
 */
export function refuseUnreadRivals(choice: Choice, holder: Target, searched: Searched): void {
  const { repository, built, unbuilt } = searched;
  const refuse = (rival: Target, faults: readonly Diagnostic[]): void => {
    if (rival === holder || !isRendered(rival)) return;
    const cause = `this may be meant for ${rival.name}, which can't be read, rather than for ${holder.name}`;
    const fix = `Mend ${rival.name}, or choose the other with --path ${holder.name}.`;
    throw new Failure([...faults, error('several-targets', cause, fix)]);
  };
  const [name] = choice.names;
  const isBareName = name !== undefined && !isGlob(name) && !name.includes('/') && !choice.namespace;
  for (const [target, failure] of unbuilt) {
    const mayHoldIt =
      isBareName && (areEnvironments(target, holder, repository) || hasManifestOf(name, target, repository));
    if (mayHoldIt || mayBuild(target, holder)) refuse(target, failure.diagnostics);
  }
  for (const { target, inventory } of built) if (isBareName && hidesApp(inventory, name)) refuse(target, []);
}

/** Whether a broken target may build the chart `holder`. A chart counts as a target while no readable state file names it. */
function mayBuild({ stateFile }: Target, holder: Target): boolean {
  if (holder.shape !== 'chart' || holder.stateFile.found === 'beside') return false;
  const text = roughText(stateFile.path);
  return text.includes('helm') && text.includes(basename(holder.folder));
}

/** Whether both may build on one base or chart, as envs/dev and envs/prod do. The rival's typo may be in its path to that base. */
function areEnvironments(rival: Target, holder: Target, repository: Repository): boolean {
  const isShared = (source: string): boolean =>
    !isInside(holder.folder, source) && source !== resolve(holder.stateFile.path);
  return (
    holder.shape !== 'plain' &&
    dirname(rival.folder) === dirname(holder.folder) &&
    sourcesOf(holder, repository).some(isShared)
  );
}

function hasManifestOf(name: string, target: Target, repository: Repository): boolean {
  const sources = sourcesOf(target, repository);
  const holdsIt = (file: string): boolean => {
    const found = repository.readings.inventoryOf(file);
    if (found instanceof Failure) return false;
    return hidesApp(found, name) || found.apps.some(({ manifest }) => nameOf(manifest.data) === name);
  };
  return [...repository.tree().folders.values()]
    .flatMap(({ files }) => files)
    .filter((file) => sources.some((source) => isInside(source, file)) && roughText(file).includes(name))
    .filter((file) => target.shape !== 'plain' || repository.targetAround(file) === target)
    .some(holdsIt);
}

function hidesApp({ unreadable }: Inventory, name: string): boolean {
  return unreadable.some(({ text }) => text.split(/[^\w.-]+/).includes(name));
}
