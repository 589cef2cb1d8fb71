import { type Diagnostic, Failure, failsRenderLater, isError } from '../base/diagnostics/diagnostic.js';
import { SETTING } from '../base/knative/names.js';
import { groupBy } from '../base/values.js';
import type { App } from '../kinds/app.js';
import { holdsAutoscalerSettings } from '../render/autoscaler.js';
import { type Decided, decide, decideAll } from '../render/decide.js';
import { emit } from '../render/emit.js';
import type { Inventory } from '../render/scan.js';
import { forTarget } from '../render/unmatched.js';
import { endOf } from '../state/calendar/due.js';
import { stateAt } from '../state/calendar/forecast.js';
import { type Instant, NEVER } from '../state/calendar/time.js';
import { newStateFile } from '../state/file/edit-rules.js';
import { withRules } from '../state/rules/ranking.js';
import { appKey } from '../state/rules/rule.js';
import { matchingRules } from '../state/rules/wish.js';
import { type AppIdentity, type DesiredState, type Rule, STOP_SETTINGS } from '../state/types.js';
import type { TextFile } from '../yaml/document.js';
import { appsFoundIn, choose, type FoundApp, type Manifests } from './choose.js';
import { type Choice, isPlain, liftsHolds, type Order } from './order.js';
import { keepFirmStopsClosed, passesHold, refuseUnmet, refuseUselessSettings } from './refusals.js';
import { reportOn } from './report.js';
import { type Draft, draftOf, writeOrder } from './write.js';

export interface Obeyed {
  readonly stateFile: TextFile;
  /** The apps that were chosen, as they now render. */
  readonly apps: readonly App[];
  /** The apps whose holds the order may lift in an output. */
  readonly mayLift: readonly AppIdentity[];
  readonly warnings: readonly Diagnostic[];
  /** What becomes of each app, and what the user still has to do. They hold users' text, unescaped. */
  readonly lines: readonly string[];
}

export const AUTOSCALER_LINE = `Knative needs ${SETTING.allowZeroInitialScale}: run "kpark setup autoscaler --apply" once for each cluster.`;

/**
 * Edits the state file for `stop` or `start`, and fails unless the named apps then render as asked. A state
 * file without text is a new one. `elsewhere` are the apps of its other targets, whose rules the order must spare.
 */
export function obey(
  targets: readonly Manifests[],
  stateFile: TextFile,
  choice: Choice,
  order: Order,
  elsewhere: readonly FoundApp[] = [],
): Obeyed {
  const inventories = targets.map(({ inventory }) => inventory);
  const errors = inventories.flatMap(({ diagnostics }) => diagnostics).filter(isError);
  if (errors.length > 0) throw new Failure(errors);

  const isNew = stateFile.text.trim() === '';
  const leavesFlagToUser = isNew && lacksAutoscalerFlag(inventories, order);
  const text = isNew ? newStateFile(leavesFlagToUser ? 'external' : undefined) : stateFile.text;

  const before = draftOf({ ...stateFile, text });
  const candidates = targets.flatMap((target) => appsFoundIn(target, before.state));
  const chosen = choose(choice, candidates);
  const all = [...chosen.patterns.flatMap(({ apps }) => apps), ...chosen.named];
  refuseFaultyRules(before, all);
  refuseUselessSettings(order, all);

  const named = chosen.named.filter((app) => passesHold(app, before.state, order));
  const after = writeOrder(before, { ...chosen, named, candidates: [...candidates, ...elsewhere] }, order);
  refuseFaultyRules(after, all);

  const now = decideFor(all, targets, after.state);
  const then = order.from === undefined ? now : decideFor(all, targets, stateAt(after.state, order.from));
  for (const at of endsOfSettings(after.state, all, order)) decideFor(all, targets, stateAt(after.state, at));
  const isNamed = isOneOf(named);
  refuseUnmet(order, then.apps, isNamed);
  const edit = { order, before: before.state, after: after.state };
  if (isPlain(order)) keepFirmStopsClosed(targets, edit, isNamed);

  const lines = reportOn({ ...edit, chosen, isNamed: isOneOf(chosen.named), now: now.apps, next: then.apps });
  // Argo CD's plugin takes over a folder that gets a state file, so a start of many apps leaves no empty ones.
  const isNeedless = isNew && chosen.named.length === 0 && after.state.rules.length === 0;
  return {
    stateFile: isNeedless ? stateFile : after.file,
    apps: now.apps,
    mayLift: liftsHolds(order) ? chosen.named : [],
    warnings: [...after.errors, ...now.diagnostics].map(failsRenderLater),
    lines: leavesFlagToUser && !isNeedless ? [...lines, AUTOSCALER_LINE] : lines,
  };
}

function isOneOf(apps: readonly AppIdentity[]): Rule['matches'] {
  const keys = new Set(apps.map(appKey));
  return (app) => keys.has(appKey(app));
}

/** Decides the chosen apps, in their order. A stop may be urgent, so a fault of another app is reported, and fails nothing. */
function decideFor(
  chosen: readonly FoundApp[],
  targets: readonly Manifests[],
  stated: DesiredState,
): Pick<Decided, 'apps' | 'diagnostics'> {
  const decisions = targets.map(({ inventory, namespace, sharesStateFile }) => {
    const state = forTarget(stated, sharesStateFile);
    const whole = decideAll(inventory, state, { namespace });
    const sound = whole.diagnostics.some(isError)
      ? decide(inventory, narrowed(state, isOneOf(chosen)), { namespace })
      : whole;
    // Some faults show only when the text is edited.
    emit(sound);
    return { apps: sound.apps, diagnostics: whole.diagnostics };
  });
  const decided = decisions.flatMap(({ apps }) => apps);
  const byKey = groupBy(decided, appKey);
  return {
    apps: [...new Set(chosen.map(appKey))].flatMap((key) => byKey.get(key) ?? []),
    diagnostics: decisions.flatMap(({ diagnostics }) => diagnostics),
  };
}

/** The times within a stop at which an override takes its settings away. The stop has to render without them. */
function endsOfSettings(state: DesiredState, apps: readonly FoundApp[], order: Order): Set<Instant> {
  const { now, from = now, until = NEVER } = order;
  const overrides = apps.flatMap((app) => matchingRules(state, app)).flatMap((rule) => rule.overrides);
  const ends = overrides.filter((each) => STOP_SETTINGS.some((field) => each[field])).map(endOf);
  return new Set(order.state === 'stopped' ? ends.filter((at) => from < at && at < until) : []);
}

function narrowed(state: DesiredState, isChosen: Rule['matches']): DesiredState {
  const narrow = (rule: Rule): Rule => ({ ...rule, matches: (app) => isChosen(app) && rule.matches(app) });
  return withRules({ ...state, unmatched: 'ignore' }, state.rules.map(narrow));
}

function lacksAutoscalerFlag(inventories: readonly Inventory[], { wake }: Order): boolean {
  const needsFlag = inventories.some(({ apps }) =>
    apps.some(({ kind }) => kind.needsZeroInitialScale?.({ state: 'stopped', wake })),
  );
  return needsFlag && !inventories.some(holdsAutoscalerSettings);
}

function refuseFaultyRules({ state, faulty, errors }: Draft, apps: readonly FoundApp[]): void {
  const onlyFaulty = withRules(state, faulty);
  if (apps.some((app) => matchingRules(onlyFaulty, app).length > 0)) throw new Failure(errors);
}
