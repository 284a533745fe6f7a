package objective

import (
	"context"

	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/force"
)

// sne is the objective Σᵢ KL(Pᵢ‖Qᵢ), with q(j|i) = exp(-d²) / Zᵢ (Hinton and Roweis 2002).
// Its repulsion takes two passes: Σⱼ q(j|i)(yᵢ - yⱼ) with Zᵢ, and then Σⱼ q(i|j)(yᵢ - yⱼ), by masses 1/Zⱼ.
type sne struct{ gaussian }

func newSNE(c Config) descent.Objective { return &sne{newGaussian(c)} }

func (s *sne) Gradient(ctx context.Context, dst, y []float32, phase descent.Phase) error {
	err := s.alongside(ctx, Round{Kind: force.PullRound, Phase: phase}, y, func() error {
		if err := s.sumGaussians(ctx, &s.near, y, phase, true, unitMass); err != nil {
			return err
		}
		return s.sumGaussians(ctx, &s.back, y, phase, false, func(j int) float32 {
			_, logZ := s.of(&s.near, j)
			return -logZ
		})
	})
	if err != nil {
		return err
	}
	n := float64(s.Layout.Rows)
	pull, push := float32(phase.Exaggeration/n), float32(0.5/n)
	s.eachPoint(func(i int) {
		out, _ := s.of(&s.near, i)
		in, logChosen := s.of(&s.back, i)
		chosen := probability(float64(logChosen), n)
		for axis := range out {
			c := i*len(out) + axis
			dst[c] = pull*s.edges.Attraction[c] - push*(out[axis]+chosen*in[axis])
		}
	})
	return nil
}

// probability returns e^log for a sum of probabilities. Rounding among very distant rows could take that past its most.
func probability(log, most float64) float32 {
	return float32(min(elementary.Exp(min(max(log, -40), 40)), most))
}

func (s *sne) Cost(ctx context.Context, y []float32, phase descent.Phase) (float64, error) {
	round := Round{Kind: force.PullRound, Phase: phase, Cost: true}
	if err := s.alongside(ctx, round, y, func() error { return s.sumGaussians(ctx, &s.near, y, phase, true, unitMass) }); err != nil {
		return 0, err
	}
	cost := float64(s.Layout.Rows)*force.Total(s.edges.Cost) - s.Forces.Entropy(phase)
	for i := range s.Layout.Rows {
		_, logZ := s.of(&s.near, i)
		cost += float64(logZ)
	}
	return max(cost, 0), nil
}
