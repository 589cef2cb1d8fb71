// Apps that the user or the state file names, and that the cluster lacks.

import { PARENT_KINDS } from '../../kinds/all.js';
import { kindsOf } from '../../state/rules/kinds.js';
import { wishFor } from '../../state/rules/wish.js';
import type { AppKindName, Wish } from '../../state/types.js';
import { type Fleet, servicesAndParents } from '../fleet/fleet.js';
import { coversKind, shownKinds } from '../fleet/scope.js';
import { kindsOutOfScope, type Question, stateFor } from './question.js';
import { type AppId, describeApp, type Report, reportOf, withWish } from './report.js';

/** Flux puts this on all that a Kustomization deploys. */
const KUSTOMIZATION_LABEL = 'kustomize.toolkit.fluxcd.io/name';

/** An app of any of these kinds will do. With an empty namespace, so will one of that name anywhere. */
interface Expectation extends Omit<AppId, 'kind'> {
  readonly kinds: readonly AppKindName[];
}

export function reportMissing(fleet: Fleet, question: Question): Report[] {
  const { state } = question;
  const known = new Set<string>();
  const remember = (app: AppId): unknown =>
    known.add(describeApp(app)).add(describeApp({ ...app, namespace: '' }));
  for (const app of servicesAndParents(fleet)) {
    // An app that the state file passes over doesn't stand in for the one that a rule names.
    if (state && !stateFor(app, state)) known.add(describeApp(app));
    else remember(app);
  }

  const reports: Report[] = [];
  for (const { kinds, ...named } of expectationsOf(question)) {
    const candidates = kinds.map((kind) => ({ kind, ...named }));
    if (candidates.some((app) => known.has(describeApp(app)))) continue;
    const hidden = candidates.find(({ kind }) => fleet.forbidden.includes(kind));
    const app = hidden ?? candidates[0];
    if (!app || (hidden && !question.scope.names)) continue;
    remember(app);
    const expected = { ...app, namespace: app.namespace || (state?.source.namespace ?? '') };
    reports.push(missingApp(expected, state && wishFor(state, { ...expected, labels: {} }), fleet));
  }
  return reports;
}

/** The apps that should exist. Those with a namespace come first, so that none is reported twice. */
function expectationsOf(question: Question): Expectation[] {
  const { scope, state } = question;
  // An app that a selector leaves out may well exist.
  if (scope.selector !== undefined) return [];
  // Only its Services stand for a HelmRelease, and a rule doesn't tell their names.
  const isRead = (kind: AppKindName): boolean => kind !== 'HelmRelease' && coversKind(scope, kind);

  const home = state?.source.namespace ?? scope.namespace;
  const ruled = (state?.exact ?? [])
    .filter(({ namespace = home }) => scope.namespace === undefined || namespace === scope.namespace)
    .filter((rule) =>
      scope.names
        ? scope.names.includes(rule.name ?? '')
        : state?.unmatched !== 'ignore' && rule.selector === undefined && kindsOf(rule).every(isRead),
    )
    .toSorted((a, b) => Number(a.namespace === undefined) - Number(b.namespace === undefined))
    .map((rule) => ({
      kinds: kindsOf(rule).filter(isRead),
      name: rule.name ?? '',
      namespace: rule.namespace ?? scope.namespace ?? '',
    }));
  const parents = scope.withParents ? PARENT_KINDS.map(({ name }) => name) : [];
  const kinds = [...shownKinds(scope), ...parents];
  const named = (scope.names ?? []).filter((name) => kindsOutOfScope(name, question).length === 0);
  return [...ruled, ...named.map((name) => ({ kinds, name, namespace: scope.namespace ?? '' }))];
}

export function missingApp(app: AppId, wish: Wish | undefined, fleet: Fleet): Report {
  if (fleet.forbidden.includes(app.kind)) {
    const message = `couldn't see ${app.kind}s`;
    return reportOf(app, { phase: 'missing', reason: 'partial-view', message, stuck: true }, undefined);
  }
  const applied = wish?.state === 'absent';
  const message = applied ? 'gone, as asked' : whyMissing(app, fleet);
  const report = reportOf(app, { phase: 'missing', reason: 'not-found', message }, []);
  return {
    ...report,
    status: withWish(report.status, wish, applied),
    outlook: applied ? 'reached' : 'pending',
  };
}

function whyMissing({ kind, namespace, name }: AppId, fleet: Fleet): string {
  // A HelmRelease may only be hidden from these credentials.
  if (kind === 'HelmRelease') return 'found neither this HelmRelease nor a Service of it';
  const renamed = servicesAndParents(fleet).find(
    (live) =>
      live.kind === kind &&
      live.namespace === (namespace || live.namespace) &&
      live.name.includes(name) &&
      KUSTOMIZATION_LABEL in live.labels,
  );
  const guess =
    renamed &&
    `; if Flux's namePrefix or nameSuffix made it ${renamed.name}, move that into the source's kustomization`;
  return `the cluster has no such ${kind}${guess ?? ''}`;
}
