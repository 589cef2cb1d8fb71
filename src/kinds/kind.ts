// A kind is a value that tells the pipeline all that it needs to know of one type of object.

import type { Diagnostic } from '../base/diagnostics/diagnostic.js';
import type { Address } from '../base/knative/references.js';
import type { TypeMeta } from '../base/kube/object.js';
import type { Data, DataMap, Path } from '../base/values.js';
import type { Manifest } from '../manifests/objects.js';
import type { AppIdentity, AppKindName, DesiredState, Settings } from '../state/types.js';
import type { App, Caller } from './app.js';
import type { Ledger } from './ledger.js';

export interface Kind {
  readonly covers: (type: TypeMeta) => boolean;
  /** Text that each such object holds, so that a List without it needn't be parsed. */
  readonly mention: string;
  /** The only `metadata.name` that counts, if there is just one. */
  readonly onlyNamed?: string;
  /** Text without which an object of its type is of no interest, and stays unread. */
  readonly onlyWith?: string;
}

export type Check<Subject> = (subject: Subject) => readonly Diagnostic[];

export function findingsOf<Subject>(checks: readonly Check<Subject>[] = [], subject: Subject): Diagnostic[] {
  return checks.flatMap((check) => check(subject));
}

/** A kind that rules can stop. */
export interface AppKind extends Kind {
  readonly name: AppKindName;
  /** As messages call it. */
  readonly noun: string;
  readonly ledger: Ledger;
  /** The object as it was before kpark changed it. */
  readonly restore: (object: DataMap) => DataMap;
  /** Reads the object's present settings, as a rule would state them. */
  readonly settingsOf: (object: DataMap) => Settings;
  /** Fills in the defaults that depend on the source. */
  readonly withDefaults?: (source: DataMap, wish: Settings) => Settings;
  /** Changes `source` as the wish asks. Returns `source` itself if there is nothing to change. */
  readonly grant: (source: DataMap, wish: Settings) => DataMap;
  /** The names under which requests reach it. */
  readonly namesOf?: (source: DataMap) => readonly string[];
  /** What would keep every request from waking it under `wake: anyone`. */
  readonly whyNoWake: (decision: AppDecision) => WakeObstacle | undefined;
  readonly urlOf?: (
    source: DataMap,
    app: AppIdentity,
    wish: Settings,
    template?: string,
  ) => string | undefined;
  /** For a kind that installs a chart, and stops its Services: that chart's folder, if it comes from Git. */
  readonly chartPathOf?: (source: Data) => string | undefined;
  /** `stopped` is what the stop made of `source`. */
  readonly caveatsOf?: (source: DataMap, stopped: DataMap) => readonly string[];
  /** Whether Knative refuses what comes of this wish, unless the cluster allows an initial scale of zero. */
  readonly needsZeroInitialScale?: (wish: Settings) => boolean;
  /** Errors that keep kpark from editing it. They are looked for only if it would. */
  readonly editObstacles: Check<Manifest>;
  /** Run on every render. An error refuses the wish. */
  readonly checks: readonly Check<AppDecision>[];
  /** Warnings that only `validate` gives. */
  readonly advice?: readonly Check<AppDecision>[];
}

export interface WakeObstacle {
  /** What follows "no request would wake the app, since it has". */
  readonly cause: string;
  /** How to get rid of it, if there is a way. */
  readonly fix?: string;
  readonly path: Path;
}

/** A kind whose objects follow apps, or the state file as a whole. They are decided after every app. */
export interface FollowerKind extends Kind {
  readonly ledger?: Ledger;
  /** What such an object is to the apps that it leads to. */
  readonly role?: Caller['role'];
  readonly destinationsOf?: (object: DataMap) => readonly Destination[];
  /** Whether such an object could change or fail this render. If not, it needn't be valid YAML. */
  readonly couldAffectRender?: (apps: readonly App[]) => boolean;
  /** What the object becomes. Undefined to leave it out. Without this, it always stays as it is. */
  readonly follow?: (follower: Follower) => DataMap | undefined;
  readonly checks?: readonly Check<FollowerDecision>[];
  readonly advice?: readonly Check<FollowerDecision>[];
}

/** Where an object sends requests or events, and the field that says so. */
export type Destination = PrivateDestination | PublicDestination;

/** A DomainMapping, or an app's public URL. */
export interface PublicDestination {
  readonly path: Path;
  readonly url: string;
  /** Only in a reference to a DomainMapping. */
  readonly ref?: Address;
}

export interface PrivateDestination extends Address {
  readonly path: Path;
  /** The kind of app that answers there, if the reference says so. */
  readonly kind?: string | undefined;
}

/** What the decision on any one object knows of the rest of the input. */
export interface Surroundings {
  readonly state: DesiredState;
  /** The namespace of manifests that name none. */
  readonly namespace: string | undefined;
  /** The autoscaler's settings, as far as the input has them. */
  readonly autoscaler: DataMap;
  readonly followers: readonly Manifest[];
}

export interface AppDecision extends Surroundings {
  readonly kind: AppKind;
  readonly manifest: Manifest;
  /** The manifest without kpark's earlier changes. */
  readonly source: DataMap;
  /** What a HelmRelease's chart makes, if kpark could read the chart. */
  readonly chart: readonly DataMap[] | undefined;
  readonly app: App;
  /** Undefined for an absent app. */
  readonly result: DataMap | undefined;
}

/** An app that a follower leads to, and the field that says so. */
export interface Link {
  readonly app: App;
  readonly path: Path;
  /** Whether it goes by a public URL or a DomainMapping that the app's rule takes away. */
  readonly isCutOff?: boolean;
}

export interface Follower extends Surroundings {
  readonly manifest: Manifest;
  readonly links: readonly Link[];
}

export interface FollowerDecision extends Follower {
  readonly kind: FollowerKind;
  readonly result: DataMap | undefined;
}
