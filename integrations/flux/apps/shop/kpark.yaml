apiVersion: kpark.dev/v1
kind: DesiredState
metadata:
  name: shop
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  autoscaler: external # "kpark setup autoscaler --apply" has set the flag
  source:
    namespace: shop # the Kustomization's targetNamespace
  apps:
    - name: preview
      state: stopped
      reason: Nobody is reviewing it
