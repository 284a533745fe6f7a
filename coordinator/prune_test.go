package coordinator_test

import (
	"context"
	"sync"
	"testing"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/storage/cache"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/services"
)

func pruneAll(ctx context.Context, t *testing.T, s store.Store) {
	if _, err := cache.Prune(ctx, s, cache.Policy{MaxBytes: new(int64)}); err != nil && ctx.Err() == nil {
		t.Error(err)
	}
}

func TestPruningAtEveryStepCostsAJobNothing(t *testing.T) {
	j := quick(blobs(200, 5), 5)
	want := undisturbed(t, j)
	c := threads(2)(t, t.TempDir())
	c.Progress = func(job.Progress) { pruneAll(t.Context(), t, c.Store) }
	got := run(t, c, j)
	wantSame(t, got, want)
	for i, s := range got.Report.Stages {
		if s.Tasks != want.Report.Stages[i].Tasks {
			t.Errorf("%s ran %d tasks, not %d", s.Name, s.Tasks, want.Report.Stages[i].Tasks)
		}
	}
	pruneAll(t.Context(), t, c.Store)
	if len(contents(t, c.Store, "")) > 0 {
		t.Error("the finished job's objects were not pruned")
	}
}

// Here the pruner also catches entries between a job's finding them and pinning them.
func TestJobsSurviveAPrunerThatNeverStops(t *testing.T) {
	j := quick(blobs(200, 5), 5)
	want := undisturbed(t, j)
	test := func(t *testing.T, c coordinator.Config, jobs int) {
		var pruner sync.WaitGroup
		ctx, stop := context.WithCancel(t.Context())
		defer pruner.Wait()
		defer stop()
		pruner.Go(func() {
			for ctx.Err() == nil {
				pruneAll(ctx, t, c.Store)
			}
		})
		for range jobs {
			wantSame(t, run(t, c, j), want)
		}
	}
	t.Run("folder", func(t *testing.T) { test(t, threads(2)(t, t.TempDir()), 25) })
	t.Run("NATS and S3", func(t *testing.T) { test(t, cluster(t, services.S3(t)), 3) })
}

func TestStoreLimitDropsTheOlderJob(t *testing.T) {
	c := threads(2)(t, t.TempDir())
	older, newer := quick(blobs(300, 5), 2), quick(blobs(300, 6), 2)
	run(t, c, older)
	for _, data := range contents(t, c.Store, "") {
		c.StoreLimit += int64(len(data)) * 5 / 4
	}
	run(t, c, newer)
	if got := built(run(t, c, newer)); got != "" {
		t.Errorf("the newer job lost %q", got)
	}
	if built(run(t, c, older)) == "" {
		t.Error("the older job lost nothing")
	}
}
