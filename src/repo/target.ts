import { commonFolder, realLocation } from '../disk/paths.js';
import { folderOf } from '../disk/read/inputs.js';
import type { Exclusion } from '../disk/read/walk.js';
import type { StateChoice } from './discover/state-choice.js';

/** What renders on its own, with one state file: a folder that a search found, or the paths of one command line. */
export interface Target {
  /** As reports show it. */
  readonly name: string;
  readonly paths: readonly string[];
  /** Absolute, with symbolic links resolved. */
  readonly folder: string;
  readonly shape: 'kustomization' | 'chart' | 'stated-chart' | 'plain' | 'given';
  readonly stateFile: StateChoice;
  /** Whether its state file governs other targets too, so that a rule may be for an app that isn't here. */
  readonly sharesStateFile: boolean;
  /** Why `render -R` leaves it out, if it does. */
  readonly leftOut?: keyof typeof WHY_LEFT_OUT;
  /** Whether it shares a state file that has no `spec.targets`. It is then deployed only if the output has it already. */
  readonly isUndeclared?: boolean;
  /** Besides what its state file excludes. */
  readonly isExcluded: Exclusion;
  /** False only if it is certain without a build. */
  readonly mayHoldApps: () => boolean;
}

export const WHY_LEFT_OUT = {
  'no state file': 'has no state file',
  unlisted: "isn't in its state file's spec.targets",
  nested: "lies in a kustomization that doesn't include it",
} as const;

/** The paths as one target. */
export function givenTarget(paths: readonly string[], stateFile: StateChoice, isExcluded: Exclusion): Target {
  return {
    name: paths.join(' '),
    paths,
    folder: realLocation(commonFolder(paths.map(folderOf))),
    shape: 'given',
    stateFile,
    sharesStateFile: stateFile.found === 'above',
    isExcluded,
    mayHoldApps: () => true,
  };
}

export function isRendered({ leftOut }: Target): boolean {
  return leftOut === undefined;
}
