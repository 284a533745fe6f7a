package affinity

import (
	"math"
	"slices"
	"testing"
)

// fading returns rows of a symmetric matrix whose entries fall with their distance from the diagonal.
func fading(n, first, end int) Rows {
	r := Rows{First: first, Offsets: []int64{0}}
	for i := first; i < end; i++ {
		for j := range n {
			if i != j {
				r.Columns, r.Values = append(r.Columns, uint32(j)), append(r.Values, 1/float32(max(i-j, j-i)))
			}
		}
		r.Offsets = append(r.Offsets, int64(len(r.Columns)))
	}
	return r
}

func TestThinKeepsSymmetryHeavyEntriesAndTheLightOnesSum(t *testing.T) {
	const n, level = 600, 0.04
	var thinned [n][n]float32
	for _, block := range []Rows{Thin(fading(n, 0, 250), level), Thin(fading(n, 250, n), level)} {
		for i := range block.Len() {
			columns, values := block.Row(i)
			if !slices.IsSorted(columns) {
				t.Fatalf("row %d is out of order", block.First+i)
			}
			for e, j := range columns {
				thinned[block.First+i][j] = values[e]
			}
		}
	}
	var got, want, variance float64
	whole := fading(n, 0, n)
	for i := range n {
		columns, values := whole.Row(i)
		for e, j := range columns {
			v, kept := values[e], thinned[i][j]
			if kept != thinned[j][i] || kept != max(v, level) && (kept != 0 || v >= level) {
				t.Fatalf("entry (%d, %d) went from %g to %g, and its mirror to %g", i, j, v, kept, thinned[j][i])
			}
			if v < level && int(j) < i {
				got, want, variance = got+float64(kept), want+float64(v), variance+float64(v*(level-v))
			}
		}
	}
	if math.Abs(got-want) > 4*math.Sqrt(variance) {
		t.Errorf("the light entries sum to %g, and should to %g ± %g", got, want, math.Sqrt(variance))
	}
}
