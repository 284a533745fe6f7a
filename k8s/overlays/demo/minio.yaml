apiVersion: apps/v1
kind: Deployment
metadata:
  name: minio
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: minio}
  template:
    metadata:
      labels: {app.kubernetes.io/name: minio}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: minio
          image: minio/minio:RELEASE.2025-01-20T14-49-07Z
          # MinIO takes a folder that it finds for a bucket.
          command: [sh, -c, mkdir -p /var/lib/minio/data/sneq && exec minio server --address 0.0.0.0:9000 /var/lib/minio/data]
          env:
            - {name: HOME, value: /var/lib/minio}
            - {name: MINIO_BROWSER, value: "off"}
            - {name: MINIO_UPDATE, value: "off"}
            - {name: MINIO_CALLHOME_ENABLE, value: "off"}
            - {name: MINIO_ROOT_USER, valueFrom: {secretKeyRef: {name: sneq-s3, key: AWS_ACCESS_KEY_ID}}}
            - {name: MINIO_ROOT_PASSWORD, valueFrom: {secretKeyRef: {name: sneq-s3, key: AWS_SECRET_ACCESS_KEY}}}
          ports:
            - {name: s3, containerPort: 9000}
          readinessProbe:
            httpGet: {path: /minio/health/cluster, port: s3}
          resources:
            requests: {cpu: 100m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/minio}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: minio}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: minio
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: minio
spec:
  selector: {app.kubernetes.io/name: minio}
  ports: [{port: 9000, targetPort: s3}]
