package coordinator_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/job"
)

// asLarge gives a job what a large table gets.
func asLarge(j coordinator.Job, levels int) coordinator.Job {
	j.Options.Levels, j.Options.Search, j.Options.Attraction = levels, job.Quick, job.Rounded
	return j
}

func TestLevelsGiveNearlyTheWholeSchedulesMap(t *testing.T) {
	t.Parallel()
	c, j := threads(2)(t, t.TempDir()), cold(blobs(3200, 10))
	j.Options.Attraction = "exact"
	for _, j.Options.Dims = range []int{1, 2} {
		j.Options.Levels = 1
		one := run(t, c, j)
		j.Options.Levels = 2
		two := run(t, c, j)
		if purity(two) < 1 || two.Report.KL > 1.05*one.Report.KL || !noted(two, "200 rows for 657 iterations; 3200 rows for 93") {
			t.Errorf("the purity is %g, KL is %g against %g, and the notes are %q", purity(two), two.Report.KL, one.Report.KL, two.Report.Notes)
		}
	}
}

func TestRareTypesStayTogetherAndApart(t *testing.T) {
	t.Parallel()
	const common, width, types, each = 4000, 12, 8, 5 // most of which a sample of one in 16 must miss
	m, random := blobs(common, width), rand.New(rand.NewPCG(9, 10))
	for kind := range types {
		centre := slices.Clone(m.values[kind*width:][:width])
		centre[kind] += 9
		for i := range each * width {
			m.values = append(m.values, centre[i%width]+random.NormFloat64()/2)
		}
	}
	j := asLarge(cold(m), 2)
	j.Options.Perplexity = []float64{10}
	y := undisturbed(t, j).Y
	distance := func(i, j int) float64 { return math.Hypot(float64(y[2*i]-y[2*j]), float64(y[2*i+1]-y[2*j+1])) }
	for row := common; row < common+types*each; row++ {
		own, other := 0.0, math.Inf(1)
		for partner := range len(y) / 2 {
			if partner/each == row/each {
				own = max(own, distance(row, partner))
			} else {
				other = min(other, distance(row, partner))
			}
		}
		if own > other {
			t.Errorf("rare row %d is up to %g from its own type, and %g from another", row, own, other)
		}
	}
}

func TestEachLevelResumes(t *testing.T) {
	j := asLarge(quick(blobs(400, 5), 70), 3)
	want := undisturbed(t, j)
	onBothExecutors(t, func(t *testing.T, start rig) {
		c := start(t, t.TempDir())
		var counted []string
		for _, level := range []string{"100", "200", "whole", "none"} {
			ctx, cancel := context.WithCancel(t.Context())
			c.Progress = func(p job.Progress) {
				at := "whole"
				if _, rows, sampled := strings.Cut(p.Step, "sample of "); sampled {
					at = strings.TrimSuffix(rows, ")")
				}
				if p.Stage == "descent" && (p.Done == 2 || p.Done == 7) {
					counted = append(counted, fmt.Sprint(at, ":", p.Done))
				}
				if p.Stage == "descent" && p.Done == 4 && at == level {
					cancel()
				}
			}
			got, err := coordinator.Run(ctx, c, j)
			cancel()
			if level == "none" && err == nil {
				wantSame(t, got, want)
			} else if !errors.Is(err, context.Canceled) {
				t.Fatalf("an interrupt in level %s gave %v", level, err)
			}
		}
		if got := strings.Join(counted, " "); got != "100:2 100:7 200:2 200:7 whole:2 whole:7" {
			t.Errorf("no iteration should run twice, and these ran: %s", got)
		}
	})
}

func TestASweepSharesItsCoarserLevels(t *testing.T) {
	j := asLarge(quick(blobs(800, 6), 70), 2)
	s := coordinator.Open(threads(2)(t, t.TempDir()), j)
	defer s.Close(t.Context())
	results, err := s.Sweep(t.Context(), []float64{5, 50}, []int64{0, 1})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"descent descent", "affinities descent", "descent"} {
		r, alone := results[i+1], j
		alone.Options.Perplexity, alone.Options.Seed = r.Report.Options.Perplexity, r.Report.Options.Seed
		wantSame(t, r, undisturbed(t, alone))
		if built(r) != want {
			t.Errorf("map %d built %q, not %q", i+1, built(r), want)
		}
	}
}

func TestEachRestartHasLevelsOfItsOwn(t *testing.T) {
	j := asLarge(quick(blobs(400, 5), 70), 2)
	j.Options.Init, j.Options.Restarts = job.InitRandom, 2
	got := undisturbed(t, j).Report.Restarts
	for j.Options.Seed = range int64(2) {
		j.Options.Restarts = 1
		if alone := undisturbed(t, j).Report.KL; got[j.Options.Seed].KL != alone || got[0].KL == got[1].KL {
			t.Errorf("the restarts are %+v, and seed %d alone has a KL of %g", got, j.Options.Seed, alone)
		}
	}
}

func TestAMapInLevelsStartsTheNextNight(t *testing.T) {
	t.Parallel()
	// The rows of a few large blobs have no layout to keep, and drift enough to be compared with a cold map in any case.
	const rows, width, types = 6000, 10, 60
	typed := func(rows int) table {
		m, random := cells(rows), rand.New(rand.NewPCG(3, 4))
		centres := make([]float64, types*width)
		for i := range centres {
			centres[i] = 3 * random.NormFloat64()
		}
		for i := range m.values {
			m.values[i] += centres[i%len(centres)]
		}
		return m
	}
	earlier := undisturbed(t, asLarge(cold(typed(rows)), 2))
	r := undisturbed(t, asLarge(warmFrom(earlier, typed(rows+rows/20)), 2))
	move, size := medianMove(earlier.Y, r.Y), span(r.Y)/span(earlier.Y)
	if move > 0.02 || math.Abs(size-1) > 0.1 || strings.Contains(built(r), "sample") {
		t.Errorf("rows moved %g of the span, which grew %g times, and it built %q", move, size, built(r))
	}
	j := asLarge(warmFrom(earlier, typed(rows+rows/8)), 2)
	if r = undisturbed(t, j); !noted(r, "map, whose KL is") {
		t.Errorf("with a ninth of new rows the warm map was not compared with a cold one: %q", r.Report.Notes)
	}
	if plan, err := coordinator.DryRun(t.Context(), threads(2)(t, t.TempDir()), j); err != nil || len(plan.Stages) != len(r.Report.Stages) {
		t.Errorf("the run built %q, and its plan is %+v (error: %v)", built(r), plan, err)
	}
}

func TestTheCostOfAThinnedPIsThatOfAllOfIt(t *testing.T) {
	c, j := threads(2)(t, t.TempDir()), cold(blobs(1500, 10))
	j.Options.Attraction, j.Options.Iterations = job.Rounded, 200
	drawn := run(t, c, j)
	// A warm start of no iterations leaves the map as it is.
	j = warmFrom(drawn, cells(1500))
	j.Options.Attraction, j.Options.Iterations = "exact", 0
	if want := run(t, c, j).Report.KL; math.Abs(drawn.Report.KL/want-1) > 0.01 {
		t.Errorf("KL is put at %g, and is %g", drawn.Report.KL, want)
	}
}
