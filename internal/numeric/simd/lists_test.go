package simd

import (
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/numeric/elementary"
)

func TestSortOrdersListsWithAnyTies(t *testing.T) {
	try(t, 0, func(tr *trial) {
		for _, n := range []int{0, 1, 31, 32, 33, 170, 512, 513} {
			for _, distinct := range []uint64{1, 7, 1 << 31} {
				keys := guarded[uint64](tr, n)
				for i := range keys {
					keys[i] = tr.rng.Uint64N(distinct << 32)
				}
				want := slices.Sorted(slices.Values(keys))
				tr.Sort(keys)
				expect(tr, slices.Compare(keys, want), 0)
			}
		}
	})
}

func TestDecayHasTheBitsOfExp(t *testing.T) {
	try(t, 0, func(tr *trial) {
		for _, n := range []int{0, 3, 4, 90, 1001} {
			for _, rate := range []float64{1e-17, 1, 3.7, 700, 1e80} {
				dst, values := guarded[float64](tr, n), guarded[float64](tr, n)
				for i := range values {
					values[i] = tr.rng.ExpFloat64()
				}
				copy(values, []float64{0, 1, 1.0000001})
				tr.Decay(dst, values, rate)
				for i, v := range values {
					expect(tr, dst[i], elementary.Exp(-rate*v))
				}
			}
		}
	})
}
