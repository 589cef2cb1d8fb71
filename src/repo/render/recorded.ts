import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { fromHere, isInside } from '../../disk/paths.js';
import { STATE_FILE } from '../../disk/read/state-file.js';
import type { Marker } from '../../output/marker.js';
import type { Repository } from '../repository.js';

/** The repository as the render that wrote this marker would open it now. */
export function reopenAsRecorded(
  repository: Repository,
  { searched, sources = [], stateFile, namespace }: Marker,
): Repository {
  const paths = (searched ?? sources).map((path) => fromHere(resolve(path)));
  const isNearest =
    stateFile &&
    basename(stateFile) === STATE_FILE &&
    paths.every((path) => isInside(dirname(stateFile), path));
  return repository.reopened(
    paths.filter((path) => !searched || existsSync(path)),
    { state: searched || isNearest ? undefined : stateFile && fromHere(stateFile), namespace },
  );
}
