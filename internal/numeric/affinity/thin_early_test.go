package affinity

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const ringNeighbours = 24

// ring returns the neighbours of n rows, which are the rows around each in a shuffled order, and their falling p(j|i).
func ring(n int) (ids []uint32, p []float32) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		for e, step := range random.Perm(2 * ringNeighbours)[:ringNeighbours] {
			offset := step - ringNeighbours + step/ringNeighbours
			ids, p = append(ids, uint32((i+offset+n)%n)), append(p, float32(e)*(1+float32(i%3)))
		}
	}
	Calibrate(kernels, pool, p, p, ringNeighbours, []float64{8})
	return ids, p
}

func at(r Rows, i, j int) float32 {
	columns, values := r.Row(i)
	if e, found := slices.BinarySearch(columns, uint32(j)); found {
		return values[e]
	}
	return 0
}

func TestEarlyThinningIsSymmetricAndUnbiased(t *testing.T) {
	const n = 20_000 // enough for only some of the rows to be measured
	thinning := Thinning{Level: 0.03, Rows: n}
	ids, p := ring(n)
	forward := Conditional(kernels, pool, 0, ringNeighbours, slices.Clone(ids), slices.Clone(p))
	whole := Joint(forward, Reverse(forward, 1, 31), n)
	forward = thinning.Conditional(kernels, pool, 0, ringNeighbours, ids, p)
	thinned, entropy := thinning.Joint(forward, Reverse(forward, 1, 31))

	// The entries are summed in bands of their true size, so that a bias in one cannot hide behind another's.
	var (
		got, want   [4]float64
		wantEntropy float64
		kept        int
	)
	for i := range n {
		columns, values := whole.Row(i)
		for e, j := range columns {
			v, scaled := at(thinned, i, int(j)), float64(n*values[e])
			if v != at(thinned, int(j), i) {
				t.Fatalf("entry (%d, %d) differs from its mirror", i, j)
			}
			band, _ := slices.BinarySearch([]float64{0.003, 0.03, 0.1}, scaled)
			got[band], want[band] = got[band]+float64(v), want[band]+float64(values[e])
			wantEntropy -= scaled * math.Log(scaled) / n
			if v > 0 {
				kept++
			}
		}
	}
	for band := range got {
		if math.Abs(got[band]/want[band]-1) > 0.03 {
			t.Errorf("band %d sums to %g, and should to %g", band, got[band], want[band])
		}
	}
	if kept != len(thinned.Columns) || 2*kept > len(whole.Columns) {
		t.Errorf("%d entries are left, of which %d are among P's %d", len(thinned.Columns), kept, len(whole.Columns))
	}
	if entropy /= float64(thinning.Measured()); math.Abs(entropy-wantEntropy) > 0.01 {
		t.Errorf("a row's entropy is put at %g, and is %g", entropy, wantEntropy)
	}
}

func TestNeighboursAreDrawnByTheirAffinity(t *testing.T) {
	const n = 5000
	ids, p := ring(n)
	for _, rows := range []int{n, 10_000_000} { // which draw many for a row, and one
		thinning := Thinning{Rows: rows}
		var off [ringNeighbours]float64
		for e, id := range thinning.Draw(0, ringNeighbours, ids, p) {
			off[slices.Index(ids[e/thinning.Draws()*ringNeighbours:][:ringNeighbours], id)] += 1 / float64(n*thinning.Draws())
		}
		for e, v := range p {
			off[e%ringNeighbours] -= float64(v) / n
		}
		if worst := max(slices.Max(off[:]), -slices.Min(off[:])); worst > 2/math.Sqrt(float64(n*thinning.Draws())) {
			t.Errorf("of %d rows, the shares of the draws are off by %v", rows, off)
		}
	}
}
