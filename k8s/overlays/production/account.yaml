# Every pod of sneq's runs as this. It has no rights in Kubernetes: it is what a cloud role is bound to.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sneq
  # For IRSA:
  # annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::123456789012:role/sneq"}
automountServiceAccountToken: false
