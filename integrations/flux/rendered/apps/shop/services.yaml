apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: checkout
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/min-scale: "2"
    spec:
      containers:
        - image: registry.example.com/shop/checkout:1.4.0
---
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: preview
  labels:
    flyte.org/app-stopped: "true"
    networking.knative.dev/visibility: cluster-local
    kpark.dev/managed-by: shop
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/min-scale: "0"
        autoscaling.knative.dev/initial-scale: "0"
        kpark.dev/restore: '{"v":1,"was":{"min-scale":"1"}}'
    spec:
      containers:
        - image: registry.example.com/shop/preview:1.4.0
