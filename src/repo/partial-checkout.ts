// A sparse checkout or an empty submodule looks like deleted manifests, whose apps a render would take out of the output.
import { dirname, relative, sep } from 'node:path';
import { type Diagnostic, error } from '../base/diagnostics/diagnostic.js';
import type { Hole } from '../disk/git.js';
import { fromHere, isInside, realLocation, upwardsFrom } from '../disk/paths.js';
import { isHidden } from '../disk/read/folder-marks.js';
import { type Exclusion, MANIFEST_NAME } from '../disk/read/walk.js';
import type { ChosenBuilder } from './build/choose.js';

export function partialCheckout({ path, cause }: Hole, loss: string): Diagnostic {
  const [what, fetch] =
    cause === 'submodule'
      ? ['this submodule is empty', 'Run "git submodule update --init --recursive"']
      : ['the sparse checkout leaves this out', 'Widen the checkout'];
  const fix = `${fetch}. If it holds no manifests, list it in spec.source.exclude. With --allow-removal, its apps leave the output.`;
  return error('partial-checkout', `${what}, so ${loss}`, fix, { file: fromHere(path) });
}

/** kustomize fails by itself on a missing file. A walk and Helm take what is there. */
export function missingInput(
  holes: readonly Hole[],
  given: string,
  builder: ChosenBuilder | undefined,
  isExcluded: Exclusion,
): Diagnostic[] {
  if (holes.length === 0 || builder?.program === 'kustomize') return [];
  const folder = realLocation(builder?.chart?.folder ?? given);
  const wouldBeRead = ({ path, cause }: Hole): boolean => {
    if (!isInside(folder, path)) return false;
    const isOneFile = cause !== 'submodule';
    const folders = relative(folder, isOneFile ? dirname(path) : path).split(sep);
    const steps = upwardsFrom(path).filter((step) => step !== folder && isInside(folder, step));
    if (folders.some(isHidden) || steps.some(isExcluded)) return false;
    return builder !== undefined || !isOneFile || MANIFEST_NAME.test(path);
  };
  const hole = holes.find(wouldBeRead);
  return hole ? [partialCheckout(hole, `the output of ${given} may lack apps`)] : [];
}
