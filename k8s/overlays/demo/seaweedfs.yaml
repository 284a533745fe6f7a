apiVersion: apps/v1
kind: Deployment
metadata:
  name: seaweedfs
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: seaweedfs}
  template:
    metadata:
      labels: {app.kubernetes.io/name: seaweedfs}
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
        - name: seaweedfs
          image: chrislusf/seaweedfs:4.18
          # The same settings as in deploy/compose.yaml. Only S3 listens beyond the pod, and it takes the keys below.
          command:
            - weed
            - server
            - -dir=/data
            - -ip=127.0.0.1
            - -master.telemetry=false
            - -master.volumeSizeLimitMB=256
            - -volume.max=0
            - -s3
            - -s3.ip.bind=0.0.0.0
            - -s3.port=9000
            - -s3.port.iceberg=0
          envFrom:
            - secretRef: {name: sneq-s3}
          # The pod is not ready until this has made the bucket.
          lifecycle:
            postStart:
              exec:
                command:
                  - sh
                  - -c
                  - until echo s3.bucket.create -name sneq | weed shell -master=127.0.0.1:9333 | grep 'created bucket'; do sleep 1; done
          ports:
            - {name: s3, containerPort: 9000}
          readinessProbe:
            httpGet: {path: /healthz, port: s3}
          resources:
            requests: {cpu: 100m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: sockets, mountPath: /tmp}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: seaweedfs}}
        - {name: sockets, emptyDir: {}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: seaweedfs
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: seaweedfs
spec:
  selector: {app.kubernetes.io/name: seaweedfs}
  ports: [{port: 9000, targetPort: s3}]
