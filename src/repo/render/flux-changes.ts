// Flux and kpark choose a folder's files by different rules, so Flux may apply other files from the output than from the source.
import { dirname, join, relative } from 'node:path';
import { attempt, type Diagnostic, error, Failure } from '../../base/diagnostics/diagnostic.js';
import { someOf } from '../../base/diagnostics/wording.js';
import { gitRoot, wouldCommit } from '../../disk/git.js';
import { fromHere, isFolder, realLocation, withSlashes } from '../../disk/paths.js';
import { isHidden, MARKER } from '../../disk/read/folder-marks.js';
import { BUILT_FILE } from '../../disk/read/inputs.js';
import { hiddenFromFlux } from '../../disk/read/source-ignore.js';
import type { Contents } from '../contents.js';
import { mayBeManifest } from '../discover/mentions.js';
import type { Readings } from '../readings.js';
import type { SoundVerdict } from '../verdict.js';

const YAML_NAME = /\.ya?ml$/;
const BELOW_HIDDEN = /(?<=(?:^|\/)(?:\.[^./][^/]*|node_modules))\/.*/;
const NEVER_FETCHED = ['.git', '.github', '.circleci'];

/** Refuses the manifests that Flux would prune, and those that it would begin to apply, once it is pointed at `outDir`. */
export async function changesForFlux(
  { target, contents, rendered }: SoundVerdict,
  outDir: string,
  readings: Readings,
): Promise<Diagnostic[]> {
  if (!target.paths.every(isFolder)) return [];
  const output = realLocation(outDir);
  const top = gitRoot(output) ?? output;
  const [isReadInSource, isReadInOutput] = [fluxReads(target.folder), fluxReads(output)];
  const written = new Set(rendered.files.map(({ path }) => path));
  const mirrored = contents.inputs
    .filter(({ path }) => written.has(path))
    .map(({ path, real = path, origin, outputPath }) => {
      const copy = join(output, outputPath);
      return { path, copy, before: origin !== 'file' || isReadInSource(real), after: isReadInOutput(copy) };
    });

  // Flux never deployed a source that is hidden from it whole, and a .sourceignore may be there to keep it so.
  const wasApplied = isReadInSource(join(target.folder, BUILT_FILE)) || mirrored.some(({ before }) => before);
  const gained = mirrored.flatMap(({ path, before, after }) => (wasApplied && after && !before ? path : []));
  const lost = mirrored.flatMap(({ copy, before, after }) => (before && !after ? copy : []));
  // An output that Git ignores reaches Flux as an artifact, which the repository's .sourceignore doesn't cover.
  const ignored = lost.length > 0 && (await wouldCommit(top, `${output}/`)) ? lost : [];
  const hidden = (await unreadManifests(contents, readings)).filter(isReadInSource);
  const toExclude = (files: readonly string[]): string => {
    const home = realLocation(dirname(target.stateFile.path));
    const paths = files.map((file) =>
      withSlashes(relative(home, realLocation(file))).replace(BELOW_HIDDEN, ''),
    );
    return `add exclude: ${JSON.stringify([...new Set(paths)])} to spec.source in ${target.stateFile.path}`;
  };
  const refusal = (files: readonly string[], cause: string, fix: string): Diagnostic[] =>
    files.length > 0 ? [error('unlike-flux', `${cause}: ${someOf(files.map(fromHere))}`, fix)] : [];
  return [
    ...refusal(
      gained,
      'a .sourceignore hides these from Flux, which would apply them from the output',
      `To deploy them, take them off it. Otherwise ${toExclude(gained)}.`,
    ),
    ...refusal(
      ignored,
      'a .sourceignore hides these from Flux, which would prune what they hold',
      `End the repository's .sourceignore with the line "!/${withSlashes(relative(top, output))}/".`,
    ),
    ...refusal(
      hidden,
      'Flux reads hidden folders and kpark does not, so the output would lack these',
      `To deploy them, rename the folder. Otherwise ${toExclude(hidden)}.`,
    ),
  ];
}

/** Whether Flux applies a file in this folder, if the folder has no kustomization. */
function fluxReads(folder: string): (file: string) => boolean {
  const isIgnored = hiddenFromFlux(gitRoot(folder) ?? folder);
  return (file) => YAML_NAME.test(file) && !isIgnored(file);
}

/** The manifests in a plain folder's hidden folders, unless Git or the user leaves them out. */
async function unreadManifests(contents: Contents, readings: Readings): Promise<string[]> {
  const { target, inputs, isExcluded } = contents;
  const top = gitRoot(target.folder) ?? target.folder;
  const read = new Set(inputs.map(({ real }) => real));
  const found: string[] = [];

  const visit = async (folder: string, isInHidden: boolean, isTop = false): Promise<void> => {
    const entries = attempt(() => readings.entriesOf(realLocation(folder)));
    if (entries instanceof Failure) return;
    if (!isTop && entries.some(({ name }) => name === MARKER || name === '.git')) return;
    for (const entry of entries) {
      const isWorthALook = entry.isDirectory() ? !NEVER_FETCHED.includes(entry.name) : isInHidden;
      const path = join(folder, entry.name);
      if (!isWorthALook || entry.isSymbolicLink() || isExcluded(path)) continue;
      const real = realLocation(path);
      if (!entry.isDirectory()) {
        const isUnread = YAML_NAME.test(real) && !read.has(real) && mayBeManifest(real);
        if (isUnread && (await wouldCommit(top, real))) found.push(real);
      } else if (isInHidden || !isHidden(entry.name)) await visit(path, isInHidden);
      else if (await wouldCommit(top, real)) await visit(path, true);
    }
  };
  // A folder that is an input itself was built.
  for (const path of target.paths) if (!read.has(realLocation(path))) await visit(path, false, true);
  return found;
}
