// A stopped app that comes under another state file runs only if its own rule there says so. `render` and `plan` share this check.
import { type Diagnostic, error } from '../base/diagnostics/diagnostic.js';
import { qualifiedName } from '../base/kube/object.js';
import type { App } from '../kinds/app.js';
import { holdOf, lasting, staysDown } from '../state/rules/holds.js';
import { isExact } from '../state/rules/ranking.js';
import { resolve } from '../state/rules/wish.js';
import type { DesiredState } from '../state/types.js';

/** Why an app doesn't run. One that is asleep only waits for its schedule. */
export type Stop = 'held' | 'asleep' | 'stopped';

export function stopOf(app: App, state: DesiredState): Stop | undefined {
  if (app.wish && holdOf(state, app)) return 'held';
  if (app.state === 'running') return undefined;
  return goesBySchedule(app) ? 'asleep' : 'stopped';
}

/** Whether nothing but its schedule can have stopped the app. */
export function goesBySchedule({ wish }: App): boolean {
  return wish?.schedule !== undefined && (wish.override?.state ?? 'running') === 'running';
}

/** `app` is as `state`, the file that it has come under, decides it. */
export function losesStop(stop: Stop, app: App, state: DesiredState): boolean {
  const rules = app.wish?.rules ?? [];
  if (rules.findLast((rule) => isExact(rule) && rule.state)?.state === 'running') return false;
  if (stop === 'asleep') return app.state === 'running' && !goesBySchedule(app);
  const wish = resolve(state, stop === 'held' ? rules.map(lasting) : rules, app.kind);
  // A pattern's stop is no hold: the form could start the app.
  if (stop === 'held' && !(wish.decidedBy && isExact(wish.decidedBy))) return true;
  return !staysDown({ ...wish, state: wish.state ?? app.unruled });
}

/** Of namesakes that move together, such as staging's and production's, nothing tells which is which. So their stops are counted. */
export function moveAsTheyWere(left: readonly (Stop | undefined)[], arrived: typeof left): boolean {
  return left.length > 1 && left.toSorted().join() === arrived.toSorted().join();
}

/** `to` is undefined if the app has no state file any more. */
export function lostStop(app: App, stop: Stop, from: string, to: string | undefined): Diagnostic {
  const was = stop === 'asleep' ? 'stopped by a schedule' : stop;
  const fate = app.state === 'running' ? 'run' : 'lose that stop';
  const cause = `"${qualifiedName(app)}" was ${was} under ${from}, and would ${fate} ${to ? `under ${to}` : 'with no state file'}`;
  const namespace = app.namespace ? `namespace: ${app.namespace}, ` : '';
  const fix = `Its rule now belongs in ${to ?? 'a kpark.yaml beside it'}. If it is meant to run, put "{name: ${app.name}, ${namespace}${app.kind === 'Service' ? '' : `kind: ${app.kind}, `}state: running}" there.`;
  return error('lost-stop', cause, fix, to ? { file: to } : app.place);
}
