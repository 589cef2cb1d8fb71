import { attempt, type Diagnostic, Failure } from '../base/diagnostics/diagnostic.js';
import { parseState } from '../state/file/parse.js';
import type { TextFile } from '../yaml/document.js';
import type { RenderOptions } from './decide.js';
import { renderFiles } from './emit.js';

export interface RenderResult {
  /** False if any diagnostic is an error. There are no files then, and nothing may be applied. */
  readonly ok: boolean;
  /** The files that hold manifests, in the order given, and any that `autoscaler: emit` adds. */
  readonly files: readonly TextFile[];
  readonly diagnostics: readonly Diagnostic[];
}

/**
 * Patches YAML or JSON manifests as a state file asks. It reads no disk, cluster or clock, and reports
 * bad input in its result instead of throwing.
 */
export function render(
  manifests: readonly TextFile[],
  state: TextFile,
  options: RenderOptions = {},
): RenderResult {
  const result = attempt(() => renderFiles(manifests, parseState(state), options));
  if (result instanceof Failure) return { ok: false, files: [], diagnostics: result.diagnostics };
  const files = result.files.map(({ path, text }) => ({ path, text }));
  return { ok: true, files, diagnostics: result.diagnostics };
}
