apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: sneq
spec:
  groups:
    - name: sneq
      rules:
        # A nightly Job succeeds only once that day's result is published. The limit is a day and the Job's deadline.
        - alert: SneqMapStale
          expr: |
            time() - (
              max by (namespace) (kube_cronjob_status_last_successful_time{cronjob="sneq-nightly"})
              or max by (namespace) (kube_cronjob_created{cronjob="sneq-nightly"})
            ) > 30 * 3600
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: No map has been published in {{ $labels.namespace }} for {{ $value | humanizeDuration }}.
            description: See the logs of the last sneq-nightly Job.
        - alert: SneqMapUnwatched
          expr: absent(kube_cronjob_created{cronjob="sneq-nightly"})
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: The CronJob sneq-nightly is gone, or kube-state-metrics does not report it.
