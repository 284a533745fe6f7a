package fft

import (
	"math"

	"github.com/sneq/sneq/internal/numeric/simd"
)

// Size returns the least length of at least n that has no prime factor but 2 and 3.
func Size(n int) int {
	best := math.MaxInt
	for threes := 1; threes < 3*n; threes *= 3 {
		size := threes
		for size < n {
			size *= 2
		}
		best = min(best, size)
	}
	return best
}

// cached is how many elements stay in the first-level cache over several passes.
const cached = 324

type pass struct {
	radix, m int
	twiddles []simd.Twiddle
}

// A plan transforms simd.Lanes sequences at once, in place. Convolution does not care about the
// order of frequencies, so they stay in the digit-reversed order that the passes leave.
type plan struct {
	kernels simd.Kernels
	n       int
	passes  []pass
}

func newPlan(kernels simd.Kernels, n int) *plan {
	p := &plan{kernels: kernels, n: n}
	for run := n; run > 1; {
		radix := 2
		if run%3 == 0 {
			radix = 3
		} else if run%4 == 0 {
			radix = 4
		}
		m := run / radix
		twiddles := make([]simd.Twiddle, 0, m*(radix-1))
		for j := range m {
			for r := 1; r < radix; r++ {
				sin, cos := math.Sincos(-2 * math.Pi * float64(j*r) / float64(run))
				twiddles = append(twiddles, simd.Twiddle{Re: float32(cos), Im: float32(sin)})
			}
		}
		p.passes = append(p.passes, pass{radix, m, twiddles})
		run = m
	}
	return p
}

// place returns where forward leaves frequency k.
func (p *plan) place(k int) int {
	place := 0
	for _, s := range p.passes {
		place += k % s.radix * s.m
		k /= s.radix
	}
	return place
}

func (p *plan) forward(data []simd.Complex) { p.forwardPasses(data, p.passes) }

// inverse undoes forward, up to a factor of n.
func (p *plan) inverse(data []simd.Complex) { p.inversePasses(data, p.passes) }

func (p *plan) forwardPasses(data []simd.Complex, passes []pass) {
	for i, s := range passes {
		p.kernels.Forward(data, s.radix, s.m, s.twiddles)
		if len(data) > cached {
			for r := range s.radix {
				p.forwardPasses(data[r*s.m:][:s.m], passes[i+1:])
			}
			return
		}
	}
}

func (p *plan) inversePasses(data []simd.Complex, passes []pass) {
	if len(data) > cached {
		s := passes[0]
		for r := range s.radix {
			p.inversePasses(data[r*s.m:][:s.m], passes[1:])
		}
		passes = passes[:1]
	}
	for i := len(passes) - 1; i >= 0; i-- {
		p.kernels.Inverse(data, passes[i].radix, passes[i].m, passes[i].twiddles)
	}
}
