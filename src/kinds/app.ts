import type { Place } from '../base/diagnostics/diagnostic.js';
import type { Address } from '../base/knative/references.js';
import { qualifiedName } from '../base/kube/object.js';
import type { AppIdentity, AppKindName, AppState, Wake } from '../state/types.js';
import type { Standing } from './ownership.js';

/** An object of the input that rules can stop, and what becomes of it. */
export interface App extends AppIdentity, Pick<Standing, 'wish' | 'settings' | 'unruled'> {
  readonly kind: AppKindName;
  readonly place: Place;
  readonly state: AppState;
  /** Only for a stopped app. */
  readonly wake: Wake | undefined;
  /** The warm pods that its open stop leaves, if any. For a model, the most of any component. */
  readonly warm: number | undefined;
  readonly namesNamespace: boolean;
  /** The names under which requests reach it. */
  readonly addresses: readonly Address[];
  /** Where it answers while it runs, if that can be known offline. */
  readonly url: string | undefined;
  /** The `status.url` of a manifest that was exported from a cluster. */
  readonly reportedUrl: string | undefined;
  readonly callers: readonly Caller[];
  /** The costs of its stop that its rule doesn't show, for `stop` and `plan`. Each is a sentence without its full stop. */
  readonly caveats: readonly string[];
}

/** An object of the input, or of a HelmRelease's chart, that leads requests or events to an app. */
export interface Caller {
  readonly kind: string;
  readonly name: string;
  readonly place: Place;
  /** Where it names the app. This reads the document again, so ask only for a finding. */
  readonly placeOfLink: () => Place;
  /** A DomainMapping, an Eventing resource, or an Ingress or a route of the user's own. */
  readonly role: 'domain' | 'sender' | 'front';
  readonly fate: 'kept' | 'dropped' | 'paused';
  /** Whether it goes by a public URL or a DomainMapping that the app's rule takes away. */
  readonly isCutOff: boolean;
  /** Whether `events: pause` pauses it. */
  readonly canPause: boolean;
  /** Whether `domainMappings: drop` drops it. */
  readonly canDrop: boolean;
}

/** Whether the app's rule says that only callers inside the cluster reach it, by a stop or by `visibility`. */
export function isCalledPrivate({ state, wake, wish }: App): boolean {
  if (state === 'absent' || wake === 'never') return false;
  return wish?.visibility === 'cluster-local' || (wish?.state === 'stopped' && wake === 'in-cluster');
}

export function losesEvents({ role, fate, isCutOff }: Caller, { state, wake }: App): boolean {
  return role === 'sender' && fate === 'kept' && (isCutOff || state === 'absent' || wake === 'never');
}

/** A Knative Service is always listed, and an app of another kind only once a rule matches it. */
export function isShownUnasked({ kind, wish }: App): boolean {
  return kind === 'Service' || wish !== undefined;
}

/** The command that starts just this app. NAMESPACE/NAME finds only a manifest that names its namespace. */
export function startCommand(app: Pick<App, 'name' | 'namespace' | 'namesNamespace'>): string {
  return `"kpark start ${app.namespace && !app.namesNamespace ? `${app.name} -n ${app.namespace}` : qualifiedName(app)}"`;
}
