apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# Everything in one namespace, with a known password and no TLS. It is for trying sneq out.
namespace: sneq-demo
resources:
  - ../../base
  - nats.yaml
  - seaweedfs.yaml
  - network.yaml
configMapGenerator:
  - name: sneq-env
    behavior: merge
    literals:
      - SNEQ_NATS=nats://nats:4222
      - SNEQ_STORE=s3://sneq/store
      - AWS_ENDPOINT_URL=http://seaweedfs:9000
      - AWS_REGION=us-east-1
secretGenerator:
  - name: sneq-s3
    literals:
      - AWS_ACCESS_KEY_ID=sneq
      - AWS_SECRET_ACCESS_KEY=for-the-demo-only
patches:
  # The bucket starts empty, so the first map is of the cells that the image holds.
  - target: {kind: Job, name: sneq-once}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: /examples/pbmc700.csv}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--publish=s3://sneq/example"}
