package operations

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sneq/sneq/internal/cluster/monitor"
	"github.com/sneq/sneq/internal/numeric/simd"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/services"
	"github.com/sneq/sneq/internal/version"
)

// documentedBroker has the manual's users, and returns the flag that signs in as one.
func documentedBroker(t *testing.T) (b broker, as func(user string) string) {
	for _, role := range []string{"COORDINATOR", "WORKER", "STATUS"} {
		t.Setenv(role+"_PASSWORD", "hush")
	}
	b = startBroker(t, "%s", documented(t, "conf"))
	return b, func(user string) string { return "--nats=nats://" + user + ":hush@" + b.host }
}

// The manual's own permissions are in force throughout, and the server must find no breach of them.
func TestWatchingAJobUnderTheDocumentedPermissions(t *testing.T) {
	folder, name := t.TempDir(), "cells\x1b[2J\t\n.csv"
	if runtime.GOOS == "windows" {
		t.Skip("file names cannot hold escapes")
	}
	t.Setenv("SNEQ_STORE", folder)
	b, as := documentedBroker(t)
	var status monitor.Status
	until := func(what string, holds func() bool) {
		t.Helper()
		eventually(t, what, func() bool {
			status = monitor.Status{}
			must(t, json.Unmarshal([]byte(start(t, "status", as("status"), "--json").exits(0, "").output()), &status))
			return holds()
		})
	}

	// The job comes first, so that it has to create the stream.
	job := start(t, "embed", write(t, name, read(t, example)), "-o", "-", "--iterations", "1000000", as("coordinator"), "--listen", ":0")
	until("the job waits", func() bool { return len(status.Jobs) == 1 && status.Jobs[0].Stage == "project" })
	if j := status.Jobs[0]; j.Source != name || j.Workers != 0 || !strings.Contains(j.WaitsFor, folder) || len(status.Workers) != 0 {
		t.Errorf("got %+v", status)
	}
	table := start(t, "status", as("status")).exits(0, "").output()
	if !strings.Contains(table, `cells\x1b[2J\t\n.csv`) || !strings.Contains(table, "waits for a worker") {
		t.Errorf("got %q", table)
	}
	job.shows("/readyz", "200 ok")
	job.shows("/metrics", "sneq_workers 0")

	w := start(t, "worker", as("worker"), "--listen", "0")
	until("the descent runs", func() bool {
		return len(status.Jobs) == 1 && status.Jobs[0].Stage == "descent" && status.Jobs[0].Done > 0
	})
	if j, w := status.Jobs[0], status.Workers[0]; j.Workers != 1 || j.WaitsFor != "" || j.Total != 1000000 || j.Age < 1 ||
		w.State != "busy" || w.Store != folder || w.Threads != runtime.GOMAXPROCS(0) ||
		w.ID == "" || !strings.Contains(job.output(), w.ID) {
		t.Errorf("got %+v", status)
	}
	for _, metric := range []string{
		"workers 1", "iteration [1-9]", `stage_progress_ratio{stage="descent",step="iterations"} .*[1-9]`, "store_bytes_total [1-9]",
	} {
		job.shows("/metrics", "sneq_"+metric)
	}
	for _, metric := range []string{
		`tasks_total{kind="search",outcome="done"}`, `force_calls_total{outcome="done"}`, "store_bytes_total", "store_requests_total",
	} {
		w.shows("/metrics", "sneq_"+metric+" [1-9]")
	}
	job.interrupt()
	job.exits(1, "interrupted")
	until("the worker rests", func() bool { return len(status.Jobs) == 0 && status.Workers[0].State == "idle" })

	if embed(t, as("coordinator")).exits(0, "").stdout.String() != embed(t, "--store", t.TempDir()).exits(0, "").stdout.String() {
		t.Error("the map is not the local run's")
	}
	if log := read(t, b.log); strings.Contains(log, "Violation") {
		t.Errorf("the permissions are too few:\n%s", log)
	}
	start(t, "status", as("worker")).exits(3, "Permissions Violation")
	if !strings.Contains(read(t, b.log), "Violation") {
		t.Error("the server's log does not show a breach")
	}
}

func TestAWorkerOfAnotherKernelSetDeclines(t *testing.T) {
	sets := simd.Available()
	if len(sets) == 1 {
		t.Skip("this CPU runs one kernel set")
	}
	t.Setenv("SNEQ_STORE", t.TempDir())
	t.Setenv("SNEQ_NATS", startBroker(t, "jetstream: enabled").host)
	w := start(t, "worker", "--kernels", sets[1].Name(), "--listen", "0", noDrain)
	w.shows("/readyz", "200 ok")
	embed(t, "--kernels", sets[0].Name(), "--wait-for-workers", "3s").
		exits(1, "declines this job: it runs sneq "+version.String()+" with kernels "+simd.ID(sets[1])).
		exits(1, "the job needs sneq "+version.String()+" with kernels "+simd.ID(sets[0]))
	if strings.Contains(w.output(), "task done") {
		t.Errorf("the worker took a task:\n%s", w.output())
	}
	embed(t, "--kernels", sets[1].Name()).exits(0, "")
}

func TestReadinessFollowsTheStoreAndNATS(t *testing.T) {
	b, folder := startBroker(t, "jetstream: enabled"), filepath.Join(t.TempDir(), "store")
	w := start(t, "worker", "--nats", b.host, "--store", folder, "--listen", "0")
	w.shows("/readyz", "200 ok")
	must(t, os.Rename(folder, folder+".away"))
	w.shows("/readyz", "503 cannot reach store")
	must(t, os.Rename(folder+".away", folder))
	w.shows("/readyz", "200 ok")
	b.Shutdown()
	w.shows("/readyz", "503 not connected to NATS")
	w.shows("/healthz", "200 ok")
}

func TestMinIOWithAPrivateAuthorityAndTheDocumentedPolicy(t *testing.T) {
	const location = "s3://maps/sneq"
	confine, policy := services.SecureS3(t, "maps"), documented(t, "json")
	_, as := documentedBroker(t)
	secrets := []string{"hush", "wrong-secret"}
	signIn := func(policy string) {
		confine(policy)
		secrets = append(secrets, os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN"))
	}

	// A store keeps the credentials that it was opened with.
	signIn(strings.Replace(policy, `"s3:DeleteObject", `, "", 1))
	w := start(t, "worker", as("worker"), "--store", location, "--listen", "0")
	w.shows("/readyz", "200 ok")
	workers, err := store.Open(t.Context(), location)
	must(t, err)
	signIn(policy)

	want := embed(t, "--store", t.TempDir()).exits(0, "").stdout.String()
	job := embed(t, as("coordinator"), "--store", location).exits(0, "")
	if logs := job.stderr.String() + w.output(); job.stdout.String() != want || strings.Contains(strings.ToLower(logs), "denied") {
		t.Errorf("the job is not as the local one:\n%s", logs)
	}
	if workers.Delete(t.Context(), "anything") == nil {
		t.Error("the worker's policy lets it delete")
	}
	hides(t, "the logs or the store", job.output()+w.output()+contents(t, location), secrets...)
	start(t, "cache", "prune", "--max-size", "0", "--store", location).exits(0, "")
	embed(t, "--store", "s3://maps/other").exits(3, "refused the credentials")

	local := []string{"embed", example, "--iterations", "10", "--store", t.TempDir()}
	start(t, append(local, "-o", location+"/out/map.csv")...).exits(0, "")
	start(t, append(local, "-o", "map.csv", "--publish", location+"/published")...).exits(0, "")

	for _, mistake := range [][3]string{
		{"AWS_SECRET_ACCESS_KEY", "wrong-secret", "refused the credentials"},
		{"AWS_SESSION_TOKEN", "wrong-secret", "refused the credentials"},
		{"AWS_CA_BUNDLE", "", "is not trusted"},
		{"AWS_CA_BUNDLE", services.NewCertificates(t).CA, "is not trusted"},
		{"AWS_CA_BUNDLE", example, "holds no certificate"},
		{"AWS_CA_BUNDLE", "none.pem", "cannot read AWS_CA_BUNDLE"},
	} {
		t.Run(mistake[2], func(t *testing.T) {
			t.Setenv(mistake[0], mistake[1])
			hides(t, "the error", embed(t, "--store", location).exits(3, mistake[2]).output(), secrets...)
		})
	}
}
