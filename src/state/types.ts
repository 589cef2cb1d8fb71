import type { Place } from '../base/diagnostics/diagnostic.js';
import type { DataMap, Path } from '../base/values.js';

export type AppState = 'running' | 'stopped' | 'absent';

/** What a rule's `kind` may name. */
export const APP_KINDS = [
  'Service',
  'InferenceService',
  'InferenceGraph',
  'LLMInferenceService',
  'HelmRelease',
] as const;
export type AppKindName = (typeof APP_KINDS)[number];
export type ParentKindName = Exclude<AppKindName, 'Service'>;

/** Which requests wake a stopped app. */
export const WAKES = ['anyone', 'in-cluster', 'never'] as const;
export type Wake = (typeof WAKES)[number];

export interface Scale {
  readonly min?: number;
  readonly max?: number;
  readonly initial?: number;
}

export interface Schedule {
  /** Cron expressions. Without a start, only `kpark start` runs the app. */
  readonly start?: string | readonly string[];
  readonly stop: string | readonly string[];
  /** Dates, and ranges such as `2026-12-28..2027-01-01`, on which no start fires. */
  readonly skip?: readonly string[];
  readonly timeZone: string;
}

/** The settings of a stop, which an order or an override may carry. */
export const STOP_SETTINGS = ['domainMappings', 'wake', 'warm', 'events'] as const;
export type StopSettings = Pick<Settings, (typeof STOP_SETTINGS)[number]>;

export interface Override extends StopSettings {
  readonly state: AppState;
  /** While it has this, the override is only planned. */
  readonly from?: string;
  readonly until?: string;
  readonly reason?: string;
}

/** What a rule can say about an app. */
export interface Settings {
  readonly state?: AppState;
  readonly visibility?: 'public' | 'cluster-local';
  readonly scale?: Scale;
  readonly domainMappings?: 'drop' | 'keep';
  readonly wake?: Wake;
  /** How many warm pods an open stop leaves. */
  readonly warm?: number;
  readonly events?: 'keep' | 'pause';
  readonly revisions?: { readonly keep?: number };
  readonly reason?: string;
  readonly schedule?: Schedule;
}

/** The fields of a rule that say which apps it is for. */
export const CHOOSING_FIELDS = ['kind', 'name', 'selector', 'namespace'];

/** An entry of `spec.apps`, as the schema accepts it. */
export interface RuleFields extends Settings {
  /** Without it, only Knative Services. */
  readonly kind?: AppKindName | readonly AppKindName[];
  readonly name?: string;
  readonly selector?: string;
  readonly namespace?: string;
  readonly override?: Override | readonly Override[];
}

/** An app, as far as rules look at it. */
export interface AppIdentity {
  /** Default: a Knative Service. */
  readonly kind?: AppKindName;
  readonly name: string;
  readonly namespace?: string | undefined;
  readonly labels: DataMap;
}

/** Where a field of a rule is written. */
export type PlaceOf = (...path: Path) => Place;

export interface Rule extends Omit<RuleFields, 'override'> {
  /** Of those in force, the later wins. */
  readonly overrides: readonly Override[];
  /** Its position in `spec.apps`. Below 0 if it is forced. */
  readonly index: number;
  readonly place: Place;
  readonly placeOf?: PlaceOf;
  /** Whether a host added it, as Argo CD's parameters do. It then beats every rule of the file. */
  readonly isForced?: boolean;
  /** Whether the kind, name and labels match. The namespace is checked apart, since it may be unknown. */
  readonly matches: (app: AppIdentity) => boolean;
}

/** `spec.source`: how a target's manifests are made. Paths are from the state file. */
export interface BuildSettings {
  readonly namespace?: string;
  readonly exclude?: readonly string[];
  readonly kustomize?: { readonly enableHelm?: boolean; readonly loadRestrictor?: 'none' };
  readonly helm?: {
    readonly chart?: string;
    readonly release?: string;
    readonly values?: readonly string[];
    readonly apiVersions?: readonly string[];
    readonly kubeVersion?: string;
  };
}

export interface DesiredState {
  readonly name: string;
  readonly source: BuildSettings;
  /** Globs of the folders below that `render -R` deploys by this file. */
  readonly targets?: readonly string[] | undefined;
  readonly defaults: Pick<Settings, 'domainMappings' | 'revisions' | 'wake' | 'warm' | 'events'>;
  readonly unmatched: 'warn' | 'error' | 'ignore';
  readonly autoscaler: 'patch' | 'emit' | 'external';
  readonly urlTemplate?: string | undefined;
  readonly rules: readonly Rule[];
  /** Rules with a glob, in the name or the namespace, or only a selector, in file order. */
  readonly patterns: readonly Rule[];
  /** The other rules, each once. */
  readonly exact: readonly Rule[];
  /** The exact rules for each name, of any kind and namespace, weakest first. */
  readonly named: ReadonlyMap<string, readonly Rule[]>;
}

/** All that the state file says about one app. `state` has any override applied, and `reason` is that of
 * whatever decided it. */
export interface Wish extends Settings {
  /** The rules that match, weakest first. */
  readonly rules: readonly Rule[];
  /** The rule that gave `state`. */
  readonly decidedBy?: Rule;
  /** The override of that rule, if one gave it. */
  readonly override?: Override;
}
