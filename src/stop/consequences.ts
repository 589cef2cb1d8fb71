// What a stop means for those who call the app.

import { formatPlace } from '../base/diagnostics/format.js';
import { count } from '../base/diagnostics/wording.js';
import { installsChart } from '../kinds/all.js';
import { type App, type Caller, losesEvents } from '../kinds/app.js';

/** A sentence or two for each thing that the user should know of a stopped app. */
export function consequencesOfStop(app: App): string[] {
  if (app.warm) return [`It keeps ${count(app.warm, 'warm pod')}, and serves whoever could call it before.`];
  if (app.wake === 'anyone')
    return ['It only gives up its warm pods: whoever could call it before wakes it.'];
  const callers = app.callers.map(
    (caller) => `${caller.kind} "${caller.name}" (${formatPlace(caller.place)}) ${fateOf(caller, app)}.`,
  );
  const scope = installsChart(app) ? ['Only the Knative Services of its chart stop, if it has any.'] : [];
  return [...scope, ...whoWakes(app), ...app.caveats.map(({ text }) => `${text}.`), ...callers];
}

function whoWakes({ settings, wake, wish }: App): string[] {
  if (wake !== 'never')
    return ['A request from inside the cluster still wakes it. With --wake never, none does.'];
  if (settings?.wake !== 'never') return ['Nothing wakes it.'];
  if (wish?.wake === 'never') return ['Nothing wakes it: a request gets 504, or 404 at its public URL.'];
  return [
    'It is sealed, since its template has less than all of the traffic: nothing wakes it, and a request gets 504 rather than run that template.',
    'To let requests wake it, add --wake in-cluster.',
  ];
}

function fateOf(caller: Caller, app: App): string {
  const [{ kind, role, fate }, { wake }] = [caller, app];
  if (fate === 'dropped') return 'is left out of the output';
  if (fate === 'paused') return 'pauses, and resumes with the app';
  if (role === 'sender')
    return `goes on sending, and its events ${losesEvents(caller, app) ? 'are lost once their retries end' : 'wake the app'}`;
  if (wake !== 'never') return 'still leads to it, so a request from outside wakes the app';
  // The seal is on the stop's Revision, and a Route can name another.
  return `still leads to it, and its requests get 504${kind === 'Route' ? ' unless it names an older Revision' : ''}`;
}
