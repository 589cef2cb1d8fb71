import { type Data, type DataMap, isMap, listAt, mapAt, valueAt, withValue } from '../../base/values.js';
import { splitDocuments, type TextFile } from '../../yaml/document.js';
import { rewrite } from '../../yaml/edit/rewrite.js';
import type { Parsed } from '../../yaml/parse/parse.js';
import { CHOOSING_FIELDS, type DesiredState, type Override } from '../types.js';
import { DEFAULT_STATE_NAME, parseStateDocument, RULES_PATH, STATE_GROUP, STATE_KIND } from './parse.js';

export const NEW_STATE_FILE = newStateFile();

export function newStateFile(autoscaler?: DesiredState['autoscaler'], name = DEFAULT_STATE_NAME): string {
  return `# +argocd:skip-file-rendering
apiVersion: ${STATE_GROUP}/v1
kind: ${STATE_KIND}
metadata:
  name: ${name}
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
${autoscaler ? `  autoscaler: ${autoscaler}\n` : ''}  apps: []
`;
}

/** Changes the rules of a valid state file, and no other bytes. A rule that is left without settings is removed. */
export function editRules(
  file: TextFile,
  change: (rules: readonly DataMap[]) => readonly DataMap[],
): TextFile {
  const parsed = parseStateDocument(file);
  const before = listAt(parsed.data, RULES_PATH).filter(isMap);
  const untouched = new Set(before);
  const after = change(before).filter((rule) => untouched.has(rule) || saysSomething(rule));
  if (!isMap(parsed.data) || before.length + after.length === 0) return file;

  return withData(file, parsed, withValue(parsed.data, RULES_PATH, after));
}

/** Sets `spec.targets` of a valid state file, and changes no other bytes. */
export function withTargets(file: TextFile, targets: readonly string[]): TextFile {
  const parsed = parseStateDocument(file);
  return withData(file, parsed, withValue(mapAt(parsed.data, []), ['spec', 'targets'], targets));
}

function withData(file: TextFile, parsed: Parsed, data: DataMap): TextFile {
  const edited = rewrite(parsed, data, { identify });
  const pieces = splitDocuments(file).map(({ text }) => (text === parsed.document.text ? edited : text));
  return { ...file, text: pieces.join('') };
}

/** A copy of `rule` with these fields set, or removed where they are undefined. */
export function withFields(rule: DataMap, fields: Readonly<Record<string, Data | undefined>>): DataMap {
  return Object.entries(fields).reduce((map, [key, value]) => withValue(map, [key], value), rule);
}

/** A rule's `override` as a state file spells it: a map for one override, and a list for several. */
export function overrideField(overrides: readonly Override[]): Data | undefined {
  const maps = overrides.map((each) => withFields({}, { ...each }));
  return maps.length > 1 ? maps : maps[0];
}

export function saysSomething(rule: DataMap): boolean {
  return Object.keys(rule).some((field) => !CHOOSING_FIELDS.includes(field));
}

function identify(rule: Data): string {
  return JSON.stringify(CHOOSING_FIELDS.map((field) => valueAt(rule, [field])));
}
