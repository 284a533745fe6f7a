# Keep only the rule for your kind of role. The last also lets a pod ask for the node's own role.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-role
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: sneq}
  policyTypes: [Egress]
  egress:
    # IRSA, which asks STS
    - ports: [{port: 443}]
    # EKS Pod Identity, whose agent is on the node
    - to: [{ipBlock: {cidr: 169.254.170.23/32}}, {ipBlock: {cidr: "fd00:ec2::23/128"}}]
      ports: [{port: 80}]
    # The instance profile
    - to: [{ipBlock: {cidr: 169.254.169.254/32}}, {ipBlock: {cidr: "fd00:ec2::254/128"}}]
      ports: [{port: 80}]
