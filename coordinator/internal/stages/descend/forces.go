package descend

import (
	"context"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/coordinator/internal/stages/affinities"
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/objective"
	"github.com/sneq/sneq/internal/task"
)

// Objective returns what the descent minimises, with its sums run by the workers.
func (s *Stage) Objective(env *graph.Env) descent.Objective {
	return s.method.New(objective.Config{
		Forces: &forces{stage: s, env: env}, Kernels: env.Kernels, Pool: env.Pool, Layout: s.Layout,
		Repulsion: s.Options.Repulsion, TailWeight: s.Options.TailWeight, Spring: s.Options.Spring,
	})
}

// forces runs an objective's rounds on the executor, each over all of its phase's P.
type forces struct {
	stage *Stage
	env   *graph.Env
	// sums borrows the slices of each round's answer, and keeps its own buffers between rounds.
	sums task.Sums
}

func (f *forces) Sum(ctx context.Context, dst *objective.Sums, round objective.Round, y []float32, meanwhile func()) error {
	a, o, sums := f.affinities(round.Phase), &f.stage.Options, &f.sums
	p := a.P()
	sums.Attraction, sums.Repulsion, sums.Z, sums.Cost = dst.Attraction, dst.Repulsion, dst.Z, dst.Cost
	err := f.env.Forces(ctx, task.Forces{
		P: p, End: p.Blocks(), Dims: f.stage.Layout.Axes(), Tail: o.TailWeight, Exact: o.Repulsion == "exact",
		Round: round.Kind, Thinning: round.Phase.Thinning,
		Cost: round.Cost, Rounded: round.Rounded, Images: round.Images, Background: round.Background,
	}, y, sums, meanwhile)
	*dst = objective.Sums{Attraction: sums.Attraction, Repulsion: sums.Repulsion, Z: sums.Z, Cost: sums.Cost}
	if err == nil && round.Cost && a.Thinned() {
		dst.Cost = dst.Cost[:1]
		dst.Cost[0], err = a.WholeCost(ctx, f.env, y, f.stage.Layout.Axes(), o.TailWeight)
	}
	return err
}

func (f *forces) Entropy(phase descent.Phase) float64 { return f.affinities(phase).Entropy }

func (f *forces) affinities(phase descent.Phase) *affinities.Stage {
	for _, a := range f.stage.affinities {
		if a.Key() == phase.Affinities {
			return a
		}
	}
	panic("a phase names no P of its descent")
}
