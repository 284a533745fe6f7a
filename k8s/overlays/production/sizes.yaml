# For up to about two million cells. docs/kubernetes.md has other sizes.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sneq-worker
spec:
  template:
    spec:
      containers:
        - name: sneq
          resources:
            requests: {cpu: "4", memory: 4Gi, ephemeral-storage: 10Gi}
            limits: {cpu: "4", memory: 4Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: sneq-nightly
spec:
  schedule: "0 1 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          containers:
            - name: sneq
              resources:
                requests: {cpu: "4", memory: 4Gi, ephemeral-storage: 20Gi}
                limits: {cpu: "4", memory: 4Gi}
