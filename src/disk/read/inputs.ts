import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { attempt, Failure, fail } from '../../base/diagnostics/diagnostic.js';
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

/** Reads files, folders, globs and `-`. Each file is read once, and a folder's files come in order of name. */
export async function readInputs(paths: readonly string[], options: InputOptions): Promise<Input[]> {
  const seen = new Set([realLocation(options.statePath)]);
  const isNew = (real: string): boolean => !seen.has(real) && Boolean(seen.add(real));
  const base = commonFolder(paths.filter((path) => path !== STDIN).map(folderOf));
  const inOutput = (path: string): string => withSlashes(relative(base, path));

  async function read(path: string): Promise<Input[]> {
    if (path === STDIN) return [{ ...readTextFile(STDIN), origin: 'stdin', outputPath: 'stdin.yaml' }];
    if (isGlob(path)) return readFound(await expandGlob(path, options.isExcluded));
    if (!isFolder(path)) return options.isExcluded(path) ? [] : readNamed(path);
    const builder = options.builderOf(path);
    return builder ? readBuilt(path, builder) : readFound(findManifestFiles(path, options));
  }

  function readNamed(path: string): Input[] {
    if (KUSTOMIZATION_NAMES.includes(basename(path))) refuseNestedKustomization(dirname(path));
    const file = { ...readTextFile(path), outputPath: inOutput(path) };
    // The shell's <(command) names a pipe, which has no real path.
    const real = attempt(() => realPath(path));
    if (real instanceof Failure) return [{ ...file, origin: 'stdin' }];
    return isNew(real) ? [{ ...file, origin: 'file', real }] : [];
  }

  function readFound(found: readonly FoundFile[]): Input[] {
    return found.flatMap(({ path, real }) => {
      if (!isNew(real)) return [];
      const file = attempt(() => readTextFile(path));
      if (!(file instanceof Failure)) return { ...file, origin: 'file', real, outputPath: inOutput(path) };
      // A file that nobody named may be in any encoding, so long as it is no manifest.
      if (file.diagnostics[0]?.code === 'bad-encoding' && !/apiVersion|kind/i.test(roughText(path)))
        return [];
      throw file;
    });
  }

  async function readBuilt(folder: string, { program, build }: Builder): Promise<Input[]> {
    const real = realPath(folder);
    if (!isNew(real)) return [];
    const path = `${folder} (built by ${program})`;
    const file: EncodedFile = { path, text: await build(), encoding: 'utf-8' };
    return [{ ...file, origin: program, real, outputPath: inOutput(join(folder, BUILT_FILE)) }];
  }

  const groups: Input[][] = [];
  for (const path of new Set(paths)) groups.push(await read(path));
  return groups.flat();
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
