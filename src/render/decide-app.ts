import { Failure } from '../base/diagnostics/diagnostic.js';
import type { Address } from '../base/knative/references.js';
import { nameOf, namespaceOf } from '../base/kube/object.js';
import { type DataMap, textAt } from '../base/values.js';
import type { App } from '../kinds/app.js';
import { type Charts, chartOf, namespaceIn, servicesIn } from '../kinds/helm-release/chart.js';
import type { AppDecision, AppKind, Surroundings } from '../kinds/kind.js';
import { KNATIVE_SERVICE } from '../kinds/knative-service/kind.js';
import { recordErrors } from '../kinds/ledger.js';
import { resultOf, standingOf } from '../kinds/ownership.js';
import { refuseHelm } from '../manifests/helm-template.js';
import { DEFAULT_KIND } from '../state/rules/kinds.js';
import type { Found } from './scan.js';

const NONE = [] as const;

/** Undoes kpark's earlier changes to an app, and grants its wish. */
export function decideApp(
  { kind, manifest }: Found<AppKind>,
  surroundings: Surroundings,
  charts: Charts,
  defaultNamespace?: string,
): AppDecision {
  const { data } = manifest;
  const standing = standingOf(kind, data, surroundings.state, defaultNamespace);
  const { identity, source, wish, unruled, settings } = standing;

  // An app of another kind passes through unchecked, unless a rule matches it.
  const isChecked = settings !== undefined || kind.name === DEFAULT_KIND;
  if (isChecked && nameOf(data).includes('{{')) refuseHelm(manifest.placeOf(['metadata', 'name']));

  const faults = settings ? [...kind.editObstacles(manifest), ...recordErrors(kind.ledger, manifest)] : NONE;
  if (faults.length > 0) throw new Failure(faults);

  const result = settings ? resultOf(kind, standing) : data;
  const state = wish?.state ?? unruled;
  const stop = result && state === 'stopped' ? kind.settingsOf(result) : undefined;
  const chart = kind.chartPathOf && chartOf(data, charts);
  const app: App = {
    kind: kind.name,
    name: identity.name,
    namespace: identity.namespace,
    labels: identity.labels,
    place: manifest.place,
    state,
    unruled,
    wish,
    settings,
    wake: stop?.wake,
    warm: stop?.warm,
    namesNamespace: namespaceOf(data) !== undefined,
    addresses: chart
      ? servicesIn(chart).flatMap((each) =>
          addressesOf(KNATIVE_SERVICE, each, namespaceIn(source, each) ?? identity.namespace),
        )
      : addressesOf(kind, source, identity.namespace),
    url: result && kind.urlOf?.(source, identity, settings ?? wish, surroundings.state),
    reportedUrl: textAt(data, ['status', 'url']),
    callers: NONE,
    caveats: (result && state === 'stopped' && kind.caveatsOf?.(source, result)) || NONE,
  };
  // The spread comes last, since V8 makes a slower object when it comes first.
  return { kind, manifest, source, chart, app, result, ...surroundings };
}

function addressesOf(kind: AppKind, object: DataMap, namespace: string | undefined): Address[] {
  return (kind.namesOf?.(object) ?? NONE).map((name) => ({ name, namespace }));
}
