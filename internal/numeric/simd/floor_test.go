package simd

import (
	"slices"
	"testing"
)

// BenchmarkFloors measures what one thread of this machine can do, for the floors of docs/performance.md.
func BenchmarkFloors(b *testing.B) {
	k := Available()[0]
	b.Run("multiply-add", func(b *testing.B) {
		const rows, width = 64, 64 // all in the first-level cache
		query, panels, dst := make([]float32, width), make([]float32, rows*width), make([]float32, Queries*rows)
		queries := [Queries][]float32{query, query, query, query}
		for b.Loop() {
			k.Products(dst, &queries, panels)
		}
		b.ReportMetric(float64(b.N)*Queries*rows*width/float64(b.Elapsed().Nanoseconds()), "GFMA/s")
	})
	b.Run("read memory", func(b *testing.B) {
		values := slices.Repeat([]float32{1}, 1<<27)
		b.SetBytes(4 * int64(len(values)))
		for b.Loop() {
			k.Count(values, 0)
		}
	})
}
