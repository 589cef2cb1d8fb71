import { Command } from 'commander';
import { stringify } from 'yaml';
import { attempt, Failure } from '../../src/base/diagnostics/diagnostic.js';
import { addOrderFlags, readChoice, readOrder } from '../../src/cli/commands/stop-start.js';
import { decide } from '../../src/render/decide.js';
import { scan } from '../../src/render/scan.js';
import { validate } from '../../src/render/validate/validate.js';
import { tick } from '../../src/state/calendar/tick.js';
import { parseState } from '../../src/state/file/parse.js';
import { describeRule } from '../../src/state/rules/rule.js';
import { obey } from '../../src/stop/obey.js';
import { documentsOf } from './manifests.js';

export const NOON = '2027-01-04T12:00:00Z';

export const model = (name, metadata = {}) =>
  stringify({
    apiVersion: 'serving.kserve.io/v1beta1',
    kind: 'InferenceService',
    metadata: { name, ...metadata },
    spec: { predictor: { model: { modelFormat: { name: 'sklearn' } } } },
  });

/** Manifests and a state file in memory, with `stop`, `start` and `tick` as the command line reads them. */
export function repository(manifests, text = '') {
  const inventory = scan([{ path: 'apps.yaml', text: manifests }]);
  let file = { path: 'kpark.yaml', text };
  return {
    /** `words` are split at spaces. */
    run(words, now = NOON) {
      const [verb, ...args] = words.split(' ');
      const state = verb === 'stop' ? 'stopped' : 'running';
      const command = addOrderFlags(new Command().option('-n, --namespace <name>'), state)
        .exitOverride()
        .configureOutput({ writeErr: () => {} })
        .parse([...args, '--now', now], { from: 'user' });
      const flags = command.opts();
      const choice = readChoice(command.args, flags);
      const order = readOrder(state, flags);
      const granted = obey([{ inventory, namespace: flags.namespace }], file, choice, order);
      file = granted.stateFile;
      return { ...granted, order, printed: granted.lines.join('\n') };
    },
    tick(now) {
      const ticked = tick(file, Date.parse(now));
      file = ticked.file;
      return ticked.changes;
    },
    text: () => file.text,
    state: () => parseState(file),
    rules: () => documentsOf(file.text)[0].spec.apps,
    apps: (state = parseState(file)) => decide(inventory, state).apps,
    stopped() {
      return this.apps()
        .filter(({ state }) => state === 'stopped')
        .map(describeRule);
    },
    findings: () => validate(inventory, parseState(file)).map(({ code }) => code),
  };
}

/** The code of the first error with which `work` fails. */
export function refusal(work) {
  const result = attempt(work);
  return result instanceof Failure ? result.diagnostics[0].code : 'not refused';
}
