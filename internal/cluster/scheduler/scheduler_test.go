package scheduler_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/cluster/queue/retry"
	"github.com/sneq/sneq/internal/task"
	"github.com/sneq/sneq/internal/testing/services"
)

func TestLostWorkerCostsOnlyItsOwnBlocks(t *testing.T) {
	s := newFakeCluster(t, 1)
	var loaded atomic.Int64
	counting := func(_ context.Context, call task.Call) error {
		if call.Reads {
			loaded.Add(int64(call.Forces.End - call.Forces.First))
		}
		return nil
	}
	s.add("a", 0, counting)
	stop := s.add("b", 0, nil)
	s.add("c", 0, counting)
	s.repeat(func() bool { return s.count("a") == 4 && s.count("b") == 4 && s.count("c") == 4 })
	stop()
	loaded.Store(0)
	if err := s.round(); err != nil || s.count("a") != 6 || s.count("c") != 6 || loaded.Load() != 4 {
		t.Errorf("the others loaded %d blocks, and summed %d and %d: %v", loaded.Load(), s.count("a"), s.count("c"), err)
	}
}

func TestWorkerThatForgetsItsDeltaStreamIsSentWholePositions(t *testing.T) {
	s := newFakeCluster(t, 1)
	var refused atomic.Int64
	s.add("forgetful", 0, func(_ context.Context, call task.Call) error {
		if call.Steps {
			refused.Add(1)
			return task.ErrStreamGap
		}
		return nil
	})
	s.repeat(func() bool { return refused.Load() > retry.MaxFailures })
	if s.count("forgetful") != 12 || s.said("a worker failed") {
		t.Errorf("it summed %d blocks, or was set aside", s.count("forgetful"))
	}
}

func TestSlowWorkersBlocksGoToAnother(t *testing.T) {
	for name, delay := range map[string]time.Duration{"stuck": time.Hour, "always late": 300 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			s := newFakeCluster(t, 5)
			var slow atomic.Bool
			s.add("quick", 0, nil)
			s.add("slow", 0, func(ctx context.Context, _ task.Call) error {
				if slow.Load() {
					ctx, cancel := context.WithTimeout(ctx, delay)
					defer cancel()
					<-ctx.Done()
				}
				return nil
			})
			s.until("slow", 6)
			slow.Store(true)
			s.untilSaid("a worker is slow")
			s.until("quick", 12)
		})
	}
}

func TestLoadingStallsNothingAndIsNotSlowness(t *testing.T) {
	s := newFakeCluster(t, 1)
	s.add("old", 0, nil)
	s.until("old", 12)
	var loading atomic.Bool
	loaded := make(chan struct{})
	s.add("new", 0, func(ctx context.Context, _ task.Call) error {
		loading.Store(true)
		select {
		case <-loaded:
		case <-ctx.Done():
		}
		return nil
	})
	s.repeat(loading.Load)
	for begun := time.Now(); time.Since(begun) < 6*time.Second; time.Sleep(100 * time.Millisecond) { // longer than lateness is borne
		s.until("old", 12)
	}
	close(loaded)
	s.until("new", 6)
	if s.said("slow") {
		t.Error("loading counted as slowness")
	}
}

func TestDrainingWorkerHandsOverWithoutALoss(t *testing.T) {
	s := newFakeCluster(t, 1)
	s.add("staying", 0, nil)
	stop := s.add("leaving", 30*time.Second, nil)
	s.until("leaving", 6)
	go stop()
	s.until("staying", 12)
	if !s.said("draining") || s.said("lost") {
		t.Errorf("the log is:\n%s", &s.log)
	}
}

func TestFailingForcesEndTheJobOnlyIfNoWorkerCanSumThem(t *testing.T) {
	s := newFakeCluster(t, 1)
	s.add("broken", 0, func(context.Context, task.Call) error { return errors.New("no store here") })
	wantError(t, s.round(), "no store here (tried 3 times")
	s.add("sound", 0, nil)
	for deadline := time.Now().Add(time.Minute); s.round() != nil && time.Now().Before(deadline); { // until it is discovered
		time.Sleep(50 * time.Millisecond)
	}
	s.until("sound", 12)
}

func TestWorkerOfAnotherPoolIsNamed(t *testing.T) {
	s := newFakeCluster(t, 5)
	conn := s.connect()
	services.Worker(t, func(ctx context.Context, ready func()) error {
		about := map[string]string{"version": "v0.0.1", "kernels": "abacus", "store": "elsewhere"}
		return conn.Serve(ctx, queue.Service{Pools: []string{"other"}, Threads: 1, About: about, Ready: ready})
	})
	s.add("own", 0, nil)
	s.untilSaid("declines this job: it runs sneq v0.0.1 with kernels abacus on store elsewhere, and the job needs a test worker")
}
