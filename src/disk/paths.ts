import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** Where a path leads once symbolic links are followed, whether or not its last parts exist yet. */
export function realLocation(path: string): string {
  const absolute = resolve(path);
  if (existsSync(absolute) || dirname(absolute) === absolute) return realpathSync.native(absolute);
  return join(realLocation(dirname(absolute)), basename(absolute));
}

export function commonFolder(folders: readonly string[]): string {
  let common = resolve(folders[0] ?? '.');
  for (const folder of folders) {
    while (!isInside(common, folder) && dirname(common) !== common) common = dirname(common);
  }
  return common;
}

/** A path as messages and reports show it: from the current folder. */
export function fromHere(path: string): string {
  return withSlashes(relative('.', path)) || '.';
}

/** `folder` and each one above it, as absolute paths. */
export function upwardsFrom(folder: string): string[] {
  const absolute = resolve(folder);
  return dirname(absolute) === absolute ? [absolute] : [absolute, ...upwardsFrom(dirname(absolute))];
}

export function isSameLocation(one: string, other: string): boolean {
  return realLocation(one) === realLocation(other);
}

export function withSlashes(path: string): string {
  return path.split(sep).join('/');
}
