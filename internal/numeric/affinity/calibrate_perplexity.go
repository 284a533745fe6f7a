// Package affinity turns neighbour distances into t-SNE's input probabilities:
// a Gaussian p(j|i) for each row, and then the joint pᵢⱼ = (p(j|i) + p(i|j)) / 2n.
package affinity

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

const (
	// tolerance is the error allowed in a row's entropy, which is the relative error of its perplexity.
	tolerance = 1e-7
	// negligible probabilities become zero, so that no later product is denormal.
	negligible = 1e-20
)

// Calibrate sets each row of dst to p(j|i) over k neighbours, given their squared distances.
// With several perplexities it averages their rows. dst may be distances itself. A row may end in
// infinite distances, which are padding.
//
// A row with more tied nearest neighbours than the perplexity cannot meet it, and weights
// them evenly. Calibrate returns the number of such rows.
func Calibrate(kernels simd.Kernels, pool *par.Pool, dst, distances []float32, k int, perplexities []float64) int {
	var tied atomic.Int64
	smallest := slices.Min(perplexities)
	pool.Ranges(len(dst)/k, 256, func(_, lo, hi int) {
		gaps, weights, mixed := make([]float64, k), make([]float64, k), make([]float64, k)
		for i := lo; i < hi; i++ {
			row := distances[i*k:][:k]
			for len(row) > 0 && row[len(row)-1] > math.MaxFloat32 {
				row = row[:len(row)-1]
			}
			if len(row) == 0 {
				clear(dst[i*k:][:k])
				continue
			}
			gaps, weights := gaps[:len(row)], weights[:len(row)]
			ties := standardise(gaps, row)
			if float64(ties) > smallest {
				tied.Add(1)
			}
			clear(mixed)
			for _, perplexity := range perplexities {
				share := 1 / (gaussian(kernels, weights, gaps, ties, perplexity) * float64(len(perplexities)))
				for j, w := range weights {
					mixed[j] += w * share
				}
			}
			for j, p := range mixed {
				if p < negligible {
					p = 0
				}
				dst[i*k+j] = float32(p)
			}
		}
	})
	return int(tied.Load())
}

// standardise subtracts the least distance and divides by the mean of what is left, so that an
// outlier or a rescaled table is as easy as any other row. It returns how many are the least.
func standardise(gaps []float64, distances []float32) (ties int) {
	least, sum := float64(slices.Min(distances)), 0.0
	for j, d := range distances {
		gaps[j] = float64(d) - least
		sum += gaps[j]
		if gaps[j] == 0 {
			ties++
		}
	}
	if sum > 0 {
		scale := float64(len(gaps)) / sum
		for j := range gaps {
			gaps[j] *= scale
		}
	}
	return ties
}

// gaussian sets weights to exp(-β gap), with β such that their perplexity is the one given, and
// returns their sum. It uses Newton's method on log β, and bisects when a step leaves the bracket.
func gaussian(kernels simd.Kernels, weights, gaps []float64, ties int, perplexity float64) (sum float64) {
	if even := perplexity >= float64(len(gaps)); even || float64(ties) >= perplexity {
		for j, gap := range gaps {
			weights[j] = 0
			if even || gap == 0 {
				weights[j] = 1
				sum++
			}
		}
		return sum
	}
	target := elementary.Log(perplexity)
	low, high, logBeta, stride := -40.0, 200.0, 1.5, 1.0
	for range 100 {
		beta := elementary.Exp(logBeta)
		var first, second float64
		sum = 0
		kernels.Decay(weights, gaps, beta)
		for j, w := range weights[:len(gaps)] {
			x := beta * gaps[j]
			sum, first, second = sum+w, first+w*x, second+w*x*x
		}
		mean := first / sum
		excess := elementary.Log(sum) + mean - target
		if math.Abs(excess) < tolerance {
			break
		}
		if excess > 0 {
			low = logBeta
		} else {
			high = logBeta
		}
		// The entropy's slope in log β is minus the variance of β gap.
		step := excess / (second/sum - mean*mean)
		if !(math.Abs(step) <= stride) {
			step = math.Copysign(stride, excess)
			stride *= 2
		}
		logBeta += step
		if logBeta <= low || logBeta >= high {
			logBeta = (low + high) / 2
		}
	}
	return sum
}
