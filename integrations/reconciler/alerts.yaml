# Prometheus rules. With the Prometheus Operator, this is the spec of a PrometheusRule.
groups:
  - name: kpark
    rules:
      - alert: KparkStopUnfinished
        # Without the reconciler's own labels, so that two of them raise one alert.
        expr: max by (app_namespace, app_name) (kpark_unfinished_stop) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.app_namespace }}/{{ $labels.app_name }} should be stopped, and for 15 minutes it hasn't been"
          description: 'For the cause, run "kpark status {{ $labels.app_name }} -n {{ $labels.app_namespace }}".'
      - alert: KparkStartFailed
        expr: max by (app_namespace, app_name) (kpark_failed_start) == 1
        # A pod may wait a few minutes for a new node.
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.app_namespace }}/{{ $labels.app_name }} was started, and for 10 minutes it has been failing"
          description: 'For the cause, run "kpark status {{ $labels.app_name }} -n {{ $labels.app_namespace }}".'
      - alert: KparkSealedAppCalled
        # The autoscaler counts the requests that a seal turns away. Its names changed in Knative 1.19.
        # The offset leaves out the requests from before the stop.
        expr: |
          max by (app_namespace, app_name) (
            label_replace(label_replace(max_over_time(kn_revision_rps_stable_per_second[15m]) > 0,
              "app_namespace", "$1", "k8s_namespace_name", "(.*)"), "app_name", "$1", "kn_service_name", "(.*)")
            or
            label_replace(label_replace(max_over_time(autoscaler_stable_requests_per_second[15m]) > 0,
              "app_namespace", "$1", "namespace_name", "(.*)"), "app_name", "$1", "service_name", "(.*)")
          )
          and on (app_namespace, app_name) kpark_sealed
          and on (app_namespace, app_name) kpark_sealed offset 18m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.app_namespace }}/{{ $labels.app_name }} is sealed, and in the last 15 minutes a request got 504"
          description: 'Find the caller, or put "wake: in-cluster" in the rule to let it in.'
      # The alerts above are silent while no reconciler sees the cluster.
      - alert: KparkReconcilerBlind
        expr: kpark_watches_up == 0 or absent(kpark_watches_up)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: For 15 minutes, kpark's reconciler hasn't watched the cluster
          description: Read the log of the Deployment kpark-reconciler, and check that Prometheus scrapes it.
      - alert: KparkTickFailing
        # These series are kube-state-metrics'. A CronJob that has never succeeded counts from its creation.
        expr: |
          time() - (
            max by (namespace, cronjob) (kube_cronjob_status_last_successful_time{cronjob=~".*kpark-tick.*"})
            or
            max by (namespace, cronjob) (kube_cronjob_created{cronjob=~".*kpark-tick.*"})
          ) > 3600
        labels:
          severity: warning
        annotations:
          summary: "The CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} hasn't succeeded for an hour, so apps may miss their schedules"
          description: Read the log of its last Job, and check that it isn't suspended.
