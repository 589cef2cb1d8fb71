export const SERVING_GROUP = 'serving.knative.dev';
export const OPERATOR_GROUP = 'operator.knative.dev';
export const SERVING_NAMESPACE = 'knative-serving';

export const LABEL = {
  stopped: 'flyte.org/app-stopped',
  visibility: 'networking.knative.dev/visibility',
  obsoleteVisibility: `${SERVING_GROUP}/visibility`,
  service: `${SERVING_GROUP}/service`,
  serviceUid: `${SERVING_GROUP}/serviceUID`,
  revision: `${SERVING_GROUP}/revision`,
  routingState: `${SERVING_GROUP}/routingState`,
  configurationGeneration: `${SERVING_GROUP}/configurationGeneration`,
  /** The `metadata.name` of the state file that changed the Service. */
  managedBy: 'kpark.dev/managed-by',
  keepRevisions: 'kpark.dev/keep-revisions',
  /** `keep`, on a stopped Service whose DomainMappings stay, by choice or under a seal. */
  domainMappings: 'kpark.dev/domain-mappings',
  /** What a running app's `visibility` overwrote. A label, since it must not make a Revision. */
  restoreVisibility: 'kpark.dev/restore-visibility',
  /** These two tell a label of the user's own from the one that kpark writes. */
  restoreKeepRevisions: 'kpark.dev/restore-keep-revisions',
  restoreDomainMappings: 'kpark.dev/restore-domain-mappings',
} as const;

export const AUTOSCALING_PREFIX = 'autoscaling.knative.dev/';

export const ANNOTATION = {
  class: `${AUTOSCALING_PREFIX}class`,
  metric: `${AUTOSCALING_PREFIX}metric`,
  target: `${AUTOSCALING_PREFIX}target`,
  activationScale: `${AUTOSCALING_PREFIX}activation-scale`,
  creator: `${SERVING_GROUP}/creator`,
  noGc: `${SERVING_GROUP}/no-gc`,
  /** On a Revision: the Routes that lead to it, with commas between them. */
  routes: `${SERVING_GROUP}/routes`,
  routingStateModified: `${SERVING_GROUP}/routingStateModified`,
  /** On the template: what kpark overwrote. */
  restore: 'kpark.dev/restore',
  /** On the template: the HelmRelease whose post-renderer stopped the Service. */
  stoppedWith: 'kpark.dev/stopped-with',
} as const;

/** The name that the API server records, in `managedFields`, as the owner of what kpark sets. */
export const FIELD_MANAGER = 'kpark';

/** Annotations with two spellings. Where both are present, Knative reads the first. */
export const SPELLINGS = {
  minScale: [`${AUTOSCALING_PREFIX}min-scale`, `${AUTOSCALING_PREFIX}minScale`],
  maxScale: [`${AUTOSCALING_PREFIX}max-scale`, `${AUTOSCALING_PREFIX}maxScale`],
  initialScale: [`${AUTOSCALING_PREFIX}initial-scale`, `${AUTOSCALING_PREFIX}initialScale`],
  burstCapacity: [`${AUTOSCALING_PREFIX}target-burst-capacity`, `${AUTOSCALING_PREFIX}targetBurstCapacity`],
  algorithm: [
    `${AUTOSCALING_PREFIX}metric-aggregation-algorithm`,
    `${AUTOSCALING_PREFIX}metricAggregationAlgorithm`,
  ],
  podRetention: [
    `${AUTOSCALING_PREFIX}scale-to-zero-pod-retention-period`,
    `${AUTOSCALING_PREFIX}scaleToZeroPodRetentionPeriod`,
  ],
  rolloutDuration: [`${SERVING_GROUP}/rollout-duration`, `${SERVING_GROUP}/rolloutDuration`],
} as const;

export const CLUSTER_LOCAL = 'cluster-local';
export const KPA_CLASS = 'kpa.autoscaling.knative.dev';
export const HPA_CLASS = 'hpa.autoscaling.knative.dev';

export const CONFIG_AUTOSCALER = 'config-autoscaler';
export const CONFIG_NETWORK = 'config-network';

/** Keys of Knative's ConfigMaps. */
export const SETTING = {
  allowZeroInitialScale: 'allow-zero-initial-scale',
  enableScaleToZero: 'enable-scale-to-zero',
  maxScaleLimit: 'max-scale-limit',
  podAutoscalerClass: 'pod-autoscaler-class',
  rolloutDuration: 'rollout-duration',
  legacyRolloutDuration: 'rolloutDuration',
} as const;

/** Reads a boolean setting as Knative does, by Go's `strconv.ParseBool`. */
export function readFlag(value: unknown): boolean | undefined {
  if (/^(1|t|T|true|True|TRUE)$/.test(String(value))) return true;
  return /^(0|f|F|false|False|FALSE)$/.test(String(value)) ? false : undefined;
}
