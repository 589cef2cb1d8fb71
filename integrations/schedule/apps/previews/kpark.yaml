apiVersion: kpark.dev/v1
kind: DesiredState
metadata:
  name: previews
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  autoscaler: external
  apps:
    - selector: env=preview
      state: running # kpark tick keeps this current
      reason: Previews run in office hours
      schedule:
        start: "0 8 * * 1-5"
        stop: "0 19 * * 1-5"
        timeZone: Europe/Berlin
