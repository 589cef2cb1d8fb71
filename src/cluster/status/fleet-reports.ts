import { type Diagnostic, fail } from '../../base/diagnostics/diagnostic.js';
import { fillUrl } from '../../base/knative/references.js';
import { qualifiedName } from '../../base/kube/object.js';
import type { DesiredState } from '../../state/types.js';
import type { Fleet } from '../fleet/fleet.js';
import { byName } from '../fleet/identity.js';
import type { Paging, Scope } from '../fleet/scope.js';
import { type DeclaredApp, partFinder } from './declared-apps.js';
import { helmReleaseWarnings } from './helm-releases.js';
import { missingApp, reportMissing } from './missing-apps.js';
import { type Question, requireAnswerable, stateFor } from './question.js';
import { type Report, reportOnParent, reportOnService } from './report.js';

export interface Answer {
  readonly fleet: Fleet;
  readonly reports: readonly Report[];
  /** Only if it is one page of the apps. `next` is the token for the next page, if there is one. */
  readonly page?: { readonly next: string | undefined };
}

export function answerOf(fleet: Fleet, question: Question): Answer {
  requireAnswerable(fleet, question);
  return { fleet, reports: reportsOn(fleet, question) };
}

/** The token of a saved list is the key of the last app shown. */
export function pageOfSavedList(fleet: Fleet, question: Question, paging: Paging): Answer {
  const { limit = Infinity, continue: token = '/' } = paging;
  const [namespace = '', name] = token.split('/');
  if (name === undefined)
    fail('bad-usage', "--continue isn't a token of this list", 'Copy it from the previous page.');
  const rest = reportsOnPresent(fleet, question).filter(
    ({ status }) => byName(status, { namespace, name }) > 0,
  );
  const last = rest.length > limit ? rest[limit - 1] : undefined;
  return { fleet, reports: rest.slice(0, limit), page: { next: last && qualifiedName(last.status) } };
}

/** A report on each app, and on each that is named, by the user or by the state file, but isn't there. */
export function reportsOn(fleet: Fleet, question: Question): Report[] {
  if (question.declared) return reportsOnDeclared(fleet, question.scope, question.declared);
  const missing = reportMissing(fleet, question).map((report) => withExpectedUrl(report, question.state));
  return [...reportsOnPresent(fleet, question), ...missing].sort(
    (a, b) => byName(a.status, b.status) || a.status.kind.localeCompare(b.status.kind),
  );
}

export function reportsOnPresent(
  { apps, parents }: Fleet,
  { scope, state, kindsAreChosen }: Question,
): Report[] {
  return [
    ...apps.map((app) => {
      const own = stateFor(app.service, state);
      return withExpectedUrl(reportOnService(app, own), own);
    }),
    ...parents.flatMap((live) => {
      const own = stateFor(live.parent, state);
      const report = reportOnParent(live, own);
      const isAskedFor = kindsAreChosen || scope.names || (scope.withParents && own);
      return isAskedFor || report.status.applied !== undefined ? report : [];
    }),
  ];
}

export function helmReleaseWarningsOn(fleet: Fleet, { scope, state, declared }: Question): Diagnostic[] {
  if (!declared) return helmReleaseWarnings(fleet, scope, state);
  const partOf = partFinder(fleet);
  return declared.flatMap((each) => helmReleaseWarnings(partOf(each.app), scope, each.state));
}

function reportsOnDeclared(fleet: Fleet, scope: Scope, declared: readonly DeclaredApp[]): Report[] {
  const partOf = partFinder(fleet);
  return declared
    .flatMap(({ app, target, state, next }) => {
      const part = partOf(app);
      const reports = reportsOnPresent(part, { scope, state, kindsAreChosen: true });
      // A HelmRelease that is there, with no Service, gets a warning instead.
      if (reports.length === 0 && part.helmReleases.length === 0)
        reports.push(
          missingApp({ kind: app.kind, namespace: app.namespace ?? '', name: app.name }, app.wish, fleet),
        );
      return reports.map((report) => ({ ...report, status: { ...report.status, target, next } }));
    })
    .sort((a, b) => a.status.target.localeCompare(b.status.target) || byName(a.status, b.status));
}

function withExpectedUrl(report: Report, state: DesiredState | undefined): Report {
  const { status } = report;
  const awaitsUrl = status.kind === 'Service' && status.url === null && status.desired === 'running';
  if (!awaitsUrl || !state?.urlTemplate) return report;
  return { ...report, status: { ...status, url: fillUrl(state.urlTemplate, status) ?? null } };
}
