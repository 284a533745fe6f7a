package force

import (
	"math"

	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// Pull sets dst, which has the block's rows only, to n Σⱼ pᵢⱼ (yᵢ - yⱼ).
func (e *Edges) Pull(kernels simd.Kernels, pool *par.Pool, dst, y []float32, dims int) {
	e.eachTile(pool, dst, y, dims, func(_ int, t *simd.Tile, sums []float32) { kernels.Pull(sums, y, dims, t) })
}

// PullCost returns the block's share of Σ pᵢⱼ d².
func (e *Edges) PullCost(pool *par.Pool, y []float32, dims int) float64 {
	return e.sum(pool, y, dims, func(p, squared float64) float64 { return p * squared })
}

// BackgroundPull is Pull with each pᵢⱼ times r = e^-d² / (e^-d² + e^background), so that a long edge lets go.
// It returns the block's share of Σ pᵢⱼ r.
func (e *Edges) BackgroundPull(kernels simd.Kernels, pool *par.Pool, dst, y []float32, dims int, background float64) float64 {
	held, offset := make([]float64, len(e.tiles)), float32(max(background*math.Log2E, -math.MaxFloat32))
	e.eachTile(pool, dst, y, dims, func(i int, t *simd.Tile, sums []float32) {
		held[i] = float64(kernels.BackgroundPull(sums, y, dims, t, offset))
	})
	return Total(held) / float64(e.n)
}

// BackgroundPullCost returns the block's share of Σ pᵢⱼ log(pᵢⱼ / (e^-d² + e^background)).
func (e *Edges) BackgroundPullCost(pool *par.Pool, y []float32, dims int, background float64) float64 {
	return e.sum(pool, y, dims, func(p, squared float64) float64 {
		return p * (elementary.Log(p) - LogSumExp([]float64{-squared, background}))
	})
}

// LogSumExp returns log Σ e^x.
func LogSumExp(x []float64) float64 {
	peak, sum := x[0], 0.0
	for _, v := range x {
		if v > peak {
			peak = v
		}
	}
	for _, v := range x {
		sum += elementary.Exp(v - peak)
	}
	return peak + elementary.Log(sum)
}
