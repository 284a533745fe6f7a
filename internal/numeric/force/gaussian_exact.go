package force

import (
	"math"

	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// The points of a Gaussian sum each have dims coordinates and then the log of a mass m. The sums have as many
// values a point. With g = mⱼ exp(-d²) over the points of other rows, they are Σⱼ g (yᵢ - yⱼ) / Σⱼ g, the
// mean offset, and then log Σⱼ g. In this form they stay in range however isolated a point is.

// powerOfTwoScale turns a map's units into those in which its kernel is a power of two.
var powerOfTwoScale = math.Sqrt(math.Log2E)

// GaussianSources sets dst to some points, whose rows have so many images each, and returns it.
func GaussianSources(dst []simd.GaussianSource, points []float32, dims, images int) []simd.GaussianSource {
	dst = par.Resize(dst, len(points)/(dims+1))
	for i := range dst {
		point := points[i*(dims+1):][:dims+1]
		dst[i] = simd.GaussianSource{Height: point[dims] * math.Log2E, Row: uint32(i / images)}
		for axis, v := range point[:dims] {
			dst[i].At[axis] = v * float32(powerOfTwoScale)
		}
	}
	return dst
}

var gaussianScratches par.Scratch[simd.GaussianTargets]

// ExactGaussianSums sets dst to the sums of the targets over all, pair by pair. Each target must have a source of
// another row to sum.
func ExactGaussianSums(kernels simd.Kernels, pool *par.Pool, dst []float32, targets, all []simd.GaussianSource, dims int) {
	// About a million pairs make a piece of parallel work.
	pool.Ranges(len(targets), simd.GaussianBatch*par.Count(1<<16, len(all)), func(_, lo, hi int) {
		l := gaussianScratches.Get()
		defer gaussianScratches.Put(l)
		for ; lo < hi; lo += simd.GaussianBatch {
			sumBatch(kernels, l, dst[lo*(dims+1):], targets[lo:min(lo+simd.GaussianBatch, hi)], all, dims)
		}
	})
}

// sumBatch sums for one batch. If a target's largest term is far from 1, it sums again relative to that term.
func sumBatch(kernels simd.Kernels, l *simd.GaussianTargets, dst []float32, batch, all []simd.GaussianSource, dims int) {
	const safePeak = 30
	*l = simd.GaussianTargets{}
	for lane, b := range batch {
		l.At[0][lane], l.At[1][lane], l.At[2][lane], l.Row[lane] = b.At[0], b.At[1], b.At[2], b.Row
	}
	kernels.SumGaussians(l, dims, all)
	for lane := range batch {
		if simd.Abs(l.Peak[lane]) > safePeak {
			l.Shift[lane] = -l.Peak[lane]
		}
	}
	if l.Shift != [simd.GaussianBatch]float32{} {
		kernels.SumGaussians(l, dims, all)
	}
	for lane := range batch {
		sums, z := dst[lane*(dims+1):][:dims+1], float64(l.Z[lane])
		for axis := range dims {
			sums[axis] = float32(float64(l.Force[axis][lane]) / (z * powerOfTwoScale))
		}
		sums[dims] = float32(elementary.Log(z) - math.Ln2*float64(l.Shift[lane]))
	}
}
