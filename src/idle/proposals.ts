import { type Named, qualifiedName } from '../base/kube/object.js';
import { namesOf } from '../cluster/fleet/identity.js';
import { isModelKind } from '../kinds/kserve/model.js';
import type { Candidate, Owner } from './candidate.js';
import type { ProposedSchedule } from './timetable.js';
import type { Judgement } from './verdict.js';

/** Proposes a stop or, with `schedule`, a schedule. */
export interface Proposal extends Named {
  /** Undefined for a Knative Service. */
  readonly kind: string | undefined;
  readonly schedule: ProposedSchedule | undefined;
  readonly wake: Judgement['wake'];
}

export interface Advice {
  /** If an app's owner rules out a proposal, the app's message says so. */
  readonly judgements: readonly Judgement[];
  readonly proposals: readonly Proposal[];
}

/** `neighbours` are all the apps of the namespaces, since stopping an owner stops each Service that it made. */
export function advise(judgements: readonly Judgement[], neighbours: readonly Candidate[]): Advice {
  const idleApps = new Set(judgements.filter(({ verdict }) => verdict === 'idle').map(({ app }) => app));
  const proposals = new Map<string, Proposal>();
  const advised = judgements.map((judgement) => {
    const { app, verdict, schedule, wake } = judgement;
    if (verdict !== 'idle' && verdict !== 'part-time' && !wake) return judgement;
    const { owner } = app;
    const fix = owner && objectionTo(owner, neighbours, idleApps);
    if (fix) {
      const message = `${judgement.message}, but it belongs to the ${owner.kind} ${owner.name}`;
      return { ...judgement, savedPodHours: 0, wake: undefined, message, fix };
    }
    const { namespace, name } = owner ?? app;
    const proposal = { kind: owner?.kind, namespace, name, schedule, wake };
    proposals.set(`${proposal.kind}/${qualifiedName(proposal)}`, proposal);
    return judgement;
  });
  return { judgements: advised, proposals: [...proposals.values()] };
}

function objectionTo(
  owner: Owner,
  neighbours: readonly Candidate[],
  idleApps: ReadonlySet<Candidate>,
): string | undefined {
  if (owner.kind !== 'HelmRelease' && !isModelKind(owner.kind))
    return 'Stop it through its owner, which would undo any other stop.';
  const family = neighbours.filter(
    (other) => other.owner?.kind === owner.kind && qualifiedName(other.owner) === qualifiedName(owner),
  );
  if (family.length === 1 || family.every((member) => idleApps.has(member))) return undefined;
  return `Its Services stop together, so judge them together: ${namesOf(family).join(', ')}.`;
}
