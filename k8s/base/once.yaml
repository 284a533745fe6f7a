# Runs the nightly job as soon as it is applied. kustomization.yaml fills in the blanks from the CronJob.
apiVersion: batch/v1
kind: Job
metadata:
  name: sneq-once
spec:
  activeDeadlineSeconds: 21600
  # A Job cannot be changed, so it has to be gone before other settings are applied.
  ttlSecondsAfterFinished: 3600
  podFailurePolicy: {}
  template: {}
