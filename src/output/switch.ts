// A switch applies a state file to an output folder. It starts from the marker's unpatched text, and reads no source.
import { attempt, type Diagnostic, Failure, isError, warning } from '../base/diagnostics/diagnostic.js';
import { nameOf, namespaceOf, qualifiedName } from '../base/kube/object.js';
import { once } from '../base/memo.js';
import type { DataMap } from '../base/values.js';
import { type App, startCommand } from '../kinds/app.js';
import type { AppDecision } from '../kinds/kind.js';
import { describeObject, objectsNamedIn } from '../manifests/names.js';
import type { Manifest } from '../manifests/objects.js';
import { type Decided, decideAll } from '../render/decide.js';
import { emit } from '../render/emit.js';
import { type Inventory, scan } from '../render/scan.js';
import type { Salvaged } from '../state/file/parse.js';
import { withRules } from '../state/rules/ranking.js';
import type { AppIdentity } from '../state/types.js';
import type { TextFile } from '../yaml/document.js';
import { type Marker, markedApps, markerKey } from './marker.js';
import { refuseEditedFile } from './unpatched.js';

export interface OutputText<File = TextFile> extends Pick<Marker, 'namespace' | 'charts' | 'held'> {
  /** The files as they are. One that a rule has left out is empty. */
  readonly present: readonly File[];
  /** The same files, before any rule. */
  readonly unpatched: readonly TextFile[];
}

export interface Switched extends ReturnType<typeof markedApps> {
  /** The files that change. One that is to go is empty. */
  readonly files: readonly TextFile[];
  /** Those that the switch has brought in line with the state file. */
  readonly apps: readonly App[];
  /** Why some apps stay as they are. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Tells the apps whose holds the command may lift. */
export type MayLift = (app: AppIdentity) => boolean;

/** A Failure means that nothing can change. */
export function switchOutput(output: OutputText, salvaged: Salvaged, mayLift: MayLift): Switched {
  const { state: stated, faulty, errors } = salvaged;
  // A rule may be for an app of another folder, or for one that is yet to be rendered.
  const state = { ...stated, unmatched: 'ignore' } as const;
  const inventory = scan(output.unpatched, output.charts);
  const decided = decideAll(inventory, state, { namespace: output.namespace });
  const diagnostics = decided.diagnostics.filter((found) => isError(found) && found.code !== 'no-manifests');
  if (diagnostics.some((found) => !decided.faults.has(found))) throw new Failure(diagnostics);

  const presentDataOf = presentObjects(output.present);
  const [marked, wasHeld] = [markedApps(decided), new Set(output.held)];
  const isHeld = new Set(marked.held);
  const whyItStays = (decision: AppDecision): readonly Diagnostic[] | undefined => {
    const [{ app, manifest }, key] = [decision, markerKey(decision)];
    if (app.wish?.rules.some((rule) => faulty.includes(rule))) return errors;
    if (wasHeld.has(key) && !isHeld.has(key) && !mayLift(app)) return [holdStands(app)];
    return app.state === 'absent' && presentDataOf(manifest) ? [absenceWaits(app)] : undefined;
  };
  const staying = new Set(decided.faults.values());
  for (const decision of decided.appDecisions) {
    const why = whyItStays(decision);
    if (why) staying.add(decision.manifest);
    diagnostics.push(...(why ?? []));
  }

  const emitTheRest = (): readonly TextFile[] =>
    emit(staying.size === 0 ? decided : keeping(decided, staying, output.namespace, presentDataOf)).files;
  let emitted = attempt(emitTheRest);
  if (emitted instanceof Failure) {
    // Some faults show only when the text is edited.
    diagnostics.push(...emitted.diagnostics);
    for (const manifest of emitted.diagnostics.flatMap((found) => objectAt(found, inventory)))
      staying.add(manifest);
    emitted = emitTheRest();
  }

  // An app that stays as it is keeps its hold, if it had one, and no schedule is known to be what stops it.
  const stays = new Set(inventory.apps.filter(({ manifest }) => staying.has(manifest)).map(markerKey));
  const isSwitched = (key: string): boolean => !stays.has(key);
  return {
    files: changedFiles(output, emitted),
    held: [...marked.held.filter(isSwitched), ...[...stays].filter((key) => wasHeld.has(key))].sort(),
    scheduled: marked.scheduled.filter(isSwitched),
    apps: decided.appDecisions.flatMap(({ app, manifest }) => (staying.has(manifest) ? [] : app)),
    diagnostics,
  };
}

type PresentData = (manifest: Manifest) => DataMap | undefined;

function presentObjects(files: readonly TextFile[]): PresentData {
  const keyOf = ({ type, data, place }: Manifest): string =>
    JSON.stringify([place.file, type, namespaceOf(data), nameOf(data)]);
  const byKey = once(() => {
    const { apps, followers } = scan(files);
    return new Map([...apps, ...followers].map(({ manifest }) => [keyOf(manifest), manifest.data]));
  });
  return (manifest) => byKey().get(keyOf(manifest));
}

/** Leaves the `staying` objects as they are. Adds to them each app, DomainMapping and event sender that is tied to one. */
function keeping(
  decided: Decided,
  staying: Set<Manifest>,
  namespace: string | undefined,
  presentDataOf: PresentData,
): Decided {
  // An app whose rule fails has no decision, so the ties are taken from a run with no rules.
  const unruled = decideAll(decided.inventory, withRules(decided.state, []), { namespace });
  // A follower's link holds an earlier copy of its app, without the callers, so the two are matched by their place.
  const manifestOf = new Map(unruled.appDecisions.map(({ app, manifest }) => [app.place, manifest]));
  const ties = unruled.followerDecisions
    .filter(({ kind, manifest }) => kind.follow || staying.has(manifest))
    .map(({ manifest, links }) => [manifest, ...links.flatMap(({ app }) => manifestOf.get(app.place) ?? [])]);
  for (const manifest of staying) {
    for (const other of ties.filter((tied) => tied.includes(manifest)).flat()) staying.add(other);
  }
  const settled = <D extends Pick<AppDecision, 'manifest' | 'result'>>(
    all: readonly D[],
    bare: readonly D[],
  ): D[] => [
    ...all.filter(({ manifest }) => !staying.has(manifest)),
    ...bare
      .filter(({ manifest }) => staying.has(manifest))
      .map((each) => ({ ...each, result: presentDataOf(each.manifest) })),
  ];
  return {
    ...decided,
    appDecisions: settled(decided.appDecisions, unruled.appDecisions),
    followerDecisions: settled(decided.followerDecisions, unruled.followerDecisions),
  };
}

function changedFiles({ present, unpatched }: OutputText, emitted: readonly TextFile[]): TextFile[] {
  const texts = new Map(emitted.map(({ path, text }) => [path, text]));
  return present.flatMap((file, index) => {
    const [text, original = file] = [texts.get(file.path) ?? '', unpatched[index]];
    if (text === file.text || original === file) return [];
    // An app that someone added to the output by hand would be lost.
    const known = new Set(objectsNamedIn(original).map(describeObject));
    if (objectsNamedIn(file).some((object) => !known.has(describeObject(object))))
      refuseEditedFile(file.path);
    return { path: file.path, text };
  });
}

function objectAt({ file, line = 0 }: Diagnostic, inventory: Inventory): Manifest[] {
  const document = inventory.files
    .find(({ path }) => path === file)
    ?.documents.findLast(({ document }) => document.firstLine <= line);
  return document?.objects?.map(({ manifest }) => manifest) ?? [];
}

function holdStands(app: App): Diagnostic {
  const cause = `"${qualifiedName(app)}" stays held in this output, though its state file no longer holds it`;
  const fix = `If that is meant, render again or run ${startCommand(app)}.`;
  return warning('render-needed', cause, fix, { file: app.place.file });
}

function absenceWaits(app: App): Diagnostic {
  const cause = `"${qualifiedName(app)}" stays in this output, since only a render makes an app absent`;
  return warning('render-needed', cause, 'Render again.', { file: app.place.file });
}
