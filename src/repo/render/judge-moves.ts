// Compares a new output with the earlier ones, and refuses each app that would lose its stop under another state file.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, Failure } from '../../base/diagnostics/diagnostic.js';
import { groupBy, sameData } from '../../base/values.js';
import { fromHere, isFile, isSameLocation, realLocation } from '../../disk/paths.js';
import { readTextFile } from '../../disk/read/text-file.js';
import { ownFiles } from '../../output/io/folder.js';
import type { Subfolder } from '../../output/io/out-dir.js';
import { type Marker, markerKey } from '../../output/marker.js';
import { losesStop, lostStop, moveAsTheyWere, type Stop, stopOf } from '../../render/lost-stops.js';
import { scan } from '../../render/scan.js';
import type { Repository } from '../repository.js';
import type { Verdict } from '../verdict.js';
import type { Refusal } from './judge-removals.js';

/** An output folder that an app may move from or to. */
interface Side {
  /** Undefined if this run doesn't write it. */
  readonly subfolder?: Subfolder;
  /** The state file of its last render. */
  readonly stateFile: string | undefined;
  /** The apps that it has now, by `markerKey`, each with its stop. */
  readonly before: ReadonlyMap<string, Stop | undefined>;
  /** On its sources as they are now. Undefined if they are gone. */
  readonly verdict?: Verdict | undefined;
}

/** A stopped app that leaves a folder, by its key there. */
interface Origin {
  readonly key: string;
  readonly from: Side;
}

/** Both the folder that has the stop and the one that would run the app have to stay as they are. */
export async function judgeMoves(
  subfolders: readonly Subfolder[],
  verdictFor: (name: string) => Verdict | undefined,
  repository: Repository,
): Promise<Refusal[]> {
  const written = subfolders.filter(({ isKept }) => !isKept);
  const ours = written.flatMap((subfolder): Side | [] => {
    const { name, path, last, next } = subfolder;
    if (last.stateFile === next?.marker.stateFile && sameData(last.unpatched, next?.marker.unpatched))
      return [];
    const verdict = next && verdictFor(name);
    return { subfolder, stateFile: last.stateFile, before: stopsIn(path, last), verdict };
  });
  const folders = new Set(written.map(({ path }) => realLocation(path)));
  const sides = [...ours, ...(await sidesElsewhere(ours, folders, repository))];
  const leavers = sides.flatMap((from) => stoppedLeavers(from).map((key): Origin => ({ key, from })));
  const byName = groupBy(leavers, ({ key }) => withoutNamespace(key));
  // Of several folders that lose a stopped app of one name, the first is blamed.
  const originOf = (arrival: string): Origin | undefined =>
    byName.get(withoutNamespace(arrival))?.find(({ key }) => mayBeSame(key, arrival));
  return sides.flatMap((to) => stopsLostIn(to, originOf, sides));
}

/** A manifest that names no namespace may be deployed to any. */
function mayBeSame(one: string, other: string): boolean {
  return one === other || one === withoutNamespace(other) || withoutNamespace(one) === other;
}

function withoutNamespace(key: string): string {
  return key.replace(/ .*\//, ' ');
}

function stopsLostIn(
  to: Side,
  originOf: (key: string) => Origin | undefined,
  sides: readonly Side[],
): Refusal[] {
  const { decided, target } = to.verdict ?? {};
  if (!decided || !target) return [];
  return decided.appDecisions.flatMap((decision) => {
    const key = markerKey(decision);
    // Where only the state file has changed, the app comes from the same folder.
    const origin = to.before.has(key) ? { key, from: to } : originOf(key);
    const [from, stop] = [origin?.from, origin?.from.before.get(origin.key)];
    // A marker of version 1 doesn't name its state file.
    if (!stop || !from?.stateFile || isSameLocation(from.stateFile, target.stateFile.path)) return [];
    if (!losesStop(stop, decision.app, decided.state)) return [];
    if (from !== to && haveMovedAsTheyWere(key, sides)) return [];
    const diagnostic = lostStop(decision.app, stop, fromHere(from.stateFile), target.stateFile.path);
    return [from, to].flatMap(({ subfolder }) => (subfolder ? { subfolder, diagnostic } : []));
  });
}

/** Whether namesakes, such as one app for each cluster, have moved together, and each has kept its state. */
function haveMovedAsTheyWere(key: string, sides: readonly Side[]): boolean {
  const left = sides.filter((side) => side.before.has(key) && !keysAfter(side).includes(key));
  const arrived = sides.flatMap(({ before, verdict }) => {
    const decided = before.has(key) ? undefined : verdict?.decided;
    const found = decided?.appDecisions.find((each) => markerKey(each) === key);
    return decided && found ? [stopOf(found.app, decided.state)] : [];
  });
  return moveAsTheyWere(
    left.map(({ before }) => before.get(key)),
    arrived,
  );
}

/** The outputs that other runs write, where a stopped app may have come from or gone to. Only those are built. */
async function sidesElsewhere(
  ours: readonly Side[],
  written: ReadonlySet<string>,
  repository: Repository,
): Promise<Side[]> {
  const arrivals = new Set(ours.flatMap((side) => keysAfter(side).filter((key) => !side.before.has(key))));
  const hasLeftForElsewhere = ours.flatMap(stoppedLeavers).some((key) => !arrivals.has(key));
  if (arrivals.size === 0 && !hasLeftForElsewhere) return [];
  const arrivedNames = new Set([...arrivals].map(withoutNamespace));
  const mayHaveArrived = ([key, stop]: [string, Stop | undefined]): boolean =>
    stop !== undefined && arrivedNames.has(withoutNamespace(key));
  const others = (await repository.outputs().all())
    .filter(({ folder, marker }) => !written.has(folder) && marker.sources?.length)
    .map(({ folder, marker }) => ({ marker, before: stopsIn(folder, marker) }))
    .filter(({ before }) => hasLeftForElsewhere || [...before].some(mayHaveArrived));
  const sides = await repository.sideBySide(others, async ({ marker, before }) => {
    const side: Side = { stateFile: marker.stateFile, before };
    if (!marker.sources?.some((path) => existsSync(path))) return side;
    const render = repository.asRecorded({ ...marker, searched: undefined });
    const target = attempt(() => render.asOneTarget());
    const verdict = target instanceof Failure ? undefined : await render.verdictOn(target);
    // A target that can't be built shows nothing of where its apps are.
    return verdict?.decided ? { ...side, verdict } : [];
  });
  return sides.flat();
}

function stopsIn(folder: string, marker: Marker): Side['before'] {
  const paths = ownFiles(marker)
    .filter((name) => marker.version === 1 || marker.unpatched?.[name])
    .map((name) => join(folder, name));
  const [stops, asleep] = [new Map<string, Stop | undefined>(), new Set(marker.scheduled)];
  for (const found of scan(paths.filter(isFile).map(readTextFile)).apps) {
    const [key, { state }] = [markerKey(found), found.kind.settingsOf(found.manifest.data)];
    stops.set(key, state !== 'stopped' ? undefined : asleep.has(key) ? 'asleep' : 'stopped');
  }
  for (const key of marker.held ?? []) stops.set(key, 'held');
  return stops;
}

function keysAfter({ verdict }: Side): string[] {
  return verdict?.decided?.inventory.apps.map(markerKey) ?? [];
}

function stoppedLeavers(side: Side): string[] {
  const staying = new Set(keysAfter(side));
  return [...side.before].filter(([key, stop]) => stop && !staying.has(key)).map(([key]) => key);
}
