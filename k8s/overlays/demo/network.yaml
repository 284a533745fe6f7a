apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-services
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: sneq}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [nats, seaweedfs]}]
      ports: [{port: 4222}, {port: 9000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-sneq
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [nats, seaweedfs]}]
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: sneq}
      ports: [{port: 4222}, {port: 9000}]
