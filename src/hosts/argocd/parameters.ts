import { fail } from '../../base/diagnostics/diagnostic.js';
import { parseJson } from '../../base/json.js';
import { type Data, type DataList, isList, listAt, textAt, valueAt } from '../../base/values.js';
import { STATE_FILE } from '../../disk/read/state-file.js';
import type { ForcedStates } from '../../state/rules/forced-states.js';

const PATH_PARAMETER = 'state-file';
const STATE_BY_PARAMETER = { stop: 'stopped', start: 'running' } as const;
const NAMES = [PATH_PARAMETER, ...Object.keys(STATE_BY_PARAMETER)];

const LONGEST_PATH = 1024;
const APP = /^(?:[a-z\d-]{1,63}\/)?[a-z\d-]{1,63}$/;

export interface Parameters {
  readonly stateFile: string | undefined;
  readonly forcedStates: ForcedStates;
}

/** Reads `ARGOCD_APP_PARAMETERS`. Argo CD's `PARAM_*` variables won't do: they lose characters. */
export function parseParameters(json: string | undefined): Parameters {
  const byName = new Map<string, Data>();
  for (const parameter of listParameters(json)) {
    const name = textAt(parameter, ['name']) ?? '';
    if (!NAMES.includes(name))
      refuse(`the plugin has no parameter ${JSON.stringify(name)}`, `Use only ${NAMES.join(', ')}.`);
    if (byName.has(name)) refuse(`the parameter "${name}" is set twice`, 'Merge the two into one.');
    checkType(name, parameter);
    byName.set(name, parameter);
  }
  return { stateFile: readStateFileName(byName.get(PATH_PARAMETER)), forcedStates: readForcedStates(byName) };
}

/** Whether a parameter can only be meant for kpark, however wrong the others are. */
export function hasOurParameter(json: string | undefined): boolean {
  return listParameters(json).some((parameter) => {
    const name = textAt(parameter, ['name']) ?? '';
    return name === PATH_PARAMETER || (NAMES.includes(name) && isList(valueAt(parameter, ['array'])));
  });
}

function listParameters(json: string | undefined): DataList {
  const parameters = parseJson(json || 'null');
  if (parameters === null || isList(parameters)) return parameters ?? [];
  return refuse('ARGOCD_APP_PARAMETERS is not a JSON list', 'Unset it, or leave it to Argo CD.');
}

function readStateFileName(parameter: Data | undefined): string | undefined {
  const value = textAt(parameter, ['string']) ?? '';
  if (value.length > LONGEST_PATH) {
    const fix = "Give the file's path, not its content.";
    refuse(`the parameter "${PATH_PARAMETER}" is over ${LONGEST_PATH} characters long`, fix);
  }
  return value.trim() || undefined;
}

function readForcedStates(byName: ReadonlyMap<string, Data>): ForcedStates {
  const forcedStates = new Map<string, 'running' | 'stopped'>();
  for (const [name, state] of Object.entries(STATE_BY_PARAMETER)) {
    const apps = listAt(byName.get(name), ['array']).map((item) => String(item).trim());
    // The UI saves a row that was added and left empty.
    for (const app of apps.filter(Boolean)) {
      if (!APP.test(app)) {
        refuse(
          `the parameter "${name}" lists ${JSON.stringify(app)}, which is not an app's name`,
          'List one app in each item, as name or namespace/name. Globs and selectors go in the state file.',
        );
      }
      if ((forcedStates.get(app) ?? state) !== state) {
        refuse(`the parameters "stop" and "start" both list "${app}"`, 'Remove it from one of them.');
      }
      forcedStates.set(app, state);
    }
  }
  return forcedStates;
}

/** A value of another type is refused, since ignoring it would leave an app running in silence. */
function checkType(name: string, parameter: Data): void {
  const [type, example] = name === PATH_PARAMETER ? ['string', STATE_FILE] : ['array', '[checkout]'];
  const value = valueAt(parameter, [type]) ?? null;
  const fits = value === null || (type === 'string' ? typeof value === 'string' : isList(value));
  const hasOther = ['string', 'array', 'map'].some((other) => other !== type && valueAt(parameter, [other]));
  if (fits && !hasOther) return;
  refuse(`the parameter "${name}" has the wrong type`, `Write it as {name: ${name}, ${type}: ${example}}.`);
}

function refuse(message: string, hint: string): never {
  fail('bad-parameter', message, hint, { file: 'spec.source.plugin.parameters' });
}
