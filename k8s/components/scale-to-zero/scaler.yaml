apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: sneq-worker
spec:
  scaleTargetRef: {name: sneq-worker}
  minReplicaCount: 0
  maxReplicaCount: 8
  pollingInterval: 15
  # Longer than a Job's longest wait before a retry, which is six minutes.
  cooldownPeriod: 600
  triggers:
    # Counts the coordinators that have not ended. The work queue will not do, since it is empty all through descent.
    - type: kubernetes-workload
      metadata:
        podSelector: app.kubernetes.io/name=sneq,app.kubernetes.io/component=coordinator
        # Coordinators for each worker, so a job gets two workers.
        value: "0.5"
