apiVersion: v1
kind: ServiceAccount
metadata:
  name: kpark-reconciler
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kpark-reconciler
  labels:
    app.kubernetes.io/name: kpark-reconciler
spec:
  # No leader election is needed: two at once, as in a rollout, do no harm.
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kpark-reconciler
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kpark-reconciler
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      serviceAccountName: kpark-reconciler
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: kpark
          image: registry.example.com/kpark:0.4.0
          args: [reconcile, --watch, "--listen=:8080"]
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          # It reconnects by itself, so a restart comes only after five minutes without a watch.
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
            periodSeconds: 30
            failureThreshold: 10
          resources:
            requests: {cpu: 20m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
