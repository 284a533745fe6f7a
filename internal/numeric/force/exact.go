package force

import (
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// Sources sets dst to a unit source for each row of y, and returns it.
func Sources(dst []simd.Source, y []float32, dims int) []simd.Source {
	dst = par.Resize(dst, len(y)/dims)
	for i := range dst {
		dst[i] = simd.Source{Mass: 1}
		copy(dst[i].At[:], y[i*dims:][:dims])
	}
	return dst
}

// Exact sets dst to the repulsion, pair by pair, on as many rows of a map as it has room for,
// starting at first. It returns those rows' share of Z.
func Exact(kernels simd.Kernels, pool *par.Pool, dst []float32, all []simd.Source, dims, first int) float64 {
	const chunk = 8 * simd.Lanes
	rows := len(dst) / dims
	shares := make([]float64, par.Count(rows, chunk))
	pool.Ranges(rows, chunk, func(i, lo, hi int) {
		shares[i] = repel(kernels, dst[lo*dims:], all[first+lo:first+hi], all, dims, first+lo)
	})
	return Total(shares)
}

// apart is the self of targets that are not among the sources.
const apart = -1

var targetScratches par.Scratch[simd.Targets]

// repel sets dst to the force of the sources on each target, and returns the targets' share of Z.
// The targets are the sources from index self on, unless self is apart.
func repel(kernels simd.Kernels, dst []float32, targets, sources []simd.Source, dims, self int) (z float64) {
	t := targetScratches.Get()
	defer targetScratches.Put(t)
	for lo := 0; lo < len(targets); lo += simd.Lanes {
		batch := targets[lo:min(lo+simd.Lanes, len(targets))]
		t.At = [3][simd.Lanes]float32{}
		for lane, target := range batch {
			t.At[0][lane], t.At[1][lane], t.At[2][lane] = target.At[0], target.At[1], target.At[2]
		}
		skip := self + lo
		if self == apart {
			skip = -simd.Lanes
		}
		kernels.Repel(t, dims, sources, skip)
		for lane := range batch {
			for axis := range dims {
				dst[(lo+lane)*dims+axis] = t.Force[axis][lane]
			}
			z += float64(t.Z[lane])
		}
	}
	return z
}

// Total adds partial sums in order. gonum's sum would not do: its order follows memory alignment.
func Total(parts []float64) (sum float64) {
	for _, part := range parts {
		sum += part
	}
	return sum
}
