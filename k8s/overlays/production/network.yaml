# The ports of NATS and S3. Add a "to" with their addresses to narrow it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-services
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: sneq}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 4222}, {port: 443}]
