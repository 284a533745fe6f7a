package force

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/numeric/simd"
)

func TestRepulsionUnderOtherTailsMatchesExact(t *testing.T) {
	for _, alpha := range []float64{0.1, 0.5, 5, 100} {
		k := WithTail(simd.Available()[0], alpha)
		for _, m := range methods(k, pool) {
			for _, span := range []float64{1e-4, 3, 40} {
				y := clustered(1200, m.dims, span)
				got, want := stale(len(y)), stale(len(y))
				z, wantZ := m.Repel(got, y), Exact(k, pool, want, Sources(nil, y, m.dims), m.dims, 0)
				if miss := relativeError(got, widen(want)); !(miss < m.force && math.Abs(z/wantZ-1) < m.z) {
					t.Errorf("%s at α = %g and span %g: forces are off by %.2g; Z is %v, want %v", m.name, alpha, span, miss, z, wantZ)
				}
			}
		}
	}
}

func TestFieldMatchesExactOnAndOffTheMap(t *testing.T) {
	const n, probes = 2000, 200
	for dims := 1; dims <= 3; dims++ {
		for _, alpha := range []float64{1, 0.5} {
			all := clustered(n+probes, dims, 40)
			field := NewField(WithTail(simd.Available()[0], alpha), pool, all[:n*dims], dims)
			for _, offset := range []float32{0, 100} {
				t.Run(fmt.Sprint(dims, "-D, α ", alpha, ", offset ", offset), func(t *testing.T) {
					y := slices.Clone(all)
					for i := n * dims; i < len(y); i++ {
						y[i] += offset
					}
					wide, got, want := widen(y), stale(probes*dims), make([]float64, probes*dims)
					for i := range probes {
						z, wantZ := field.Repel(got[i*dims:][:dims], y[(n+i)*dims:][:dims]), 0.0
						for j := range n {
							w := similarity(wide, dims, n+i, j, alpha)
							for axis := range dims {
								want[i*dims+axis] += w * math.Pow(w, 1/alpha) * (wide[(n+i)*dims+axis] - wide[j*dims+axis])
							}
							wantZ += w
						}
						if !(math.Abs(z/wantZ-1) < 0.05) {
							t.Fatalf("Z is %v at probe %d, want %v", z, i, wantZ)
						}
					}
					if miss := relativeError(got, want); !(miss < 0.05) {
						t.Errorf("forces are off by %.2g", miss)
					}
				})
			}
		}
	}
}
