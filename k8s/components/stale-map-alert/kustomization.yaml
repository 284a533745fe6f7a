apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
# Needs the Prometheus Operator and kube-state-metrics.
resources: [rule.yaml]
