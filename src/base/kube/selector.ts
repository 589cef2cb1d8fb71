import { fail, type Place } from '../diagnostics/diagnostic.js';
import { type Data, type DataMap, holds, listAt, mapAt, textAt, valueAt } from '../values.js';

interface Requirement {
  readonly key: string;
  readonly accepts: (value: string | undefined) => boolean;
}

/** A Kubernetes label selector, as `kubectl -l` takes it. */
type Selector = readonly Requirement[];

const LONGEST_SELECTOR = 4096;
const COMMA_OUTSIDE_PARENTHESES = /,(?![^(]*\))/;
const TOKEN = /==|!=|[=!(),<>]|[^\s=!(),<>]+/g;
const NAME = '[A-Za-z0-9](?:[\\w.-]{0,61}[A-Za-z0-9])?';
const KEY = new RegExp(`^(?:[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?/)?${NAME}$`);
const VALUE = new RegExp(`^(?:${NAME})?$`);

export function parseSelector(text: string, place?: Place): Selector {
  const fix = 'Write it as for kubectl -l, such as "env=preview,tier!=db" or "env in (dev, test)".';
  const refuse = (cause: string): never => fail('bad-selector', `the selector ${cause}`, fix, place);
  if (text.length > LONGEST_SELECTOR) refuse(`is longer than ${LONGEST_SELECTOR} characters`);
  return text.split(COMMA_OUTSIDE_PARENTHESES).map((clause) => {
    const tokens = clause.match(TOKEN);
    if (!tokens) return refuse('has an empty part');
    return parseRequirement(tokens) ?? refuse(`has an invalid part, "${tokens.join(' ')}"`);
  });
}

export function selects(selector: Selector, labels: DataMap): boolean {
  return selector.every(({ key, accepts }) => {
    const value = valueAt(labels, [key]);
    return accepts(value === undefined ? undefined : String(value ?? ''));
  });
}

/** For a selector as an object holds it, with `matchLabels` and `matchExpressions`. */
export function matchesLabelSelector(selector: DataMap, labels: DataMap): boolean {
  const meets = (expression: Data): boolean => {
    const key = textAt(expression, ['key']) ?? '';
    const exists = valueAt(labels, [key]) !== undefined;
    const isIn = listAt(expression, ['values']).some((value) => holds(labels, [key], value));
    const results: DataMap = { In: isIn, NotIn: !isIn, Exists: exists, DoesNotExist: !exists };
    return results[textAt(expression, ['operator']) ?? ''] === true;
  };
  return (
    Object.entries(mapAt(selector, ['matchLabels'])).every(([key, value]) => holds(labels, [key], value)) &&
    listAt(selector, ['matchExpressions']).every(meets)
  );
}

function parseRequirement(tokens: readonly string[]): Requirement | undefined {
  const negated = tokens[0] === '!';
  const [key = '', operator, ...operands] = tokens.slice(negated ? 1 : 0);
  if (!KEY.test(key)) return undefined;
  if (operator === undefined) return { key, accepts: (value) => (value === undefined) === negated };
  const accepts = negated ? undefined : parseComparison(operator, operands.join(' '));
  return accepts && { key, accepts };
}

function parseComparison(operator: string, operand: string): Requirement['accepts'] | undefined {
  if (operator === '>' || operator === '<') {
    if (!/^\d+$/.test(operand)) return undefined;
    const side = operator === '>' ? 1 : -1;
    return (value = '') => /^\d+$/.test(value) && Math.sign(Number(value) - Number(operand)) === side;
  }
  const values = valuesAfter(operator, operand)?.map((value) => value.trim());
  if (!values?.every((value) => VALUE.test(value))) return undefined;
  const isWanted = operator !== '!=' && operator !== 'notin';
  return (value) => (value !== undefined && values.includes(value)) === isWanted;
}

function valuesAfter(operator: string, operand: string): string[] | undefined {
  if (operator === 'in' || operator === 'notin') return /^\((.*)\)$/.exec(operand)?.[1]?.split(',');
  return ['=', '==', '!='].includes(operator) ? [operand] : undefined;
}
