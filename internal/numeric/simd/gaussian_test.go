package simd

import (
	"math"
	"testing"
)

func TestExp(t *testing.T) {
	try(t, 5e-6, func(tr *trial) {
		for _, n := range []int{0, 8, 800} {
			values := guarded[float32](tr, n)
			for i := range values {
				values[i] = -float32(i*i) / 1e4
			}
			before := widen(values)
			tr.Exp(values)
			for i, x := range before {
				expect(tr, float64(values[i])/max(math.Exp(x), 0x1p-60), 1)
			}
		}
	})
}

func TestSumGaussians(t *testing.T) {
	try(t, 2e-5, func(tr *trial) {
		for _, n := range []int{3, 8, 9, 100} {
			sources, l := guarded[GaussianSource](tr, n), &guarded[GaussianTargets](tr, 1)[0]
			for j := range sources {
				sources[j] = GaussianSource{[3]float32(tr.normals(3)), tr.rng.Float32(), uint32(j / 2)}
			}
			sources[n-1].At[0] = 1e9
			sources[n-2].Row = 99
			for i := range GaussianBatch {
				l.At[0][i], l.At[1][i], l.At[2][i] = tr.rng.Float32(), tr.rng.Float32(), -tr.rng.Float32()
				l.Row[i], l.Shift[i] = uint32(i*i), float32(i%3)
			}
			for dims := 3; dims >= 1; dims-- {
				tr.SumGaussians(l, dims, sources)
				for i := range GaussianBatch {
					var force [3]float64
					z, peak, at := 0.0, math.Inf(-1), []float32{l.At[0][i], l.At[1][i], l.At[2][i]}
					for _, b := range sources {
						if d, w := offset(at[:dims], b.At[:]); b.Row != l.Row[i] {
							x := float64(b.Height) - (1/w - 1)
							g := math.Exp2(x + float64(l.Shift[i]))
							z, peak, force = z+g, max(peak, x), [3]float64{force[0] + g*d[0], force[1] + g*d[1], force[2] + g*d[2]}
						}
					}
					expect(tr, l.Z[i], z)
					expect(tr, l.Peak[i], peak)
					for axis, want := range force {
						expect(tr, l.Force[axis][i], want)
					}
				}
			}
		}
	})
}

func TestPullAndBackgroundPull(t *testing.T) {
	const n, background = 70_000, -4
	try(t, 2e-5, func(tr *trial) {
		for dims := 1; dims <= 3; dims++ {
			y := tr.normals(dims * n)
			for _, rows := range []int{0, 1, 9} {
				tile, pulled, withBackground, start, held := tr.tile(rows, n), tr.normals(rows*dims), tr.normals(rows*dims), uint32(0), 0.0
				tr.Pull(pulled, y, dims, tile)
				total := tr.BackgroundPull(withBackground, y, dims, tile, background)
				for i, end := range tile.Ends {
					for axis := range dims {
						var pull, backgroundPull float64
						for _, group := range tile.Groups[start:end] {
							for e, j := range group.Columns {
								d, w := offset(y[(tile.First+i)*dims:][:dims], y[int(j)*dims:])
								p, r := float64(group.Weights[e].Value()), 1/(1+math.Exp(1/w-1)*math.Exp2(background))
								pull, backgroundPull, held = pull+p*d[axis], backgroundPull+p*r*d[axis], held+p*r/float64(dims)
							}
						}
						expect(tr, pulled[i*dims+axis], pull)
						expect(tr, withBackground[i*dims+axis], backgroundPull)
					}
					start = end
				}
				expect(tr, total, held)
			}
		}
	})
}
