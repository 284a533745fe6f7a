// Package k8s has the Kustomize manifests, and tests that run them. See docs/kubernetes.md.
package k8s
