import { type Dirent, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fail } from '../../base/diagnostics/diagnostic.js';
import { isOtherWorkTree } from '../git.js';
import { fromHere, isFolder, isInside } from '../paths.js';
import { onDisk } from '../system-error.js';
import { isHidden, KUSTOMIZATION_NAMES, MARKER } from './folder-marks.js';

export interface FoundFile {
  readonly path: string;
  /** The path with symbolic links resolved. */
  readonly real: string;
}

/** Whether a file or folder is no input. */
export type Exclusion = (path: string) => boolean;

// `.#name` is the lock that Emacs keeps beside an open file.
export const MANIFEST_NAME = /^(?!\.#).*\.(?:ya?ml|json)$/is;

export interface WalkOptions {
  /** Symbolic links in a folder may lead anywhere under this one. Default: the folder itself. */
  readonly root?: string | undefined;
  readonly isExcluded: Exclusion;
  /** For a caller that remembers what it has listed. It is given real paths. */
  readonly entriesOf?: (folder: string) => readonly Dirent[];
}

/** In order of name. */
export function entriesOf(folder: string): Dirent[] {
  const entries = onDisk('read', fromHere(folder), () => readdirSync(folder, { withFileTypes: true }));
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** All that is in a folder, and in those below that it `enters`. Links are listed, and not followed. */
export function pathsIn(folder: string, enters = (_: string) => true): string[] {
  if (!isFolder(folder)) return [];
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return path;
    return enters(path) ? pathsIn(path, enters) : [];
  });
}

/** The YAML and JSON files under `folder`. */
export function findManifestFiles(folder: string, options: WalkOptions): FoundFile[] {
  const { root = folder, isExcluded, entriesOf: list = entriesOf } = options;
  const files: FoundFile[] = [];
  const links: string[] = [];
  const visited = new Set<string>();

  const visitFolder = (path: string, real: string): void => {
    if (visited.has(real)) return;
    visited.add(real);
    const entries = list(real);
    const names = entries.map(({ name }) => name);
    if (path !== folder && isLeftOut(path, names)) return;
    for (const entry of entries) {
      const child = join(path, entry.name);
      const isLink = entry.isSymbolicLink();
      const leadsToFolder = isLink ? isFolder(child) : entry.isDirectory();
      if (leadsToFolder ? isHidden(entry.name) : !MANIFEST_NAME.test(entry.name)) continue;
      if (isExcluded(child)) continue;
      if (isLink) links.push(child);
      else if (leadsToFolder) visitFolder(child, join(real, entry.name));
      else if (entry.isFile()) files.push({ path: child, real: join(real, entry.name) });
    }
  };

  const realRoot = realPath(root);
  visitFolder(folder, realPath(folder));
  // Links come last, so that a file with several names goes by its own.
  for (const link of links) {
    const real = realPath(link);
    if (!isInside(realRoot, real)) {
      const fix = 'Remove the link, or put a copy in its place.';
      fail('unsafe-path', 'this symbolic link leads out of the folder', fix, { file: link });
    }
    if (isFolder(real)) visitFolder(link, real);
    else if (statSync(real).isFile()) files.push({ path: link, real });
  }
  return files;
}

export function realPath(path: string): string {
  return onDisk('read', path, () => realpathSync.native(path));
}

export function refuseNestedKustomization(folder: string): never {
  const cause = 'this folder has a kustomization, so its files may be patches and not whole manifests';
  const fix = `Add -R to take every target on its own, or --exclude ${folder}. For this one alone: kpark render ${folder}`;
  return fail('nested-kustomization', cause, fix, { file: folder });
}

function isLeftOut(folder: string, names: readonly string[]): boolean {
  if (names.includes(MARKER) || (names.includes('.git') && isOtherWorkTree(folder))) return true;
  return names.some((name) => KUSTOMIZATION_NAMES.includes(name)) && refuseNestedKustomization(folder);
}
