package objective

import (
	"context"
	"math"

	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/force"
	"github.com/sneq/sneq/internal/numeric/par"
)

// uniSNE is the objective KL(P‖Q), with qᵢⱼ = (1-ρ) exp(-d²) / Z + ρ / (n(n-1)) (Cook, Sutskever, Mnih
// and Hinton 2007). With ρ = 0 it is symmetric SNE, whose attraction need not wait for Z.
type uniSNE struct {
	gaussian
	logs []float64 // each row's log Σⱼ exp(-d²)
	logZ float64
}

func newUniSNE(c Config) descent.Objective { return &uniSNE{gaussian: newGaussian(c)} }

func (u *uniSNE) normalise(ctx context.Context, y []float32, phase descent.Phase) error {
	if err := u.sumGaussians(ctx, &u.near, y, phase, false, unitMass); err != nil {
		return err
	}
	u.logs = par.Resize(u.logs, u.Layout.Rows)
	for i := range u.logs {
		_, log := u.of(&u.near, i)
		u.logs[i] = float64(log)
	}
	u.logZ = force.LogSumExp(u.logs)
	return nil
}

// pullWithBackground finds Z, and then runs the round that needs it.
func (u *uniSNE) pullWithBackground(ctx context.Context, y []float32, phase descent.Phase, cost bool) error {
	if err := u.normalise(ctx, y, phase); err != nil {
		return err
	}
	round, n := Round{Kind: force.BackgroundPullRound, Phase: phase}, float64(u.Layout.Rows)
	round.Cost, round.Background = cost, -math.MaxFloat64
	if rho := phase.Background; rho > 0 {
		round.Background = u.logZ + elementary.Log(rho) - elementary.Log((1-rho)*n*(n-1))
	}
	return u.Forces.Sum(ctx, &u.edges, round, y, func() {})
}

func (u *uniSNE) Gradient(ctx context.Context, dst, y []float32, phase descent.Phase) (err error) {
	held := 1.0 // the share of P that the Gaussian explains
	if phase.Background == 0 {
		err = u.alongside(ctx, Round{Kind: force.PullRound, Phase: phase}, y, func() error { return u.normalise(ctx, y, phase) })
	} else {
		err = u.pullWithBackground(ctx, y, phase, false)
		held = force.Total(u.edges.Z)
	}
	if err != nil {
		return err
	}
	pull := float32(phase.Exaggeration / float64(u.Layout.Rows))
	u.eachPoint(func(i int) {
		offset, _ := u.of(&u.near, i)
		push := float32(held) * probability(u.logs[i]-u.logZ, 1)
		for axis, v := range offset {
			c := i*len(offset) + axis
			dst[c] = pull*u.edges.Attraction[c] - push*v
		}
	})
	return nil
}

func (u *uniSNE) Cost(ctx context.Context, y []float32, phase descent.Phase) (float64, error) {
	err := u.pullWithBackground(ctx, y, phase, true)
	return max(force.Total(u.edges.Cost)+u.logZ-elementary.Log1p(-phase.Background), 0), err
}
