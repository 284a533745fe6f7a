package simd

import (
	"math"
	"testing"
)

var stepSizes = []int{0, 1, Lanes, Period - 1, Period, Period + 1, 3*Period + 11}

func TestBlend(t *testing.T) {
	try(t, 1e-6, func(tr *trial) {
		for _, n := range stepSizes {
			dst, other := tr.normals(n), tr.normals(n)
			before := widen(dst)
			tr.Blend(dst, 0.75, other, -1.5)
			for i, v := range widen(other) {
				expect(tr, dst[i], 0.75*before[i]-1.5*v)
			}
		}
	})
}

func TestAccelerate(t *testing.T) {
	try(t, 1e-5, func(tr *trial) {
		for _, n := range stepSizes {
			velocity, gains, gradient := tr.normals(n), tr.normals(n), tr.normals(n)
			// Zeros have no sign, and the product of the tiny pairs underflows.
			copy(velocity, []float32{0, 1, 0, 1e-30, -1e-30, 1e-30})
			copy(gradient, []float32{1, 0, 0, 1e-30, -1e-30, -1e-30})
			v, gain := widen(velocity), widen(gains)
			got, largest := tr.Accelerate(velocity, gains, gradient, 0.8, 3), 0.0
			for i, g := range widen(gradient) {
				want := gain[i] + 0.2
				if v[i]*g > 0 {
					want = 0.8*gain[i] + 0.01
				}
				step := 0.8*v[i] - 3*want*g
				expect(tr, gains[i], want)
				expect(tr, velocity[i], step)
				largest = max(largest, math.Abs(step))
			}
			expect(tr, got, largest)
		}
	})
}

func TestMoveAndShift(t *testing.T) {
	try(t, 1e-5, func(tr *trial) {
		for _, n := range stepSizes {
			y, velocity, sums, sizes, by := tr.normals(n), tr.normals(n), tr.normals(Period), tr.normals(Period), tr.normals(Period)
			before, wantSums, wantSizes := widen(y), widen(sums), widen(sizes)
			tr.Move(y, velocity, (*[Period]float32)(sums), (*[Period]float32)(sizes))
			tr.Shift(y, (*[Period]float32)(by))
			for i, v := range widen(velocity) {
				moved := before[i] + v
				wantSums[i%Period] += moved
				wantSizes[i%Period] += math.Abs(moved)
				expect(tr, y[i], moved+float64(by[i%Period]))
			}
			for i := range Period {
				expect(tr, sums[i], wantSums[i])
				expect(tr, sizes[i], wantSizes[i])
			}
		}
	})
}
