// What one run has read and built so far, so that it does nothing twice.
import { type Dirent, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt, Failure } from '../base/diagnostics/diagnostic.js';
import { memoized, once } from '../base/memo.js';
import { gitRoot, type Hole, holesIn, ignoredIn } from '../disk/git.js';
import { fromHere } from '../disk/paths.js';
import { readStateText, refuseMisspelt } from '../disk/read/state-file.js';
import { type EncodedFile, readTextFile, STDIN } from '../disk/read/text-file.js';
import { entriesOf } from '../disk/read/walk.js';
import { type ObjectName, objectsNamedIn } from '../manifests/names.js';
import { scan } from '../render/scan.js';
import { NEW_STATE_FILE } from '../state/file/edit-rules.js';
import { parseState, type Salvaged, salvageState } from '../state/file/parse.js';
import type { BuildSettings } from '../state/types.js';
import { readKustomization, readOverlay } from './build/kustomization.js';
import { excluding } from './discover/exclude.js';

export interface StateFile extends Omit<Salvaged, 'faulty'> {
  /** Its text is empty if there is none yet. */
  readonly file: EncodedFile;
}

const NO_RULES = once(() => parseState({ path: '', text: NEW_STATE_FILE }));

export class Readings {
  readonly entriesOf: (folder: string) => readonly Dirent[] = memoized(entriesOf);
  readonly kustomizationIn = memoized((folder: string) => readKustomization(folder));
  readonly overlayIn = memoized((folder: string) => readOverlay(folder, this.kustomizationIn));
  readonly holesIn = memoized(holesIn);
  readonly ignoredIn = memoized(ignoredIn);
  /** Of one file by itself, whatever target it is in. */
  readonly inventoryOf = memoized((file: string) => attempt(() => scan([readTextFile(file)])));
  /** A file's objects, of any kind. None if the file can't be read. */
  readonly objectsIn = memoized((file: string): ObjectName[] => {
    const read = attempt(() => readTextFile(file));
    return read instanceof Failure ? [] : objectsNamedIn(read);
  });
  private readonly textOf = memoized((path: string) => attempt(() => readStateText(path)));
  private readonly builds = new Map<string, Promise<string>>();

  /** A Failure if the file is too broken to tell which apps its rules are for. */
  readonly stateFile = memoized((path: string): StateFile | Failure => attempt(() => this.parse(path)));

  /** A state file's `spec.source`. Every build waits for this, so a file that lacks the word isn't parsed. */
  buildSettingsIn(path: string): BuildSettings | undefined {
    const file = this.textOf(path);
    const read = file instanceof Failure || !file.text.includes('source') ? undefined : this.stateFile(path);
    return read instanceof Failure ? undefined : read?.state.source;
  }

  /** Tells what the `spec.source.exclude` of a state file leaves out. The file's path is absolute. */
  readonly excludedBy = memoized((stateFile: string) =>
    excluding(this.buildSettingsIn(fromHere(stateFile))?.exclude ?? [], dirname(stateFile)),
  );

  /** What the checkout around the folder lacks. */
  async holesAround(folder: string): Promise<Hole[]> {
    const top = gitRoot(folder);
    return top === undefined ? [] : this.holesIn(top);
  }

  /** `recipe` holds all that the result depends on. */
  build(recipe: unknown, run: () => Promise<string>): Promise<string> {
    const key = JSON.stringify(recipe);
    const built = this.builds.get(key) ?? run();
    this.builds.set(key, built);
    return built;
  }

  private parse(path: string): StateFile {
    const file = this.textOf(path);
    if (file instanceof Failure) {
      if (path === STDIN || existsSync(path)) throw file;
      refuseMisspelt(path);
      return { file: { path, text: '', encoding: 'utf-8' }, state: NO_RULES(), errors: file.diagnostics };
    }
    const read = attempt(() => salvageState(file));
    if (!(read instanceof Failure)) return { file, state: read.state, errors: read.errors };
    if (file.text.trim() !== '') throw read;
    return { file, state: NO_RULES(), errors: read.diagnostics };
  }
}
