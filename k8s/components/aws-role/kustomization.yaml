apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
# Signs in to S3 with a role, by IRSA, EKS Pod Identity or the node's instance profile. The Secret sneq-s3 is then not needed.
resources: [network.yaml]
configMapGenerator:
  - name: sneq-env
    behavior: merge
    literals:
      - SNEQ_S3_ROLE=true
patches:
  - target: {kind: Deployment|Job, name: sneq-.*}
    patch: |
      - {op: test, path: /spec/template/spec/containers/0/envFrom/1/secretRef/name, value: sneq-s3}
      - {op: remove, path: /spec/template/spec/containers/0/envFrom/1}
  - target: {kind: CronJob, name: sneq-.*}
    patch: |
      - {op: test, path: /spec/jobTemplate/spec/template/spec/containers/0/envFrom/1/secretRef/name, value: sneq-s3}
      - {op: remove, path: /spec/jobTemplate/spec/template/spec/containers/0/envFrom/1}
