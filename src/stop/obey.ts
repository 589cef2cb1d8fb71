import { type Diagnostic, Failure, fail, failsRenderLater, isError } from '../base/diagnostics/diagnostic.js';
import { SETTING } from '../base/knative/names.js';
import type { App } from '../kinds/app.js';
import { holdsAutoscalerSettings } from '../render/autoscaler.js';
import { type Decided, decide, decideAll } from '../render/decide.js';
import { emit } from '../render/emit.js';
import type { Inventory } from '../render/scan.js';
import { forTarget } from '../render/unmatched.js';
import { begun, endOf } from '../state/calendar/due.js';
import { stateAt } from '../state/calendar/forecast.js';
import type { Instant } from '../state/calendar/time.js';
import { newStateFile } from '../state/file/edit-rules.js';
import { type Salvaged, salvageState } from '../state/file/salvage.js';
import { holdOf, lasting, staysDown } from '../state/rules/holds.js';
import { takesField, wakeFor } from '../state/rules/kinds.js';
import { isExact, withRules } from '../state/rules/ranking.js';
import { appKey } from '../state/rules/rule.js';
import { isFirm, matchingRules, resolve } from '../state/rules/wish.js';
import { type AppIdentity, type DesiredState, type Rule, STOP_SETTINGS } from '../state/types.js';
import type { TextFile } from '../yaml/document.js';
import { appsFoundIn, choose, type FoundApp, type GivenNamespaces } from './choose.js';
import { type Choice, isPlain, liftsHolds, type Order } from './order.js';
import { refuseHeld, refuseIgnoredSettings, refuseOpenedStop, refuseOtherState } from './refusals.js';
import { reportOn } from './report.js';
import { writeOrder } from './write.js';

/** What one target holds. Each is decided apart, as it is rendered. */
export interface Manifests extends GivenNamespaces {
  readonly inventory: Inventory;
  readonly sharesStateFile?: boolean;
}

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
 * file without text is a new one.
 */
export function obey(
  targets: readonly Manifests[],
  stateFile: TextFile,
  choice: Choice,
  order: Order,
): Obeyed {
  const inventories = targets.map(({ inventory }) => inventory);
  const errors = inventories.flatMap(({ diagnostics }) => diagnostics).filter(isError);
  if (errors.length > 0) throw new Failure(errors);

  const isNew = stateFile.text.trim() === '';
  const leavesFlagToUser = isNew && lacksAutoscalerFlag(inventories, order);
  const file = isNew
    ? { ...stateFile, text: newStateFile(leavesFlagToUser ? 'external' : undefined) }
    : stateFile;

  const before = salvageState(file);
  const candidates = targets.flatMap((target) => appsFoundIn(target.inventory, before.state, target));
  const chosen = choose(choice, candidates, inventories);
  const all = [...chosen.patterns.flatMap(({ apps }) => apps), ...chosen.named];
  refuseFaultyRules(before, all);
  refuseUselessSettings(order, all);

  const named = chosen.named.filter((app) => passesHold(app, before.state, order));
  const edited = writeOrder({ file, state: before.state }, { ...chosen, named }, candidates, order).file;
  const after = salvageState(edited);
  refuseFaultyRules(after, all);

  const keys = [...new Set(all.map(appKey))];
  const now = decideFor(keys, targets, after.state);
  const then = order.from === undefined ? now : decideFor(keys, targets, stateAt(after.state, order.from));
  for (const at of endsOfSettings(after.state, all, order))
    decideFor(keys, targets, stateAt(after.state, at));
  const namedKeys = new Set(named.map(appKey));
  const isNamed = (app: AppIdentity): boolean => namedKeys.has(appKey(app));
  for (const app of then.apps.filter(isNamed)) refuseOtherState(app, order);
  // A pattern's settings are of use as long as one of its apps takes them.
  const areAllOpen = then.apps.every(({ wake }) => wake === undefined || wake === 'anyone');
  for (const app of then.apps.filter((each) => areAllOpen || isNamed(each)))
    refuseIgnoredSettings(app, order);
  if (isPlain(order))
    keepFirmStopsClosed(targets, before.state, after.state, (app) =>
      isNamed(app) ? order.reason : undefined,
    );

  const report = {
    names: choice.names,
    order,
    chosen,
    before: before.state,
    after: after.state,
    now: now.apps,
    next: then.apps,
  };
  // Argo CD's plugin takes over a folder that gets a state file, so a start of many apps leaves no empty ones.
  const isNeedless = isNew && chosen.named.length === 0 && after.state.rules.length === 0;
  return {
    stateFile: isNeedless ? stateFile : edited,
    apps: now.apps,
    mayLift: liftsHolds(order) ? chosen.named : [],
    warnings: [...after.errors, ...now.diagnostics].map(failsRenderLater),
    lines: [...reportOn(report), ...(leavesFlagToUser && !isNeedless ? [AUTOSCALER_LINE] : [])],
  };
}

/** Decides the apps that have these keys. A stop may be urgent, so a fault of another app is reported, and fails nothing. */
function decideFor(
  keys: readonly string[],
  targets: readonly Manifests[],
  stated: DesiredState,
): Pick<Decided, 'apps' | 'diagnostics'> {
  const ranks = new Map(keys.map((key, index) => [key, index]));
  const isChosen = (app: AppIdentity): boolean => ranks.has(appKey(app));
  const decisions = targets.map(({ inventory, namespace, sharesStateFile }) => {
    const state = forTarget(stated, sharesStateFile);
    const whole = decideAll(inventory, state, { namespace });
    const sound = whole.diagnostics.some(isError)
      ? decide(inventory, narrowed(state, isChosen), { namespace })
      : whole;
    // Some faults show only when the text is edited.
    emit(sound);
    return { apps: sound.apps.filter(isChosen), diagnostics: whole.diagnostics };
  });
  const rank = (app: App): number => ranks.get(appKey(app)) ?? 0;
  return {
    apps: decisions.flatMap(({ apps }) => apps).sort((a, b) => rank(a) - rank(b)),
    diagnostics: decisions.flatMap(({ diagnostics }) => diagnostics),
  };
}

/** The times within a stop at which an override takes its settings away. The stop has to render without them. */
function endsOfSettings(state: DesiredState, apps: readonly FoundApp[], order: Order): Set<Instant> {
  const { now, from = now, until = Number.POSITIVE_INFINITY } = order;
  const overrides = apps.flatMap((app) => matchingRules(state, app)).flatMap((rule) => rule.overrides);
  const ends = overrides.filter((each) => STOP_SETTINGS.some((field) => each[field])).map(endOf);
  return new Set(order.state === 'stopped' ? ends.filter((at) => from < at && at < until) : []);
}

/** Whether the order goes into this named app's rule. A timed start of a held app is refused, unless it is forced. */
function passesHold(app: FoundApp, state: DesiredState, order: Order): boolean {
  const hold = holdOf(state, matchingRules(state, app), app.kind);
  if (!hold || isPlain(order) || liftsHolds(order)) return true;
  return order.state === 'running' && refuseHeld(app, hold);
}

/** Looks at each stop that has a reason, as it is now and as it will last. Only whoever repeats that reason may open it. */
function keepFirmStopsClosed(
  targets: readonly Manifests[],
  before: DesiredState,
  after: DesiredState,
  reasonGiven: (app: App) => string | undefined,
): void {
  if (!before.exact.some(({ reason, overrides }) => reason ?? overrides[0])) return;
  const inTheEnd = (rule: Rule): Rule => ({ ...rule, overrides: lasting(rule).overrides.map(begun) });
  for (const view of [(rule: Rule): Rule => rule, inTheEnd]) {
    for (const { inventory, namespace } of targets) {
      const appsUnder = (state: DesiredState): readonly App[] =>
        decideAll(inventory, withRules(state, state.rules.map(view)), { namespace }).apps;
      const later = new Map(appsUnder(after).map((app) => [appKey(app), app]));
      for (const app of appsUnder(before)) {
        const own = resolve(before, app.wish?.rules.filter(isExact) ?? [], app.kind);
        if (isFirm(own) && staysDown(own) && !reasonGiven(app)?.includes(own.reason ?? ''))
          refuseOpenedStop(app, later.get(appKey(app)) ?? app);
      }
    }
  }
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

function refuseFaultyRules({ state, faulty, errors }: Salvaged, apps: readonly FoundApp[]): void {
  const onlyFaulty = withRules(state, faulty);
  if (apps.some((app) => matchingRules(onlyFaulty, app).length > 0)) throw new Failure(errors);
}

function refuseUselessSettings(order: Order, apps: readonly FoundApp[]): void {
  const kinds = apps.map(({ kind }) => kind);
  if (wakeFor(kinds, order.wake) !== order.wake) {
    fail(
      'bad-usage',
      `--wake ${order.wake} means nothing for the kind ${kinds[0]}`,
      'Pass "anyone" or "never".',
    );
  }
  const useless = STOP_SETTINGS.find(
    (field) => order[field] && !apps.some(({ kind }) => takesField(kind, field)),
  );
  if (useless === undefined) return;
  const flag = useless.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`);
  fail('bad-usage', `--${flag} means nothing for the kind ${apps[0]?.kind}`, 'Leave it out.');
}
