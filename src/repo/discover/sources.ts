import { resolve } from 'node:path';
import type { Repository } from '../repository.js';
import type { Target } from '../target.js';

/** The files and folders that a target names, as absolute paths. What a link among them leads to isn't listed. */
export function sourcesOf({ shape, folder, stateFile }: Target, repository: Repository): string[] {
  const { chart = '.', values = [] } = repository.tree().folders.get(folder)?.buildSettings?.helm ?? {};
  const { folders = [], references = [] } =
    shape === 'kustomization' ? repository.readings.overlayIn(folder) : {};
  const stated = [chart, ...values].map((path) => resolve(folder, path));
  return [folder, resolve(stateFile.path), ...stated, ...folders, ...references.map(({ path }) => path)];
}
