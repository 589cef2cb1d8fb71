import { attempt, type Diagnostic, Failure, fail } from '../../base/diagnostics/diagnostic.js';
import { typeOf } from '../../base/kube/object.js';
import { isPresent, textAt } from '../../base/values.js';
import { renderFiles } from '../../render/emit.js';
import { isStateType, parseState } from '../../state/file/parse.js';
import type { TextFile } from '../../yaml/document.js';
import { parseAll } from '../../yaml/parse/parse.js';
import { toYaml } from '../../yaml/write.js';
import type { Item } from './item.js';
import { parseResourceList, type ResourceList, writeResourceList } from './resource-list.js';
import { toReport } from './results.js';

const CONFIG_PATH = 'functionConfig';

export interface FunctionOutput {
  readonly resourceList: string;
  readonly diagnostics: readonly Diagnostic[];
}

interface RenderedItems {
  readonly items: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Renders a ResourceList. After an error its items come back as they were, beside the results. */
export function runFunction(input: TextFile, namespace?: string): FunctionOutput {
  const list = parseResourceList(input);
  const rendered = attempt(() => renderItems(list, namespace));
  const items = rendered instanceof Failure ? list.items.map(({ text }) => text) : rendered.items;

  const byPath = new Map(list.items.map((item, index) => [itemPath(index), item]));
  if (list.functionConfig) byPath.set(CONFIG_PATH, list.functionConfig);
  const reports = rendered.diagnostics.map((diagnostic) =>
    toReport(diagnostic, byPath.get(diagnostic.file ?? '')),
  );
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
  const state = parseState({ path: CONFIG_PATH, text: functionConfig.text });
  const inputs = items
    .map((item, index) => (isLocal(item) ? undefined : { path: itemPath(index), text: item.text }))
    .filter(isPresent);
  const { files, diagnostics } = renderFiles(inputs, state, { namespace });

  const rendered = new Map(files.map(({ path, text }) => [path, text]));
  const kept = items
    .map((item, index) => (isLocal(item) ? item.text : rendered.get(itemPath(index))))
    .filter(isPresent);
  const inputPaths = new Set(inputs.map(({ path }) => path));
  const added = files.filter(({ path }) => !inputPaths.has(path)).flatMap(parseAll);
  return { items: [...kept, ...added.map(toYaml)], diagnostics };
}

function itemPath(index: number): string {
  return `items[${index}]`;
}

// These never reach a cluster, and kpt deletes the file of any item that a function leaves out.
function isLocal({ data }: Item): boolean {
  const local = textAt(data, ['metadata', 'annotations', 'config.kubernetes.io/local-config']) ?? 'false';
  return local !== 'false' || isStateType(typeOf(data));
}
