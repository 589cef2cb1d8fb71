// A stop may be urgent, so a fault in another app's rule must not hold it up.

import { attempt, type Diagnostic, Failure } from '../../base/diagnostics/diagnostic.js';
import { type Data, isMap, listAt, withValue } from '../../base/values.js';
import type { TextFile } from '../../yaml/document.js';
import { duplicateRules } from '../rules/ranking.js';
import type { DesiredState, Rule } from '../types.js';
import { CHOOSING_FIELDS } from './edit-rules.js';
import { buildState, parseState, RULES_PATH, readStateData } from './parse.js';

export interface Salvaged {
  /** Never render it: the apps of the faulty rules would start. */
  readonly state: DesiredState;
  /** The rules that have errors. Only the apps that each chooses are known, and none of its settings. */
  readonly faulty: readonly Rule[];
  /** What `parseState` fails with. */
  readonly errors: readonly Diagnostic[];
}

/** Fails as `parseState` does, unless each fault lies in a rule that still tells which apps it is for. */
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
