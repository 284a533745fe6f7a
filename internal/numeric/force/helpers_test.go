package force

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

var pool = par.NewPool(2)

func eachSet(t *testing.T, body func(t *testing.T, k simd.Kernels)) {
	for _, k := range simd.Available() {
		t.Run(k.Name(), func(t *testing.T) { body(t, k) })
	}
}

// clustered returns a map of ten Gaussian clusters of unlike sizes, which is span wide.
func clustered(n, dims int, span float64) []float32 {
	rng := rand.New(rand.NewPCG(uint64(n), uint64(dims)))
	var centres [10][3]float64
	for c := range centres {
		centres[c] = [3]float64{rng.Float64(), rng.Float64(), rng.Float64()}
	}
	wide, y := make([]float64, n*dims), make([]float32, n*dims)
	for i := range wide {
		c := i / dims % len(centres)
		wide[i] = centres[c][i%dims] + (0.01+0.005*float64(c))*rng.NormFloat64()
	}
	low, high := slices.Min(wide), slices.Max(wide)
	for i, v := range wide {
		y[i] = float32((v - (low+high)/2) * span / (high - low))
	}
	return y
}

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}

// similarity returns w between two rows, for a tail of α.
func similarity(y []float64, dims, i, j int, alpha float64) float64 {
	base := 1.0
	for axis := range dims {
		d := y[i*dims+axis] - y[j*dims+axis]
		base += d * d / alpha
	}
	return math.Pow(base, -alpha)
}

// relativeError returns |got - want| / |want|.
func relativeError(got []float32, want []float64) float64 {
	var miss, size float64
	for i, v := range want {
		d := float64(got[i]) - v
		miss, size = miss+d*d, size+v*v
	}
	return math.Sqrt(miss / size)
}

// exactly uses the fastest set, whose Exact is itself checked against finite differences.
func exactly(y []float32, dims int) (forces []float64, z float64) {
	dst := make([]float32, len(y))
	z = Exact(simd.Available()[0], pool, dst, Sources(nil, y, dims), dims, 0)
	return widen(dst), z
}

// stale returns a buffer whose contents spoil any result that reads them.
func stale(n int) []float32 { return slices.Repeat([]float32{float32(math.NaN())}, n) }
