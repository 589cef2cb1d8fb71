import pMap from 'p-map';
import { asValue, error, Failure } from '../../../base/diagnostics/diagnostic.js';
import { qualifiedName } from '../../../base/kube/object.js';
import { readFleet } from '../../api/read.js';
import type { Client } from '../../api/transport/client.js';
import { Interrupted, RequestFailure } from '../../api/transport/errors.js';
import type { Fleet, LiveApp } from '../../fleet/fleet.js';
import { byName } from '../../fleet/identity.js';
import { type RevisionFate, strayFate } from '../../revisions/fates.js';
import type { Question } from '../../status/question.js';
import { carriedOut, failed, inDryRun, type RevisionOutcome, untouched } from '../outcome.js';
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
    const apps = new Map(fleet.apps.map((app) => [qualifiedName(app.service), app]));
    const needingWrites = fleet.apps.filter((app) => this.writesFor(app).length > 0);
    await this.inParallel(needingWrites, APPS_AT_ONCE, async (app) => {
      const current = await (this.options.dryRun ? this.reportOnly(app) : this.sweepApp(app));
      if (current) apps.set(qualifiedName(app.service), current);
      else apps.delete(qualifiedName(app.service));
    });
    return { ...fleet, apps: [...apps.values()] };
  }

  /** What became of each Revision that is in the fleet, or that was written to. */
  outcomes({ apps, strays }: Pick<Fleet, 'apps' | 'strays'>): RevisionOutcome[] {
    const kept = [...apps.map((app) => this.fatesOf(app)), strays.map(strayFate)].flatMap((fates) => {
      const why = this.lacksShield(fates) ? 'shield-failed' : 'interrupted';
      return fates.filter(({ uid }) => !this.attempts.has(uid)).map((fate) => untouched(fate, why));
    });
    return [...kept, ...[...this.attempts.values()].map(({ outcome }) => outcome)].sort(byName);
  }

  wasRefused({ revisions }: LiveApp): boolean {
    return revisions.some(({ uid }) => this.attempts.get(uid)?.refused);
  }

  /** Keeps the memory of a long-running process to the size of the fleet. */
  forgetAllBut({ apps }: Fleet): void {
    const present = new Set(apps.flatMap(({ revisions }) => revisions.map(({ uid }) => uid)));
    for (const uid of this.attempts.keys()) if (!present.has(uid)) this.attempts.delete(uid);
  }

  private async sweepApp(first: LiveApp): Promise<LiveApp | undefined> {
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
    for (const fate of app ? this.writesFor(app) : []) this.record(fate, inDryRun(fate));
    return app;
  }

  /** False if the app must be read again. */
  private async write(app: LiveApp): Promise<boolean> {
    const fates = this.fatesOf(app);
    let finished = true;
    for (const stage of inStages(app, this.writesFor(app))) {
      await this.inParallel(stage, WRITES_AT_ONCE, async (fate) => {
        if (!finished || (fate.shield !== 'add' && this.lacksShield(fates))) return;
        const result = await writeRevision(this.client, app, fate).catch(asValue);
        if (result instanceof Failure) this.recordFailure(fate, result);
        if (result === 'done') this.record(fate, carriedOut(fate));
        // A Revision that has lost its shield may now be stale.
        if (result === 'outdated' || (result === 'done' && fate.shield === 'lift')) finished = false;
      });
    }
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
    if (attempt.outcome.action === 'deleted') return true;
    if (
      attempt.fate.action !== action ||
      attempt.fate.shield !== shield ||
      attempt.fate.minScale !== minScale
    )
      return false;
    if (attempt.outcome.action === 'failed') return Date.now() - attempt.time < RETRY_PERIOD;
    return this.options.dryRun || attempt.fate.resourceVersion === resourceVersion;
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

  private async inParallel<T>(
    items: readonly T[],
    width: number,
    work: (item: T) => Promise<void>,
  ): Promise<void> {
    const { signal } = this.client.limits;
    await pMap(items, (item) => (signal.aborted ? undefined : work(item)), { concurrency: width });
  }
}
