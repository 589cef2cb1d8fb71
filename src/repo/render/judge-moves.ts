// Holds a new output against the earlier ones, and refuses each app that would lose its stop to another state file.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, Failure } from '../../base/diagnostics/diagnostic.js';
import { sameData } from '../../base/values.js';
import { fromHere, isFile, isSameLocation, realLocation } from '../../disk/paths.js';
import { readTextFile } from '../../disk/read/text-file.js';
import { type OutputFolder, ownFiles } from '../../output/io/folder.js';
import { markerIn, type Subfolder } from '../../output/io/out-dir.js';
import { markerKey, stopsIn } from '../../output/switch.js';
import { losesStop, lostStop, moveAsTheyWere, type Stop, stopOf } from '../../render/lost-stops.js';
import type { Repository } from '../repository.js';
import type { Verdict } from '../verdict.js';
import type { OutDirChange, Refusal } from './judge-removals.js';
import { sourcesOfOutput } from './recorded.js';

/** One output folder. Its apps are by their keys in a marker. */
interface Side {
  /** Undefined if this run doesn't write it. */
  readonly subfolder: Subfolder | undefined;
  readonly stateFile: string | undefined;
  readonly before: ReadonlyMap<string, Stop | undefined>;
  readonly verdict: Verdict | undefined;
}

/** Both the folder that has the stop and the one that would run the app have to stay as they are. */
export async function judgeMoves(
  change: OutDirChange,
  verdicts: ReadonlyMap<Subfolder, Verdict>,
): Promise<Refusal[]> {
  const { repository, outDir, earlier, outputs, kept } = change;
  const written = [...new Set([...earlier.keys(), ...outputs.keys()])].filter((each) => !kept.has(each));
  const ours = written.flatMap((subfolder): Side | [] => {
    const [last, next] = [markerIn(earlier, subfolder), outputs.get(subfolder)?.marker];
    if (last?.stateFile === next?.stateFile && sameData(last?.unpatched, next?.unpatched)) return [];
    const before = last ? stopsOf({ folder: join(outDir, subfolder), marker: last }) : new Map();
    return { subfolder, stateFile: last?.stateFile, before, verdict: next && verdicts.get(subfolder) };
  });
  const folders = new Set(written.map((each) => realLocation(join(outDir, each))));
  const sides = [...ours, ...(await otherEnds(ours, folders, repository))];
  const leavers = sides.flatMap((side) => stoppedLeavers(side).map((key) => ({ key, side })));

  return sides.flatMap((to) => {
    const { decided, target } = to.verdict ?? {};
    if (!decided || !target) return [];
    return decided.appDecisions.flatMap((decision) => {
      const key = markerKey(decision);
      const from = to.before.has(key) ? to : leavers.find((each) => each.key === key)?.side;
      const stop = from?.before.get(key);
      // A marker of version 1 doesn't name its state file.
      if (!stop || !from?.stateFile || isSameLocation(from.stateFile, target.stateFile.path)) return [];
      if (!losesStop(stop, decision.app, decided.state)) return [];
      if (from !== to && haveMovedAsTheyWere(key, sides)) return [];
      const diagnostic = lostStop(decision.app, stop, fromHere(from.stateFile), target.stateFile.path);
      return [from, to].flatMap(({ subfolder }) => (subfolder ? { subfolder, diagnostic } : []));
    });
  });
}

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
async function otherEnds(
  ours: readonly Side[],
  written: ReadonlySet<string>,
  repository: Repository,
): Promise<Side[]> {
  const arrivals = new Set(ours.flatMap((side) => keysAfter(side).filter((key) => !side.before.has(key))));
  const hasLeftForElsewhere = ours.flatMap(stoppedLeavers).some((key) => !arrivals.has(key));
  if (arrivals.size === 0 && !hasLeftForElsewhere) return [];
  const others = (await repository.outputs().all())
    .filter(({ folder, marker }) => !written.has(folder) && marker.sources?.length)
    .map((output) => ({ output, before: stopsOf(output) }))
    .filter(({ before }) => hasLeftForElsewhere || [...arrivals].some((key) => before.get(key)));
  const sides = await repository.sideBySide(others, async ({ output: { marker }, before }) => {
    const remains = marker.sources?.some((path) => existsSync(path));
    const sources = sourcesOfOutput(repository, { ...marker, searched: undefined });
    const target = remains ? attempt(() => sources.asOneTarget()) : undefined;
    if (target instanceof Failure) return [];
    const verdict = target && (await sources.verdictOn(target));
    // A target that can't be built shows nothing of where its apps are.
    return verdict && !verdict.decided
      ? []
      : { subfolder: undefined, stateFile: marker.stateFile, before, verdict };
  });
  return sides.flat();
}

function stopsOf({ folder, marker }: Pick<OutputFolder, 'folder' | 'marker'>): Side['before'] {
  const paths = ownFiles(marker)
    .filter((name) => marker.version === 1 || marker.unpatched?.[name])
    .map((name) => join(folder, name));
  return stopsIn(paths.filter(isFile).map(readTextFile), marker);
}

function keysAfter({ verdict }: Side): string[] {
  return verdict?.decided?.inventory.apps.map(markerKey) ?? [];
}

function stoppedLeavers(side: Side): string[] {
  const staying = new Set(keysAfter(side));
  return [...side.before].filter(([key, stop]) => stop && !staying.has(key)).map(([key]) => key);
}
