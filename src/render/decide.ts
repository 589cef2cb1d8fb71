// The second stage: what becomes of each object. Apps come first, and then all that follows them.

import { attempt, type Diagnostic, error, Failure, isError } from '../base/diagnostics/diagnostic.js';
import type { Address } from '../base/knative/references.js';
import { nameOf, namespaceOf, typeOf } from '../base/kube/object.js';
import { type DataMap, textAt } from '../base/values.js';
import type { App } from '../kinds/app.js';
import {
  type AppDecision,
  type AppKind,
  type FollowerDecision,
  findingsOf,
  type Surroundings,
} from '../kinds/kind.js';
import { KNATIVE_SERVICE } from '../kinds/knative-service/kind.js';
import { recordErrors } from '../kinds/ledger.js';
import { resultOf, standingOf } from '../kinds/ownership.js';
import { PROMISES } from '../kinds/promises.js';
import { refuseHelm } from '../manifests/helm-template.js';
import type { Manifest } from '../manifests/objects.js';
import { DEFAULT_KIND } from '../state/rules/kinds.js';
import type { DesiredState } from '../state/types.js';
import { autoscalerSettingsIn, autoscalerWarnings } from './autoscaler.js';
import { type Charts, chartOf, followersInChart, namespaceIn } from './charts.js';
import { decideFollowers, withCallers } from './decide-followers.js';
import type { Found, Inventory } from './scan.js';
import { plainTextUnderSops } from './sops.js';
import { unmatchedRules } from './unmatched.js';
import { unreadableFindings } from './unreadable.js';

const NONE = [] as const;

export interface RenderOptions {
  /** The namespace of manifests that name none. It wins over the state file's `spec.source.namespace`. */
  readonly namespace?: string | undefined;
}

export interface Decided {
  readonly inventory: Inventory;
  readonly state: DesiredState;
  /** Of every kind, in the order of the input. */
  readonly apps: readonly App[];
  readonly appDecisions: readonly AppDecision[];
  readonly followerDecisions: readonly FollowerDecision[];
  readonly diagnostics: readonly Diagnostic[];
  /** The object that an error is about, if it is about one. */
  readonly faults: ReadonlyMap<Diagnostic, Manifest>;
}

/** Throws a Failure with all that is wrong, if anything is. */
export function decide(inventory: Inventory, state: DesiredState, options: RenderOptions = {}): Decided {
  const decided = decideAll(inventory, state, options);
  if (decided.diagnostics.some(isError)) throw new Failure(decided.diagnostics);
  return decided;
}

/** Goes on past errors, which are among its diagnostics. Nothing may be emitted if there is one. */
export function decideAll(inventory: Inventory, state: DesiredState, options: RenderOptions = {}): Decided {
  const surroundings: Surroundings = {
    state,
    namespace: options.namespace || state.source.namespace,
    autoscaler: autoscalerSettingsIn(inventory),
    followers: inventory.followers.map(({ manifest }) => manifest),
  };
  const aboutObjects: (readonly Diagnostic[])[] = [];
  const faults = new Map<Diagnostic, Manifest>();
  const report = (manifest: Manifest, findings: readonly Diagnostic[]): void => {
    aboutObjects.push(findings);
    for (const found of findings.filter(isError)) faults.set(found, manifest);
  };

  const granted: AppDecision[] = [];
  for (const found of inventory.apps) {
    const decision = attempt(() => decideApp(found, surroundings, inventory.charts));
    if (decision instanceof Failure) report(found.manifest, decision.diagnostics);
    else granted.push(decision);
  }
  const seen = [...inventory.followers, ...granted.flatMap(followersInChart)];
  const ofAllSeen = decideFollowers(seen, granted, surroundings);
  const followerDecisions = ofAllSeen.slice(0, inventory.followers.length);
  const appDecisions = withCallers(granted, ofAllSeen);
  const apps = appDecisions.map(({ app }) => app);

  for (const each of appDecisions)
    report(each.manifest, findingsOf([...each.kind.checks, ...PROMISES, plainTextUnderSops], each));
  for (const each of followerDecisions)
    report(each.manifest, [...findingsOf(each.kind.checks, each), ...plainTextUnderSops(each)]);
  const unreadable = inventory.unreadable.flatMap((document) => unreadableFindings(document, state, apps));
  const findings = [
    ...inInputOrder([...inventory.diagnostics, ...unreadable, ...aboutObjects.flat()], inventory),
    ...autoscalerWarnings(inventory, state, appDecisions),
  ];
  // After an error the list of apps may be incomplete.
  const closing = findings.some(isError) ? [] : (emptyInput(inventory) ?? unmatchedRules(state, apps));
  const diagnostics = [...findings, ...closing];
  return { inventory, state, apps, appDecisions, followerDecisions, faults, diagnostics };
}

/** Undoes kpark's earlier changes to an app, and grants its wish. */
function decideApp(
  { kind, manifest }: Found<AppKind>,
  surroundings: Surroundings,
  charts: Charts,
): AppDecision {
  const { data } = manifest;
  const standing = standingOf(kind, data, surroundings.state, surroundings.namespace);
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
  const services = chart?.filter((object) => KNATIVE_SERVICE.covers(typeOf(object)));
  const { name, namespace, labels } = identity;
  const app: App = {
    kind: kind.name,
    name,
    namespace,
    labels,
    place: manifest.place,
    state,
    unruled,
    wish,
    settings,
    wake: stop?.wake,
    warm: stop?.warm,
    namesNamespace: namespaceOf(data) !== undefined,
    addresses: services
      ? services.flatMap((each) => addressesOf(KNATIVE_SERVICE, each, namespaceIn(source, each) ?? namespace))
      : addressesOf(kind, source, namespace),
    url: result && kind.urlOf?.(source, identity, settings ?? wish ?? {}, surroundings.state.urlTemplate),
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

function inInputOrder(findings: readonly Diagnostic[], { paths }: Inventory): Diagnostic[] {
  const ranks = new Map<string | undefined, number>(paths.map((path, index) => [path, index]));
  const rankOf = ({ file }: Diagnostic): number => ranks.get(file) ?? paths.length;
  return findings.toSorted((a, b) => rankOf(a) - rankOf(b) || (a.line ?? 0) - (b.line ?? 0));
}

// Empty output would tell a GitOps tool to prune everything.
function emptyInput({ paths, files }: Inventory): Diagnostic[] | undefined {
  if (files.length > 0) return undefined;
  const cause = paths.length === 1 ? 'there are no manifests in it' : 'there are no manifests in the input';
  const fix = 'Name files or folders whose YAML or JSON has an apiVersion and a kind.';
  return [error('no-manifests', cause, fix, paths.length === 1 ? { file: paths[0] } : {})];
}
