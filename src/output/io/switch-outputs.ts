// `tick`, `stop` and `start` on the disk: a state file's new text, and the switch of each output that goes by it.
import { attempt, type Diagnostic, Failure } from '../../base/diagnostics/diagnostic.js';
import { sameData } from '../../base/values.js';
import { fromHere, realLocation } from '../../disk/paths.js';
import { encode, readBytes } from '../../disk/read/text-file.js';
import { removeFile, type Write } from '../../disk/write/atomic.js';
import { type StateEdit, saveStateFiles } from '../../disk/write/state-files.js';
import type { App } from '../../kinds/app.js';
import { type Salvaged, salvageState } from '../../state/file/parse.js';
import { type MayLift, switchOutput } from '../switch.js';
import { markerWrite, type OutputFolder, readOutputText } from './folder.js';
import type { Switchable } from './outputs.js';

export interface Switch {
  readonly edit: StateEdit;
  /** The outputs that go by the state file. */
  readonly outputs: readonly SwitchedFolder[];
  readonly diagnostics: readonly Diagnostic[];
}

export interface SwitchedFolder {
  /** From the current folder. */
  readonly folder: string;
  readonly apps: readonly App[];
  readonly writes: readonly Write[];
  readonly removals: readonly string[];
  /** The marker, if it no longer lists a hold. */
  readonly lift: readonly Write[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Works everything out, and writes nothing. */
export function prepareSwitch(
  edit: StateEdit,
  byStateFile: Switchable['byStateFile'],
  mayLift: MayLift = () => false,
): Switch {
  const folders = (edit.text !== '' && byStateFile.get(realLocation(edit.before.path))) || [];
  if (folders.length === 0) return { edit, outputs: [], diagnostics: [] };
  const state = salvageState({ path: edit.before.path, text: edit.text });
  const results = folders.map((output) => attempt(() => switchFolder(output, state, mayLift)));
  const outputs = results.flatMap((result) => (result instanceof Failure ? [] : result));
  return { edit, outputs, diagnostics: results.flatMap(({ diagnostics }) => diagnostics) };
}

export function changesOutput({ writes, removals, lift }: SwitchedFolder): boolean {
  return writes.length + removals.length + lift.length > 0;
}

/**
 * Writes all of them or none. If kpark is killed meanwhile, any later switch finishes the work. For that, a lifted
 * hold leaves the marker before it leaves the state file: a tick can put a hold back, but can't lift one.
 */
export async function saveSwitches(switches: readonly Switch[]): Promise<void> {
  const outputs = switches.flatMap((each) => each.outputs);
  await saveStateFiles(
    switches.map(({ edit }) => edit),
    { before: outputs.flatMap(({ lift }) => lift), after: outputs.flatMap(({ writes }) => writes) },
  );
  for (const { folder, removals } of outputs) for (const path of removals) removeFile(path, folder);
}

function switchFolder(output: OutputFolder, state: Salvaged, mayLift: MayLift): SwitchedFolder {
  const [folder, text] = [fromHere(output.folder), readOutputText(output)];
  const { files, held, scheduled, apps, diagnostics } = switchOutput(text, state, mayLift);
  const texts = new Map(files.map((file) => [file.path, file.text]));
  const writes = text.present.flatMap(({ path, text: present, encoding }) => {
    const next = texts.get(path);
    return next ? { path, content: encode(next, encoding), replaces: encode(present, encoding) } : [];
  });
  const { held: wasHeld = [], scheduled: wasScheduled = [] } = output.marker;
  const isListed = sameData([held, scheduled], [wasHeld, wasScheduled]);
  const marker = (isListed ? [] : [markerWrite(folder, { ...output.marker, held, scheduled })]).map(
    (write) => ({ ...write, replaces: readBytes(write.path) }),
  );
  const isLifted = wasHeld.some((app) => !held.includes(app));
  return {
    folder,
    apps,
    diagnostics,
    writes: isLifted ? writes : [...writes, ...marker],
    removals: files.filter((file) => file.text === '').map(({ path }) => path),
    lift: isLifted ? marker : [],
  };
}
