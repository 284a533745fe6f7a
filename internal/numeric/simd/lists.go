package simd

import (
	"slices"

	"github.com/sneq/sneq/internal/numeric/elementary"
)

// ListKernels are the loops over one row's list of neighbours.
type ListKernels interface {
	// Sort puts keys below 2^63 in increasing order. It is fastest if their upper halves differ.
	Sort(keys []uint64)
	// Decay sets dst[i] to elementary.Exp(-rate × values[i]), to the bit. No product may be negative.
	Decay(dst, values []float64, rate float64)
}

func (portable) Sort(keys []uint64) { slices.Sort(keys) }

func (portable) Decay(dst, values []float64, rate float64) {
	for i, v := range values {
		dst[i] = elementary.Exp(-rate * v)
	}
}
