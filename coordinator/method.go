package coordinator

import (
	"context"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/objective"
	"github.com/sneq/sneq/internal/task"
)

var methods = map[string]objective.Method{
	job.TSNE:         objective.TSNE,
	job.SNE:          objective.SNE,
	job.SymmetricSNE: objective.UniSNE,
	job.UniSNE:       objective.UniSNE,
	job.MixtureSNE:   objective.MixtureSNE,
}

func newLayout(rows int, o job.Options) objective.Layout {
	return objective.Layout{Rows: rows, Images: o.Images, Dims: o.Dims, Extra: o.ExtraDims, Learnt: o.Images > 1 && o.Proportions == job.Learnt}
}

// Objective returns what the descent minimises, with its sums run by the workers.
func (s *descend) Objective(env *graph.Env) descent.Objective {
	return methods[s.options.Method].New(objective.Config{
		Forces: &forces{stage: s, env: env}, Kernels: env.Kernels, Pool: env.Pool, Layout: s.layout,
		Repulsion: s.options.Repulsion, TailWeight: s.options.TailWeight, Spring: s.options.Spring,
	})
}

// forces runs an objective's rounds on the executor, each over all of its phase's P.
type forces struct {
	stage *descend
	env   *graph.Env
	// sums borrows the slices of each round's answer, and keeps its own buffers between rounds.
	sums task.Sums
}

func (f *forces) Sum(ctx context.Context, dst *objective.Sums, round objective.Round, y []float32, meanwhile func()) error {
	p, o, sums := f.affinities(round.Phase).p(), &f.stage.options, &f.sums
	sums.Attraction, sums.Repulsion, sums.Z, sums.Cost = dst.Attraction, dst.Repulsion, dst.Z, dst.Cost
	err := f.env.Forces(ctx, task.Forces{
		P: p, End: p.Blocks(), Dims: f.stage.layout.Axes(), Tail: o.TailWeight, Exact: o.Repulsion == "exact", Thinning: round.Phase.Thinning,
		Round: round.Kind, Cost: round.Cost, Rounded: round.Rounded, Images: round.Images, Background: round.Background,
	}, y, sums, meanwhile)
	*dst = objective.Sums{Attraction: sums.Attraction, Repulsion: sums.Repulsion, Z: sums.Z, Cost: sums.Cost}
	return err
}

func (f *forces) Entropy(phase descent.Phase) float64 { return f.affinities(phase).Entropy }

func (f *forces) affinities(phase descent.Phase) *affinities {
	for _, a := range f.stage.affinities {
		if a.Key() == phase.Affinities {
			return a
		}
	}
	panic("a phase names no P of its descent")
}
