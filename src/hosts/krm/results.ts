import type { Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { referenceTo } from '../../base/diagnostics/subject.js';
import { type Data, type DataMap, textAt } from '../../base/values.js';
import type { Item } from './item.js';

/** One diagnostic in both forms: kpt shows `results`, and kustomize only stderr. */
interface Report {
  readonly diagnostic: Diagnostic;
  readonly result: DataMap;
}

/** The host has written each item anew, so its lines mean nothing to the user. Name the object and the field. */
export function toReport(diagnostic: Diagnostic, item: Item | undefined): Report {
  const { severity, code, message, hint, field = '' } = diagnostic;
  const result = { severity, message: `${message}. ${hint}`, tags: { code } };
  const object = item && (diagnostic.object ?? referenceTo(item.data));
  if (!item || !object) return { diagnostic, result };
  return {
    diagnostic: { severity, code, message, hint, file: `${object.kind}/${object.name} ${field}`.trim() },
    result: {
      ...result,
      resourceRef: { ...object },
      ...(field && { field: { path: field } }),
      ...fileOf(item.data),
    },
  };
}

function fileOf(data: Data): DataMap {
  const annotation = (name: string): string | undefined =>
    textAt(data, ['metadata', 'annotations', `internal.config.kubernetes.io/${name}`]);
  const path = annotation('path');
  return path ? { file: { path, index: Number(annotation('index')) || 0 } } : {};
}
