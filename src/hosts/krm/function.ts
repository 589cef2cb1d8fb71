import { attempt, type Diagnostic, Failure, fail } from '../../base/diagnostics/diagnostic.js';
import { referenceTo } from '../../base/diagnostics/subject.js';
import { annotation, typeOf } from '../../base/kube/object.js';
import { type Data, type DataMap, textAt } from '../../base/values.js';
import { renderFiles } from '../../render/emit.js';
import { isStateType, parseState } from '../../state/file/parse.js';
import type { TextFile } from '../../yaml/document.js';
import { parseAll } from '../../yaml/parse/parse.js';
import { toYaml } from '../../yaml/write.js';
import { type Item, parseResourceList, type ResourceList, writeResourceList } from './resource-list.js';

export interface FunctionOutput {
  readonly resourceList: string;
  readonly diagnostics: readonly Diagnostic[];
}

interface RenderedItems {
  readonly items: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

/** One diagnostic in both forms: kpt shows `results`, and kustomize only stderr. */
interface Report {
  readonly diagnostic: Diagnostic;
  readonly result: DataMap;
}

/** Renders a ResourceList. After an error its items come back as they were, beside the results. */
export function runFunction(input: TextFile, namespace?: string): FunctionOutput {
  const list = parseResourceList(input);
  const rendered = attempt(() => renderItems(list, namespace));
  const items = rendered instanceof Failure ? list.items.map(({ text }) => text) : rendered.items;

  const byPath = new Map([...list.items, list.functionConfig].map((item) => [item?.path, item]));
  const reports = rendered.diagnostics.map((diagnostic) => toReport(diagnostic, byPath.get(diagnostic.file)));
  const results = reports.map(({ result }) => result);
  return {
    resourceList: writeResourceList(items, results),
    diagnostics: reports.map(({ diagnostic }) => diagnostic),
  };
}

function renderItems({ items, functionConfig }: ResourceList, namespace?: string): RenderedItems {
  if (!functionConfig) {
    const fix = 'List the state file under "transformers" for kustomize, or as "configPath" for kpt.';
    fail('no-state-file', 'the ResourceList has no functionConfig', fix);
  }
  const inputs = items.filter((item) => !isLocal(item));
  const { files, diagnostics } = renderFiles(inputs, parseState(functionConfig), { namespace });

  const rendered = new Map(files.map(({ path, text }) => [path, text]));
  const kept = items.flatMap((item) => (isLocal(item) ? item.text : (rendered.get(item.path) ?? [])));
  const inputPaths = new Set(inputs.map(({ path }) => path));
  const added = files.filter(({ path }) => !inputPaths.has(path)).flatMap(parseAll);
  return { items: [...kept, ...added.map(toYaml)], diagnostics };
}

// These never reach a cluster, and kpt deletes the file of any item that a function leaves out.
function isLocal({ data }: Item): boolean {
  const local = textAt(data, annotation('config.kubernetes.io/local-config')) ?? 'false';
  return local !== 'false' || isStateType(typeOf(data));
}

/** The host has written each item anew, so its lines mean nothing to the user. Name the object and the field. */
function toReport(diagnostic: Diagnostic, item: Item | undefined): Report {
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
  const path = textAt(data, annotation('internal.config.kubernetes.io/path'));
  const index = Number(textAt(data, annotation('internal.config.kubernetes.io/index'))) || 0;
  return path ? { file: { path, index } } : {};
}
