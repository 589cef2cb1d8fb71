import { attempt, type Diagnostic, Failure, fail } from '../../base/diagnostics/diagnostic.js';
import { type Data, type DataMap, isMap, listAt, valueAt, withValue } from '../../base/values.js';
import { filledDocuments, locator, type TextFile } from '../../yaml/document.js';
import { type Parsed, parseDocument } from '../../yaml/parse/parse.js';
import { toData } from '../../yaml/parse/to-data.js';
import { MERGE_KEY, walk } from '../../yaml/tree.js';
import { duplicateRules, indexRules } from '../rules/ranking.js';
import { buildRule } from '../rules/rule.js';
import { CHOOSING_FIELDS, type DesiredState, type Rule } from '../types.js';
import { checkSchema } from './schema.js';

export const STATE_GROUP = 'kpark.dev';
export const STATE_KIND = 'DesiredState';
export const DEFAULT_STATE_NAME = 'kpark';
export const RULES_PATH = ['spec', 'apps'] as const;

const MAY_BE_EMPTY = [RULES_PATH, ['spec', 'defaults'], ['spec'], ['metadata', 'annotations'], ['metadata']];

export function parseState(file: TextFile): DesiredState {
  const { data, placeOf } = readStateData(file);
  const state = buildState(data, placeOf);
  const errors = duplicateRules(state.rules);
  if (errors.length > 0) throw new Failure(errors);
  return state;
}

/** The file's content before any check of its fields. */
function readStateData(file: TextFile): Pick<Parsed, 'data' | 'placeOf'> {
  const parsed = parseStateDocument(file);
  refuseDuplicateKeys(parsed);
  return { data: dataAsText(parsed), placeOf: parsed.placeOf };
}

/** Checks each rule by itself, but not against the others. */
function buildState(data: Data, placeOf: Parsed['placeOf']): DesiredState {
  const { metadata, spec = {} } = checkSchema(data, placeOf);
  const built = (spec.apps ?? []).map((fields, index) =>
    attempt(() => buildRule(fields, index, (...path) => placeOf([...RULES_PATH, index, ...path]))),
  );
  const failures = built.filter((rule) => rule instanceof Failure);
  if (failures.length > 0) throw new Failure(failures.flatMap(({ diagnostics }) => diagnostics));

  return {
    name: metadata?.name ?? DEFAULT_STATE_NAME,
    source: spec.source ?? {},
    targets: spec.targets,
    defaults: spec.defaults ?? {},
    unmatched: spec.unmatched ?? 'warn',
    autoscaler: spec.autoscaler ?? 'patch',
    urlTemplate: spec.urlTemplate,
    ...indexRules(built.filter((rule): rule is Rule => !(rule instanceof Failure))),
  };
}

export function parseStateDocument(file: TextFile): Parsed {
  const [document, second] = filledDocuments(file);
  const fix = 'Restore it, or run "kpark stop NAME".';
  // Reading an empty file as "no rules" would start every app.
  if (!document) fail('bad-state', 'the state file is empty', fix, { file: file.path });
  if (second) fail('bad-state', 'the state file has a second document', 'Merge the two.', locator(second)(0));
  return parseDocument(document);
}

/** Whether a document of this type is a state file, of any version. */
export function isStateType({ apiVersion, kind }: { apiVersion?: string; kind?: string }): boolean {
  return kind === STATE_KIND && apiVersion?.split('/')[0] === STATE_GROUP;
}

// An app may be called "no" or "007", so every scalar is read as text and the schema makes the numbers.
function dataAsText({ root, document }: Parsed): Data {
  const data = toData(root, ({ value, start, end }) =>
    (typeof value === 'string' ? value : document.text.slice(start, end)).trim(),
  );
  const dropIfEmpty = (map: DataMap, path: readonly string[]): DataMap =>
    ['', '~', 'null'].some((empty) => valueAt(map, path) === empty) ? withValue(map, path, undefined) : map;
  return isMap(data) ? MAY_BE_EMPTY.reduce(dropIfEmpty, data) : data;
}

// A repeated key is most often a rule that lost its dash, and its first half would be lost.
function refuseDuplicateKeys({ root, document }: Parsed): void {
  walk(root, (node) => {
    if (node.kind !== 'map') return;
    const seen = new Set<string>();
    for (const { key, start } of node.entries) {
      if (seen.has(key) && key !== MERGE_KEY) {
        const fix = 'Remove one, or begin the next rule with a dash.';
        fail('bad-state', `"${key}" is given twice`, fix, locator(document)(start));
      }
      seen.add(key);
    }
  });
}

export interface Salvaged {
  /** Never render it: the apps of the faulty rules would start. */
  readonly state: DesiredState;
  /** The rules that have errors. Only the apps that each chooses are known, and none of its settings. */
  readonly faulty: readonly Rule[];
  /** What `parseState` fails with. */
  readonly errors: readonly Diagnostic[];
}

/** A stop may be urgent. So this is `parseState`, but goes on past a faulty rule that still tells which apps it is for. */
export function salvageState(file: TextFile): Salvaged {
  const whole = attempt(() => parseState(file));
  if (!(whole instanceof Failure)) return { state: whole, faulty: [], errors: [] };

  const { data, placeOf } = readStateData(file);
  if (!isMap(data) || listAt(data, RULES_PATH).length === 0) throw whole;
  const stateWith = (rules: readonly Data[]): DesiredState | Failure =>
    attempt(() => buildState(withValue(data, RULES_PATH, rules), placeOf));
  const written = listAt(data, RULES_PATH);
  const isBroken = written.map((rule) => stateWith([rule]) instanceof Failure);
  const state = stateWith(written.map((rule, index) => (isBroken[index] ? onlyChoosing(rule) : rule)));
  if (state instanceof Failure) throw whole;

  const repeats = duplicateRules(state.rules);
  const isRepeat = ({ place }: Rule): boolean =>
    repeats.some(({ line, column }) => line === place.line && column === place.column);
  const faulty = state.rules.filter((rule) => isBroken[rule.index] || isRepeat(rule));
  return { state, faulty, errors: whole.diagnostics };
}

function onlyChoosing(rule: Data): Data {
  if (!isMap(rule)) return rule;
  return Object.fromEntries(Object.entries(rule).filter(([field]) => CHOOSING_FIELDS.includes(field)));
}
