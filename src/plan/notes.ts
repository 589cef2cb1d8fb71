// What a reviewer should know of a change to one app.
import { count } from '../base/diagnostics/wording.js';
import { type App, type Caller, losesEvents } from '../kinds/app.js';
import type { Decided } from '../render/decide.js';
import { describeOverride } from '../state/rules/rule.js';
import type { Schedule, Settings } from '../state/types.js';

export interface Note {
  readonly text: string;
  /** What can't be undone, opens the app to the world, or turns its callers away. */
  readonly isWarning: boolean;
}

export interface DecidedTarget {
  readonly target: string;
  readonly decided: Decided;
  /** Gives a file of its apps the path that it has in both versions. */
  readonly fileOf?: (file: string) => string;
  /** Whether it has a state file that `render -R` goes by. */
  readonly isRendered: boolean;
  /** From the current folder, in either version. Undefined if it has none. */
  readonly stateFile?: string | undefined;
}

/** One app of a target. */
export interface Outcome extends DecidedTarget {
  readonly file: string;
  readonly app: App;
  /** What holds for its rendered manifest, whether a rule or the source says so. */
  readonly holds: Settings;
}

type Noter = (
  before: Outcome | undefined,
  after: Outcome | undefined,
) => readonly (Note | false | undefined)[];

const note = (text: string): Note => ({ text, isWarning: false });
const warn = (text: string): Note => ({ text, isWarning: true });
const forGood = (text: string): Note => warn(`Can't be undone: ${text}`);

/** Each setting as a phrase, or undefined where it has no bearing. */
const SETTINGS: Readonly<Record<string, (outcome: Outcome) => string | number | undefined>> = {
  wake: ({ app }) => app.wake,
  warm: ({ app }) => (app.wake === 'anyone' ? (app.warm ?? 0) : undefined),
  'scale.min': ({ app, holds }) => (app.state === 'running' ? (holds.scale?.min ?? 'unset') : undefined),
  'scale.max': ({ app, holds }) => (app.state === 'running' ? (holds.scale?.max ?? 'unset') : undefined),
  'scale.initial': ({ app, holds }) =>
    app.state === 'running' ? (holds.scale?.initial ?? 'unset') : undefined,
  'revisions.keep': ({ app, holds }) =>
    app.state === 'absent' ? undefined : (holds.revisions?.keep ?? 'unset'),
  schedule: ({ app }) => describeSchedule(app.wish?.schedule),
  override: ({ app }) =>
    app.wish?.rules.flatMap(({ overrides }) => overrides.map(describeOverride)).join(', ') || 'none',
};

const deletion: Noter = (before, after) => {
  const what =
    before?.app.kind === 'Service' ? 'the Service and every Revision are' : `the ${before?.app.kind} is`;
  return [
    isDeployed(before) && !isDeployed(after) && forGood(`${what} deleted, where the GitOps tool prunes`),
  ];
};

const move: Noter = (before, after) => {
  if (!before || !after) return [];
  // A state file that joins or parts folders leaves their manifests where they are.
  const hasMoved = before.target !== after.target && before.file !== after.file;
  return [
    hasMoved && note(`Moved from ${before.target}`),
    before.isRendered &&
      !after.isRendered &&
      warn('No state file declares it any more, so render -R leaves it out'),
  ];
};

const exposure: Noter = (before, after) => {
  const [was, is] = [before?.holds.visibility, after?.holds.visibility];
  if (is === 'cluster-local') return [was === 'public' && note('Becomes cluster-local')];
  if (is !== 'public' || was === 'public') return [];
  const starts = before?.app.state === 'stopped' && after?.app.state === 'running';
  return [warn(starts ? 'Becomes public as it starts' : 'Becomes public')];
};

const revisions: Noter = (before, after) => {
  const keep = after?.holds.revisions?.keep;
  if (!after || !isClosed(after) || keep === undefined || !isDeployed(before)) return [];
  const was = before?.holds.revisions?.keep ?? Infinity;
  const text = `reconcile deletes its older Revisions${keep > 0 ? `, all but ${count(keep, 'release')}` : ''}`;
  if (before && isClosed(before)) return [keep < was && forGood(text)];
  return [note(`Once it has stopped, ${text}`)];
};

const caveats: Noter = (before, after) =>
  (after?.app.caveats ?? [])
    .filter((text) => isDeployed(before) && !before?.app.caveats.includes(text))
    .map((text) => warn(text));

const callers: Noter = (before, after) =>
  (after?.app.callers ?? []).map((caller) => {
    const earlier = before?.app.callers.find(
      ({ kind, name }) => kind === caller.kind && name === caller.name,
    );
    const now = after && effectOn(caller, after.app);
    const then = before && earlier && effectOn(earlier, before.app);
    if (now?.text === then?.text) return undefined;
    return now ?? (earlier?.fate !== 'kept' && note(`${nameOf(caller)} is back`));
  });

const settings: Noter = (before, after) =>
  Object.entries(SETTINGS).map(([name, read]) => {
    const [was, is] = [before && read(before), after && read(after)];
    if (was === undefined && name === 'warm')
      return Boolean(is) && note(`Keeps ${count(Number(is), 'warm pod')}`);
    if (was === undefined && name === 'wake') {
      return is === 'never'
        ? note('Nothing wakes it')
        : is === 'anyone' && note('Any request still wakes it');
    }
    return was !== undefined && is !== undefined && is !== was && note(`${name}: ${was} → ${is}`);
  });

const reason: Noter = (before, after) => {
  const text = after?.app.wish?.reason;
  return [text !== undefined && before?.app.state !== after?.app.state && note(`Reason: ${text}`)];
};

export function notesOn(before: Outcome | undefined, after: Outcome | undefined): Note[] {
  return [deletion, move, exposure, callers, revisions, caveats, settings, reason]
    .flatMap((noter) => noter(before, after))
    .filter((each): each is Note => Boolean(each));
}

function isDeployed(outcome: Outcome | undefined): boolean {
  return outcome !== undefined && outcome.app.state !== 'absent';
}

/** `reconcile` treats an app with an open stop as a running one. */
function isClosed({ app }: Outcome): boolean {
  return app.state === 'stopped' && app.wake !== 'anyone';
}

function effectOn(caller: Caller, app: App): Note | undefined {
  const name = nameOf(caller);
  if (caller.fate === 'dropped')
    return warn(`${name} is deleted, with any certificate that Knative made for it`);
  if (caller.fate === 'paused') return note(`${name} pauses`);
  if (losesEvents(caller, app)) return forGood(`the events of ${name} are lost`);
  if (app.state === 'running' || app.wake === 'anyone') return undefined;
  return note(app.wake === 'in-cluster' ? `${name} still wakes it` : `${name} stays, and its requests fail`);
}

function nameOf({ kind, name }: Caller): string {
  return `${kind} "${name}"`;
}

function describeSchedule(schedule: Schedule | undefined): string {
  if (!schedule) return 'none';
  const parts = (['start', 'stop', 'skip'] as const)
    .map((field) => [field, [schedule[field] ?? []].flat().join(' and ')])
    .filter(([, value]) => value !== '');
  return `${parts.map((part) => part.join(' ')).join(', ')} (${schedule.timeZone})`;
}
