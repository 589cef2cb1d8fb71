import pMap from 'p-map';
import { asValue, error, Failure } from '../../../base/diagnostics/diagnostic.js';
import { isPresent } from '../../../base/values.js';
import { readFleet } from '../../api/list.js';
import type { Client } from '../../api/transport/client.js';
import { Interrupted, RequestFailure } from '../../api/transport/errors.js';
import type { Fleet, LiveApp } from '../../fleet/fleet.js';
import { byName } from '../../fleet/identity.js';
import { type RevisionFate, strayFate } from '../../revisions/fates.js';
import type { Question } from '../../status/question.js';
import { carriedOut, failed, type RevisionOutcome, untouched } from '../outcome.js';
import { dryRunFates, fatesUnderWish, inStages, needsWrite } from '../writes.js';
import { writeRevision } from './write-revision.js';

const APPS_AT_ONCE = 4;
const WRITES_AT_ONCE = 4;
const MOST_READS = 10;
/** How long a Revision is left alone after a write to it failed. */
export const RETRY_PERIOD = 30_000;

const KEPT_CHANGING = new Failure([error('request-failed', 'the app kept changing', 'Run it again.')]);

interface SweepOptions {
  readonly question: Question;
  readonly dryRun?: boolean | undefined;
  readonly onWrite?: (outcome: RevisionOutcome) => void;
}

interface Attempt {
  readonly fate: RevisionFate;
  readonly outcome: RevisionOutcome;
  readonly time: number;
  /** The write failed in a way that trying again won't mend. */
  readonly refused: boolean;
}

/** Carries out the fates of Revisions. It remembers its writes, since a watch shows each a moment late. */
export class Sweeper {
  /** By the Revision's UID. */
  private readonly attempts = new Map<string, Attempt>();

  constructor(
    private readonly client: Client,
    private readonly options: SweepOptions,
  ) {}

  /** Returns the fleet with each app as last read. A failed write is recorded, never thrown. */
  async sweep(fleet: Fleet): Promise<Fleet> {
    const apps = await pMap(fleet.apps, (app) => this.sweepApp(app), { concurrency: APPS_AT_ONCE });
    return { ...fleet, apps: apps.filter(isPresent) };
  }

  /** What became of each Revision that is in the fleet, or that was written to. */
  outcomesIn({ apps, strays }: Pick<Fleet, 'apps' | 'strays'>): RevisionOutcome[] {
    const kept = [...apps.map((app) => this.fatesOf(app)), strays.map(strayFate)].flatMap((fates) => {
      const why = this.lacksShield(fates) ? 'shield-failed' : 'interrupted';
      return fates.filter(({ uid }) => !this.attempts.has(uid)).map((fate) => untouched(fate, why));
    });
    const written = [...this.attempts.values()].map(({ outcome }) => outcome);
    return [...kept, ...written].sort(byName);
  }

  wasRefused({ revisions }: LiveApp): boolean {
    return revisions.some(({ uid }) => this.attempts.get(uid)?.refused);
  }

  /** Keeps the memory of a long-running process to the size of the fleet. */
  forgetAllBut({ apps }: Fleet): void {
    const present = new Set(apps.flatMap(({ revisions }) => revisions.map(({ uid }) => uid)));
    for (const uid of this.attempts.keys()) if (!present.has(uid)) this.attempts.delete(uid);
  }

  /** Returns the app as last read, or undefined if it is gone. */
  private async sweepApp(first: LiveApp): Promise<LiveApp | undefined> {
    if (this.client.limits.signal.aborted || this.writesFor(first).length === 0) return first;
    if (this.options.dryRun) return this.reportOnly(first);

    let app: LiveApp | undefined = first;
    for (let reads = 1; app && !(await this.write(app)); reads++) {
      if (reads === MOST_READS) return this.failPendingWrites(app, KEPT_CHANGING);
      const current: LiveApp | Failure | undefined = await this.readAgain(app);
      if (current instanceof Failure) return this.failPendingWrites(app, current);
      app = current;
    }
    return app;
  }

  private async reportOnly(seen: LiveApp): Promise<LiveApp | undefined> {
    const app = await this.readAgain(seen);
    if (app instanceof Failure) return this.failPendingWrites(seen, app);
    for (const fate of app ? this.writesFor(app) : []) this.record(fate, carriedOut(fate, true));
    return app;
  }

  /** False if the app must be read again. */
  private async write(app: LiveApp): Promise<boolean> {
    const fates = this.fatesOf(app);
    let finished = true;
    const carryOut = async (fate: RevisionFate): Promise<void> => {
      if (!finished || this.client.limits.signal.aborted) return;
      if (fate.shield !== 'add' && this.lacksShield(fates)) return;
      const result = await writeRevision(this.client, app, fate).catch(asValue);
      if (result instanceof Failure) this.recordFailure(fate, result);
      if (result === 'done') this.record(fate, carriedOut(fate));
      // A Revision that has lost its shield may now be stale.
      if (result === 'outdated' || (result === 'done' && fate.shield === 'lift')) finished = false;
    };
    for (const stage of inStages(app, this.writesFor(app)))
      await pMap(stage, carryOut, { concurrency: WRITES_AT_ONCE });
    return finished;
  }

  /** Whether adding a shield failed. If so, nothing else of the app is written. */
  private lacksShield(fates: readonly RevisionFate[]): boolean {
    return fates.some(
      ({ uid, shield }) => shield === 'add' && this.attempts.get(uid)?.outcome.action === 'failed',
    );
  }

  private readAgain({ service: { namespace, name } }: LiveApp): Promise<LiveApp | Failure | undefined> {
    const scope = { ...this.options.question.scope, namespace, names: [name] };
    return readFleet(this.client, scope).then(({ apps }) => apps[0], asValue);
  }

  private failPendingWrites(app: LiveApp, failure: Failure): LiveApp {
    for (const fate of this.writesFor(app)) this.recordFailure(fate, failure);
    return app;
  }

  private fatesOf(app: LiveApp): RevisionFate[] {
    const { question, dryRun } = this.options;
    return dryRun ? dryRunFates(app, question) : fatesUnderWish(app, question);
  }

  private writesFor(app: LiveApp): RevisionFate[] {
    return this.fatesOf(app).filter((fate) => needsWrite(fate) && !this.wasAttempted(fate));
  }

  private wasAttempted({ uid, resourceVersion, action, shield, minScale }: RevisionFate): boolean {
    const attempt = this.attempts.get(uid);
    if (!attempt) return false;
    const { fate: tried, outcome, time } = attempt;
    if (outcome.action === 'deleted') return true;
    if (tried.action !== action || tried.shield !== shield || tried.minScale !== minScale) return false;
    if (outcome.action === 'failed') return Date.now() - time < RETRY_PERIOD;
    return this.options.dryRun || tried.resourceVersion === resourceVersion;
  }

  private recordFailure(fate: RevisionFate, failure: Failure): void {
    const cause = failure instanceof Interrupted ? failure.retried : failure;
    if (!cause) return;
    this.record(fate, failed(fate, cause.message), cause instanceof RequestFailure && !cause.facts.transient);
  }

  private record(fate: RevisionFate, outcome: RevisionOutcome, refused = false): void {
    this.attempts.set(fate.uid, { fate, outcome, time: Date.now(), refused });
    this.options.onWrite?.(outcome);
  }
}
