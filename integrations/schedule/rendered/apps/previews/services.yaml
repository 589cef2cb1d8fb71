apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: pr-812
  namespace: previews
  labels:
    env: preview
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/min-scale: "1"
    spec:
      containers:
        - image: registry.example.com/shop/checkout:pr-812
