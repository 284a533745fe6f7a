package coordinator_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/cluster/engine"
	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/services"
	"github.com/sneq/sneq/worker"
)

// atOnce runs subtests that mostly wait, all together whatever the cores.
func atOnce(t *testing.T, tests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	for name, test := range tests {
		running.Go(func() { t.Run(name, test) })
	}
	running.Wait()
}

// A mount is another folder under a store's path.
type mount struct {
	store.Store
	path string
}

func (m mount) String() string { return m.path }

// startStray starts a worker for which location leads to another store.
func startStray(t *testing.T, url, location string, other store.Store) {
	conn, err := queue.Config{URL: url, Role: queue.Worker}.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	services.Worker(t, func(ctx context.Context, ready func()) error {
		return worker.Serve(ctx, worker.Backends{Store: mount{other, location}, Conn: conn}, worker.Config{Threads: 1, Ready: ready})
	})
}

// keepOnly deletes all but the entries of some stages.
func keepOnly(t *testing.T, s store.Store, stages string) {
	for name := range contents(t, s, "") {
		if stage, _, _ := strings.Cut(name, "/"); !strings.Contains(stages, stage) {
			if err := s.Delete(t.Context(), name); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestAWorkerOnAnotherStoreIsSetAside(t *testing.T) {
	t.Parallel()
	const allButDescent = "ingest project partition neighbors affinities"
	j := threeBlocks()
	want := undisturbed(t, j)
	// Each store holds some stages of an earlier run of the job.
	test := func(ours, theirs string) func(*testing.T) {
		return func(t *testing.T) {
			location, url := t.TempDir(), ownBroker(t)
			own, other := threads(1)(t, location), threads(1)(t, t.TempDir())
			for c, stages := range map[*coordinator.Config]string{&own: ours, &other: theirs} {
				if stages != "" {
					run(t, *c, j)
					keepOnly(t, c.Store, stages)
				}
			}
			before := len(contents(t, other.Store, ""))
			startStray(t, url, location, other.Store)
			var log logBuffer
			c := start(t, engine.Settings{Store: location, NATS: url, Log: slog.New(slog.NewTextHandler(&log, nil))})
			c = tapped(c, func(verb, name string, _ []byte) error {
				if verb == "delete" && !strings.HasPrefix(name, "scratch/") && !strings.HasPrefix(name, "pins/") &&
					!strings.Contains(name, "checkpoint") {
					t.Errorf("%s was deleted", name)
				}
				return nil
			})
			var got *coordinator.Result
			ended := make(chan error)
			go func() {
				var err error
				got, err = coordinator.Run(t.Context(), c, j)
				ended <- err
			}()
			// The others come late, so that the stray is sure to be offered work.
			for !log.said("leads to another store than the coordinator's") {
				select {
				case err := <-ended:
					t.Fatalf("the job ended with %v", err)
				case <-time.After(10 * time.Millisecond):
				}
			}
			startWorker(t, worker.Config{NATS: url, Store: location, Threads: 1})
			startWorker(t, worker.Config{NATS: url, Store: location, Threads: 1})
			if err := <-ended; err != nil {
				t.Fatal(err)
			}
			wantSame(t, got, want)
			if log.said("making a store object again") || len(contents(t, other.Store, "")) != before {
				t.Error("the job repaired something, or wrote to the other store")
			}
		}
	}
	atOnce(t, map[string]func(*testing.T){
		"empty":          test("", ""),
		"a copy":         test("", allButDescent),
		"in the descent": test(allButDescent, ""),
	})
}

func TestAJobSaysWhenAllWorkersAreOnAnotherStore(t *testing.T) {
	t.Parallel()
	location, url, other := t.TempDir(), ownBroker(t), threads(1)(t, t.TempDir())
	startStray(t, url, location, other.Store)
	startStray(t, url, location, other.Store)
	_, err := coordinator.Run(t.Context(), start(t, engine.Settings{Store: location, NATS: url}), oneBlock())
	wantError(t, err, "no worker can serve this job")
	wantError(t, err, location+" leads to another store than the coordinator's")
}

func TestAJobWithoutItsPinBlamesNoWorker(t *testing.T) {
	t.Parallel()
	j, location, url := oneBlock(), t.TempDir(), ownBroker(t)
	startWorker(t, worker.Config{NATS: url, Store: location})
	for seed := range 2 { // the second needs only the descent
		j.Options.Seed += int64(seed)
		c := tapped(start(t, engine.Settings{Store: location, NATS: url}), func(verb, name string, _ []byte) error {
			if verb == "put" && strings.HasPrefix(name, "pins/") {
				return errors.New("no pins here")
			}
			return nil
		})
		wantSame(t, run(t, c, j), undisturbed(t, j))
	}
}
