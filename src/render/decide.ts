// The second stage: what becomes of each object. Apps come first, and then all that follows them.

import { attempt, type Diagnostic, error, Failure, isError } from '../base/diagnostics/diagnostic.js';
import type { DataMap } from '../base/values.js';
import type { App } from '../kinds/app.js';
import { type AppDecision, type FollowerDecision, findingsOf, type Surroundings } from '../kinds/kind.js';
import { PROMISES } from '../kinds/promises.js';
import type { Manifest } from '../manifests/manifest.js';
import type { DesiredState } from '../state/types.js';
import { autoscalerWarnings } from './autoscaler.js';
import { followersInChart } from './charts.js';
import { decideApp } from './decide-app.js';
import { decideFollowers, withCallers } from './decide-followers.js';
import type { Inventory } from './scan.js';
import { plainTextUnderSops } from './sops.js';
import { unmatchedRules } from './unmatched.js';
import { unreadableFindings } from './unreadable.js';

export interface DecideOptions {
  /** The namespace of manifests that name none. It wins over the state file's. */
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
export function decide(inventory: Inventory, state: DesiredState, options: DecideOptions = {}): Decided {
  const decided = decideAll(inventory, state, options);
  if (decided.diagnostics.some(isError)) throw new Failure(decided.diagnostics);
  return decided;
}

/** Goes on past errors, which are among its diagnostics. Nothing may be emitted if there is one. */
export function decideAll(inventory: Inventory, state: DesiredState, options: DecideOptions = {}): Decided {
  const namespace = options.namespace || state.source.namespace;
  const followers = inventory.followers.map(({ manifest }) => manifest);
  const surroundings: Surroundings = { state, autoscaler: autoscalerSettingsIn(inventory), followers };

  const attempts = inventory.apps.map((found) =>
    attempt(() => decideApp(found, surroundings, inventory.charts, namespace)),
  );
  const granted = attempts.filter((each): each is AppDecision => !(each instanceof Failure));
  const seen = [...inventory.followers, ...granted.flatMap(followersInChart)];
  const ofAllSeen = decideFollowers(
    seen,
    granted.map(({ app }) => app),
    surroundings,
    namespace,
  );
  const followerDecisions = ofAllSeen.slice(0, inventory.followers.length);
  const appDecisions = withCallers(granted, ofAllSeen);
  const apps = appDecisions.map(({ app }) => app);

  const faults = new Map<Diagnostic, Manifest>();
  const about = (manifest: Manifest | undefined, findings: readonly Diagnostic[]): readonly Diagnostic[] => {
    for (const found of findings) if (manifest && isError(found)) faults.set(found, manifest);
    return findings;
  };
  const aboutObjects = [
    ...inventory.diagnostics,
    ...inventory.unreadable.flatMap((document) => unreadableFindings(document, state, apps)),
    ...attempts.flatMap((each, index) =>
      each instanceof Failure ? about(inventory.apps[index]?.manifest, each.diagnostics) : [],
    ),
    ...appDecisions.flatMap((each) =>
      about(each.manifest, findingsOf([...each.kind.checks, ...PROMISES, plainTextUnderSops], each)),
    ),
    ...followerDecisions.flatMap((each) =>
      about(each.manifest, [...findingsOf(each.kind.checks, each), ...plainTextUnderSops(each)]),
    ),
  ];
  const findings = [
    ...inInputOrder(aboutObjects, inventory),
    ...autoscalerWarnings(inventory, state, appDecisions),
  ];
  // After an error the list of apps may be incomplete.
  const closing = findings.some(isError) ? [] : (emptyInput(inventory) ?? unmatchedRules(state, apps));
  return {
    inventory,
    state,
    apps,
    appDecisions,
    followerDecisions,
    faults,
    diagnostics: [...findings, ...closing],
  };
}

function inInputOrder(findings: readonly Diagnostic[], { paths }: Inventory): Diagnostic[] {
  const ranks = new Map<string | undefined, number>(paths.map((path, index) => [path, index]));
  const rankOf = ({ file }: Diagnostic): number => ranks.get(file) ?? paths.length;
  return findings.toSorted((a, b) => rankOf(a) - rankOf(b) || (a.line ?? 0) - (b.line ?? 0));
}

function autoscalerSettingsIn({ followers }: Inventory): DataMap {
  return Object.assign(
    {},
    ...followers.map(({ kind, manifest }) => kind.autoscalerSettingsOf?.(manifest.data)).filter(Boolean),
  );
}

// Empty output would tell a GitOps tool to prune everything.
function emptyInput({ paths, files }: Inventory): Diagnostic[] | undefined {
  if (files.length > 0) return undefined;
  const cause = paths.length === 1 ? 'there are no manifests in it' : 'there are no manifests in the input';
  const fix = 'Name files or folders whose YAML or JSON has an apiVersion and a kind.';
  return [error('no-manifests', cause, fix, paths.length === 1 ? { file: paths[0] } : {})];
}
