// Nothing leaves an output unasked: an object stays if the repository still has it where nothing renders it.
import { groupBy } from '../base/values.js';
import { isUndoHook } from '../manifests/helm-hooks.js';
import { describeObject, type ObjectName, objectsOfDocument } from '../manifests/names.js';
import { filledDocuments, type TextFile } from '../yaml/document.js';
import { sidesOf } from './conflicts.js';
import type { BuiltFrom } from './marker.js';

export interface BuiltObject extends ObjectName {
  /** For an object of a chart: the template that Helm says it comes from. */
  readonly template?: string | undefined;
  readonly isUndoHook?: boolean;
}

export interface OutputObject extends BuiltObject {
  /** Its output folder. */
  readonly folder: string;
}

/** A file of manifests, an overlay or a chart that no output is rendered from. Its path is as a marker would list it, but absolute. */
export interface Unrendered {
  readonly path: string;
  readonly isBuilt: boolean;
  readonly objects: readonly BuiltObject[];
}

/** What the builder of an output folder read, by path, at the last render and in this one. */
interface Builds {
  readonly last: BuiltFrom;
  readonly next: BuiltFrom;
  /** The part of `last` that was taken off its kustomization. An object that is still there counts as deleted. */
  readonly unlisted: BuiltFrom;
}

const GENERATED_HASH = /^((?:ConfigMap|Secret) .*)-[2456789bcdfghkmt]{10}$/;
const HELM_TEMPLATE_COMMENT = /^# Source: (.*\S)/m;

/** Of a file with a merge conflict, the objects that either branch had. */
export function builtObjectsIn({ path, text }: TextFile): BuiltObject[] {
  const [ours = [], theirs = []] = sidesOf(text).map((side = '') =>
    filledDocuments({ path, text: side }).flatMap((document) => {
      const template = HELM_TEMPLATE_COMMENT.exec(document.text)?.[1];
      const origin = { template, isUndoHook: isUndoHook(document) };
      return objectsOfDocument(document).map((object) => ({ ...object, ...origin }));
    }),
  );
  return [...ours, ...unpaired(theirs, ours, describeObject)[0]];
}

/**
 * The objects of `before` that `after` has in no folder. Two folders may each have an object of one name, as for two
 * clusters, so a namesake that was there all along is not where an object has moved to.
 */
export function leavers<T extends OutputObject>(before: readonly T[], after: readonly T[]): T[] {
  const keyOf = (object: OutputObject): string => describeObject(object).replace(GENERATED_HASH, '$1');
  const [left, arrived] = unpaired(before, after, (object) => `${object.folder}\0${keyOf(object)}`);
  return unpaired(left, arrived, keyOf)[0];
}

/** As a marker lists a manifest. An overlay may give it any namespace, so that is left out. */
export function manifestKey({ kind, name }: ObjectName): string {
  return describeObject({ kind, name });
}

/** The unrendered file, overlay or chart that still has a leaver, which was then moved or forgotten rather than deleted. */
export function strandedIn(
  leaver: OutputObject,
  builds: Builds,
  unrendered: readonly Unrendered[],
): Unrendered | undefined {
  const keys = sourceKeys(leaver, builds);
  // To take a file, a base or a chart off its kustomization, and leave it where it was, is to delete its objects.
  const isUnlisted = (path: string, object: BuiltObject, isBuilt: boolean): boolean => {
    const manifests = builds.unlisted[path];
    if (manifests) return isBuilt || manifests.includes(manifestKey(object));
    return Object.keys(builds.unlisted).some((chart) => chart.endsWith('/') && path.startsWith(chart));
  };
  return unrendered.find(({ path, isBuilt, objects }) =>
    objects.some(
      (object) =>
        (isBuilt ? makes(object, leaver) : keys.has(manifestKey(object))) &&
        !isUnlisted(path, object, isBuilt),
    ),
  );
}

/** A chart that is built without its state file may name its objects otherwise, so its objects are matched by template too. */
function makes(made: BuiltObject, leaver: OutputObject): boolean {
  if (made.kind !== leaver.kind) return false;
  if (made.template !== undefined && made.template === leaver.template) return true;
  const mayShareNamespace = !made.namespace || !leaver.namespace || made.namespace === leaver.namespace;
  return made.name === leaver.name && mayShareNamespace;
}

/** An overlay can rename an object. Its manifest is most likely among those of its kind that the build no longer reads. */
function sourceKeys(leaver: OutputObject, { last, next }: Builds): Set<string> {
  const kind = `${leaver.kind} `;
  const own = manifestKey(leaver);
  const stillRead = new Set(Object.values(next).flat());
  const wasRead = Object.values(last).flatMap((keys) => keys.filter((key) => key.startsWith(kind)));
  const gone = wasRead.filter((key) => !stillRead.has(key));
  const isInName = (key: string): boolean => leaver.name.includes(key.slice(kind.length));
  if (gone.includes(own)) return new Set([own]);
  if (gone.some(isInName)) return new Set([own, ...gone.filter(isInName)]);
  // A manifest that is still read may have got another namespace.
  return new Set([own, ...gone, ...(wasRead.includes(own) ? [] : wasRead.filter(isInName))]);
}

/** Pairs the objects that have one key, and gives those of each side that are left. */
function unpaired<T>(before: readonly T[], after: readonly T[], keyOf: (object: T) => string): [T[], T[]] {
  const waiting: Map<string, T[]> = groupBy(after, keyOf);
  const left = before.filter((object) => !waiting.get(keyOf(object))?.pop());
  return [left, [...waiting.values()].flat()];
}
