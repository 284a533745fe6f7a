package coordinator_test

import (
	"context"
	"sync"
	"testing"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/cluster/engine"
	"github.com/sneq/sneq/internal/cluster/queue/localnats"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/services"
	"github.com/sneq/sneq/worker"
)

// A rig starts an executor, with empty caches, over the store at a location. It lasts as long as the test.
type rig func(t *testing.T, location string) coordinator.Config

func threads(n int) rig {
	return func(t *testing.T, location string) coordinator.Config {
		return start(t, engine.Settings{Store: location, Threads: n})
	}
}

func embedded(t *testing.T, location string) coordinator.Config {
	return start(t, engine.Settings{Store: location, Workers: 3})
}

// cluster has unequal workers on a shared server, so its store must be from services.S3.
func cluster(t *testing.T, location string) coordinator.Config {
	url := services.NATS(t)
	startWorker(t, worker.Config{NATS: url, Store: location, Threads: 1})
	startWorker(t, worker.Config{NATS: url, Store: location, Threads: 2})
	return start(t, engine.Settings{Store: location, NATS: url})
}

func onBothExecutors(t *testing.T, test func(t *testing.T, start rig)) {
	t.Run("goroutines", func(t *testing.T) { test(t, threads(2)) })
	t.Run("NATS", func(t *testing.T) { test(t, embedded) })
}

func start(t *testing.T, s engine.Settings) coordinator.Config {
	t.Helper()
	e, err := engine.Start(t.Context(), s, job.Auto)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e.Config
}

// ownBroker returns a server that no other test's workers are on. Workers over
// folders need one, since they cannot tell one folder from another.
func ownBroker(t *testing.T) string {
	t.Helper()
	broker, err := localnats.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(broker.Close)
	return broker.URL()
}

// startWorker returns once the worker is ready, with a function that stops it.
func startWorker(t *testing.T, c worker.Config) (stop func()) {
	t.Helper()
	return services.Worker(t, func(ctx context.Context, ready func()) error {
		c.Ready = ready
		return worker.Run(ctx, c)
	})
}

// A tap is a store that shows each request to a hook, which may fail it or change what is put.
type tap struct {
	store.Store
	serial sync.Mutex
	hook   func(verb, name string, data []byte) error
}

// tapped returns c with a tap on the coordinator's own requests.
func tapped(c coordinator.Config, hook func(verb, name string, data []byte) error) coordinator.Config {
	c.Store = &tap{Store: c.Store, hook: hook}
	return c
}

// allTapped returns goroutines over an empty store, with a tap on the tasks' requests too.
func allTapped(t *testing.T, hook func(verb, name string, data []byte) error) coordinator.Config {
	c := tapped(threads(2)(t, t.TempDir()), hook)
	local := worker.NewLocal(c.Store, c.Pool)
	t.Cleanup(local.Close)
	c.Executor = local
	return c
}

func (s *tap) show(verb, name string, data []byte) error {
	s.serial.Lock()
	defer s.serial.Unlock()
	return s.hook(verb, name, data)
}

func (s *tap) Put(ctx context.Context, name string, data []byte) error {
	if err := s.show("put", name, data); err != nil {
		return err
	}
	return s.Store.Put(ctx, name, data)
}

func (s *tap) Get(ctx context.Context, name string) ([]byte, error) {
	if err := s.show("get", name, nil); err != nil {
		return nil, err
	}
	return s.Store.Get(ctx, name)
}

func (s *tap) GetRange(ctx context.Context, name string, offset, length int64) ([]byte, error) {
	if err := s.show("get", name, nil); err != nil {
		return nil, err
	}
	return s.Store.GetRange(ctx, name, offset, length)
}

func (s *tap) Delete(ctx context.Context, name string) error {
	if err := s.show("delete", name, nil); err != nil {
		return err
	}
	return s.Store.Delete(ctx, name)
}

// contents returns the objects under a prefix.
func contents(t *testing.T, s store.Store, prefix string) map[string][]byte {
	t.Helper()
	objects, err := s.List(t.Context(), prefix)
	all := map[string][]byte{}
	for i := 0; err == nil && i < len(objects); i++ {
		all[objects[i].Name], err = s.Get(t.Context(), objects[i].Name)
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}
