// `validate -R` and `plan` fail where a render would. So they go through each render that a marker records, and write nothing.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { asValue, type Diagnostic, isError } from '../../base/diagnostics/diagnostic.js';
import { fromHere } from '../../disk/paths.js';
import { folderOf } from '../../disk/read/inputs.js';
import { type OutputFolder, withNested } from '../../output/io/folder.js';
import type { Repository } from '../repository.js';
import { isSound } from '../verdict.js';
import { judgeForOutDir, planOutDir } from './write.js';

/** `covers` tells the source folders that the command is about. The faults of their targets are the command's to report. */
export async function refusalsOfRenders(
  repository: Repository,
  covers: (folder: string) => boolean,
): Promise<Diagnostic[]> {
  const outputs = await repository.outputs().all();
  const rehearse = async (output: OutputFolder): Promise<readonly Diagnostic[]> => {
    const folders = new Set(withNested(output));
    const withNamespace = outputs.find(({ folder, marker }) => folders.has(folder) && marker.namespace);
    const recorded = repository.asRecorded({ ...output.marker, namespace: withNamespace?.marker.namespace });
    const recursive = output.marker.searched !== undefined;
    // A render of sources that are all gone has to be given other paths, and nothing tells which.
    if (!recorded.paths.some(existsSync)) return [];
    if (!recursive && !recorded.paths.some((path) => covers(resolve(folderOf(path))))) return [];
    const request = { repository: recorded, outDir: fromHere(output.folder), recursive, covers };
    const { verdicts, diagnostics } = await judgeForOutDir(request);
    const unlisted = diagnostics.filter(({ code }) => code === 'unlisted-target');
    if (unlisted.length === 0 && verdicts.every(isSound)) await planOutDir(request, verdicts);
    return unlisted;
  };

  const nested = new Set(outputs.flatMap((each) => (each.marker.searched ? withNested(each).slice(1) : [])));
  const refusals = await repository.sideBySide(
    outputs.filter(({ folder }) => !nested.has(folder)),
    (output) => rehearse(output).catch((thrown) => asValue(thrown).diagnostics),
  );
  return refusals.flat().filter(isError);
}
