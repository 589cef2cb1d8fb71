import { type Diagnostic, error, warning } from '../../base/diagnostics/diagnostic.js';
import { count } from '../../base/diagnostics/wording.js';
import { qualifiedName } from '../../base/kube/object.js';
import type { Fleet } from '../fleet/fleet.js';
import { type FateReason, type RevisionFate, strayFate } from '../revisions/fates.js';
import { reportsOn } from '../status/fleet-reports.js';
import { type Question, requireAnswerable } from '../status/question.js';
import { dryRunFates } from './writes.js';

/** What became of one Revision. */
export interface RevisionOutcome extends Pick<RevisionFate, 'namespace' | 'service' | 'name'> {
  readonly action: 'deleted' | 'would-delete' | 'kept' | 'failed';
  readonly reason: FateReason | 'interrupted' | 'shield-failed';
  readonly shield?: 'added' | 'lifted' | 'would-add' | 'would-lift';
  readonly minScale?: 'lowered' | 'restored' | 'would-lower' | 'would-restore';
  /** Why the write failed. */
  readonly error?: string;
}

/** What `reconcile` would do. */
export function dryRunOn(fleet: Fleet, question: Question): RevisionOutcome[] {
  requireAnswerable(fleet, question);
  const fates = [...fleet.apps.flatMap((app) => dryRunFates(app, question)), ...fleet.strays.map(strayFate)];
  return fates.map((fate) => carriedOut(fate, true));
}

const DONE = { add: 'added', lift: 'lifted', lower: 'lowered', restore: 'restored' } as const;

export function carriedOut(fate: RevisionFate, dryRun = false): RevisionOutcome {
  const { action, shield, minScale } = fate;
  return {
    ...outcomeOf(fate, action === 'keep' ? 'kept' : dryRun ? 'would-delete' : 'deleted'),
    ...(shield && { shield: dryRun ? `would-${shield}` : DONE[shield] }),
    ...(minScale && { minScale: dryRun ? `would-${minScale}` : DONE[minScale] }),
  };
}

export function failed(fate: RevisionFate, cause: string): RevisionOutcome {
  return { ...outcomeOf(fate, 'failed'), error: cause };
}

/** `why` is for a deletion that was never tried. */
export function untouched(fate: RevisionFate, why: 'interrupted' | 'shield-failed'): RevisionOutcome {
  const outcome = outcomeOf(fate, 'kept');
  return fate.action === 'delete' ? { ...outcome, reason: why } : outcome;
}

/** Such as "7 Revisions of 2 apps: 3 deleted, 4 kept; 1 shield added." */
export function summaryOf(outcomes: readonly RevisionOutcome[]): string {
  if (outcomes.length === 0) return 'No Revisions found.';
  const apps = new Set(outcomes.map(({ namespace, service }) => qualifiedName({ namespace, name: service })));
  const tally = (field: 'action' | 'shield', words: Readonly<Record<string, string>>): string =>
    Object.entries(words)
      .map(([value, word]) => ({ word, amount: outcomes.filter((each) => each[field] === value).length }))
      .filter(({ amount }) => amount > 0)
      .map(({ word, amount }) => `${field === 'shield' ? count(amount, 'shield') : amount} ${word}`)
      .join(', ');
  const parts = [
    tally('action', { deleted: 'deleted', 'would-delete': 'to delete', kept: 'kept', failed: 'failed' }),
    tally('shield', { added: 'added', 'would-add': 'to add', lifted: 'lifted', 'would-lift': 'to lift' }),
  ];
  return `${count(outcomes.length, 'Revision')} of ${count(apps.size, 'app')}: ${parts.filter(Boolean).join('; ')}.`;
}

/** One error for all the writes that failed. */
export function writeErrors(outcomes: readonly RevisionOutcome[]): Diagnostic[] {
  const [first, ...rest] = outcomes.filter(({ action }) => action === 'failed');
  if (!first) return [];
  const others = rest.length > 0 ? ` and ${rest.length} more` : '';
  const hint = 'Run "kpark doctor" to check the permissions. Running reconcile again is safe.';
  return [error('request-failed', `failed on ${qualifiedName(first)}${others}: ${first.error}`, hint)];
}

export function unappliedWishWarnings(fleet: Fleet, question: Question): Diagnostic[] {
  if (!question.state) return [];
  const hint = 'Let the GitOps tool sync, or add --wait.';
  return reportsOn(fleet, question)
    .filter(({ status }) => status.applied === false)
    .map(({ status }) => warning('wish-not-applied', `${qualifiedName(status)}: ${status.message}`, hint));
}

function outcomeOf(fate: RevisionFate, action: RevisionOutcome['action']): RevisionOutcome {
  const { namespace, service, name, reason } = fate;
  return { namespace, service, name, action, reason };
}
