package affinity

import (
	"slices"

	"github.com/sneq/sneq/internal/numeric/elementary"
)

// Drop sets each p(j|i) below least to zero, unless it is its row's largest, and scales each
// row of k back to a sum of 1.
func Drop(p []float32, k int, least float32) {
	for row := range slices.Chunk(p, k) {
		limit, kept := min(least, slices.Max(row)), 0.0
		for j, v := range row {
			if v < limit {
				row[j] = 0
			}
			kept += float64(row[j])
		}
		for j := 0; j < k && kept > 0; j++ {
			row[j] = float32(float64(row[j]) / kept)
		}
	}
}

// Entropy returns -Σ p log p.
func Entropy(p []float32) (nats float64) {
	for _, v := range p {
		if v > 0 {
			nats -= float64(v) * elementary.Log(float64(v))
		}
	}
	return nats
}
