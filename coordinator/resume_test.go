package coordinator_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/storage/shard"
)

func interrupt(t *testing.T, c coordinator.Config, j coordinator.Job, iteration int) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := coordinator.Run(ctx, atIteration(c, iteration, cancel), j); !errors.Is(err, context.Canceled) {
		t.Fatalf("an interrupt at iteration %d gave %v", iteration, err)
	}
}

func wantResumed(t *testing.T, c coordinator.Config, j coordinator.Job, from int, want *coordinator.Result) {
	t.Helper()
	got := run(t, c, j)
	wantSame(t, got, want)
	if got.Report.ResumedFrom != from {
		t.Errorf("resumed from iteration %d, not %d", got.Report.ResumedFrom, from)
	}
	for name := range contents(t, c.Store, "") {
		if strings.Contains(name, "checkpoint") {
			t.Errorf("%s outlives its descent", name)
		}
	}
}

func TestInterruptedDescentResumes(t *testing.T) {
	t.Parallel()
	all := []int{1, 249, 250, 400}
	for _, test := range []struct {
		executor  string
		repulsion string
		stops     []int
	}{
		{"goroutines", "exact", []int{1}}, {"goroutines", "exact", []int{249}}, {"goroutines", "exact", []int{250}},
		{"goroutines", "exact", []int{400}}, {"goroutines", "exact", []int{750}},
		{"goroutines", "mesh", all}, {"goroutines", "tree", all}, {"NATS", "exact", all},
	} {
		if testing.Short() && (len(test.stops) == 1 || test.repulsion == "mesh") {
			continue
		}
		t.Run(fmt.Sprint(test), func(t *testing.T) {
			j := quick(blobs(60, 5), 750)
			j.Options.Repulsion, j.Options.Perplexity = test.repulsion, nil
			c := map[string]rig{"goroutines": threads(2), "NATS": embedded}[test.executor](t, t.TempDir())
			for _, stop := range test.stops {
				interrupt(t, c, j, stop)
			}
			wantResumed(t, c, j, test.stops[len(test.stops)-1], undisturbed(t, j))
		})
	}
}

// A killed process tidies nothing and saves nothing, as if the store had gone from under it.
func TestKilledAtAnyWrite(t *testing.T) {
	j := quick(blobs(60, 5), 3)
	want, gone := undisturbed(t, j), errors.New("the store is gone")
	for allowed, finished := 0, false; !finished; allowed++ {
		left, progress, saved := allowed, 0, 0
		c := allTapped(t, func(verb, name string, _ []byte) error {
			if verb != "get" {
				left--
			}
			if left < 0 {
				return gone
			}
			if verb == "put" && strings.Contains(name, "checkpoint") {
				saved++
			}
			return nil
		})
		c.CheckpointEvery = 1
		_, err := coordinator.Run(t.Context(), c, j)
		finished = left >= 0
		if err != nil && !errors.Is(err, gone) {
			t.Fatal(err)
		}
		left = 1 << 30
		c.CheckpointEvery, c.Progress = 0, func(p job.Progress) {
			if p.Stage == "descent" {
				progress++
			}
		}
		wantSame(t, run(t, c, j), want)
		if iterations := progress - 1; iterations > j.Options.Iterations-saved {
			t.Errorf("killed after %d writes and %d checkpoints, the job did %d iterations again", allowed, saved, iterations)
		}
	}
}

func TestDamagedCheckpointCostsOneInterval(t *testing.T) {
	j, c := oneBlock(), threads(2)(t, t.TempDir())
	for _, stop := range []int{5, 10, 20} {
		interrupt(t, c, j, stop)
	}
	saved := contents(t, c.Store, "descent/")
	if len(saved) != 2 {
		t.Errorf("%d checkpoints are kept", len(saved))
	}
	newest := slices.Max(slices.Collect(maps.Keys(saved)))
	harm(t, c.Store, "flipped", newest, saved[newest])
	wantResumed(t, c, j, 10, undisturbed(t, j))
}

func TestScratchOfADeadJobIsSwept(t *testing.T) {
	c := threads(2)(t, t.TempDir())
	dead, recent := "scratch/"+strings.Repeat("a", 26)+"/x/partial.arrow", "scratch/"+strings.Repeat("b", 26)+"/x/partial.arrow"
	err := errors.Join(shard.Put(t.Context(), c.Store, dead, &shard.Codes{1}), shard.Put(t.Context(), c.Store, recent, &shard.Codes{1}),
		os.Chtimes(filepath.Join(c.Store.String(), dead), time.Time{}, time.Now().Add(-time.Hour)))
	if err != nil {
		t.Fatal(err)
	}
	run(t, c, oneBlock())
	if left := slices.Collect(maps.Keys(contents(t, c.Store, "scratch/"))); !slices.Equal(left, []string{recent}) {
		t.Errorf("the scratch left is %v", left)
	}
}

func TestInterruptedSearchKeepsItsBlocks(t *testing.T) {
	j, c := threeBlocks(), threads(1)(t, t.TempDir())
	j.Options.Search = "exact"
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stopping := c
	stopping.Progress = func(p job.Progress) {
		if p.Stage == "neighbors" && p.Done == 2 {
			cancel()
		}
	}
	if _, err := coordinator.Run(ctx, stopping, j); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	for _, s := range run(t, c, j).Report.Stages {
		if s.Name == "neighbors" && s.Tasks != 1 {
			t.Errorf("the second search ran %d tasks, with one block left", s.Tasks)
		}
	}
}

func TestInterruptIsCancellationWhateverItsCause(t *testing.T) {
	onBothExecutors(t, func(t *testing.T, start rig) {
		c := start(t, t.TempDir())
		ctx, cancel := context.WithCancelCause(t.Context())
		defer cancel(nil)
		c.Progress = func(p job.Progress) {
			if p.Stage == "partition" {
				cancel(errors.New("a signal"))
			}
		}
		if _, err := coordinator.Run(ctx, c, oneBlock()); !errors.Is(err, context.Canceled) {
			t.Errorf("the error is %v", err)
		}
	})
}

func TestADescentDeletesOnlyItsOwnCheckpoints(t *testing.T) {
	c, j := threads(2)(t, t.TempDir()), oneBlock()
	interrupt(t, c, j, 3)
	saved := slices.Collect(maps.Keys(contents(t, c.Store, "descent/")))
	foreign := strings.Replace(saved[0], "checkpoint-", "checkpoint-0-notes-", 1)
	if err := c.Store.Put(t.Context(), foreign, []byte("mine")); err != nil {
		t.Fatal(err)
	}
	interrupt(t, c, j, 6)
	run(t, c, j)
	left := contents(t, c.Store, foreign[:strings.Index(foreign, "checkpoint-")+len("checkpoint-")])
	if len(left) != 1 || left[foreign] == nil {
		t.Errorf("what is left is %v", slices.Collect(maps.Keys(left)))
	}
}
