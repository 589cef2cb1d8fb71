type InputCode =
  | 'bad-encoding'
  | 'bad-yaml'
  | 'helm-template'
  | 'incomplete-manifest'
  | 'limit-exceeded'
  | 'no-manifests'
  | 'unknown-kind';

type StateCode =
  | 'ambiguous-kind'
  | 'bad-schedule'
  | 'bad-selector'
  | 'bad-state'
  | 'bad-time'
  | 'duplicate-rule'
  | 'ignored-state-file'
  | 'no-state-file'
  | 'overdue-tick'
  | 'override-in-force'
  | 'stop-would-open'
  | 'unknown-app'
  | 'unknown-namespace'
  | 'unmatched-rule';

type RenderCode =
  | 'absent-with-pins'
  | 'autoscaler-flag-missing'
  | 'bad-record'
  | 'bad-scale'
  | 'bad-service'
  | 'becomes-public'
  | 'canary-promoted'
  | 'cannot-edit'
  | 'domain-mapping'
  | 'events-held-back'
  | 'events-lost'
  | 'flyte-stop-cleared'
  | 'no-template'
  | 'partial-autoscaler'
  | 'pause-ignored'
  | 'paused-without-app'
  | 'pins-not-restored'
  | 'pods-stay'
  | 'release-left-running'
  | 'scale-on-named-template'
  | 'stop-ignored';

type AdviceCode =
  | 'autoscaling-on-service'
  | 'binding-to-absent-app'
  | 'committed-creator'
  | 'duplicate-service'
  | 'empty-rule'
  | 'front-wakes-app'
  | 'hidden-schedule'
  | 'kind-left-running'
  | 'max-scale-zero'
  | 'misplaced-visibility'
  | 'named-template-bound'
  | 'named-template-defaults'
  | 'near-miss'
  | 'obsolete-api'
  | 'obsolete-visibility'
  | 'other-autoscaler'
  | 'release-rolls-back'
  | 'release-stays-stopped'
  | 'scale-to-zero-disabled'
  | 'sender-cut-off'
  | 'sender-to-absent-app'
  | 'shadowed-stop'
  | 'sink-wakes-app'
  | 'sops-mac'
  | 'stopped-name-too-long'
  | 'unquoted-annotation';

type FileCode =
  | 'bad-revision'
  | 'bad-source'
  | 'cannot-read'
  | 'cannot-write'
  | 'encrypted-source'
  | 'helm-failed'
  | 'in-place-removal'
  | 'kustomize-failed'
  | 'nested-kustomization'
  | 'output-conflict'
  | 'rendered-input'
  | 'several-targets'
  | 'skipped-target'
  | 'unnamed-release'
  | 'unsafe-path';

type RepositoryCode =
  | 'changed-for-flux'
  | 'chart-app-off'
  | 'chart-needs-apis'
  | 'chart-not-repeatable'
  | 'linked-folder'
  | 'misnamed-state-file'
  | 'not-an-ancestor'
  | 'nothing-to-stop'
  | 'partial-checkout'
  | 'render-needed'
  | 'repeated-flag'
  | 'stranded-app'
  | 'unlisted-target'
  | 'unrendered-target'
  | 'unseen-stop';

type HostCode =
  'bad-parameter' | 'bad-resource-list' | 'option-not-allowed' | 'unsupported-source' | 'untracked-output';

type ClusterCode =
  | 'bad-credentials'
  | 'bad-kubeconfig'
  | 'bad-proxy'
  | 'bad-snapshot'
  | 'cluster-unreachable'
  | 'flag-was-off'
  | 'forbidden'
  | 'gave-up'
  | 'knative-missing'
  | 'list-restarted'
  | 'request-failed'
  | 'several-installations'
  | 'slow-credentials'
  | 'timeout';

type LifecycleCode = 'cannot-listen' | 'other-namespace' | 'partial-view' | 'wish-not-applied';

type IdleCode =
  | 'prometheus-denied'
  | 'prometheus-failed'
  | 'prometheus-partial'
  | 'prometheus-unreachable'
  | 'several-clusters';

/** Names a kind of finding. Codes are stable, so scripts may match on them. */
export type Code =
  | InputCode
  | StateCode
  | RenderCode
  | AdviceCode
  | FileCode
  | RepositoryCode
  | ClusterCode
  | LifecycleCode
  | IdleCode
  | HostCode
  | 'bad-usage'
  | 'internal-error';
