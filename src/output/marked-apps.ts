// The apps that a marker lists as held or as stopped by a schedule.
import { nameOf, namespaceOf } from '../base/kube/object.js';
import type { App } from '../kinds/app.js';
import type { AppDecision } from '../kinds/kind.js';
import type { Decided } from '../render/decide.js';
import { goesBySchedule, type Stop, stopOf } from '../render/lost-stops.js';
import { scan } from '../render/scan.js';
import { appKey } from '../state/rules/rule.js';
import type { TextFile } from '../yaml/document.js';
import type { Marker } from './marker.js';

export interface MarkedApps {
  readonly held: readonly string[];
  readonly scheduled: readonly string[];
}

export function markedApps({ appDecisions, state }: Decided): MarkedApps {
  const keysOf = (test: (app: App) => boolean): string[] =>
    [...new Set(appDecisions.filter(({ app }) => test(app)).map(markerKey))].sort();
  return { held: keysOf((app) => stopOf(app, state) === 'held'), scheduled: keysOf(goesBySchedule) };
}

/** Each app of an output by its key, and why it doesn't run there. */
export function stopsIn(
  files: readonly TextFile[],
  { held = [], scheduled }: Marker,
): Map<string, Stop | undefined> {
  const asleep = new Set(scheduled);
  const stops = scan(files).apps.map((found): [string, Stop | undefined] => {
    const [key, { state }] = [markerKey(found), found.kind.settingsOf(found.manifest.data)];
    return [key, state !== 'stopped' ? undefined : asleep.has(key) ? 'asleep' : 'stopped'];
  });
  return new Map([...stops, ...held.map((key) => [key, 'held'] as const)]);
}

/** An app as a marker lists it. The namespace is the manifest's own, which no edit of the state file can change. */
export function markerKey({ kind, manifest: { data } }: Pick<AppDecision, 'kind' | 'manifest'>): string {
  return appKey({ kind: kind.name, name: nameOf(data), namespace: namespaceOf(data) });
}
