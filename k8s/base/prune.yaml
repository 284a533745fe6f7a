apiVersion: batch/v1
kind: CronJob
metadata:
  name: sneq-prune
spec:
  schedule: "0 13 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 21600
  jobTemplate:
    spec:
      activeDeadlineSeconds: 3600
      backoffLimit: 2
      template:
        metadata:
          labels: {app.kubernetes.io/name: sneq, app.kubernetes.io/component: prune}
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            fsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: sneq
              image: sneq
              imagePullPolicy: IfNotPresent
              args: [cache, prune, --older-than=3d]
              envFrom:
                - configMapRef: {name: sneq-env}
                - secretRef: {name: sneq-s3}
              resources:
                requests: {cpu: 100m, memory: 256Mi}
                limits: {memory: 256Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: ca, mountPath: /etc/sneq/ca, readOnly: true}
          volumes:
            - {name: ca, secret: {secretName: sneq-ca, optional: true}}
