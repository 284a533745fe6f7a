package simd

import (
	"math"
	"slices"
	"testing"
)

func TestShortSteps(t *testing.T) {
	try(t, 0, func(tr *trial) {
		for _, n := range append(slices.Clip(stepSizes), 2100) {
			for _, from := range [][]float32{nil, tr.normals(n)} {
				to, steps, got := tr.normals(n), guarded[Short](tr, n), guarded[float32](tr, n)
				copy(to, []float32{0, 1e-30, -1e30, 1 + 1.0/256})
				Differ(steps, to, from)
				Advance(got, from, steps)
				for i, v := range to {
					start := orZero(from, i)
					fraction, exponent := math.Frexp(float64(v - start))
					expect(tr, got[i], float64(start+float32(math.Ldexp(math.Round(256*fraction), exponent-8))))
				}
				Round(to, to, from)
				if !slices.Equal(to, got) {
					t.Errorf("of %d values, Round differs from its two halves", n)
				}
			}
		}
	})
}
