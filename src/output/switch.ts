// A switch applies a state file to an output folder. It starts from the marker's unpatched text, and reads no source.
import { attempt, type Diagnostic, Failure, isError, warning } from '../base/diagnostics/diagnostic.js';
import { nameOf, namespaceOf, qualifiedName } from '../base/kube/object.js';
import type { DataMap } from '../base/values.js';
import type { App } from '../kinds/app.js';
import type { Charts } from '../kinds/helm-release/chart.js';
import type { AppDecision } from '../kinds/kind.js';
import type { Manifest } from '../manifests/manifest.js';
import { describeObject, objectsNamedIn } from '../manifests/names.js';
import { type Decided, decideAll } from '../render/decide.js';
import { emit } from '../render/emit.js';
import { goesBySchedule, type Stop, stopOf } from '../render/lost-stops.js';
import { type Inventory, scan } from '../render/scan.js';
import type { Salvaged } from '../state/file/salvage.js';
import { withRules } from '../state/rules/ranking.js';
import { appKey } from '../state/rules/rule.js';
import type { AppIdentity } from '../state/types.js';
import type { TextFile } from '../yaml/document.js';
import type { Marker } from './marker.js';
import { refuseEditedFile } from './unpatched.js';

export interface OutputText<File extends TextFile = TextFile> {
  /** The files as they are. One that a rule has left out is empty. */
  readonly present: readonly File[];
  /** The same files, before any rule. */
  readonly unpatched: readonly TextFile[];
  readonly namespace: string | undefined;
  readonly charts?: Charts | undefined;
  readonly held: readonly string[];
}

export interface Switched {
  /** The files that change. One that is to go is empty. */
  readonly files: readonly TextFile[];
  readonly held: readonly string[];
  readonly scheduled: readonly string[];
  readonly apps: readonly App[];
  /** Why some apps stay as they are. */
  readonly diagnostics: readonly Diagnostic[];
}

/** `mayLift` tells the apps whose holds the command may lift. A Failure means that nothing can change. */
export function switchOutput(
  output: OutputText,
  { state: stated, faulty, errors }: Salvaged,
  mayLift: (app: AppIdentity) => boolean,
): Switched {
  // A rule may be for an app of another folder, or for one that is yet to be rendered.
  const state = { ...stated, unmatched: 'ignore' } as const;
  const inventory = scan(output.unpatched, output.charts);
  const decided = decideAll(inventory, state, { namespace: output.namespace });
  const diagnostics = decided.diagnostics.filter((found) => isError(found) && found.code !== 'no-manifests');
  if (diagnostics.some((found) => !decided.faults.has(found))) throw new Failure(diagnostics);

  const staying = new Set(decided.faults.values());
  const keep = ({ manifest }: AppDecision, why: readonly Diagnostic[]): void => {
    staying.add(manifest);
    diagnostics.push(...why);
  };
  const presentDataOf = presentObjects(output.present);
  const lists = listsOfApps(decided);
  const [wasHeld, held] = [new Set(output.held), new Set(lists.held)];
  for (const decision of decided.appDecisions) {
    const { app, manifest } = decision;
    const key = markerKey(decision);
    if (app.wish?.rules.some((rule) => faulty.includes(rule))) keep(decision, errors);
    else if (wasHeld.has(key) && !held.has(key) && !mayLift(app)) keep(decision, [holdStands(app)]);
    else if (app.state === 'absent' && presentDataOf(manifest)) keep(decision, [absenceWaits(app)]);
  }

  const emitKeeping = (): readonly TextFile[] =>
    emit(staying.size === 0 ? decided : keeping(decided, staying, output, presentDataOf)).files;
  let emitted = attempt(emitKeeping);
  if (emitted instanceof Failure) {
    // Some faults show only when the text is edited.
    diagnostics.push(...emitted.diagnostics);
    for (const manifest of emitted.diagnostics.flatMap((found) => objectAt(found, inventory)))
      staying.add(manifest);
    emitted = emitKeeping();
  }
  const scheduled = new Set(lists.scheduled);
  for (const found of inventory.apps.filter(({ manifest }) => staying.has(manifest))) {
    const key = markerKey(found);
    if (wasHeld.has(key)) held.add(key);
    else held.delete(key);
    scheduled.delete(key);
  }
  return {
    files: changedFiles(output, emitted),
    held: [...held].sort(),
    scheduled: [...scheduled],
    apps: decided.apps,
    diagnostics,
  };
}

export function listsOfApps({ appDecisions, state }: Decided): Pick<Switched, 'held' | 'scheduled'> {
  const keysOf = (test: (app: App) => boolean): string[] =>
    [...new Set(appDecisions.filter(({ app }) => test(app)).map(markerKey))].sort();
  return { held: keysOf((app) => stopOf(app, state) === 'held'), scheduled: keysOf(goesBySchedule) };
}

/** Each app of an output by its key, and why it doesn't run there. */
export function stopsIn(
  files: readonly TextFile[],
  { held = [], scheduled }: Marker,
): Map<string, Stop | undefined> {
  const asleep = new Set(scheduled);
  const stops = scan(files).apps.map((found): [string, Stop | undefined] => {
    const [key, { state }] = [markerKey(found), found.kind.settingsOf(found.manifest.data)];
    return [key, state !== 'stopped' ? undefined : asleep.has(key) ? 'asleep' : 'stopped'];
  });
  return new Map([...stops, ...held.map((key) => [key, 'held'] as const)]);
}

/** It has the manifest's own namespace, which no edit of the state file can change. */
export function markerKey({ kind, manifest: { data } }: Pick<AppDecision, 'kind' | 'manifest'>): string {
  return appKey({ kind: kind.name, name: nameOf(data), namespace: namespaceOf(data) });
}

type PresentData = (manifest: Manifest) => DataMap | undefined;

function presentObjects(files: readonly TextFile[]): PresentData {
  const keyOf = ({ type, data, place }: Manifest): string =>
    JSON.stringify([place.file, type, namespaceOf(data), nameOf(data)]);
  let byKey: Map<string, DataMap> | undefined;
  return (manifest) => {
    byKey ??= new Map(manifestsOf(scan(files)).map((each) => [keyOf(each), each.data]));
    return byKey.get(keyOf(manifest));
  };
}

/** Leaves these objects as they are, and with them each app, DomainMapping and event sender that is tied to one. */
function keeping(
  decided: Decided,
  staying: Set<Manifest>,
  { namespace }: OutputText,
  presentDataOf: PresentData,
): Decided {
  // An app whose rule fails has no decision, so the ties are taken from a run with no rules.
  const unruled = decideAll(decided.inventory, withRules(decided.state, []), { namespace });
  // A link has the app from before its callers were known, so only the place is the same.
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
    const [text, source = file] = [texts.get(file.path) ?? '', unpatched[index]];
    if (text === file.text || source === file) return [];
    // An app that someone added to the output by hand would be lost.
    const known = new Set(objectsNamedIn(source).map(describeObject));
    if (objectsNamedIn(file).some((object) => !known.has(describeObject(object))))
      refuseEditedFile(file.path);
    return { path: file.path, text };
  });
}

function manifestsOf({ apps, followers }: Inventory): Manifest[] {
  return [...apps, ...followers].map(({ manifest }) => manifest);
}

function objectAt({ file, line = 0 }: Diagnostic, inventory: Inventory): Manifest[] {
  const document = inventory.files
    .find(({ path }) => path === file)
    ?.documents.findLast(({ document }) => document.firstLine <= line);
  return document?.objects?.map(({ manifest }) => manifest) ?? [];
}

function holdStands(app: App): Diagnostic {
  const cause = `"${qualifiedName(app)}" stays held in this output, though its state file no longer holds it`;
  const fix = `If that is meant, render again or run "kpark start ${qualifiedName(app)}".`;
  return warning('render-needed', cause, fix, { file: app.place.file });
}

function absenceWaits(app: App): Diagnostic {
  const cause = `"${qualifiedName(app)}" stays in this output, since only a render makes an app absent`;
  return warning('render-needed', cause, 'Render again.', { file: app.place.file });
}
