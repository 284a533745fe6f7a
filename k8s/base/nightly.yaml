apiVersion: batch/v1
kind: CronJob
metadata:
  name: sneq-nightly
spec:
  schedule: "0 1 * * *"
  # The same zone as SNEQ_TIME_ZONE, which dates the results.
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 21600
  jobTemplate:
    spec:
      activeDeadlineSeconds: 21600
      ttlSecondsAfterFinished: 259200
      backoffLimit: 6
      podFailurePolicy:
        rules:
          - action: Ignore
            onPodConditions: [{type: DisruptionTarget}]
          # Bad input or options, which no retry can cure.
          - action: FailJob
            onExitCodes: {containerName: sneq, operator: In, values: [3]}
      template:
        metadata:
          labels: {app.kubernetes.io/name: sneq, app.kubernetes.io/component: coordinator}
        spec:
          restartPolicy: Never
          # Time to save a checkpoint.
          terminationGracePeriodSeconds: 60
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
              args: [embed, --config=/etc/sneq/job/job.yaml, --listen=0.0.0.0:9090]
              envFrom:
                - configMapRef: {name: sneq-env}
                - secretRef: {name: sneq-s3}
              env:
                - {name: TMPDIR, value: /scratch}
                # A Job's pods share this, so a retry keeps the first pod's date and start.
                - name: SNEQ_RUN_ID
                  valueFrom:
                    fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}
              ports:
                - {name: http, containerPort: 9090}
              resources:
                requests: {cpu: 500m, memory: 1Gi, ephemeral-storage: 1Gi}
                limits: {cpu: "2", memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: job, mountPath: /etc/sneq/job, readOnly: true}
                - {name: scratch, mountPath: /scratch}
                - {name: nats, mountPath: /etc/sneq/nats, readOnly: true}
                - {name: ca, mountPath: /etc/sneq/ca, readOnly: true}
          volumes:
            - {name: job, configMap: {name: sneq-job}}
            - {name: scratch, emptyDir: {sizeLimit: 20Gi}}
            - {name: nats, secret: {secretName: sneq-nats-coordinator, optional: true}}
            - {name: ca, secret: {secretName: sneq-ca, optional: true}}
