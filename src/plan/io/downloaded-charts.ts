// The archives that "helm dependency build" puts in charts/. Git ignores them, so it has none for an earlier revision.
import { mkdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt, Failure } from '../../base/diagnostics/diagnostic.js';
import { type Data, listAt, sameData, textAt } from '../../base/values.js';
import { isFolder, isInside } from '../../disk/paths.js';
import { CHART_FILE } from '../../disk/read/folder-marks.js';
import { readTextFile } from '../../disk/read/text-file.js';
import { parseAll } from '../../yaml/parse/parse.js';

const DECLARING_FILES = [CHART_FILE, 'Chart.lock', 'requirements.yaml', 'requirements.lock'];
const VERSION_SUFFIX = /-v?\d+(?:\.\d+.*)?\.tgz$/;
const LOCAL = 'file://';

/** Where a copy of the repository declares the dependency as a folder of its own, links that folder instead of the archive. */
export function linkLocalChart(archive: string, top: string): boolean {
  const path = join(top, archive);
  const repository = textAt(declarationsOf(path), [0, 'repository']);
  if (!repository?.startsWith(LOCAL)) return false;
  const folder = resolve(path, '../..', repository.slice(LOCAL.length));
  if (!isInside(top, folder) || !isFolder(folder)) return false;
  mkdirSync(dirname(path), { recursive: true });
  // Helm would take a name that ends in .tgz for an archive.
  symlinkSync(folder, `${path}.source`, 'junction');
  return true;
}

/** Whether two copies ask for the same chart, so that one archive serves both. */
export function isDeclaredAlike(archive: string, ...tops: [string, string]): boolean {
  const [one, other] = tops.map((top) =>
    declarationsOf(join(top, archive)).map((entry) =>
      ['repository', 'version'].map((key) => textAt(entry, [key]) ?? null),
    ),
  );
  return sameData(one, other);
}

/** For shop/charts/redis-1.0.0.tgz, the entries for redis among the dependencies of shop. */
function declarationsOf(archive: string): Data[] {
  const name = basename(archive).replace(VERSION_SUFFIX, '');
  return DECLARING_FILES.flatMap((file) => {
    const read = attempt(() => parseAll(readTextFile(resolve(archive, '../..', file))));
    return read instanceof Failure ? [] : listAt(read, [0, 'dependencies']);
  }).filter((entry) => textAt(entry, ['name']) === name);
}
