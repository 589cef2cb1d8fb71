# One for the cluster: it deletes the Revisions that a start makes again, so that their pods go at once.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: kpark-reconciler
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    targetRevision: HEAD
    path: reconciler/cluster # in your copy of integrations/reconciler
    kustomize:
      images: [registry.example.com/kpark=your.registry.example/kpark]
  destination:
    server: https://kubernetes.default.svc
    namespace: kpark-system
  syncPolicy:
    automated: {prune: true, selfHeal: true}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
  annotations:
    # Keep this and ServerSideApply=true together, or remove both. Without this, every Knative Service stays
    # OutOfSync. With this alone, Argo CD can miss a start.
    argocd.argoproj.io/compare-options: ServerSideDiff=true,IncludeMutationWebhook=true
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    targetRevision: HEAD
    path: shop
    plugin:
      # Always name it. Otherwise, with the sidecar down, Argo CD applies the sources and starts every app.
      name: kpark-v1
      parameters:
        # Should the file be deleted, the Application then says so.
        - {name: state-file, string: kpark.yaml}
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
