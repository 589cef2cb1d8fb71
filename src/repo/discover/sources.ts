import { resolve } from 'node:path';
import { withBases } from '../build/kustomization.js';
import type { Repository } from '../repository.js';
import type { Target } from '../target.js';

/** The files and folders that a target names, as absolute paths. What a link among them leads to isn't listed. */
export function sourcesOf({ shape, folder, stateFile }: Target, repository: Repository): string[] {
  const { chart = '.', values = [] } = repository.tree().folders.get(folder)?.buildSettings?.helm ?? {};
  const kustomizations =
    shape === 'kustomization' ? withBases(folder, repository.readings.kustomizationIn) : [];
  return [
    folder,
    resolve(stateFile.path),
    ...[chart, ...values].map((path) => resolve(folder, path)),
    ...[...kustomizations].flatMap(([base, { references }]) => [base, ...references.map(({ path }) => path)]),
  ];
}
