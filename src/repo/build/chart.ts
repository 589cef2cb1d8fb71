// What a Helm chart holds, found without building it.
import { join } from 'node:path';
import { CHART_FILE, hasChartFile } from '../../disk/read/folder-marks.js';
import { roughText } from '../../disk/read/text-file.js';
import { pathsIn } from '../../disk/read/walk.js';
import { withoutUndoHooks } from '../../manifests/helm-hooks.js';

/** Whether only Helm can read the folder. With no template action, undo hook or dependency, it is plain manifests. */
export function needsHelm(folder: string): boolean {
  if (!hasChartFile(folder)) return false;
  const isForHelm = (text: string): boolean => text.includes('{{') || withoutUndoHooks(text) !== text;
  return hasDependencies(folder) || templatesOf(folder).some((path) => isForHelm(roughText(path)));
}

export function hasDependencies(chart: string): boolean {
  const declared = [CHART_FILE, 'requirements.yaml'].map((name) => roughText(join(chart, name))).join('\n');
  return /^dependencies:(?![ \t]*\[\])/m.test(declared) || pathsIn(join(chart, 'charts')).length > 0;
}

export function isLibraryChart(chart: string): boolean {
  return /^type:\s*["']?library\b/m.test(roughText(join(chart, CHART_FILE)));
}

export function templatesOf(chart: string): string[] {
  return pathsIn(join(chart, 'templates'));
}
