package sne_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/sneq/sneq/pkg/sne"
)

func TestCopiesLieTogether(t *testing.T) {
	slow(t)
	base := blobs(1000, 10, 4)
	for name, c := range map[string]struct{ copies, originals int }{"100 rows twice": {100, 100}, "a row 200 times": {200, 1}} {
		original := func(i int) int {
			if i < 1000 {
				return i
			}
			return (i - 1000) % c.originals
		}
		x := fill(1000+c.copies, 10, func(i, j int) float64 { return base.At(original(i), j) })
		t.Run(name, func(t *testing.T) {
			eachRepulsion(t, func(t *testing.T, o sne.Options) {
				r := embed(t, x, o)
				for i := 1000; i < 1000+c.copies; i++ {
					if j := nearest(r.Y, i, 1)[0]; original(j) != original(i) {
						t.Errorf("row %d, a copy of row %d, lies next to row %d", i, original(i), j)
					}
				}
				if c.originals == 1 && r.TiedRows <= c.copies {
					t.Errorf("counted %d tied rows", r.TiedRows)
				}
			})
		})
	}
}

func TestGroupsOfIdenticalRowsAreSeparateSpots(t *testing.T) {
	centres := normal(4, 10)
	x := fill(200, 10, func(i, j int) float64 { return centres.At(i%4, j) })
	eachRepulsion(t, func(t *testing.T, o sne.Options) {
		y, within, between := embed(t, x, o).Y, 0.0, math.Inf(1)
		for i := range 200 {
			for j := range i {
				if i%4 == j%4 {
					within = max(within, distance(y, i, j))
				} else {
					between = min(between, distance(y, i, j))
				}
			}
		}
		if between <= 3*within {
			t.Errorf("spots up to %.2g wide are %.2g apart", within, between)
		}
	})
}

func TestTablesWithNoMapAreRefused(t *testing.T) {
	with := func(v float64) *mat.Dense {
		x := normal(20, 5)
		x.Set(7, 3, v)
		return x
	}
	for _, c := range []struct {
		x    mat.Matrix
		want string
	}{
		{fill(100, 10, func(_, _ int) float64 { return 1 }), "all 100 rows are the same"},
		{nil, "n = 0"},
		{&mat.Dense{}, "n = 0"},
		{normal(1, 5), "n = 1"},
		{with(math.NaN()), "row 7, column 3 (counting from 0) is NaN"},
		{with(math.Inf(-1)), "row 7, column 3 (counting from 0) is -Inf"},
	} {
		refused(t, c.x, sne.Options{}, c.want)
	}
}

func TestALineKeepsItsOrder(t *testing.T) {
	slow(t)
	for _, c := range [][2]int{{1, 1}, {1, 2}, {10, 1}, {10, 2}, {60, 3}} {
		columns, dims := c[0], c[1]
		x := fill(200, columns, func(i, j int) float64 { return float64(i * (j + 1)) })
		y := embed(t, x, sne.Options{Dims: dims, Iterations: 300}).Y
		// Rows well within one perplexity of each other may spread sideways, so every tenth is compared.
		var along []float64
		for i := 0; i < 200; i += 10 {
			along = append(along, y.At(i, 0)*(y.At(199, 0)-y.At(0, 0)))
		}
		if !slices.IsSorted(along) || along[0] >= along[19] {
			t.Errorf("%d columns in %d dimensions: the line runs %.0f", columns, dims, along)
		}
	}
}

func TestSmallTablesLowerOnlyTheDefaultPerplexity(t *testing.T) {
	for rows, largest := range map[int]float64{2: 1, 3: 1, 31: 10, 90: 29.66} {
		x := normal(rows, 5)
		r := embed(t, x, sne.Options{})
		if !slices.Equal(r.Options.Perplexity, []float64{largest}) || !noted(r, fmt.Sprint("from 30 to ", largest)) {
			t.Errorf("%d rows: got perplexity %v, with notes %q", rows, r.Options.Perplexity, r.Notes)
		}
		refused(t, x, sne.Options{Perplexity: 30}, fmt.Sprint("the largest that can is ", largest))
		if !mat.Equal(embed(t, x, sne.Options{Perplexity: largest}).Y, r.Y) {
			t.Errorf("%d rows: asking for the largest perplexity gives another map", rows)
		}
	}
}

// Exaggeration shrinks a map with no clusters towards a point, from which it must recover.
func TestNoiseDoesNotCollapse(t *testing.T) {
	slow(t)
	for _, c := range [][2]int{{100, 2}, {100, 50}, {300, 2}, {1000, 50}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			y := embed(t, normal(c[0], c[1]), sne.Options{}).Y
			var spread mat.SymDense
			stat.CovarianceMatrix(&spread, y, nil)
			if area := mat.Det(&spread); !(area > 1) {
				t.Errorf("the map's covariance has determinant %.2g", area)
			}
			for i := range 100 {
				if j := nearest(y, i, 1)[0]; distance(y, i, j) == 0 {
					t.Errorf("rows %d and %d have merged", i, j)
				}
			}
		})
	}
}

// After a few iterations the map is a smooth function of the neighbours and P.
func TestUnitsAndOffsetsDoNotMatter(t *testing.T) {
	slow(t)
	o := sne.Options{Iterations: 3}
	for _, columns := range []int{10, 60} {
		x := normal(300, columns)
		want := embed(t, x, o)
		for _, c := range [][2]float64{{1e-20, 0}, {1e20, 0}, {1, 1e6}, {1e-200, 0}, {1e200, 0}} {
			got := embed(t, fill(300, columns, func(i, j int) float64 { return x.At(i, j)*c[0] + c[1] }), o)
			gap := floats.Distance(got.Y.RawMatrix().Data, want.Y.RawMatrix().Data, math.Inf(1))
			if gap > 1e-4*span(want.Y) || math.Abs(got.KL-want.KL) > 1e-5 {
				t.Errorf("%d columns × %g + %g: the map moved %.2g in %.2g, and KL by %.2g",
					columns, c[0], c[1], gap, span(want.Y), got.KL-want.KL)
			}
		}
	}
}

func TestAnOutlierLeavesTheOthersUnharmed(t *testing.T) {
	slow(t)
	x := blobs(400, 10, 4)
	moved := mat.DenseCopyOf(x)
	floats.AddConst(1000, moved.RawRowView(399))
	eachRepulsion(t, func(t *testing.T, o sne.Options) {
		want, got := embed(t, x, o), embed(t, moved, o)
		if got.TiedRows > 0 || got.KL > 1.1*want.KL || span(got.Y) > 2*span(want.Y) || recall(x, got.Y) < recall(x, want.Y)-0.05 {
			t.Errorf("KL went from %.3f to %.3f, span from %.0f to %.0f and recall from %.2f to %.2f, with %d tied rows",
				want.KL, got.KL, span(want.Y), span(got.Y), recall(x, want.Y), recall(x, got.Y), got.TiedRows)
		}
	})
}

func TestTwoValuesAtALargePerplexityHaveFiniteKL(t *testing.T) {
	slow(t)
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	embed(t, fill(6000, 100, func(_, _ int) float64 { return -float64(r.IntN(2)) }), sne.Options{Perplexity: 300, Iterations: 9})
}

func TestAZeroRowUnderCosineGetsAWarning(t *testing.T) {
	x := blobs(120, 5, 3)
	clear(x.RawRowView(9))
	if r := embed(t, x, sne.Options{Metric: "cosine", Iterations: 60}); r.ZeroRows != 1 || !noted(r, "warning: ") {
		t.Errorf("counted %d zero rows, with notes %q", r.ZeroRows, r.Notes)
	}
}

func TestALongRunKeepsNothingFromItsIterations(t *testing.T) {
	slow(t)
	live := map[int64]int64{}
	embed(t, blobs(200, 10, 4), sne.Options{Iterations: 3000, Progress: func(p sne.Progress) {
		if p.Stage == "descent" && p.Done%1000 == 0 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			live[p.Done] = int64(stats.HeapAlloc)
		}
	}})
	// A copy of the map from each iteration would be 3.2 MB.
	if grown := live[3000] - live[1000]; len(live) != 4 || grown > 1<<19 {
		t.Errorf("live bytes by iteration: %v", live)
	}
}
