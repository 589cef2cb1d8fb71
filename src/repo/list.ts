// The apps of a repository, for the commands that only look. A fault that hides no app doesn't fail them.
import { existsSync } from 'node:fs';
import { type Diagnostic, distinct, Failure, failsRenderLater } from '../base/diagnostics/diagnostic.js';
import { nameOf } from '../base/kube/object.js';
import type { Verdicts } from './judge-all.js';
import { unbuiltTargets } from './passed-over.js';
import type { Repository } from './repository.js';
import { isRendered, type Target } from './target.js';
import type { Verdict } from './verdict.js';

/** Judges the paths as one target or, with `-R`, each target in them that may hold apps. */
export async function judgeApps(repository: Repository, isRecursive = false): Promise<Verdicts> {
  const targets = isRecursive
    ? repository.targets().filter(({ mayHoldApps }) => mayHoldApps())
    : [repository.asOneTarget()];
  const verdicts = await repository.verdictsOn(targets);
  // A folder that kpark doesn't render, such as an add-on's chart, is no fault of the list.
  const foreign = verdicts.filter(({ target, contents }) => !contents && !isRendered(target));
  const faults = verdicts.filter((verdict) => !foreign.includes(verdict)).flatMap(aboutApps);
  const unbuilt = foreign.map(({ target }) => target);
  const warnings = unbuiltTargets(unbuilt, 'so the list may lack apps');
  return { verdicts, diagnostics: distinct([...faults, ...warnings]) };
}

/** The names of the apps, in order. What can't be built, or takes the network, is passed over. */
export async function appNamesIn(repository: Repository): Promise<string[]> {
  const isLocal = ({ folder }: Target): boolean =>
    repository.readings.overlayIn(folder).files.every(existsSync);
  const targets = repository.targets().filter((target) => target.mayHoldApps() && isLocal(target));
  const names = (await repository.sideBySide(targets, repository.contentsOf))
    .flatMap((contents) => (contents instanceof Failure ? [] : contents.inventory.apps))
    .map(({ manifest }) => nameOf(manifest.data));
  return [...new Set(names)].sort();
}

function aboutApps({ diagnostics, renderOnly }: Verdict): Diagnostic[] {
  return diagnostics
    .filter((found) => !(found.code === 'no-state-file' && renderOnly.includes(found)))
    .filter(({ code }) => code !== 'autoscaler-flag-missing')
    .map((found) => (renderOnly.includes(found) ? failsRenderLater(found) : found));
}
