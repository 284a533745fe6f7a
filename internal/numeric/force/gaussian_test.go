package force

import (
	"math"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// withMasses gives a map unequal masses, and makes its first points isolated, far and heavy.
func withMasses(y []float32, dims int, span float32) (points []float32) {
	for i := range len(y) / dims {
		points = append(append(points, y[i*dims:][:dims]...), -float32(i%4))
	}
	if span > 1 {
		points[0], points[dims+1], points[2*(dims+1)+dims] = span/2+6, -3*span-100, 9
	}
	return points
}

func exactGaussianSums(k simd.Kernels, points []float32, dims, images int) []float32 {
	dst, sources := stale(len(points)), GaussianSources(nil, points, dims, images)
	ExactGaussianSums(k, pool, dst, sources, sources, dims)
	return dst
}

func TestExactGaussianSumsHoldsForIsolatedPoints(t *testing.T) {
	eachSet(t, func(t *testing.T, k simd.Kernels) {
		for dims := 1; dims <= 3; dims++ {
			const n, images = 75, 3
			points := withMasses(clustered(n, dims, 12), dims, 12)
			got, wide := exactGaussianSums(k, points, dims, images), widen(points)
			for i := range n {
				var logs, offsets []float64
				for j := range n {
					if log := wide[j*(dims+1)+dims]; i/images != j/images {
						for axis := range dims {
							d := wide[i*(dims+1)+axis] - wide[j*(dims+1)+axis]
							log, offsets = log-d*d, append(offsets, d)
						}
						logs = append(logs, log)
					}
				}
				want := make([]float64, dims+1)
				want[dims] = LogSumExp(logs)
				for c, d := range offsets {
					want[c%dims] += d * math.Exp(logs[c/dims]-want[dims])
				}
				for c, v := range want {
					if miss := math.Abs(float64(got[i*(dims+1)+c]) - v); !(miss < 3e-5*max(1, math.Abs(v))) {
						t.Fatalf("in %d dimensions point %d has %v, not %v", dims, i, got[i*(dims+1):][:dims+1], want)
					}
				}
			}
		}
	})
}

func TestGaussianMeshIsCloseToExactAtEveryScale(t *testing.T) {
	eachSet(t, func(t *testing.T, k simd.Kernels) {
		for dims := 1; dims <= 2; dims++ {
			mesh := NewGaussianMesh(k, pool, dims)
			for _, span := range []float32{1e-4, 0.5, 3, 30, 150, 5000} {
				points := withMasses(clustered(1500, dims, float64(span)), dims, span)
				got, alone, want := stale(len(points)), stale(len(points)), exactGaussianSums(k, points, dims, 1)
				mesh.Sum(got, points, true)
				NewGaussianMesh(k, par.NewPool(1), dims).Sum(alone, points, true)
				if !slices.Equal(got, alone) {
					t.Errorf("%d-D, span %g: a new mesh on one thread gives other sums", dims, span)
				}
				for c, v := range want {
					limit := 0.03 * min(span, 1)
					if c%(dims+1) == dims {
						limit = 0.02
					}
					if !(simd.Abs(got[c]-v) <= limit) {
						t.Fatalf("%d-D, span %g: value %d is %v, not %v", dims, span, c, got[c], v)
					}
				}
				if span <= 30 && len(mesh.apart) > 100 {
					t.Errorf("%d-D, span %g: %d points were summed pair by pair", dims, span, len(mesh.apart))
				}
			}
		}
	})
}

func BenchmarkExactGaussianSums(b *testing.B) {
	const n = 3000
	points := withMasses(clustered(n, 2, 30), 2, 0)
	for _, k := range simd.Available() {
		b.Run(k.Name(), func(b *testing.B) {
			for b.Loop() {
				exactGaussianSums(k, points, 2, 1)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n/n, "ns/pair")
		})
	}
}
