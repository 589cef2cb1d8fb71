// Which writes an app's Revisions need, and in which order.
import type { LiveApp } from '../fleet/fleet.js';
import { namesOf } from '../fleet/identity.js';
import { type RevisionFate, revisionFates } from '../revisions/fates.js';
import { revisionsThatWorked } from '../revisions/last-working.js';
import { type Question, stateFor } from '../status/question.js';
import { serviceArrival } from '../status/wish-arrival.js';

/** Nothing is deleted while the state file has a wish that the Service lacks. */
export function fatesUnderWish(app: LiveApp, question: Question): RevisionFate[] {
  const state = stateFor(app.service, question.state);
  return revisionFates(app, state !== undefined && serviceArrival(app, state)?.unapplied !== undefined);
}

/** A real run decides again after it lifts a shield, and may then delete. A dry run has to show that too. */
export function dryRunFates(app: LiveApp, question: Question): RevisionFate[] {
  const lifted = new Set(namesOf(fatesUnderWish(app, question).filter(({ shield }) => shield === 'lift')));
  const revisions = app.revisions.map((each) =>
    lifted.has(each.name) ? { ...each, noGc: undefined } : each,
  );
  return fatesUnderWish({ ...app, revisions }, question).map((fate) =>
    lifted.has(fate.name) && fate.action === 'keep' ? { ...fate, shield: 'lift' } : fate,
  );
}

export function needsWrite({ action, shield, minScale }: RevisionFate): boolean {
  return action === 'delete' || shield !== undefined || minScale !== undefined;
}

/** An app's writes, in stages. A run that ends after any of them leaves a cluster that gives the same fates. */
export function inStages(app: LiveApp, writes: readonly RevisionFate[]): RevisionFate[][] {
  const deletions = writes.filter(({ action }) => action === 'delete');
  const good = new Set(namesOf([...revisionsThatWorked(app)]));
  const worked = ({ name }: RevisionFate): boolean => good.has(name);
  return [
    // Once a broken Revision is gone, only its shield shows which one worked last.
    writes.filter(({ shield }) => shield === 'add'),
    // Old shields and failed Revisions go before good ones. Left alone, they would look like a current bad release.
    writes.filter(({ shield }) => shield === 'lift'),
    deletions.filter((fate) => !worked(fate)),
    deletions.filter(worked),
    writes.filter(({ shield, minScale }) => minScale && !shield),
  ];
}
