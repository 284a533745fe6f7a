package coordinator_test

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/testing/services"
)

func TestEveryExecutorStoresTheSameBytes(t *testing.T) {
	var jobs []coordinator.Job
	for _, repulsion := range []string{"mesh", "exact", "tree"} {
		for dims := 1; dims <= 3; dims++ {
			j := threeBlocks()
			j.Options.Repulsion, j.Options.Dims, j.Options.Iterations = repulsion, dims, 3
			if j.Options.Check() == nil && (dims == 2 || !testing.Short()) {
				jobs = append(jobs, j)
			}
		}
	}
	leveled := threeBlocks()
	leveled.Options.Levels, leveled.Options.Iterations, leveled.Options.Search, leveled.Options.Attraction = 3, 40, job.Quick, job.Rounded
	jobs = append(jobs, leveled)
	if !testing.Short() {
		wide := quick(blobs(100, 1100), 3) // too wide for a Gram matrix
		wide.Options.Metric, wide.Options.PCA = "cosine", 5
		jobs = append(jobs, wide)
	}
	// fill takes the jobs in some order, so that each rig finds a different one's stages cold.
	fill := func(t *testing.T, c coordinator.Config, first int) map[string][]byte {
		for i := range jobs {
			run(t, c, jobs[(first+i)%len(jobs)])
		}
		return contents(t, c.Store, "")
	}
	want := fill(t, threads(1)(t, t.TempDir()), 0)
	folder := func(t testing.TB) string { return t.TempDir() }
	for i, c := range []struct {
		name     string
		start    rig
		location func(testing.TB) string
	}{{"two threads", threads(2), folder}, {"embedded workers", embedded, folder}, {"NATS and S3", cluster, services.S3}} {
		t.Run(c.name, func(t *testing.T) {
			got := fill(t, c.start(t, c.location(t)), 2*i+2)
			for _, name := range slices.Sorted(maps.Keys(want)) {
				if !bytes.Equal(got[name], want[name]) {
					t.Errorf("%s is not what one thread stores", name)
				}
			}
			if len(got) != len(want) {
				t.Errorf("the store has %d objects, not %d", len(got), len(want))
			}
		})
	}
}

func TestMapsKeepBlobsApart(t *testing.T) {
	c := threads(2)(t, t.TempDir())
	// Each row has a length of its own, which only the cosine metric sees past.
	stretched, random := blobs(120, 20), rand.New(rand.NewPCG(3, 4))
	for row := range slices.Chunk(stretched.values, stretched.width) {
		length := math.Pow(10, 12*random.Float64())
		for i := range row {
			row[i] *= length
		}
	}
	for name, test := range map[string]struct {
		input table
		set   func(*job.Options)
	}{
		"1-D mesh":   {blobs(120, 20), func(o *job.Options) { o.Dims, o.Repulsion = 1, "mesh" }},
		"1-D exact":  {blobs(120, 20), func(o *job.Options) { o.Dims = 1 }},
		"2-D tree":   {blobs(120, 20), func(o *job.Options) { o.Repulsion = "tree" }},
		"3-D tree":   {blobs(120, 20), func(o *job.Options) { o.Dims, o.Repulsion = 3, "tree" }},
		"3-D exact":  {blobs(120, 20), func(o *job.Options) { o.Dims = 3 }},
		"two scales": {blobs(120, 20), func(o *job.Options) { o.Perplexity, o.Search = []float64{4, 9}, "lists" }},
		"cosine":     {stretched, func(o *job.Options) { o.Metric = "cosine" }},
		"wide":       {blobs(120, 1100), func(o *job.Options) { o.PCA = 5 }},
	} {
		t.Run(name, func(t *testing.T) {
			j := quick(test.input, 0)
			test.set(&j.Options)
			before := run(t, c, j)
			j.Options.Iterations = 200
			after := run(t, c, j)
			if p := purity(after); p < 0.97 || !(after.Report.KL < before.Report.KL/2) {
				t.Errorf("purity is %.2f, and KL went from %.2f to %.2f", p, before.Report.KL, after.Report.KL)
			}
		})
	}
}

func TestThinningAndRoundingCostLittle(t *testing.T) {
	c, j := threads(2)(t, t.TempDir()), quick(blobs(1000, 20), 750)
	exact := run(t, c, j)
	finer := exact
	for _, j.Options.Attraction = range []string{job.Thinned, job.Rounded} {
		got := run(t, c, j)
		if ratio := got.Report.KL / exact.Report.KL; slices.Equal(got.Y, finer.Y) || math.Abs(ratio-1) > 0.02 {
			t.Errorf("KL is %g %s and %g exact", got.Report.KL, j.Options.Attraction, exact.Report.KL)
		}
		finer = got
	}
}

func TestReportedCostIsThatOfAllOfP(t *testing.T) {
	onBothExecutors(t, func(t *testing.T, start rig) {
		c, j := start(t, t.TempDir()), threeBlocks()
		j.Options.Attraction, j.Options.Iterations = "exact", 0
		want := run(t, c, j).Report.KL
		j.Options.Attraction = job.Thinned
		if got := run(t, c, j); built(got) != "descent" || got.Report.KL != want {
			t.Errorf("a thinned run builds %q and puts the start's KL at %g, not %g", built(got), got.Report.KL, want)
		}
	})
}

// With no iterations the map is the first principal component, which for one column is that column.
func TestRowsComeBackInInputOrder(t *testing.T) {
	line := table{width: 1}
	for _, v := range rand.New(rand.NewPCG(5, 6)).Perm(8300) {
		line.values = append(line.values, float64(v))
	}
	r := undisturbed(t, quick(line, 0))
	for row, v := range line.values {
		want := (v - 8299.0/2) / (8300 / math.Sqrt(12)) * 1e-4
		if got := float64(r.Y[2*row]); math.Abs(got-want) > 1e-5 { // ten times the jitter
			t.Fatalf("row %d starts at %g, not near %g", row, got, want)
		}
	}
}

func TestWarmStoreRebuildsOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	const later = "neighbors affinities descent"
	base := func() coordinator.Job {
		j := quick(blobs(1000, 8), 2)
		j.Input.(table).values[0], j.Options.Search = 0, "lists"
		return j
	}
	onBothExecutors(t, func(t *testing.T, start rig) {
		c := start(t, t.TempDir())
		first := run(t, c, base())
		for i, test := range []struct {
			change func(*coordinator.Job, *table)
			built  string
		}{
			{func(*coordinator.Job, *table) {}, ""},
			{func(j *coordinator.Job, _ *table) { j.Options.Seed = 1 }, "descent"},
			{func(j *coordinator.Job, _ *table) { j.Options.Neighbors = 150 }, "affinities descent"},
			{func(j *coordinator.Job, _ *table) { j.Options.Neighbors = 300 }, later},
			{func(j *coordinator.Job, _ *table) { j.Options.Neighbors = 200 }, "affinities descent"},
			{func(j *coordinator.Job, _ *table) { j.Options.Search = "exact" }, later},
			{func(j *coordinator.Job, _ *table) { j.Options.PCA = 3 }, "project partition " + later},
			{func(_ *coordinator.Job, m *table) { m.values[0] = math.Copysign(0, -1) }, "ingest"},
			{func(_ *coordinator.Job, m *table) {
				m.Labels = []dataset.Label{dataset.NewLabel("a", make([]string, 1000))}
			}, "ingest"},
			{func(_ *coordinator.Job, m *table) { m.values[7999]++ }, "ingest project partition " + later},
		} {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				j := base()
				m := j.Input.(table)
				test.change(&j, &m)
				j.Input = m
				got := run(t, c, j)
				if built(got) != test.built {
					t.Errorf("built %q, not %q", built(got), test.built)
				}
				if !strings.Contains(test.built, "descent") {
					wantSame(t, got, first)
				} else if j.Options.Seed == 1 || j.Options.Neighbors == 200 { // the second cuts lists of 300 short
					wantSame(t, got, undisturbed(t, j))
				}
			})
		}
	})
}

func TestTwoCoordinatorsShareAJob(t *testing.T) {
	j := quick(blobs(600, 5), 40)
	want := undisturbed(t, j)
	onBothExecutors(t, func(t *testing.T, start rig) {
		location := t.TempDir()
		var both sync.WaitGroup
		for _, c := range []coordinator.Config{start(t, location), start(t, location)} {
			c.CheckpointEvery = 1 // after every iteration
			both.Go(func() {
				if got, err := coordinator.Run(t.Context(), c, j); err != nil {
					t.Error(err)
				} else {
					wantSame(t, got, want)
				}
			})
		}
		both.Wait()
		wantSame(t, run(t, threads(1)(t, location), j), want)
	})
}
