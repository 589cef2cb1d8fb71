import { fail } from '../../base/diagnostics/diagnostic.js';
import { type DataMap, isMap, textAt } from '../../base/values.js';
import { filledDocuments, type TextFile } from '../../yaml/document.js';
import { parseDocument } from '../../yaml/parse/parse.js';
import { toData } from '../../yaml/parse/to-data.js';
import { isCollection } from '../../yaml/tree.js';
import { toYaml } from '../../yaml/write.js';
import { cutOut, type Item } from './item.js';

export interface ResourceList {
  readonly items: readonly Item[];
  readonly functionConfig?: Item | undefined;
}

export function parseResourceList(file: TextFile): ResourceList {
  const fix = 'Let kustomize or kpt run "kpark fn". For manifests, use "kpark render".';
  const refuse = (cause: string): never => fail('bad-resource-list', cause, fix, { file: file.path });

  const [document, second] = filledDocuments(file);
  if (!document || second) return refuse('the input is not one ResourceList');
  const { root, data } = parseDocument(document);
  if (textAt(data, ['kind']) !== 'ResourceList') return refuse('the input is not a ResourceList');

  const fields = isCollection(root) ? root.entries : [];
  const [items, config] = ['items', 'functionConfig'].map((name) =>
    fields.findLast(({ key }) => key === name),
  );
  if (items?.value.kind !== 'list') return refuse('the ResourceList has no list of items');
  return {
    items: items.value.entries.map((item) => cutOut(document.text, item)),
    functionConfig: config && isMap(toData(config.value)) ? cutOut(document.text, config) : undefined,
  };
}

export function writeResourceList(items: readonly string[], results: readonly DataMap[]): string {
  return [
    toYaml({ apiVersion: 'config.kubernetes.io/v1', kind: 'ResourceList' }),
    items.length > 0 ? 'items:\n' : 'items: []\n',
    ...items.map((text) => `- ${text.replace(/\n(?=[^\r\n])/g, '\n  ')}`),
    results.length > 0 ? toYaml({ results }) : '',
  ].join('');
}
