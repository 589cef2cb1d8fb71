// Finds the rule that an order goes into, and writes it there. What other rules say stays as it is.
import { fail } from '../base/diagnostics/diagnostic.js';
import type { DataMap } from '../base/values.js';
import { courseOf } from '../state/calendar/course.js';
import { editRules, overrideField, saysSomething, withFields } from '../state/file/edit-rules.js';
import { type Salvaged, salvageState } from '../state/file/parse.js';
import { DEFAULT_KIND, kindField, kindsOf, settingsFor } from '../state/rules/kinds.js';
import { isExact } from '../state/rules/ranking.js';
import { inForce, isFirm, matchingRules, STARTED_BY_HAND } from '../state/rules/wish.js';
import type { AppKindName, DesiredState, Rule } from '../state/types.js';
import type { TextFile } from '../yaml/document.js';
import type { Chosen, FoundApp, Pattern } from './choose.js';
import { isPlain, type Order } from './order.js';
import { type Changes, changesFor, changesForNamed } from './policy.js';

/** The state file between the steps of one order, and what it says. */
export interface Draft extends Salvaged {
  readonly file: TextFile;
}

/** The index of a rule that is not yet in the file. It is above all others, as the rule will be the last. */
const UNWRITTEN = Number.POSITIVE_INFINITY;

export function draftOf(file: TextFile): Draft {
  return { ...salvageState(file), file };
}

export function writeOrder(start: Draft, chosen: Chosen, order: Order): Draft {
  // Patterns come first, so that each name's rule is worked out with them in view.
  let draft = start;
  for (const pattern of chosen.patterns) {
    const written = writePattern(draft, pattern, order);
    const yielding = isPlain(order) ? pattern.apps.filter((app) => givesWay(written.state, app, order)) : [];
    draft = writeNamed(written, { ...chosen, named: yielding }, { state: order.state, now: order.now });
  }
  return writeNamed(draft, chosen, order);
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

/** Each named app gets a rule of its own. */
function writeNamed(draft: Draft, { named: apps, candidates }: Chosen, order: Order): Draft {
  if (apps.length === 0) return draft;
  const namesakesOf = (app: FoundApp): FoundApp[] => candidates.filter(({ name }) => name === app.name);
  // An app's own rule may also be for a namesake of another kind, which the order isn't for.
  const shared = apps.flatMap((app) => {
    const own = ownRuleOf(app, namesakesOf(app), draft.state);
    return namesakesOf(app).some((other) => other.kind !== app.kind && own.matches(other)) ? own : [];
  });
  const { file, state } = splitByKind(draft, shared, (kinds) => kinds.map((kind) => [kind]));

  const edits = apps.map((app) => {
    const own = ownRuleOf(app, namesakesOf(app), state);
    const changes = changesForNamed(state, own, app, order);
    if (own.index === UNWRITTEN && saysSomething(withFields({}, changes))) refuseSecondRule(state, own, app);
    return { own, changes };
  });
  // A new hold's reason goes last in its rule, as an override does. Git then never merges the two without a conflict.
  const withoutOldReasons = edits
    .filter(({ own, changes }) => own.reason && changes.reason && changes.state === 'stopped')
    .map(({ own }) => ({ own, changes: { state: 'stopped', reason: undefined } }));
  return save(withoutOldReasons.length > 0 ? save(file, withoutOldReasons).file : file, edits);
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
    .reduce((last, { index }) => Math.max(last, index), -1);
  return state.patterns
    .filter((rule) => isOwn(rule) && rule.index < lastRival)
    .filter(({ schedule, visibility, scale, revisions }) => !(schedule ?? visibility ?? scale ?? revisions));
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

function unwritten(fields: Pattern['fields']): Rule {
  return { ...fields, index: UNWRITTEN, place: {}, overrides: [], matches: () => false };
}

function save(file: TextFile, edits: readonly { own: Rule; changes: Changes }[]): Draft {
  const added = edits
    .filter(({ own }) => own.index === UNWRITTEN)
    .map(({ own: { name, selector, namespace, kind }, changes }) =>
      withFields({}, { name, selector, namespace, kind, ...changes }),
    );
  const changesAt = new Map(edits.map(({ own, changes }) => [own.index, changes]));
  const changed = (fields: DataMap, index: number): DataMap => withFields(fields, changesAt.get(index) ?? {});
  return draftOf(editRules(file, (written) => [...written.map(changed), ...added]));
}

/** Turns each of these rules into one for each group of its kinds. Together they say what it said. */
function splitByKind(
  draft: Draft,
  rules: readonly Rule[],
  groupsOf: (kinds: readonly AppKindName[]) => AppKindName[][],
): Draft {
  if (rules.length === 0) return draft;
  const narrowed = (fields: DataMap, rule: Rule, kinds: readonly AppKindName[]): DataMap =>
    withFields(fields, {
      kind: kindField(kinds),
      ...settingsFor(kinds, rule),
      override: overrideField(rule.overrides.map((each) => ({ ...each, ...settingsFor(kinds, each) }))),
    });
  const split = (fields: DataMap, index: number): DataMap[] => {
    const rule = rules.find((each) => each.index === index);
    return rule ? groupsOf(kindsOf(rule)).map((kinds) => narrowed(fields, rule, kinds)) : [fields];
  };
  return draftOf(editRules(draft.file, (written) => written.flatMap(split)));
}

function moveLast(draft: Draft, rules: readonly Rule[]): Draft {
  if (rules.length === 0) return draft;
  const isMoved = (index: number): boolean => rules.some((rule) => rule.index === index);
  return draftOf(
    editRules(draft.file, (written) => [
      ...written.filter((_, index) => !isMoved(index)),
      ...written.filter((_, index) => isMoved(index)),
    ]),
  );
}
