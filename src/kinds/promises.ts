// What kpark never does unless a rule says so. Each check looks at an app as it is rendered, whatever its kind,
// and whichever rule, default or host is the cause. One more promise needs no check: a Service whose template
// had less than all of the traffic is sealed by default.

import { type Diagnostic, error } from '../base/diagnostics/diagnostic.js';
import { type App, isCalledPrivate, losesEvents } from './app.js';
import type { AppDecision, Check } from './kind.js';

export const PROMISES: readonly Check<AppDecision>[] = [lostEvents, stillPublic, neverWoken, warmIgnored];

function lostEvents({ app }: AppDecision): Diagnostic[] {
  const { state = 'running', events } = app.wish ?? {};
  if (events || (state === 'running' && !isCalledPrivate(app))) return [];
  return app.callers
    .filter((caller) => losesEvents(caller, app))
    .map(({ kind, name, placeOfLink, canPause }) => {
      const cause = `events from ${kind} "${name}" would be lost, since ${whyUnreached(app)}`;
      const fix = canPause
        ? `Put "events: pause" in ${ruleOf(app)}, or "events: keep" to accept the loss`
        : `Put "events: keep" in ${ruleOf(app)} to accept the loss, or let them wake the app`;
      return error('events-lost', cause, `${fix}; "kpark stop" takes --events.`, placeOfLink());
    });
}

function whyUnreached({ name, state, wake }: App): string {
  if (state === 'absent') return `"${name}" is absent`;
  return wake === 'never' ? `nothing wakes "${name}"` : `they go by a public name that "${name}" loses`;
}

function stillPublic({ app }: AppDecision): Diagnostic[] {
  if (!isCalledPrivate(app) || app.settings?.domainMappings === 'keep') return [];
  const isClosed = app.wake === 'in-cluster';
  return app.callers
    .filter(({ role, fate }) => role !== 'sender' && fate === 'kept')
    .map(({ kind, name, place, canDrop }) => {
      const cause = `${kind} "${name}" would keep the ${isClosed ? 'stopped' : 'private'} app "${app.name}" public`;
      const closing = canDrop ? '"wake: never" or "domainMappings: drop"' : '"wake: never"';
      const fix = isClosed
        ? `Put ${closing} in ${ruleOf(app)}, or "domainMappings: keep" to accept that; "kpark stop" takes --wake and --domain-mappings.`
        : `Remove it, or put "domainMappings: keep" in ${ruleOf(app)} to accept that.`;
      return error('domain-mapping', cause, fix, place);
    });
}

function neverWoken(decision: AppDecision): Diagnostic[] {
  const { kind, app, manifest } = decision;
  const obstacle = app.wish?.state === 'stopped' && app.wish.wake === 'anyone' && kind.whyNoWake(decision);
  if (!obstacle) return [];
  const cause = `no request would wake "${app.name}", since it has ${obstacle.cause}`;
  const fix = `Put "wake: never" in ${ruleOf(app)}, which turns callers away. ${obstacle.fix ?? ''}`;
  return [error('stop-ignored', cause, fix.trimEnd(), manifest.placeOf(obstacle.path))];
}

function warmIgnored({ app }: AppDecision): Diagnostic[] {
  const { warm, wake, rules } = app.wish ?? {};
  const isHelmRelease = app.kind === 'HelmRelease';
  if (!warm || (wake === 'anyone' && !isHelmRelease)) return [];
  const [why, fix] = isHelmRelease
    ? ["a HelmRelease's patch can't read each Service's own minimum", `Put "warm: 0" in ${ruleOf(app)}.`]
    : [
        'it lacks "wake: anyone"',
        `Put "wake: anyone" in ${ruleOf(app)}, or remove "warm"; "kpark stop" takes --wake.`,
      ];
  const place = rules?.findLast((rule) => rule.warm)?.placeOf?.('warm') ?? app.place;
  return [error('bad-state', `"${app.name}" can't have "warm: ${warm}", since ${why}`, fix, place)];
}

/** An app that only a host's parameter stops has no rule in a file. */
function ruleOf({ wish }: App): string {
  const file = wish?.rules.find(({ place }) => place.file)?.place.file;
  return file ? `its rule in ${file}` : 'a rule for it in the state file';
}
