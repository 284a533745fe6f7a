apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
# Needs KEDA.
resources: [scaler.yaml]
patches:
  # Otherwise each apply would overrule the scaler.
  - target: {kind: Deployment, name: sneq-worker}
    patch: |
      - {op: remove, path: /spec/replicas}
