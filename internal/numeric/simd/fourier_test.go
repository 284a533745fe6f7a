package simd

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"
)

func (tr *trial) elements(n int) []Complex {
	data := guarded[Complex](tr, n)
	for i := range n * 2 * Lanes {
		data[i/(2*Lanes)][i%(2*Lanes)] = float32(tr.rng.NormFloat64())
	}
	return data
}

func (c *Complex) lane(l int) complex128 { return complex(float64(c[l]), float64(c[Lanes+l])) }

func (tr *trial) expectLanes(got Complex, want func(lane int) complex128) {
	for l := range Lanes {
		expect(tr, got[l], real(want(l)))
		expect(tr, got[Lanes+l], imag(want(l)))
	}
}

func root(k, n int) complex128 { return cmplx.Rect(1, -2*math.Pi*float64(k)/float64(n)) }

func TestForwardAndInverse(t *testing.T) {
	try(t, 1e-5, func(tr *trial) {
		for radix := 2; radix <= 4; radix++ {
			for _, m := range []int{1, 2, 5} {
				twiddles := guarded[Twiddle](tr, m*(radix-1))
				for i := range twiddles {
					w := root(i/(radix-1)*(i%(radix-1)+1), radix*m)
					twiddles[i] = Twiddle{float32(real(w)), float32(imag(w))}
				}
				for _, runs := range []int{0, 1, 3} {
					data := tr.elements(runs * radix * m)
					before := slices.Clone(data)
					tr.Forward(data, radix, m, twiddles)
					for i, got := range data {
						r, j := i/m%radix, i%m
						tr.expectLanes(got, func(l int) (sum complex128) {
							for s := range radix {
								sum += before[i+(s-r)*m].lane(l) * root(r*s, radix)
							}
							return sum * root(j*r, radix*m)
						})
					}
					tr.Inverse(data, radix, m, twiddles)
					for i, got := range data {
						tr.expectLanes(got, func(l int) complex128 { return before[i].lane(l) * complex(float64(radix), 0) })
					}
				}
			}
		}
	})
}

func TestMultiply(t *testing.T) {
	try(t, 1e-6, func(tr *trial) {
		for _, n := range []int{0, 1, 7} {
			data, factors := tr.elements(n), tr.normals(n*Lanes)
			before := slices.Clone(data)
			tr.Multiply(data, factors)
			for i, got := range data {
				tr.expectLanes(got, func(l int) complex128 { return before[i].lane(l) * complex(float64(factors[i*Lanes+l]), 0) })
			}
		}
	})
}

func TestUntangleAndTangle(t *testing.T) {
	try(t, 1e-6, func(tr *trial) {
		for _, n := range []int{0, 1, 2, 9, 16} {
			places := guarded[[2]uint16](tr, min(n/2+1, n))
			for k := range places {
				places[k] = [2]uint16{uint16(k), uint16((n - k) % n)}
			}
			spectrum, pairs, back := tr.elements(n), tr.elements(2*len(places)), tr.elements(n)
			tr.Untangle(pairs, spectrum, places)
			for k, place := range places {
				z, w := spectrum[place[0]], spectrum[place[1]]
				tr.expectLanes(pairs[2*k], func(l int) complex128 { return z.lane(l) + cmplx.Conj(w.lane(l)) })
				tr.expectLanes(pairs[2*k+1], func(l int) complex128 { return (z.lane(l) - cmplx.Conj(w.lane(l))) / 1i })
			}
			tr.Tangle(back, pairs, places)
			for i, got := range back {
				tr.expectLanes(got, func(l int) complex128 { return 2 * spectrum[i].lane(l) })
			}
		}
	})
}

func TestTranspose(t *testing.T) {
	try(t, 0, func(tr *trial) {
		for _, steps := range [][2]int{{1, 1}, {1, 2}, {2, 1}, {5, 3}} {
			dst, src := tr.elements((Lanes-1)*steps[0]+1), tr.elements((Lanes-1)*steps[1]+1)
			before := slices.Clone(dst)
			tr.Transpose(dst, steps[0], src, steps[1])
			for i, got := range dst {
				tr.expectLanes(got, func(j int) complex128 {
					if i%steps[0] != 0 {
						return before[i].lane(j)
					}
					return src[j*steps[1]].lane(i / steps[0])
				})
			}
		}
	})
}
