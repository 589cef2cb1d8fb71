// The last stage, which gives the decisions as text and edits each document once, and the three stages in a row.
import type { Diagnostic, Place } from '../base/diagnostics/diagnostic.js';
import type { App } from '../kinds/app.js';
import { isRecorded } from '../kinds/ledger.js';
import type { Manifest } from '../manifests/objects.js';
import { type Edit, type RenderedFile, writeManifests } from '../manifests/write.js';
import type { DesiredState } from '../state/types.js';
import type { TextFile } from '../yaml/document.js';
import { addedFiles } from './autoscaler.js';
import { type Decided, decide, type RenderOptions } from './decide.js';
import { scan } from './scan.js';

export interface Rendered {
  /** The output. */
  readonly files: readonly TextFile[];
  /** Every file that had or has manifests, emitted or not. */
  readonly outcomes: readonly RenderedFile[];
  readonly apps: readonly App[];
  /** The objects left out of the output. */
  readonly removed: readonly Place[];
  readonly diagnostics: readonly Diagnostic[];
}

export function emit(decided: Decided): Rendered {
  const { inventory, state, apps, diagnostics } = decided;
  const changed = [...decided.appDecisions, ...decided.followerDecisions].filter(
    ({ manifest, result }) => result !== manifest.data,
  );
  const edits = new Map<Manifest, Edit>(
    changed.map(({ kind: { ledger }, manifest, result }) => [
      manifest,
      { data: result, comesBack: (path) => Boolean(ledger && result && isRecorded(ledger, result, path)) },
    ]),
  );
  const outcomes = [...writeManifests(inventory.files, edits), ...addedFiles(inventory, state)];
  return {
    files: outcomes.filter(({ isEmitted }) => isEmitted),
    outcomes,
    apps,
    removed: changed.filter(({ result }) => !result).map(({ manifest }) => manifest.place),
    diagnostics,
  };
}

/** All three stages. Renders every file, or throws a Failure with all that is wrong. */
export function renderFiles(
  files: readonly TextFile[],
  state: DesiredState,
  options?: RenderOptions,
): Rendered {
  return emit(decide(scan(files), state, options));
}
