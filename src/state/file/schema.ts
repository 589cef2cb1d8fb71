import type { ErrorObject } from 'ajv';
import { type Diagnostic, error, Failure, type Place } from '../../base/diagnostics/diagnostic.js';
import { nearest } from '../../base/diagnostics/nearest.js';
import type { Data, Path } from '../../base/values.js';
import type { DesiredState, RuleFields } from '../types.js';
import { validate } from './schema-validator.js';

export interface StateFields {
  readonly metadata?: { readonly name?: string };
  readonly spec?: Partial<
    Pick<DesiredState, 'source' | 'targets' | 'defaults' | 'unmatched' | 'autoscaler' | 'urlTemplate'>
  > & {
    readonly apps?: readonly RuleFields[];
  };
}

const TYPE_NAMES: Record<string, string> = {
  object: 'a map',
  array: 'a list',
  string: 'text',
  integer: 'a whole number',
  boolean: 'true or false',
};
const MOST_ERRORS = 50;

export function checkSchema(data: Data, placeOf: (path: Path) => Place): StateFields {
  if (validate(data)) return data as StateFields;
  // Where a field can be written in two ways, only the fault of the likelier one explains the mistake.
  const faults = (validate.errors ?? []).filter(
    ({ schemaPath }) => !/\/(anyOf(\/1.*)?|if)$/.test(schemaPath),
  );
  const errors = faults.slice(0, MOST_ERRORS).map((fault) => describe(fault, placeOf));
  throw new Failure(
    errors.sort((a, b) => (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0)),
  );
}

function describe(fault: ErrorObject, placeOf: (path: Path) => Place): Diagnostic {
  const path = fault.instancePath.split('/').slice(1);
  const field = path.join('.').replace(/\.(\d+)/g, '[$1]') || 'the state file';
  const [cause, fix] = explain(fault, field);
  const unknownField: string[] =
    fault.keyword === 'additionalProperties' ? [fault.params.additionalProperty] : [];
  return error('bad-state', cause, fix, placeOf([...path, ...unknownField]));
}

function explain(
  { keyword, params, parentSchema, data, message }: ErrorObject,
  field: string,
): [string, string] {
  switch (keyword) {
    case 'additionalProperties':
      return [
        `${field} has an unknown field, "${params.additionalProperty}"`,
        suggest(params.additionalProperty, Object.keys(parentSchema?.properties ?? {})),
      ];
    case 'enum':
      return [
        `${field} can't be ${typeof data === 'string' ? `"${data}"` : 'a map or a list'}`,
        suggest(String(data), params.allowedValues),
      ];
    case 'required':
      return [`${field} has no ${params.missingProperty}`, 'Add it; docs/state-file.md has an example.'];
    case 'type':
      return [`${field} must be ${TYPE_NAMES[params.type]}`, 'Correct its value, indentation or brackets.'];
    case 'minItems':
    case 'minLength':
      return [`${field} is empty`, 'Give it a value, or remove it.'];
    case 'pattern':
      return [`${field} must fit in a label`, 'Use at most 63 letters, digits, "-", "_" and ".".'];
    default:
      return field.endsWith('scale.max') && data === 0
        ? [`${field} is 0, which to Knative means no limit`, 'To stop the app, use "state: stopped".']
        : [`${field} ${message}`, 'Correct its value.'];
  }
}

function suggest(word: string, choices: readonly string[]): string {
  const guess = nearest(word, choices);
  return guess ? `Did you mean "${guess}"?` : `Use one of: ${choices.join(', ')}.`;
}
