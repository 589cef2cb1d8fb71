// The parts of a repository that no output is rendered from. An object that leaves the output may still be in one.
import { join } from 'node:path';
import { Failure } from '../../base/diagnostics/diagnostic.js';
import { memoized, once } from '../../base/memo.js';
import { isPresent } from '../../base/values.js';
import { fromHere, isFolder, isInside, realLocation, upwardsFrom } from '../../disk/paths.js';
import { STATE_FILE } from '../../disk/read/state-file.js';
import { roughText } from '../../disk/read/text-file.js';
import { MANIFEST_NAME, pathsIn } from '../../disk/read/walk.js';
import { mirroredFiles, sourceFolderOf } from '../../output/io/folder.js';
import { EMPTY_MARKER } from '../../output/io/out-dir.js';
import type { BuiltFrom, Marker } from '../../output/marker.js';
import { builtObjectsIn, type OutputObject, strandedIn, type Unrendered } from '../../output/removals.js';
import { needsHelm } from '../build/chart.js';
import { PATCH_FIELD } from '../build/kustomization.js';
import { type Folder, folderAt } from '../discover/folders.js';
import type { Repository } from '../repository.js';
import { givenTarget, type Target } from '../target.js';
import { inRealFolder, readByKustomize } from './new-output.js';

export class UnrenderedSources {
  /** The files and charts that some output is rendered from. */
  private readonly rendered: ReadonlySet<string>;
  /** The overlays and charts that have an output of their own. */
  private readonly builtFolders: ReadonlySet<string | undefined>;
  /** The folders that `--exclude` passes over, though they are deployed. An object may have moved there. */
  private readonly passedOver: readonly string[];

  /** `markers` are those of all the repository's outputs, as this render would leave them. */
  constructor(
    private readonly repository: Repository,
    markers: readonly Marker[],
    private readonly outputFiles: ReadonlySet<string>,
  ) {
    const builtFrom = markers.flatMap((marker) => Object.keys(marker.builtFrom ?? {}));
    const read = [...markers.flatMap(mirroredFiles), ...builtFrom];
    this.rendered = new Set([...read, ...read.filter((path) => !path.endsWith('/')).map(realLocation)]);
    this.builtFolders = new Set(markers.filter(({ builtFrom }) => builtFrom).map(sourceFolderOf));
    this.passedOver = markers.map(sourceFolderOf).filter(isPresent).filter(repository.isExcluded());
  }

  /** The file or folder that still has a leaver, if any does. `last` and `next` are the markers of its output folder. */
  async stillHolding(leaver: OutputObject, last: Marker, next = EMPTY_MARKER): Promise<string | undefined> {
    const own = this.folderOnDisk(sourceFolderOf(last));
    const [wasRead, unlisted] = [last.builtFrom ?? {}, this.unlisted(last, own)];
    const holderAmong = (unrendered: readonly Unrendered[]): string | undefined =>
      strandedIn(leaver, { last: wasRead, next: next.builtFrom ?? {}, unlisted }, unrendered)?.path;

    // An overlay or chart that has lost its output is asked first: another target on the same base doesn't stand in for it.
    if (own && last.builtFrom && !this.builtFolders.has(own.path)) {
      const remains = await this.remainsOf(own, Object.keys(wasRead), next);
      if (!remains || holderAmong(remains)) return own.path;
    }

    // A namesake can be excluded, but not the file that the object was rendered from.
    const counts = (path: string): boolean => path in wasRead || !this.isExcluded(path, last);
    const mirrored = mirroredFiles(last).filter((file) => !this.rendered.has(file));
    const others = this.filesOfKind(leaver.kind).filter(({ path }) => counts(path));
    const file = holderAmong([...mirrored.map(this.manifestsIn), ...others]);
    if (file) return file;

    // Builds are slow, so the unrendered overlays and charts come last.
    const targets = this.targets().filter(({ folder }) => counts(folder));
    return holderAmong((await this.repository.sideBySide(targets, this.build)).filter(isPresent));
  }

  /** What a folder that was built from `parts` still makes. Undefined if that can't be told, as it needs a build that fails. */
  private async remainsOf(own: Folder, parts: string[], next: Marker): Promise<Unrendered[] | undefined> {
    const built = own.kustomization && (await this.buildAlone(own));
    if (built) return [built];
    if (this.needsBuild(own)) return undefined;
    const copied = new Set(mirroredFiles(next));
    return parts.filter((path) => !copied.has(path)).map(this.manifestsIn);
  }

  /** Reads the folder itself, since the repository's tree lacks hidden folders such as apps/.old. */
  private readonly folderOnDisk = memoized((path: string | undefined): Folder | undefined => {
    if (path === undefined || !isFolder(path)) return undefined;
    const names = this.repository.readings.entriesOf(path).map(({ name }) => name);
    return folderAt(path, names, this.repository.readings);
  });

  /**
   * What the last build read and its kustomization no longer lists, which the user has thereby deleted. Nothing counts as
   * that in a folder that has lost its kustomization and still has manifests.
   */
  private unlisted({ builtFrom = {} }: Marker, own: Folder | undefined): BuiltFrom {
    const hasNoBuild = own && !own.kustomization && !own.buildSettings?.helm;
    if (hasNoBuild && pathsIn(own.path).some((file) => MANIFEST_NAME.test(file))) return {};
    const stillRead = new Map(own?.kustomization ? readByKustomize(own.path, this.repository.readings) : []);
    return Object.fromEntries(Object.entries(builtFrom).filter(([path]) => !stillRead.has(path)));
  }

  /** Whether a folder has what only a build makes objects of: a chart, its values, or a kustomization, even a misnamed one. */
  private needsBuild({ path, files, hasChartFile, kustomization }: Folder): boolean {
    if (hasChartFile && !kustomization) return needsHelm(path);
    const isNoManifest = (file: string): boolean => this.repository.readings.objectsIn(file).length === 0;
    return kustomization !== undefined || files.some(isNoManifest);
  }

  private isExcluded(path: string, { stateFile }: Marker): boolean {
    const { tree, readings, isExcluded } = this.repository;
    const homes = upwardsFrom(path).filter((above) => tree().folders.get(above)?.stateFile);
    const stateFiles = [...homes.map((home) => join(home, STATE_FILE)), ...(stateFile ? [stateFile] : [])];
    const isByFlag = isExcluded()(path) && !this.passedOver.some((folder) => isInside(folder, path));
    return isByFlag || stateFiles.some((file) => readings.excludedBy(file)(path));
  }

  /** `kind` has its group. */
  private readonly filesOfKind = memoized((kind: string): Unrendered[] =>
    this.files()
      .filter((path) => roughText(path).includes(kind.split('.')[0] ?? ''))
      .map(this.manifestsIn),
  );

  private readonly manifestsIn = (path: string): Unrendered => ({
    path,
    isBuilt: false,
    objects: this.repository.readings.objectsIn(path),
  });

  private readonly files = once((): string[] => {
    const folders = [...this.repository.tree().folders.values()];
    const references = folders.flatMap(({ kustomization }) => kustomization?.references ?? []);
    // A patch names an object, but is no manifest of it.
    const patches = new Set(references.map(({ path }) => path));
    for (const { field, path } of references) if (!PATCH_FIELD.test(field)) patches.delete(path);
    return folders
      .filter(({ path }) => !upwardsFrom(path).some((above) => this.rendered.has(`${above}/`)))
      .flatMap(({ files }) => files.filter((file) => !patches.has(file) && !this.outputFiles.has(file)))
      .filter((file) => !this.rendered.has(realLocation(file)));
  });

  private readonly targets = once((): Target[] =>
    this.repository.everyTarget().filter(({ shape, folder }) => {
      const found = this.repository.tree().folders.get(folder);
      if (shape === 'plain' || !found || this.builtFolders.has(folder)) return false;
      return !(found.kustomization && this.rendered.has(pathOf(found)));
    }),
  );

  /** Builds a folder that may be no target any more, since it is excluded or has become a base. */
  private readonly buildAlone = memoized(({ path, stateFile }: Folder) => {
    const choice = { path: stateFile ?? fromHere(join(path, STATE_FILE)), found: 'beside' } as const;
    return this.build(givenTarget([fromHere(path)], choice, () => false));
  });

  private readonly build = memoized(async (target: Target): Promise<Unrendered | undefined> => {
    const [contents, folder] = [await this.repository.contentsOf(target), this.folderOnDisk(target.folder)];
    if (contents instanceof Failure || !folder) return undefined;
    return { path: pathOf(folder), isBuilt: true, objects: contents.inputs.flatMap(builtObjectsIn) };
  });
}

/** As a marker lists it: a kustomization by its file, and a chart by its folder. */
function pathOf({ path, kustomization }: Folder): string {
  return kustomization?.files[0] === undefined ? `${path}/` : inRealFolder(kustomization.files[0]);
}
