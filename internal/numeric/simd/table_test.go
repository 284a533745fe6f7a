package simd

import (
	"math"
	"slices"
	"testing"
)

func TestDistancesAndProducts(t *testing.T) {
	try(t, 1e-5, func(tr *trial) {
		for _, width := range []int{1, 2, 7, 8, 9, 50} {
			for _, n := range []int{0, 1, 15, 16, 17, 49} {
				const pad = 3
				rows, m := tr.normals(n*width), Padded(n)
				panels := Pack(guarded[float32](tr, m*width), rows, width, pad)
				queries := [Queries][]float32{tr.normals(width), tr.normals(width), tr.normals(width), tr.normals(width)}
				distances, products := tr.normals(Queries*m), tr.normals(Queries*m)
				tr.Distances(distances, &queries, panels)
				tr.Products(products, &queries, panels)
				for i := range distances {
					var distance, product float64
					for c, q := range widen(queries[i/m]) {
						v := float64(pad)
						if i%m < n {
							v = float64(rows[i%m*width+c])
						}
						distance, product = distance+(v-q)*(v-q), product+v*q
					}
					expect(tr, distances[i], distance)
					expect(tr, products[i], product)
				}
			}
		}
	})
}

func TestFarCopiesAreAtZeroAndPaddingAtInfinity(t *testing.T) {
	try(t, 0, func(tr *trial) {
		row, dst := []float32{1e6 + 0.125, -3e7, 1e-3}, tr.normals(Queries*Panel)
		tr.Distances(dst, &[Queries][]float32{row, row, row, row}, Pack(tr.normals(3*Panel), row, 3, float32(math.Inf(1))))
		expect(tr, dst[0], 0)
		expect(tr, dst[1], math.Inf(1))
	})
}

func TestKeepCountAndMin(t *testing.T) {
	try(t, 0, func(tr *trial) {
		for _, n := range []int{0, 8, 16, 24, 136, 8192} {
			values := tr.normals(n)
			if n > 0 {
				values[1], values[n-1] = float32(math.Inf(1)), 0.25
			}
			for _, limit := range []float32{-100, 0, 0.25, math.MaxFloat32} {
				const first = 1<<31 - 5
				kept, ids := tr.normals(n), guarded[uint32](tr, n)
				got, want, least := tr.Keep(kept, ids, values, first, limit), 0, math.Inf(1)
				for i, v := range values {
					least = min(least, float64(v))
					if v <= limit {
						expect(tr, kept[want], float64(v))
						expect(tr, ids[want], first+float64(i))
						want++
					}
				}
				expect(tr, got, float64(want))
				inPlace := tr.normals(n)
				copy(inPlace, values)
				expect(tr, slices.Compare(inPlace[:tr.Keep(inPlace, ids, inPlace, first, limit)], kept[:got]), 0)
				copy(inPlace, values)
				own := guarded[uint32](tr, n)
				for i := range own {
					own[i] = first + uint32(i)
				}
				retained := tr.Retain(inPlace, own, limit)
				expect(tr, Bit(slices.Equal(inPlace[:retained], kept[:got]) && slices.Equal(own[:retained], ids[:got])), 1)
				expect(tr, tr.Count(values, limit), float64(want))
				expect(tr, tr.Min(values), least)
			}
		}
	})
}

func BenchmarkDistances(b *testing.B) {
	const rows, width = 128, 50
	query, panels, dst := make([]float32, width), make([]float32, rows*width), make([]float32, Queries*rows)
	queries := [Queries][]float32{query, query, query, query}
	for _, k := range Available() {
		b.Run(k.Name(), func(b *testing.B) {
			for b.Loop() {
				k.Distances(dst, &queries, panels)
			}
		})
	}
}
