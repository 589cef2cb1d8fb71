// `validate -R` and `plan` fail where a render would. So they go through each render that a marker records, and write nothing.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { asValue, type Diagnostic, isError } from '../../base/diagnostics/diagnostic.js';
import { fromHere } from '../../disk/paths.js';
import { folderOf } from '../../disk/read/inputs.js';
import { type OutputFolder, withNested } from '../../output/io/folder.js';
import type { Repository } from '../repository.js';
import { isSound } from '../verdict.js';
import { planOutDir } from './plan-out-dir.js';
import { reopenAsRecorded } from './recorded.js';
import { judgeForOutDir } from './write.js';

/** `covers` tells the source folders that the command is about. The faults of their targets are the command's to report. */
export async function refusalsOfRenders(
  repository: Repository,
  covers: (folder: string) => boolean,
): Promise<Diagnostic[]> {
  const outputs = await repository.outputs().all();
  const nested = new Set(
    outputs.filter(({ marker }) => marker.searched).flatMap((each) => withNested(each).slice(1)),
  );
  const refusals = await repository.sideBySide(
    outputs.filter(({ folder }) => !nested.has(folder)),
    (output) => rehearse(repository, output, outputs, covers).catch((thrown) => asValue(thrown).diagnostics),
  );
  return refusals.flat().filter(isError);
}

async function rehearse(
  repository: Repository,
  output: OutputFolder,
  all: readonly OutputFolder[],
  covers: (folder: string) => boolean,
): Promise<readonly Diagnostic[]> {
  const folders = new Set(withNested(output));
  const withNamespace = all.find(({ folder, marker }) => folders.has(folder) && marker.namespace);
  const render = reopenAsRecorded(repository, {
    ...output.marker,
    namespace: withNamespace?.marker.namespace,
  });
  const recursive = output.marker.searched !== undefined;
  // A render of sources that are all gone has to be given other paths, and nothing tells which.
  if (!render.paths.some((path) => existsSync(path))) return [];
  if (!recursive && !render.paths.some((path) => covers(resolve(folderOf(path))))) return [];
  const request = { outDir: fromHere(output.folder), recursive, covers };
  const { verdicts, diagnostics } = await judgeForOutDir(render, request);
  const unlisted = diagnostics.filter(({ code }) => code === 'unlisted-target');
  if (unlisted.length === 0 && verdicts.every(isSound)) await planOutDir(render, verdicts, request);
  return unlisted;
}
