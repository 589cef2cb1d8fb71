// Argo CD lays a folder's .argocd-source files over its own build, and Image Updater keeps the deployed tag in one.
import { join } from 'node:path';
import { type Diagnostic, error } from '../../base/diagnostics/diagnostic.js';
import { isEmpty, mapAt } from '../../base/values.js';
import { fromHere, realLocation } from '../../disk/paths.js';
import { readTextFile } from '../../disk/read/text-file.js';
import { parseAll } from '../../yaml/parse/parse.js';
import type { BuildContext } from './choose.js';

/** Captures the Application's name, without the namespace that may come before it. */
const OVERRIDE_FILE = /^\.argocd-source(?:-(?:.*_)?(.+))?\.yaml$/;

const WAYS_TO_STATE = {
  kustomize:
    'Move them into the kustomization, as "kustomize edit set image" does. Give Image Updater "write-back-target: kustomization"',
  helm: 'Move them into a file of spec.source.helm.values. Give Image Updater "write-back-target: helmvalues:FILE"',
  directory: 'List what they leave out in spec.source.exclude',
};

/** kpark's build would pass these over, and so deploy another image or other values than Argo CD did. */
export function argocdOverrides(folder: string, { readings, host, isExcluded }: BuildContext): Diagnostic[] {
  return readings.entriesOf(realLocation(folder)).flatMap(({ name }) => {
    const [isOverride, application] = OVERRIDE_FILE.exec(name) ?? [];
    if (!isOverride || (application && host?.helmRelease && application !== host.helmRelease)) return [];
    const file = fromHere(join(folder, name));
    if (isExcluded(file)) return [];
    host?.confine(folder, name, file);
    const [settings] = parseAll(readTextFile(file));
    return Object.entries(WAYS_TO_STATE)
      .filter(([tool]) => !Object.values(mapAt(settings, [tool])).every(isEmpty))
      .map(([tool, way]) => {
        const cause = `Argo CD's own build applies these ${tool} settings, and the output would lack them`;
        const fix = `${way}. Then delete this file, or list it in spec.source.exclude if its Application doesn't use kpark.`;
        return error('unsupported-source', cause, fix, { file });
      });
  });
}
