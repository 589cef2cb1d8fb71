// Where a namespace is unknown, one reference may lead to several apps. Their follower acts only if all agree.
import { type Diagnostic, error } from '../base/diagnostics/diagnostic.js';
import { nameOf } from '../base/kube/object.js';
import type { Manifest } from '../manifests/manifest.js';
import type { App } from './app.js';
import type { Link } from './kind.js';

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
