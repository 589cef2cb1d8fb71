// Flux and kpark choose a folder's files by different rules, so Flux may apply other files from the output than from the source.
import { join } from 'node:path';
import { attempt, type Diagnostic, Failure, warning } from '../../base/diagnostics/diagnostic.js';
import { someOf } from '../../base/diagnostics/wording.js';
import { gitRoot } from '../../disk/git.js';
import { fromHere, isFolder, realLocation } from '../../disk/paths.js';
import { isHidden, MARKER } from '../../disk/read/folder-marks.js';
import { ignoredBy } from '../../disk/read/ignore-files.js';
import type { Contents } from '../contents.js';
import { mayBeManifest } from '../discover/mentions.js';
import type { Readings } from '../readings.js';
import type { SoundVerdict } from '../verdict.js';

const YAML_NAME = /\.ya?ml$/;
const NEVER_FETCHED = ['.git', '.github', '.circleci'];

/** Names the manifests that Flux would prune, and those that it would begin to apply, once it is pointed at `outDir`. */
export function changesForFlux(
  { target, contents, rendered }: SoundVerdict,
  outDir: string,
  readings: Readings,
): Diagnostic[] {
  if (!target.paths.every(isFolder)) return [];
  const output = realLocation(outDir);
  const [isReadInSource, isReadInOutput] = [fluxReads(target.folder), fluxReads(output)];
  const written = new Set(rendered.files.map(({ path }) => path));
  const mirrored = contents.inputs
    .filter(({ path }) => written.has(path))
    .map(({ path, real = path, origin, outputPath }) => ({
      path,
      copy: join(output, outputPath),
      before: origin !== 'file' || isReadInSource(real),
      after: isReadInOutput(join(output, outputPath)),
    }));

  const gained = mirrored.filter(({ before, after }) => after && !before).map(({ path }) => path);
  const ignored = mirrored.filter(({ before, after }) => before && !after).map(({ copy }) => fromHere(copy));
  const hidden = unreadManifests(contents, readings).filter(isReadInSource).map(fromHere);
  const changes = [
    {
      files: gained,
      cause:
        'Flux skips these in the source, as a .sourceignore has it do, but would apply them from the output',
      fix: 'List them in spec.source.exclude.',
    },
    {
      files: ignored,
      cause: 'a .sourceignore hides these from Flux, which would prune what they hold',
      fix: 'Make an exception for the output folder in that file.',
    },
    {
      files: hidden,
      cause: 'Flux reads hidden folders and kpark does not, so Flux would prune what these hold',
      fix: 'Rename the folder. If it is no input, list it in spec.source.exclude.',
    },
  ];
  return changes
    .filter(({ files }) => files.length > 0)
    .map(({ files, cause, fix }) => warning('changed-for-flux', `${cause}: ${someOf(files)}`, fix));
}

/** Whether Flux applies a file in this folder, if the folder has no kustomization. */
function fluxReads(folder: string): (file: string) => boolean {
  const isIgnored = ignoredBy('.sourceignore', gitRoot(folder) ?? folder);
  return (file) => YAML_NAME.test(file) && !isIgnored(file);
}

/** The manifests in a plain folder's hidden folders, unless Git or the user leaves them out. */
function unreadManifests({ target, inputs, isExcluded }: Contents, readings: Readings): string[] {
  const isUncommitted = ignoredBy('.gitignore', gitRoot(target.folder) ?? target.folder);
  const read = new Set(inputs.map(({ real }) => real));

  const visit = (folder: string, isInHidden: boolean, isTop = false): string[] => {
    const entries = attempt(() => readings.entriesOf(realLocation(folder)));
    if (entries instanceof Failure) return [];
    if (!isTop && entries.some(({ name }) => name === MARKER || name === '.git')) return [];
    return entries.flatMap((entry) => {
      const isWorthALook = entry.isDirectory() ? !NEVER_FETCHED.includes(entry.name) : isInHidden;
      const path = join(folder, entry.name);
      if (!isWorthALook || entry.isSymbolicLink() || isExcluded(path)) return [];
      const real = realLocation(path);
      if (isUncommitted(entry.isDirectory() ? `${real}/` : real)) return [];
      if (entry.isDirectory()) return visit(path, isInHidden || isHidden(entry.name));
      return YAML_NAME.test(real) && !read.has(real) && mayBeManifest(real) ? [real] : [];
    });
  };
  // A folder that is an input itself was built.
  const plain = target.paths.filter((path) => !read.has(realLocation(path)));
  return plain.flatMap((path) => visit(path, false, true));
}
