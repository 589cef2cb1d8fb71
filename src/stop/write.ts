// Finds the rule that an order goes into, and writes it there. What other rules say stays as it is.
import { fail } from '../base/diagnostics/diagnostic.js';
import { courseOf } from '../state/calendar/course.js';
import { ruleAt } from '../state/calendar/due.js';
import { overrideField, saysSomething, withFields } from '../state/file/edit-rules.js';
import { holdOf } from '../state/rules/holds.js';
import { DEFAULT_KIND, kindField, kindsOf } from '../state/rules/kinds.js';
import { isExact } from '../state/rules/ranking.js';
import { inForce, isFirm, matchingRules, STARTED_BY_HAND } from '../state/rules/wish.js';
import { type AppKindName, type DesiredState, type Rule, STOP_SETTINGS, type Wish } from '../state/types.js';
import type { Chosen, FoundApp, Pattern } from './choose.js';
import {
  type Changes,
  type Draft,
  moveLast,
  save,
  settingsFor,
  splitByKind,
  UNWRITTEN,
  unwritten,
} from './draft.js';
import { isPlain, type Order } from './order.js';
import { editFor } from './policy.js';

/** `candidates` are all the apps of the input. */
export function writeOrder(
  start: Draft,
  { patterns, named }: Pick<Chosen, 'patterns' | 'named'>,
  candidates: readonly FoundApp[],
  order: Order,
): Draft {
  // Patterns come first, so that each name's rule is worked out with them in view.
  let draft = start;
  for (const pattern of patterns) {
    const written = writePattern(draft, pattern, order);
    const yielding = isPlain(order) ? pattern.apps.filter((app) => givesWay(written.state, app, order)) : [];
    draft = writeNamed(written, yielding, candidates, { state: order.state, now: order.now });
  }
  return writeNamed(draft, named, candidates, order);
}

/** Whether an order for many apps also edits this app's own rule. It does if that rule would beat it, and gives no reason. */
function givesWay(state: DesiredState, app: FoundApp, order: Order): boolean {
  const own = matchingRules(state, app).filter(isExact);
  const opposite = order.state === 'stopped' ? 'running' : 'stopped';
  const isInTheWay = (rule: Rule): boolean =>
    rule.reason === STARTED_BY_HAND ||
    (rule.state === opposite && !rule.schedule) ||
    // One without an end would keep the app off its schedule, even if it agrees.
    inForce(rule).some((each) => each.state === opposite || !each.until);
  return own.some(isInTheWay) && !courseOf(state, own, app, order.now).some(({ wish }) => isFirm(wish));
}

/** Each app gets a rule of its own. */
function writeNamed(
  draft: Draft,
  apps: readonly FoundApp[],
  candidates: readonly FoundApp[],
  order: Order,
): Draft {
  if (apps.length === 0) return draft;
  const namesakesOf = (app: FoundApp): FoundApp[] => candidates.filter(({ name }) => name === app.name);
  const { file, state } = separateKinds(draft, apps, namesakesOf);

  const edits = apps.map((app) => {
    const own = ownRuleOf(app, namesakesOf(app), state);
    const hold = holdOf(state, matchingRules(state, app), app.kind);
    // A stop only ends a forced start of an absent app.
    const changes =
      hold?.state === 'absent' && order.state === 'stopped'
        ? { override: overrideField(own.overrides.filter((each) => each.state === 'absent')) }
        : changesFor(state, own, [app], { ...order, reason: reasonUnder(hold, order) });
    if (own.index === UNWRITTEN && saysSomething(withFields({}, changes))) refuseSecondRule(state, own, app);
    return { own, changes };
  });
  return save(file, edits);
}

/** A further stop adds to a hold's reason, and never replaces it. */
function reasonUnder(hold: Wish | undefined, { state, reason }: Order): string | undefined {
  if (state === 'running' || !hold?.reason) return reason;
  // The order removes the override that has the reason.
  if (!reason) return hold.override && hold.reason;
  if (reason.includes(hold.reason)) return reason;
  return hold.reason.includes(reason) ? hold.reason : `${hold.reason}; ${reason}`;
}

/** Splits each app's own rule, if that is also for a namesake of another kind. */
function separateKinds(
  draft: Draft,
  apps: readonly FoundApp[],
  namesakesOf: (app: FoundApp) => readonly FoundApp[],
): Draft {
  const shared = apps.flatMap((app) => {
    const namesakes = namesakesOf(app);
    const own = ownRuleOf(app, namesakes, draft.state);
    return namesakes.filter((other) => other.kind !== app.kind && own.matches(other)).map(() => own);
  });
  return splitByKind(draft, shared, (kinds) => kinds.map((kind) => [kind]));
}

/** All the apps get one rule, unless their kinds have one each. A new one is the last and strongest pattern. */
function writePattern(draft: Draft, { fields, apps }: Pattern, order: Order): Draft {
  const kinds = kindsOf(fields);
  const isWanted = (kind: AppKindName): boolean => kinds.includes(kind);
  const isSame = (rule: Rule): boolean =>
    (['name', 'selector', 'namespace'] as const).every((field) => rule[field] === fields[field]);
  const wider = draft.state.patterns.filter(
    (rule) => isSame(rule) && kindsOf(rule).some(isWanted) && !kindsOf(rule).every(isWanted),
  );
  const split = splitByKind(draft, wider, (all) => [
    all.filter((kind) => !isWanted(kind)),
    all.filter(isWanted),
  ]);

  const isOwn = (rule: Rule): boolean => isSame(rule) && kindsOf(rule).every(isWanted);
  const { file, state } = moveLast(split, isPlain(order) ? outranked(split.state, isOwn, apps) : []);

  const ruleFor = (kind: AppKindName): Rule | undefined =>
    state.patterns.findLast((rule) => isSame(rule) && kindsOf(rule).includes(kind));
  const lacking = kinds.filter((kind) => !ruleFor(kind));
  const fresh = unwritten({ ...fields, kind: fields.kind && kindField(lacking) });
  const edits = [...new Set(kinds.map((kind) => ruleFor(kind) ?? fresh))]
    .map((own) => ({ own, its: apps.filter(({ kind }) => kindsOf(own).includes(kind)) }))
    .filter(({ own, its }) => its.length > 0 || !own.schedule)
    .map(({ own, its }) => {
      const statesKind = order.state === 'stopped' && own.kind === undefined && fields.kind !== undefined;
      const changes = changesFor(state, own, its, order);
      return { own, changes: { ...(statesKind && { kind: DEFAULT_KIND }), ...changes } };
    });
  return save(file, edits);
}

/**
 * The order's own pattern rules that a later pattern beats. They move to the end of the file, where a new rule would go.
 * A rule with a schedule or other settings stays where it is, since a move would make those stronger too.
 */
function outranked(state: DesiredState, isOwn: (rule: Rule) => boolean, apps: readonly FoundApp[]): Rule[] {
  const lastRival = apps
    .flatMap((app) => matchingRules(state, app))
    .filter((rule) => !isExact(rule) && !isOwn(rule) && (rule.state ?? rule.schedule ?? rule.overrides[0]))
    .reduce((last, { index }) => Math.max(last, index), UNWRITTEN);
  return state.patterns
    .filter((rule) => isOwn(rule) && rule.index < lastRival)
    .filter(({ schedule, visibility, scale, revisions }) => !(schedule ?? visibility ?? scale ?? revisions));
}

function changesFor(state: DesiredState, own: Rule, apps: readonly FoundApp[], order: Order): Changes {
  // A stronger rule wins whatever this one says.
  const isWeaker = (rule: Rule): boolean =>
    isExact(own) ? rule !== own : !isExact(rule) && (own.index === UNWRITTEN || rule.index < own.index);
  const beneath = apps.map((app) => ({ app, weaker: matchingRules(state, app).filter(isWeaker) }));
  // A stop that came with the input takes no settings from here, unless a rule here gives the state too.
  const mustSayState = order.state === 'stopped' && STOP_SETTINGS.some((field) => order[field] !== undefined);
  const settings = settingsFor(kindsOf(own), order);
  const { overrides, ...stated } = editFor({
    order: { ...order, ...settings },
    own,
    courses: (edit, at) =>
      beneath.map(({ app, weaker }) => {
        const rules = [...weaker, { ...own, ...edit }].map((rule) => (at ? ruleAt(rule, at) : rule));
        return courseOf(state, rules, mustSayState ? { ...app, unruled: 'running' } : app, order.now);
      }),
  });
  const closes = order.wake !== undefined && order.wake !== 'anyone';
  // A plain order's settings stay in the rule, for the next stop too. A timed one's are in its override.
  return {
    ...stated,
    ...(isPlain(order) && { ...(closes && { warm: undefined }), ...withFields({}, { ...settings }) }),
    override: overrideField(overrides),
  };
}

/** The app's strongest exact rule, unless that is also for its namesake in another namespace. */
function ownRuleOf(app: FoundApp, namesakes: readonly FoundApp[], state: DesiredState): Rule {
  const { kind, name, namespace, namesNamespace } = app;
  const isElsewhereToo = namesakes.some((other) => other.kind === kind && other.namespace !== namespace);
  const rule = matchingRules(state, app).findLast(isExact);
  if (rule && (rule.namespace === namespace || !isElsewhereToo)) return rule;
  return unwritten({
    kind: kind === DEFAULT_KIND ? undefined : kind,
    name,
    namespace: isElsewhereToo || namesNamespace ? namespace : undefined,
  });
}

function refuseSecondRule(state: DesiredState, { namespace }: Rule, { name, kind }: FoundApp): void {
  const first = state.named
    .get(name)
    ?.find((rule) => rule.namespace === namespace && kindsOf(rule).includes(kind));
  if (!first) return;
  const cause = `this rule names "${name}", but its selector leaves the app out, and there can't be two`;
  fail('duplicate-rule', cause, 'Edit the state file by hand.', first.place);
}
