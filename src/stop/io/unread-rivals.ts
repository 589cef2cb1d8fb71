// A search finds no app in a target that can't be read. So with a typo in envs/dev, "stop web" would find only the web
// of envs/prod, and stop that. These checks refuse such an order.
import { basename, dirname, resolve } from 'node:path';
import { type Diagnostic, error, Failure } from '../../base/diagnostics/diagnostic.js';
import { nameOf } from '../../base/kube/object.js';
import { isInside } from '../../disk/paths.js';
import { roughText } from '../../disk/read/text-file.js';
import type { Inventory } from '../../render/scan.js';
import { sourcesOf } from '../../repo/discover/sources.js';
import type { Repository } from '../../repo/repository.js';
import { isRendered, type Target } from '../../repo/target.js';
import { isGlob } from '../../state/rules/glob.js';
import type { Choice } from '../order.js';
import type { Searched } from './candidates.js';

/** Fails if a choice that fell to `holder` may be meant for a target that can't be read. */
export function refuseUnreadRivals(
  { names: [name], namespace }: Choice,
  holder: Target,
  { built, unbuilt }: Searched,
  repository: Repository,
): void {
  const refuse = (rival: Target, faults: readonly Diagnostic[]): void => {
    if (rival === holder || !isRendered(rival)) return;
    const cause = `this may be meant for ${rival.name}, which can't be read, rather than for ${holder.name}`;
    const fix = `Mend ${rival.name}, or choose the other with --path ${holder.name}.`;
    throw new Failure([...faults, error('several-targets', cause, fix)]);
  };
  const isBareName = name !== undefined && !isGlob(name) && !name.includes('/') && !namespace;
  for (const { target, failure } of unbuilt) {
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
