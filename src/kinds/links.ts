// Where a follower leads, and what the apps there ask of it.

import { type Diagnostic, error } from '../base/diagnostics/diagnostic.js';
import { SERVING_GROUP } from '../base/knative/names.js';
import { addressOfHost, addressOfRef } from '../base/knative/references.js';
import { groupOf, isType, nameOf, typeOf } from '../base/kube/object.js';
import { type Data, isList, isMap, type Path, textAt } from '../base/values.js';
import type { Manifest } from '../manifests/objects.js';
import type { App } from './app.js';
import type { Destination, Link } from './kind.js';
import { KSERVE_GROUP } from './kserve/model.js';

export const isDomainMapping = isType(SERVING_GROUP, 'DomainMapping');

/** Sinks, subscribers, replies, steps and DomainMappings all say where they lead with a `ref` or a `uri`. */
export function destinationsIn(data: Data, path: Path): Destination[] {
  if (isList(data)) return data.flatMap((item, index) => destinationsIn(item, [...path, index]));
  if (!isMap(data)) return [];
  return Object.entries(data).flatMap(([key, value]) => {
    const own = destinationsAt(value, [...path, key]);
    return own.length > 0 ? own : destinationsIn(value, [...path, key]);
  });
}

function destinationsAt(value: Data, path: Path): Destination[] {
  if (path.at(-1) === 'ref') return destinationsOfRef(value, path);
  if (path.at(-1) !== 'uri' || typeof value !== 'string' || !/^https?:/.test(value)) return [];
  // A host such as example.org may be a Service's name and namespace, or a domain.
  const address = addressOfHost(value);
  return [
    ...(address ? [{ ...address, path }] : []),
    ...(!address || address.isDoubtful ? [{ url: value, path }] : []),
  ];
}

function destinationsOfRef(ref: Data, path: Path): Destination[] {
  const type = typeOf(ref);
  const [name = '', namespace] = ['name', 'namespace'].map((field) => textAt(ref, [field]) || undefined);
  if (groupOf(type) === KSERVE_GROUP) return [{ name, namespace, path, kind: type.kind }];
  if (isDomainMapping(type)) return [{ url: name, ref: { name, namespace }, path }];
  const address = addressOfRef(ref);
  return address ? [{ ...address, path }] : [];
}

/** Where a namespace is unknown, one reference may lead to several apps. Their follower acts only if all agree. */
export function allAgree(links: readonly Link[], wants: (app: App) => boolean): boolean {
  return links.length > 0 && links.every(({ app }) => wants(app));
}

export function linksDisagree(
  manifest: Manifest,
  links: readonly Link[],
  wants: (app: App) => boolean,
): Diagnostic[] {
  if (new Set(links.map(({ app }) => wants(app))).size < 2) return [];
  const cause = `${titleOf(manifest)} could point at "${links[0]?.app.name}" in more than one namespace`;
  return [error('unknown-namespace', cause, 'Give it a namespace, or pass -n NAMESPACE.', manifest.place)];
}

/** A follower, as messages call it. */
export function titleOf({ type, data }: Manifest): string {
  return `${type.kind} "${nameOf(data)}"`;
}
