package worker

import (
	"slices"
	"testing"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/services"
)

func TestLimitsChangeTheTrafficButNotTheMap(t *testing.T) {
	// An exact descent's cost uses the blocks that it holds, and a thinned one's reads them whatever the limits.
	t.Run("exact", func(t *testing.T) { checkLimits(t, "exact", 900_000, limitedIterations) })
	t.Run("thinned", func(t *testing.T) { checkLimits(t, "thinned", 600_000, limitedIterations-1) })
}

const limitedIterations = 6

// checkLimits takes the memory that has room for all but one block, and the rounds that read a missing block again.
func checkLimits(t *testing.T, attraction string, nearlyEnough, rounds int64) {
	const blocks = 3
	j := quick(counts{8300, 3, 1000, 1}, func(j *coordinator.Job) {
		j.Options.Iterations, j.Options.Attraction = limitedIterations, attraction
	})
	run := func(location string, limits Limits) (y []float32, requests map[string]int64) {
		objects := must(store.Open(t.Context(), location))
		local := NewLocal(objects, par.NewPool(1))
		defer local.Close()
		if err := local.Limit(limits, quiet); err != nil {
			t.Fatal(err)
		}
		result, requests := must(coordinator.Run(t.Context(), configFor(objects, local), j)), map[string]int64{}
		for _, stage := range result.Report.Stages {
			requests[stage.Name] = stage.StoreRequests
		}
		for _, e := range local.cache.entries {
			if e.class == searchRows {
				t.Error("search rows outlived the start of the descent")
			}
		}
		return result.Y, requests
	}
	want, least := run(t.TempDir(), Limits{})
	for _, c := range []struct {
		location string
		limits   Limits
		rereads  int64 // of P
	}{
		{t.TempDir(), Limits{Memory: 1}, blocks * rounds},
		{t.TempDir(), Limits{Memory: nearlyEnough}, rounds},
		{services.S3(t), Limits{Memory: 1, CacheSize: 1 << 30, CacheDir: t.TempDir()}, blocks},
	} {
		got, requests := run(c.location, c.limits)
		if !slices.Equal(got, want) {
			t.Errorf("%+v changed the map", c.limits)
		}
		if extra := requests["descent"] - least["descent"]; extra != c.rereads {
			t.Errorf("%+v read P %d more times, and should have read it %d more", c.limits, extra, c.rereads)
		}
		if extra := requests["neighbors"] - least["neighbors"]; c.limits.Memory == 1 && (extra <= blocks+1) != (c.limits.CacheSize > 0) {
			t.Errorf("%+v read the search rows %d more times", c.limits, extra)
		}
	}
}
