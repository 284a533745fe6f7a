package monitor

import (
	"context"
	"errors"
	"log/slog"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/services"
)

// The routes and a real job's metrics are tested in internal/cluster/queue/operations.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyAnExplicitHostLeavesLoopback(t *testing.T) {
	for given, want := range map[string]string{
		"9090": "127.0.0.1:9090", ":9090": "127.0.0.1:9090", "[]:9090": "127.0.0.1:9090",
		"0.0.0.0:9090": "0.0.0.0:9090", "[::]:9090": "[::]:9090",
		":": "", "0.0.0.0": "", "::": "", "65536": "", "http://localhost:9090": "",
	} {
		if got, err := bindAddress(given); got != want || errors.Is(err, invalid.Err) != (want == "") {
			t.Errorf("%q gives %q, %v", given, got, err)
		}
	}
}

func TestAStoppingWorkerIsDrainingAndServesNoJob(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	m, err := Start(ctx, "", slog.New(slog.DiscardHandler))
	must(t, err)
	if err := m.readiness(t.Context()); err == nil || err.Error() != starting {
		t.Errorf("at first: %v", err)
	}
	s, err := store.Open(ctx, t.TempDir())
	must(t, err)
	conn, err := queue.Connect(ctx, services.NATS(t), nil)
	must(t, err)
	defer conn.Close()
	pool := s.String()
	must(t, m.Worker().Describe(conn, WorkerStatus{Pools: []string{pool}}))
	must(t, m.Job().Describe(conn, JobStatus{Pool: pool}))
	must(t, conn.Describe(func() any { return "not a status" }))
	m.Ready(conn, s)
	workers := func() int {
		status, err := Survey(t.Context(), conn)
		must(t, err)
		for _, j := range status.Jobs {
			if j.Pool == pool {
				return j.Workers
			}
		}
		return -1
	}
	if err, n := m.readiness(t.Context()), workers(); err != nil || n != 1 {
		t.Errorf("when ready: %v, and %d workers", err, n)
	}
	stop()
	if err, n := m.readiness(t.Context()), workers(); err == nil || err.Error() != draining || n != 0 {
		t.Errorf("when stopping: %v, and %d workers", err, n)
	}
}

func TestTasksAreCountedByOutcome(t *testing.T) {
	m, err := Start(t.Context(), "", nil)
	must(t, err)
	w := m.Worker()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	w.Task(ended, "search", nil)
	w.Task(ended, "search", ended.Err())
	w.Task(t.Context(), "", errors.New("malformed"))
	for _, labels := range [][]string{{"search", "done"}, {"search", "cancelled"}, {"unknown", "failed"}} {
		if got := testutil.ToFloat64(w.tasks.WithLabelValues(labels...)); got != 1 {
			t.Errorf("%v is %v", labels, got)
		}
	}
}
