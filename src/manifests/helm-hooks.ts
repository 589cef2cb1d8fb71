// Only Helm and Argo CD wait for a hook's event. Flux and kubectl would run a pre-delete Job at once.
import { attempt, Failure } from '../base/diagnostics/diagnostic.js';
import { annotation } from '../base/kube/object.js';
import { textAt } from '../base/values.js';
import { type Document, splitDocuments } from '../yaml/document.js';
import { parseDocument } from '../yaml/parse/parse.js';

const HOOK = 'helm.sh/hook';

/** Whether it is a hook for a deletion or a rollback. One that an install or an upgrade needs as well is not. */
export function isUndoHook(document: Document): boolean {
  if (!document.text.includes(HOOK)) return false;
  const parsed = attempt(() => parseDocument(document));
  const events = parsed instanceof Failure ? '' : (textAt(parsed.data, annotation(HOOK)) ?? '');
  return /-(?:delete|rollback)/i.test(events) && !/-(?:install|upgrade)/i.test(events);
}

export function withoutUndoHooks(built: string): string {
  if (!built.includes(HOOK)) return built;
  const kept = splitDocuments({ path: '', text: built }).filter((document) => !isUndoHook(document));
  return kept.map(({ text }) => text).join('');
}
