//go:build unix

package k8s

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/natstest"
	"github.com/sneq/sneq/internal/testing/services"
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

// startProduction runs servers that need TLS, with cells to map. It adds the Secrets that docs/kubernetes.md has an
// operator make, but for S3's and the coordinator's.
func startProduction(t *testing.T, overlay string) (*host, func() natstest.User) {
	h, certificates := newHost(t, render(t, overlay), "minio"), services.NewCertificates(t)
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
	h.addSecret("sneq-nats-worker", "user.creds", newUser().Creds)
	bucket, err := store.Open(t.Context(), "s3://your-bucket")
	check(t, err)
	check(t, bucket.Put(t.Context(), "cells/first.csv", cells(0, 400)))
	return h, newUser
}

func TestProductionPodsSignInOverTLS(t *testing.T) {
	h, newUser := startProduction(t, "overlays/production")
	h.addSecret("sneq-s3", "AWS_ACCESS_KEY_ID", os.Getenv("AWS_ACCESS_KEY_ID"), "AWS_SECRET_ACCESS_KEY", os.Getenv("AWS_SECRET_ACCESS_KEY"))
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

// The mock answers as the agent of EKS Pod Identity does, which is not ready at first.
func TestProductionPodsSignInWithARole(t *testing.T) {
	h, newUser := startProduction(t, withComponents(t))
	h.addSecret("sneq-nats-coordinator", "user.creds", newUser().Creds)
	keys := fmt.Sprintf(`{"AccessKeyId": %q, "SecretAccessKey": %q}`, os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"))
	var asked atomic.Int32
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if asked.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		fmt.Fprint(w, keys)
	}))
	t.Cleanup(agent.Close)
	injected := "AWS_CONTAINER_CREDENTIALS_FULL_URI=" + agent.URL

	h.run(t, "Deployment/sneq-worker", "", injected)
	h.run(t, "Job/sneq-once", "once", injected).wantExit(t, 0)
	h.run(t, "CronJob/sneq-prune", "", injected).wantExit(t, 0)
	if m := read(t, "s3://your-bucket/maps"); len(m.places) != 400 || asked.Load() != 4 {
		t.Errorf("three pods asked for the role %d times, and mapped %d cells", asked.Load(), len(m.places))
	}
}
