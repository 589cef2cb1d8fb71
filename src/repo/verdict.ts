// What a render makes of one target. `render`, `validate`, `list`, `plan` and the hosts all read this one answer.
import { attempt, type Diagnostic, error, Failure, isError } from '../base/diagnostics/diagnostic.js';
import { isInside, isSameLocation } from '../disk/paths.js';
import { folderOf } from '../disk/read/inputs.js';
import type { App } from '../kinds/app.js';
import { type Decided, decideAll } from '../render/decide.js';
import { emit, type Rendered } from '../render/emit.js';
import { forTarget, unmatchedRules } from '../render/unmatched.js';
import type { DesiredState } from '../state/types.js';
import type { Contents } from './contents.js';
import { homeOf, nearestStateFile } from './discover/state-choice.js';
import { stateFilesBelow } from './passed-over.js';
import { isRendered, type Target } from './target.js';

export interface Verdict {
  readonly target: Target;
  /** Undefined, like `decided`, if its state file is faulty or it can't be built. */
  readonly contents?: Contents | undefined;
  readonly decided?: Decided | undefined;
  /** Undefined if any diagnostic is an error. */
  readonly rendered?: Rendered | undefined;
  /** All that a render reports. */
  readonly diagnostics: readonly Diagnostic[];
  /** Those of its errors that hide no app, and so needn't fail a command that only looks. */
  readonly renderOnly: readonly Diagnostic[];
}

export interface SoundVerdict extends Verdict {
  readonly contents: Contents;
  readonly decided: Decided;
  readonly rendered: Rendered;
}

export function isSound(verdict: Verdict): verdict is SoundVerdict {
  return verdict.rendered !== undefined;
}

export function judge(
  target: Target,
  contents: Contents | Failure,
  amend = (state: DesiredState): DesiredState => state,
): Verdict {
  if (contents instanceof Failure) return { target, diagnostics: contents.diagnostics, renderOnly: [] };
  const { inventory, namespace } = contents;
  const isNew = target.stateFile.found === 'new';

  const decided = decideAll(inventory, amend(stateOf(contents)), { namespace });
  const ofFolder = [...(isNew && isRendered(target) ? noStateFile(contents) : []), ...contents.diagnostics];
  const ofApps = [
    ...withoutEmptiness(decided.diagnostics, contents),
    ...appsOfOtherFolders(contents, decided.apps),
  ];
  const emitted = ofApps.some(isError) ? undefined : attempt(() => emit(decided));
  const ofEdits = emitted instanceof Failure ? emitted.diagnostics : [];
  const renderOnly = [...ofFolder, ...ofEdits].filter(isError);
  const rendered = emitted instanceof Failure || renderOnly.length > 0 ? undefined : emitted;
  const diagnostics = [...ofFolder, ...ofApps, ...ofEdits];
  return { target, contents, decided, rendered, diagnostics, renderOnly };
}

export function stateOf({ target, stateFile: { state } }: Contents): DesiredState {
  return forTarget(state, target.sharesStateFile);
}

/** Adds the rules that match nothing in any of the targets of one state file. All of those must be given. */
export function withUnmatchedRules(sharing: readonly Verdict[]): readonly Verdict[] {
  // After an error the list of apps may be incomplete.
  if (!sharing.every(isSound) || !sharing[0]) return sharing;
  const { contents, decided } = sharing[0];
  const state = { ...decided.state, unmatched: contents.stateFile.state.unmatched };
  const apps = sharing.flatMap((each) => each.decided.apps);
  const unmatched = unmatchedRules(state, apps);
  return sharing.map((verdict) => ({
    ...verdict,
    rendered: unmatched.some(isError) ? undefined : verdict.rendered,
    diagnostics: [...verdict.diagnostics, ...unmatched],
  }));
}

/** A target with no manifests is an error, except under `-R`, where the rule for removals judges what it has lost. */
export function withoutEmptiness(diagnostics: readonly Diagnostic[], contents: Contents): Diagnostic[] {
  const isExpected = contents.target.shape !== 'given' || contents.diagnostics.some(isError);
  return diagnostics.filter(({ code }) => !(isExpected && code === 'no-manifests'));
}

function noStateFile(contents: Contents): readonly Diagnostic[] {
  const [{ errors }, [below]] = [contents.stateFile, stateFilesBelow(contents)];
  const hint = `Add -R to take each target below with its own, such as ${below}.`;
  return below === undefined ? errors : errors.map((found) => ({ ...found, hint }));
}

// In "render dev prod", the state file in dev has no say over prod.
function appsOfOtherFolders(
  { target: { paths, stateFile }, inputs }: Contents,
  apps: readonly App[],
): Diagnostic[] {
  if (paths.length < 2 || (stateFile.found !== 'beside' && stateFile.found !== 'above')) return [];
  const isOutside = (path: string): boolean =>
    !isInside(homeOf(stateFile), path) &&
    !isSameLocation(nearestStateFile(folderOf(path)) ?? path, stateFile.path);
  const outside = new Set(inputs.filter(({ real }) => real && isOutside(real)).map(({ path }) => path));
  const fix = `Add -R to give each folder its own state file, or --state ${stateFile.path} if it is meant for all.`;
  return apps
    .filter(({ wish, place }) => wish && outside.has(place.file ?? ''))
    .map(({ name, place }) => {
      const cause = `a rule in ${stateFile.path} matches "${name}", which is outside its folder`;
      return error('several-targets', cause, fix, place);
    });
}
