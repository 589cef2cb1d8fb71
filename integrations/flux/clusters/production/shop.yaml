apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 1m
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./rendered/apps/shop
  targetNamespace: shop
  prune: true
  # With "wait: true", one broken app would delay every other's stop and start by the whole timeout.
  wait: false
