import { attempt, Failure, fail } from '../../base/diagnostics/diagnostic.js';
import { type Data, sameData } from '../../base/values.js';
import { type Parsed, parseDocument } from '../parse/parse.js';
import { EditFinder, type EditOptions } from './find-edits.js';
import { Layout } from './layout.js';
import { restoreSetAsideText } from './set-aside.js';
import { applyEdits } from './text-edit.js';

/** Edits a document's text so that it holds `target`, and proves that it does by reading it again. */
export function rewrite(parsed: Parsed, target: Data, options: EditOptions): string {
  if (sameData(parsed.data, target)) return parsed.document.text;
  const original = reread(parsed, restoreSetAsideText(parsed.document.text, parsed.root));
  const edited = (original && editTo(original, target, options)) ?? editTo(parsed, target, options);
  const cause = 'kpark found no safe way to edit this document';
  const fix = 'Write it in plain block style, without tags, "?" keys or a "|" block at the very end.';
  return edited ?? fail('cannot-edit', cause, fix, parsed.placeOf([]));
}

function editTo(parsed: Parsed, target: Data, options: EditOptions): string | undefined {
  const layout = new Layout(parsed.document.text, parsed.root);
  const finder = new EditFinder(parsed, layout, options);
  finder.visit(parsed.root, parsed.data, target, []);
  const edited = applyEdits(layout.text, finder.edits.flat());
  const text = layout.endsInEol ? edited : edited?.replace(/\r?\n$/, '');
  return sameData(reread(parsed, text)?.data, target) ? text : undefined;
}

function reread({ document: { path, firstLine } }: Parsed, text: string | undefined): Parsed | undefined {
  const parsed = text === undefined ? undefined : attempt(() => parseDocument({ path, text, firstLine }));
  return parsed instanceof Failure ? undefined : parsed;
}
