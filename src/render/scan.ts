// The first stage: which objects the input holds. It needs no state file.

import { type Diagnostic, warning } from '../base/diagnostics/diagnostic.js';
import { SERVING_GROUP } from '../base/knative/names.js';
import { groupOf, isListType, nameOf, type TypeMeta } from '../base/kube/object.js';
import { ALL_APP_KINDS, ALL_FOLLOWER_KINDS } from '../kinds/all.js';
import type { AppKind, FollowerKind, Kind } from '../kinds/kind.js';
import type { Manifest } from '../manifests/objects.js';
import { type InputFile, readManifests, type Unreadable } from '../manifests/read.js';
import { isStateType } from '../state/file/parse.js';
import type { TextFile } from '../yaml/document.js';
import type { Charts } from './charts.js';

const SERVING_KINDS = /^(?:Service|Route|Configuration|Revision|DomainMapping)(?:List)?$/;

export interface Found<K extends Kind> {
  readonly kind: K;
  readonly manifest: Manifest;
}

export interface Inventory {
  /** The path of each file that was given. */
  readonly paths: readonly string[];
  /** Those that hold manifests. */
  readonly files: readonly InputFile[];
  readonly apps: readonly Found<AppKind>[];
  readonly followers: readonly Found<FollowerKind>[];
  readonly charts: Charts;
  readonly unreadable: readonly Unreadable[];
  /** What is wrong with the files themselves. `decide` reports it. */
  readonly diagnostics: readonly Diagnostic[];
}

const ALL_KINDS: readonly Kind[] = [...ALL_APP_KINDS, ...ALL_FOLLOWER_KINDS];

export function scan(inputs: readonly TextFile[], charts: Charts = {}): Inventory {
  const { files, manifests, unreadable, diagnostics } = readManifests(inputs, {
    wants: (type, text) => ALL_KINDS.some(mayHold(type, text)) || isMistyped(type),
    leavesOut: isStateType,
  });
  const apps = sortInto(ALL_APP_KINDS, manifests);
  const taken = new Set(apps.map(({ manifest }) => manifest));
  const others = manifests.filter((manifest) => !taken.has(manifest));
  return {
    paths: inputs.map(({ path }) => path),
    files,
    apps,
    followers: sortInto(ALL_FOLLOWER_KINDS, others),
    charts,
    unreadable,
    diagnostics: [...diagnostics, ...others.filter(({ type }) => isMistyped(type)).map(mistypedKind)],
  };
}

/** Tells the kinds that a document could hold, going by its type and its text. */
export function mayHold(type: TypeMeta, text: string): (kind: Kind) => boolean {
  if (isListType(type)) return ({ mention }) => text.includes(mention);
  return ({ covers, onlyNamed = '', onlyWith = onlyNamed }) => covers(type) && text.includes(onlyWith);
}

export function sortInto<K extends Kind>(kinds: readonly K[], manifests: readonly Manifest[]): Found<K>[] {
  return manifests.flatMap((manifest) => {
    const { type, data } = manifest;
    const kind = kinds.find(
      ({ covers, onlyNamed }) => covers(type) && (!onlyNamed || onlyNamed === nameOf(data)),
    );
    return kind ? { kind, manifest } : [];
  });
}

/** A Service with a typo in its type matches no rule, and under a pattern nothing else would say so. */
function isMistyped(type: TypeMeta): boolean {
  const { apiVersion = '', kind = '' } = type;
  const isKnown = groupOf(type) === SERVING_GROUP && SERVING_KINDS.test(kind);
  return !isKnown && apiVersion.trim().toLowerCase().split('/')[0] === SERVING_GROUP;
}

function mistypedKind({ type, place }: Manifest): Diagnostic {
  const cause = `Knative Serving has no "${type.kind}" in "${type.apiVersion}", so no rule applies to this object`;
  const fix = `For an app, write "apiVersion: ${SERVING_GROUP}/v1" and "kind: Service".`;
  return warning('unknown-kind', cause, fix, place);
}
