import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { attempt, Failure, fail } from '../../base/diagnostics/diagnostic.js';
import { isPresent } from '../../base/values.js';
import { commonFolder, isFolder, isInside, realLocation, withSlashes } from '../paths.js';
import { hasKustomization, hasMarker, KUSTOMIZATION_NAMES } from './folder-marks.js';
import { type EncodedFile, readTextFile, roughText, STDIN } from './text-file.js';
import {
  type Exclusion,
  type FoundFile,
  findManifestFiles,
  MANIFEST_NAME,
  realPath,
  refuseNestedKustomization,
  type WalkOptions,
} from './walk.js';

export interface Input extends EncodedFile {
  readonly origin: 'file' | 'stdin' | 'output' | Builder['program'];
  /** The file or built folder, with symbolic links resolved. */
  readonly real?: string;
  /** Its path in an output folder. */
  readonly outputPath: string;
}

/** What a built folder's manifests are called in an output folder. */
export const BUILT_FILE = 'manifests.yaml';

/** Makes a folder's manifests. */
export interface Builder {
  readonly program: 'kustomize' | 'helm';
  readonly build: () => Promise<string>;
}

export interface InputOptions extends WalkOptions {
  /** Undefined for a folder of plain manifests. */
  readonly builderOf: (folder: string) => Builder | undefined;
  /** Never an input, whatever it holds. */
  readonly statePath: string;
}

/** An input, and the path that its output file mirrors. */
type Located = Omit<Input, 'outputPath'> & { readonly mirrors?: string };

/** Reads files, folders, globs and `-`. Each file is read once, and a folder's files come in order of name. */
export async function readInputs(paths: readonly string[], options: InputOptions): Promise<Input[]> {
  const seen = new Set([realLocation(options.statePath)]);
  const isNew = ({ real }: FoundFile): boolean => !seen.has(real) && Boolean(seen.add(real));
  const groups: Located[][] = [];

  for (const path of new Set(paths)) {
    if (path === STDIN) {
      groups.push([{ ...readTextFile(STDIN), origin: 'stdin' }]);
    } else if (isFolder(path)) {
      groups.push(await readFolder(path, options, isNew));
    } else if (isGlob(path)) {
      groups.push(
        (await expandGlob(path, options.isExcluded)).filter(isNew).map(readFound).filter(isPresent),
      );
    } else if (!options.isExcluded(path)) {
      groups.push(readNamed(path).filter(({ real = path }) => isNew({ path, real })));
    }
  }

  const base = commonFolder(paths.filter((path) => path !== STDIN).map(folderOf));
  return groups.flat().map(({ mirrors, ...input }) => ({
    ...input,
    outputPath: mirrors === undefined ? 'stdin.yaml' : withSlashes(relative(base, mirrors)),
  }));
}

function readNamed(path: string): Located[] {
  if (KUSTOMIZATION_NAMES.includes(basename(path))) refuseNestedKustomization(dirname(path));
  const file = readTextFile(path);
  // The shell's <(command) names a pipe, which has no real path.
  const real = attempt(() => realPath(path));
  if (real instanceof Failure) return [{ ...file, origin: 'stdin', mirrors: path }];
  return [{ ...file, origin: 'file', real, mirrors: path }];
}

function readFound({ path, real }: FoundFile): Located | undefined {
  const file = attempt(() => readTextFile(path));
  if (!(file instanceof Failure)) return { ...file, origin: 'file', real, mirrors: path };
  // A file that nobody named may be in any encoding, so long as it is no manifest.
  if (file.diagnostics[0]?.code !== 'bad-encoding' || /apiVersion|kind/i.test(roughText(path))) throw file;
  return undefined;
}

async function readFolder(
  folder: string,
  options: InputOptions,
  isNew: (found: FoundFile) => boolean,
): Promise<Located[]> {
  const builder = options.builderOf(folder);
  if (!builder) {
    const found = findManifestFiles(folder, options);
    return found.filter(isNew).map(readFound).filter(isPresent);
  }
  const real = realPath(folder);
  if (!isNew({ path: folder, real })) return [];
  const { program, build } = builder;
  const built = { path: `${folder} (built by ${program})`, text: await build(), encoding: 'utf-8' } as const;
  return [{ ...built, origin: program, real, mirrors: join(folder, BUILT_FILE) }];
}

/** The folder that a path given on the command line lies in, or is. */
export function folderOf(path: string): string {
  if (path === STDIN) return '.';
  if (isFolder(path)) return path;
  return isGlob(path) ? globBase(path) : dirname(path);
}

export function isGlob(path: string): boolean {
  return /[*?[{]/.test(path) && !existsSync(path) && !lstatSync(path, { throwIfNoEntry: false });
}

function globBase(glob: string): string {
  return dirname(`${glob.slice(0, glob.search(/[*?[{]/))}x`);
}

async function expandGlob(glob: string, isExcluded: Exclusion): Promise<FoundFile[]> {
  const { globby } = await import('globby');
  const base = globBase(glob);
  const matches = await globby(glob, {
    onlyFiles: false,
    followSymbolicLinks: false,
    expandDirectories: false,
    ignore: [withSlashes(join(base, '**/node_modules/**'))],
  });
  const isRendered = (folder: string): boolean =>
    !isInside(folder, base) && (hasMarker(folder) || isRendered(dirname(folder)));
  const found = matches
    .sort()
    .filter((path) => !isExcluded(path) && !isRendered(folderOf(path)))
    .flatMap((path): FoundFile[] => {
      if (isFolder(path))
        return hasKustomization(path)
          ? refuseNestedKustomization(path)
          : findManifestFiles(path, { isExcluded });
      if (KUSTOMIZATION_NAMES.includes(basename(path))) refuseNestedKustomization(dirname(path));
      return MANIFEST_NAME.test(basename(path)) ? [{ path, real: realPath(path) }] : [];
    });
  if (found.length === 0)
    fail('no-manifests', 'the pattern matches no YAML or JSON file', 'Check it.', { file: glob });
  return found;
}
