//go:build unix

package k8s

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/sneq/sneq/internal/queue/natstest"
	"github.com/sneq/sneq/internal/services"
	"github.com/sneq/sneq/internal/store"
)

// secureNATS starts a server that needs TLS and a user's JWT. It returns the address, and a maker of credentials.
func secureNATS(t *testing.T, certificates services.Certificates) (address string, newUser func() natstest.User) {
	account, newUser := natstest.NewAccount(t)
	address, config := "127.0.0.1:"+services.FreePort(t), filepath.Join(t.TempDir(), "nats.conf")
	check(t, os.WriteFile(config, fmt.Appendf(nil, "listen: %q\ntls {cert_file: %q, key_file: %q, timeout: 30}\n%s", address, certificates.Cert, certificates.Key, account), 0o600))
	start(t, []string{"nats-server", "--config", config, "--jetstream", "--store_dir", t.TempDir()}).untilLogged(t, "Server is ready")
	return address, newUser
}

// addSecret takes pairs of a key and its text.
func (m manifests) addSecret(name string, pairs ...string) {
	data := map[string]any{}
	for i := 0; i < len(pairs); i += 2 {
		data[pairs[i]] = base64.StdEncoding.EncodeToString([]byte(pairs[i+1]))
	}
	m["Secret/"+name] = node{map[string]any{"data": data}}
}

// The Secrets are those that docs/kubernetes.md has an operator make.
func TestProductionPodsSignInOverTLS(t *testing.T) {
	h, certificates := newHost(t, "overlays/production"), services.NewCertificates(t)
	nats, newUser := secureNATS(t, certificates)
	services.SecureS3(t, "your-bucket")
	h.moved = append(h.moved, "nats.example.com:4222", nats, "https://s3.example.com", os.Getenv("AWS_ENDPOINT_URL"))

	var authorities []byte
	for _, file := range []string{certificates.CA, os.Getenv("AWS_CA_BUNDLE")} {
		text, err := os.ReadFile(file)
		check(t, err)
		authorities = append(authorities, text...)
	}
	h.addSecret("sneq-ca", "ca.crt", string(authorities))
	h.addSecret("sneq-s3", "AWS_ACCESS_KEY_ID", os.Getenv("AWS_ACCESS_KEY_ID"), "AWS_SECRET_ACCESS_KEY", os.Getenv("AWS_SECRET_ACCESS_KEY"))
	h.addSecret("sneq-nats-worker", "user.creds", newUser().Creds)
	bucket, err := store.Open(t.Context(), "s3://your-bucket")
	check(t, err)
	check(t, bucket.Put(t.Context(), "cells/first.csv", cells(0, 400)))
	h.run(t, "Deployment/sneq-worker", "")

	// A missing Secret fails the Job at once.
	h.run(t, "Job/sneq-once", "no credentials").wantExit(t, 3)
	h.addSecret("sneq-nats-coordinator", "user.creds", newUser().Creds)
	h.run(t, "Job/sneq-once", "once").wantExit(t, 0)
	if m := read(t, "s3://your-bucket/maps"); len(m.places) != 400 || m.tasks == 0 {
		t.Errorf("it ran %d tasks for %d cells", m.tasks, len(m.places))
	}
	h.run(t, "CronJob/sneq-prune", "").wantExit(t, 0)
}
