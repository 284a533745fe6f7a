package coordinator_test

import (
	"errors"
	"regexp"
	"slices"
	"testing"

	"github.com/dustin/go-humanize"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
)

// sizeNamed returns the --memory that a refusal asks for.
func sizeNamed(t *testing.T, refusal error) int64 {
	t.Helper()
	if !errors.Is(refusal, invalid.Err) {
		t.Fatalf("got %v, want a refusal", refusal)
	}
	bytes, err := humanize.ParseBytes(regexp.MustCompile(`give --memory (\w|\.)+`).FindString(refusal.Error())[len("give --memory "):])
	if err != nil {
		t.Fatal(err)
	}
	return int64(bytes)
}

func TestAJobThatCannotFitIsRefusedFirstWithTheSizeOfItsPlan(t *testing.T) {
	c, j := threads(2)(t, t.TempDir()), quick(blobs(900, 5), 2)
	j.Options.Perplexity, c.Memory.Limit = []float64{250}, 60e6
	plan, planned := coordinator.DryRun(t.Context(), c, j)
	_, refusal := coordinator.Run(t.Context(), c, j)
	size := sizeNamed(t, refusal)
	if sizeNamed(t, planned) != size || plan.LeastMemoryBytes != size || len(contents(t, c.Store, "project/")) > 0 {
		t.Errorf("the run says %q, and the plan %q and %d", refusal, planned, plan.LeastMemoryBytes)
	}

	// A sweep is refused for its last map before it draws its first.
	s := coordinator.Open(c, j)
	_, refusal = s.Sweep(t.Context(), []float64{5, 250}, nil)
	s.Close(t.Context())
	if sizeNamed(t, refusal) < size || len(contents(t, c.Store, "project/")) > 0 {
		t.Errorf("the sweep says %q", refusal)
	}

	c.Memory.Limit = size
	wantSame(t, run(t, c, j), undisturbed(t, j))
	c.Memory.Limit = 60e6
	run(t, c, j) // which the store now serves
}

func TestLargeJobsThatFitAreNotRefused(t *testing.T) {
	const pod = (1 << 30) / 10 * 9
	for _, c := range []struct {
		rows, threads int
		memory        coordinator.Memory
	}{
		// The sizes of docs/kubernetes.md.
		{200_000, 2, coordinator.Memory{Limit: pod, Remote: true, Plots: true}},
		{2_000_000, 4, coordinator.Memory{Limit: 4 * pod, Remote: true, Plots: true}},
		{10_000_000, 4, coordinator.Memory{Limit: 8 * pod, Remote: true, Plots: true}},
		// These read shards again.
		{1_000_000, 2, coordinator.Memory{Limit: 400e6}},
		{10_000_000, 8, coordinator.Memory{Limit: 3e9}},
	} {
		config := threads(c.threads)(t, t.TempDir())
		config.Memory = c.memory
		plan, err := coordinator.PlanFor(t.Context(), config, job.Defaults(job.DefaultPreset), c.rows, 50)
		if err != nil || !c.memory.Remote && plan.MemoryBytes < c.memory.Limit {
			t.Errorf("%+v: %v, with %+v", c, err, plan)
		}
	}
}

func TestARefusalNamesTheThreadsThatWouldFit(t *testing.T) {
	plan := func(count int) error {
		c := threads(count)(t, t.TempDir())
		c.Memory.Limit = 1e9
		_, err := coordinator.PlanFor(t.Context(), c, job.Defaults(job.DefaultPreset), 1_000_000, 50)
		return err
	}
	counts := []int{64, 32, 16, 8, 4}
	fitting := counts[slices.IndexFunc(counts, func(count int) bool { return plan(count) == nil })]
	if err := plan(64); err == nil || !regexp.MustCompile(`or --threads `+humanize.Comma(int64(fitting))+`$`).MatchString(err.Error()) {
		t.Errorf("%d threads fit, and the refusal is %v", fitting, err)
	}
}
