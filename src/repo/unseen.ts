// Where a state file would do nothing, since its folder is deployed by something that doesn't read it.
import { resolve } from 'node:path';
import { attempt, type Diagnostic, Failure, warning } from '../base/diagnostics/diagnostic.js';
import { listOf } from '../base/diagnostics/wording.js';
import { memoized } from '../base/memo.js';
import { type Data, isPresent, listAt, textAt, valueAt } from '../base/values.js';
import { gitRoot } from '../disk/git.js';
import { fromHere, isFolder, isSamePlace, realLocation } from '../disk/paths.js';
import { hasKustomization } from '../disk/read/folder-marks.js';
import { readTextFile, roughText } from '../disk/read/text-file.js';
import { HELM_RELEASE } from '../kinds/helm-release/kind.js';
import { parseAll } from '../yaml/parse/parse.js';
import { runsStateFile } from './build/choose.js';
import type { Contents } from './contents.js';
import type { Tree } from './discover/folders.js';
import { nearestStateFile } from './discover/state-choice.js';
import type { Repository } from './repository.js';

/** An object that has its GitOps tool build a chart of the repository. */
interface Installer {
  readonly kind: string;
  /** The charts that such an object installs, from the top of the repository. */
  readonly chartsOf: (object: Data) => (string | undefined)[];
  readonly tool: string;
  readonly fixFor: (name: string | undefined) => string;
}

const INSTALLERS: readonly Installer[] = [
  {
    kind: HELM_RELEASE.name,
    chartsOf: (release) => [HELM_RELEASE.chartPathOf?.(release)],
    tool: 'Flux',
    fixFor: (name) => `Stop the release, with "kpark stop ${name} --kind ${HELM_RELEASE.name}".`,
  },
  applicationKind('Application', ['spec']),
  applicationKind('ApplicationSet', ['spec', 'template', 'spec']),
];

/** With a `helm` field, Argo CD builds the chart itself and asks no plugin. */
function applicationKind(kind: string, spec: readonly string[]): Installer {
  return {
    kind,
    chartsOf: (object) =>
      [valueAt(object, [...spec, 'source']), ...listAt(object, [...spec, 'sources'])]
        .filter((source) => valueAt(source, ['helm']) !== undefined)
        .map((source) => textAt(source, ['path'])),
    tool: 'Argo CD',
    fixFor: () =>
      "Give it kpark's plugin in place of its helm field, and its values in spec.source.helm of a state file.",
  };
}

export const installationsIn = memoized(({ folders }: Tree) =>
  [...folders.values()]
    .flatMap(({ files }) => files)
    .flatMap((file) => {
      const text = roughText(file);
      const mayInstall = INSTALLERS.some(({ kind }) => text.includes(kind));
      const objects = mayInstall ? attempt(() => parseAll(readTextFile(file))) : [];
      return (objects instanceof Failure ? [] : objects).flatMap((object) =>
        INSTALLERS.filter(({ kind }) => kind === textAt(object, ['kind'])).map((installer) => ({
          installer,
          file,
          name: textAt(object, ['metadata', 'name']),
          charts: installer.chartsOf(object).filter(isPresent),
        })),
      );
    }),
);

/** Says so if a GitOps tool builds the chart that a target is, with values of its own. */
export function unseenByInstallers(repository: Repository, { target, inputs }: Contents): Diagnostic[] {
  const chart = inputs.find(({ origin }) => origin === 'helm')?.real;
  if (chart === undefined) return [];
  const top = gitRoot(chart) ?? '.';
  return installationsIn(repository.tree())
    .filter(({ charts }) => charts.some((path) => isSamePlace(resolve(top, path), chart)))
    .map(({ installer: { kind, tool, fixFor }, name, file }) => {
      const cause = `the ${kind} "${name}" (${fromHere(file)}) installs this chart, and ${tool} doesn't see this state file`;
      return warning('ignored-state-file', cause, fixFor(name), { file: target.stateFile.path });
    });
}

/** Says so if other targets are built from this one's input, and go by another state file or by none. */
export function unseenByOverlays(repository: Repository, { target, inputs, chart }: Contents): Diagnostic[] {
  const { paths, stateFile } = target;
  const bases = paths.filter(isFolder).filter(hasKustomization);
  // A plain folder under a state file is rendered itself, whoever else borrows its files. So is a chart with its own.
  const isRenderedItself = chart ? stateFile.found === 'beside' : stateFile.found !== 'new';
  if (!paths.some(isFolder) || (bases.length === 0 && isRenderedItself)) return [];
  const { folders, includers, parts } = repository.tree();

  const borrowers = inputs.flatMap(({ real = '' }) => parts.get(real) ?? []);
  const family = new Set(
    [...bases.map(realLocation), ...borrowers].filter((folder) => {
      const kustomization = folders.get(folder)?.kustomization;
      return !(kustomization && runsStateFile(folder, kustomization));
    }),
  );
  for (const folder of family) for (const includer of includers.get(folder) ?? []) family.add(includer);
  const overlays = [...family]
    .filter((folder) => !includers.has(folder) && !bases.some((base) => isSamePlace(base, folder)))
    .filter((overlay) => !isSamePlace(nearestStateFile(overlay) ?? overlay, stateFile.path))
    .map(fromHere);
  if (overlays.length === 0) return [];

  const users = chart ? 'a chart, and the targets that build it' : 'a base, and the overlays that include it';
  const cause = `the folder is ${users} don't see this state file: ${listOf(overlays)}`;
  const fix = `Stop the app in one of those, with ${overlays.map((path) => `--path ${path}`).join(' or ')}.`;
  return [warning('ignored-state-file', cause, fix, { file: stateFile.path })];
}
