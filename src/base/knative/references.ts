// What a reference or a host name leads to, for manifests and live objects alike.

import { groupOf, typeOf } from '../kube/object.js';
import { type Data, textAt } from '../values.js';
import { SERVING_GROUP } from './names.js';

/** A name by which requests reach a Service. */
export interface Address {
  readonly name: string;
  /** Undefined for the namespace of the object that holds the address. */
  readonly namespace: string | undefined;
  /** Whether it may as well be on the Internet, as `example.com` is. */
  readonly isDoubtful?: boolean;
}

/** One part of a host name. Flux or kustomize may have yet to fill some of it in. */
const PART = String.raw`(?:[\w-]|\$\{[^}]*\}|\$\([^)]*\)){1,63}`;
const CLUSTER_HOST = new RegExp(
  String.raw`^(?:https?://|(?!https?://))(${PART})(?:\.(${PART}))?(\.svc\b|[:/?]|$)`,
);

/** Knative gives each Service a Route and a core Service of the same name, and all three lead to its pods. */
export function addressOfRef(ref: Data | undefined): Address | undefined {
  const type = typeOf(ref);
  const name = textAt(ref, ['name']);
  const leadsToPods =
    (type.kind === 'Service' || type.kind === 'Route') && ['', SERVING_GROUP].includes(groupOf(type));
  return name && leadsToPods ? { name, namespace: textAt(ref, ['namespace']) || undefined } : undefined;
}

/** For a host or a URL, such as `http://web.shop.svc.cluster.local`. */
export function addressOfHost(host: string): Address | undefined {
  const [, name, namespace, rest] = CLUSTER_HOST.exec(host) ?? [];
  return name ? { name, namespace, isDoubtful: namespace !== undefined && rest !== '.svc' } : undefined;
}

/** A Service answers under its own name, and under one for each traffic tag, by Knative's default `tag-template`. */
export function namesOfService(name: string, tags: readonly string[]): string[] {
  return [name, ...tags.map((tag) => `${tag}-${name}`)];
}

/** Fills in a `urlTemplate`. Undefined if it needs a namespace and the app's is unknown. */
export function fillUrl(
  template: string,
  { name, namespace }: { readonly name: string; readonly namespace?: string | undefined },
): string | undefined {
  if (!namespace && template.includes('{namespace}')) return undefined;
  return template.replace(/\{name(space)?\}/g, (_, isNamespace) => (isNamespace ? `${namespace}` : name));
}
