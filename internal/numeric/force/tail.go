package force

import (
	"math"

	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// WithTail returns kernels under which this package sums the forces of w = (1 + d²/α)^-α (Kobak et
// al. 2019). In its formulas, w (yᵢ - yⱼ) then becomes (yᵢ - yⱼ) / (1 + d²/α), and w² (yᵢ - yⱼ)
// becomes w times that. α = 1 is t-SNE itself.
func WithTail(kernels simd.Kernels, alpha float64) simd.Kernels {
	if alpha == 1 {
		return kernels
	}
	t := &tailed{Kernels: kernels, alpha: alpha}
	for e := range t.ofExponent {
		// Far below any w that counts, and far above the denormals.
		if w := elementary.Exp(-alpha * math.Ln2 * float64(e)); w > 1e-30 {
			t.ofExponent[e] = w
		}
	}
	for i := range t.ofFraction {
		t.ofFraction[i] = elementary.Exp(-alpha * elementary.Log(1+float64(i)/fractionSteps))
	}
	return t
}

const (
	fractionBits  = 12
	fractionSteps = 1 << fractionBits
)

// tailed takes x^-α from tables of x's exponent and fraction, to a relative error of α²/10⁸.
type tailed struct {
	simd.Kernels
	alpha      float64
	ofExponent [256]float64
	ofFraction [fractionSteps + 1]float64
}

// tailOf returns the α that WithTail gave the kernels.
func tailOf(kernels simd.Kernels) float64 {
	if t, ok := kernels.(*tailed); ok {
		return t.alpha
	}
	return 1
}

// power returns x^-α for x of at least 1.
func (t *tailed) power(x float64) float64 {
	const rest = 52 - fractionBits
	bits := math.Float64bits(x)
	step, within := bits>>rest%fractionSteps, float64(int64(bits%(1<<rest)))/(1<<rest)
	below, above := t.ofFraction[step], t.ofFraction[step+1]
	return t.ofExponent[min(bits>>52-1023, 255)] * (below + within*(above-below))
}

func (t *tailed) Repel(targets *simd.Targets, _ int, sources []simd.Source, self int) {
	shrink := 1 / t.alpha
	for i := range simd.Lanes {
		var fx, fy, fz, sum float64
		x, y, z := targets.At[0][i], targets.At[1][i], targets.At[2][i]
		for j := range sources {
			if s := &sources[j]; j != self+i {
				dx, dy, dz := float64(x-s.At[0]), float64(y-s.At[1]), float64(z-s.At[2])
				base := 1 + (dx*dx+dy*dy+dz*dz)*shrink
				w := float64(s.Mass) * t.power(base)
				push := w / base
				fx, fy, fz, sum = fx+push*dx, fy+push*dy, fz+push*dz, sum+w
			}
		}
		targets.Force[0][i], targets.Force[1][i], targets.Force[2][i], targets.Z[i] = float32(fx), float32(fy), float32(fz), float32(sum)
	}
}
