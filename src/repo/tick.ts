// `tick` on the disk: each state file is brought up to the time, and its outputs are switched. No source is read.
import { asValue, attempt, type Diagnostic, Failure } from '../base/diagnostics/diagnostic.js';
import { groupBy } from '../base/values.js';
import { realLocation } from '../disk/paths.js';
import { readStateText } from '../disk/read/state-file.js';
import type { Outputs } from '../output/io/outputs.js';
import { changesOutput, prepareSwitch, type Switch, saveSwitches } from '../output/io/switch-outputs.js';
import { tick } from '../state/calendar/tick.js';
import type { Instant } from '../state/calendar/time.js';

export interface Ticked extends Switch {
  /** Of the state file. Where there are none, an output lagged behind it. */
  readonly changes: readonly string[];
}

/** A faulty state file keeps all from being written, unless it is to `keepGoing`. */
export async function tickStateFiles(
  paths: readonly string[],
  outputs: Outputs,
  now: Instant,
  { check, keepGoing }: { readonly check?: boolean; readonly keepGoing?: boolean },
): Promise<{ due: Ticked[]; diagnostics: Diagnostic[] }> {
  const { byStateFile, errors, warnings } = await outputs.switchable();
  const tickFile = (path: string): Ticked => {
    const before = readStateText(path);
    const { file, changes } = tick(before, now);
    return { ...prepareSwitch({ before, text: file.text }, byStateFile), changes };
  };
  // Through links, two folders can have one file.
  const attempts = [...groupBy(paths, realLocation).values()].map(([path]) => attempt(() => tickFile(path)));
  const faults = attempts.filter((each) => each instanceof Failure);
  if (faults.length > 0 && !keepGoing) throw new Failure(faults.flatMap(({ diagnostics }) => diagnostics));

  const diagnostics = [...errors, ...warnings, ...attempts.flatMap((each) => each.diagnostics)];
  const isDue = ({ changes, outputs }: Ticked): boolean => changes.length > 0 || outputs.some(changesOutput);
  const changed = attempts.flatMap((each) => (each instanceof Failure || !isDue(each) ? [] : each));
  if (check) return { due: changed, diagnostics };
  if (!keepGoing) return saveSwitches(changed).then(() => ({ due: changed, diagnostics }));
  const due: Ticked[] = [];
  for (const ticked of changed) {
    const failure = await saveSwitches([ticked]).catch(asValue);
    if (failure) diagnostics.push(...failure.diagnostics);
    else due.push(ticked);
  }
  return { due, diagnostics };
}
