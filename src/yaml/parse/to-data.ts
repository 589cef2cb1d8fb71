import { type Data, type DataMap, define, isList, isMap } from '../../base/values.js';
import { LIMITS } from '../limits.js';
import { type Alias, type Collection, isMerge, type Node, type Scalar, SyntaxFault } from '../tree.js';
import { tooDeep } from './syntax-errors.js';

/**
 * The data that a node stands for, with aliases and merge keys resolved. Of duplicate keys the last wins.
 * A key that is written out wins over a merge key wherever it stands, as it does for kustomize.
 */
export function toData(root: Node, read?: (scalar: Scalar) => Data): Data {
  return new Converter(read).convert(root, 1);
}

class Converter {
  private aliasedValues = 0;

  constructor(private readonly read: ((scalar: Scalar) => Data) | undefined) {}

  convert(node: Node, depth: number, via?: Alias): Data {
    if (via && ++this.aliasedValues > LIMITS.aliasedValues) throw tooManyAliasedValues(via);
    if (node.kind === 'scalar') return this.read ? this.read(node) : node.value;
    if (node.kind === 'alias') return this.convert(node.target, depth, via ?? node);
    if (depth > LIMITS.depth) throw tooDeep((via ?? node).start);
    return node.kind === 'list' ? this.list(node, depth, via) : this.map(node, depth, via);
  }

  private list({ entries }: Collection, depth: number, via?: Alias): Data {
    const canUseStoredData = !this.read && !via;
    return entries.map((item) => (canUseStoredData && item.data) || this.convert(item.value, depth + 1, via));
  }

  private map({ entries }: Collection, depth: number, via?: Alias): Data {
    const map: Record<string, Data> = {};
    let written: Set<string> | undefined;
    for (const entry of entries) {
      const value = this.convert(entry.value, depth + 1, via);
      if (!isMerge(entry)) {
        define(map, entry.key, value);
        continue;
      }
      written ??= new Set(entries.map(({ key }) => key));
      for (const [key, merged] of Object.entries(mergedKeys(value)))
        if (!written.has(key) || !Object.hasOwn(map, key)) define(map, key, merged);
    }
    return map;
  }
}

/** What a merge key with this value brings in. Of several maps the first wins. */
export function mergedKeys(merged: Data): DataMap {
  if (isMap(merged)) return merged;
  const map: Record<string, Data> = {};
  for (const each of isList(merged) ? merged.filter(isMap) : []) {
    for (const [key, value] of Object.entries(each)) if (!Object.hasOwn(map, key)) define(map, key, value);
  }
  return map;
}

function tooManyAliasedValues(alias: Alias): SyntaxFault {
  const cause = `aliases expand to more than ${LIMITS.aliasedValues} values`;
  return new SyntaxFault('limit-exceeded', cause, 'Use fewer aliases inside anchored values.', alias.start);
}
