package force

import (
	"math"
	"testing"

	"github.com/sneq/sneq/internal/numeric/simd"
)

// arcs returns n points, evenly spaced along two nearly straight curves that run with the axes.
func arcs(n int) (y []float32) {
	for i := range n / 2 {
		along := 150 * float64(i) / float64(n/2)
		across := math.Sin(along / 30)
		y = append(y, float32(along), float32(across), float32(across-10), float32(along))
	}
	return y
}

// sideways returns the mean error in the force across the first arc.
func sideways(got, want []float32) (mean float32) {
	for i := 1; i < len(want); i += 4 {
		mean += simd.Abs(got[i]-want[i]) / float32(len(want)/4)
	}
	return mean
}

func TestThinCurvesFeelLittleOfTheGrid(t *testing.T) {
	k := simd.Available()[0]
	for _, n := range []int{3000, thinTreeRows + 20} {
		y, mesh := arcs(n), NewMesh(k, pool, 2)
		got, coarse, want := stale(len(y)), stale(len(y)), stale(n/5)
		Exact(k, pool, want, Sources(nil, y, 2), 2, n/2)
		grid := mesh.potential(y, mesh.bounds(y))
		k.Interpolate(coarse, &grid, y, -1/(2*maxSpacing))
		mesh.Repel(got, y)
		fine, usual := sideways(got[n:], want), sideways(coarse[n:], want)
		if !mesh.Thin() || fine > usual/4 {
			t.Errorf("with %d points, thin is %t, and the sideways error is %g against %g at the usual spacing",
				n, mesh.Thin(), fine, usual)
		}
	}
}

func TestCloudsAndLinesOfOneDimensionAreNotThin(t *testing.T) {
	for dims := 1; dims <= 2; dims++ {
		for _, span := range []float64{5, 50, 200} {
			y, mesh := clustered(3001, dims, span), NewMesh(simd.Portable, pool, dims)
			mesh.Repel(stale(len(y)), y)
			if mesh.Thin() {
				t.Errorf("clusters over %g in %d dimensions count as thin", span, dims)
			}
		}
	}
}
