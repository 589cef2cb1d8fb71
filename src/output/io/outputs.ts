// Finding the output folders of a repository.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt, type Diagnostic, Failure, fail, warning } from '../../base/diagnostics/diagnostic.js';
import { someOf } from '../../base/diagnostics/wording.js';
import { memoized, once } from '../../base/memo.js';
import { groupBy } from '../../base/values.js';
import { askGit } from '../../disk/git.js';
import { fromHere, realLocation } from '../../disk/paths.js';
import { hasMarker, MARKER } from '../../disk/read/folder-marks.js';
import { type OutputFolder, ownFiles, readOutputFolder, withNested } from './folder.js';

export interface Switchable {
  /** By the real path of their state file. */
  readonly byStateFile: ReadonlyMap<string, readonly OutputFolder[]>;
  /** About the markers that can't be read, and so may go by any state file. */
  readonly errors: readonly Diagnostic[];
  readonly warnings: readonly Diagnostic[];
}

export class Outputs {
  /** `tops` are those of the work trees. `walked` gives the outputs that a walk finds, which passes over hidden folders. */
  constructor(
    private readonly tops: readonly string[],
    private readonly walked: () => readonly string[],
  ) {}

  /** Every output whose marker can be read, even one that Git ignores. */
  readonly all = once(async () => this.readable([...(await this.unignored()), ...this.walkedWithNested()]));

  /** A switch passes over an output that Git ignores. A copied one names no state file. */
  readonly switchable = once(async (): Promise<Switchable> => {
    const folders = await this.unignored();
    const outputs = this.readable(folders);
    const governed = outputs.filter(({ marker: { stateFile } }) => stateFile && existsSync(stateFile));
    const reached = new Set(governed);
    const names = outputs
      .filter((each) => !reached.has(each) && ownFiles(each.marker).length > 0)
      .map(({ folder }) => fromHere(folder));
    const cause = `no switch reaches an output that was moved, copied or written by an earlier kpark, or has lost its state file: ${someOf(names)}`;
    return {
      byStateFile: groupBy(governed, ({ marker }) => realLocation(marker.stateFile ?? '')),
      errors: folders.map(this.read).flatMap((each) => (each instanceof Failure ? each.diagnostics : [])),
      warnings: names.length > 0 ? [warning('render-needed', cause, 'Render it again.')] : [],
    };
  });

  /** With a new state file in the place of a lost one, the next render would lift its holds. */
  async refuseReplacing(stateFile: string): Promise<void> {
    for (const { folder, marker } of this.readable(await this.unignored())) {
      if (!marker.held?.length || realLocation(marker.stateFile ?? '') !== realLocation(stateFile)) continue;
      const cause = `this state file is gone, and a new one would start what it held in ${fromHere(folder)}`;
      const fix = 'Restore it from Git. If all of that is meant to run, delete that output folder first.';
      fail('lost-stop', cause, fix, { file: stateFile });
    }
  }

  private readonly read = memoized((folder: string) => attempt(() => readOutputFolder(folder)));

  private readable(folders: readonly string[]): OutputFolder[] {
    return [...new Set(folders)].map(this.read).flatMap((each) => (each instanceof Failure ? [] : each));
  }

  private walkedWithNested(): string[] {
    return this.walked().flatMap((folder) => this.readable([folder]).flatMap(withNested).concat(folder));
  }

  /** The output folders whose markers Git tracks or would commit. Where Git can't tell, those of the walk. */
  private readonly unignored = once(async (): Promise<string[]> => {
    const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
    const folders = new Set<string>();
    for (const top of this.tops) {
      const files = (await askGit(top, args))?.split('\0');
      if (!files) return this.walkedWithNested();
      for (const file of files) if (`/${file}`.endsWith(`/${MARKER}`)) folders.add(join(top, dirname(file)));
    }
    return this.tops.length > 0 ? [...folders].filter(hasMarker) : this.walkedWithNested();
  });
}
