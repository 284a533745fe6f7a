package coordinator

import (
	"context"

	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/task"
)

// A method is an objective, and what that needs kept of p(j|i).
//
// Every objective's gradient is that of the cost of an average row, without its factor 4,
// so that a learning rate means the same to them all.
type method struct {
	objective            func(*descend) descent.Objective
	entropy, conditional bool
}

var methods = map[string]method{
	job.TSNE:         {objective: newTSNE},
	job.SNE:          {objective: newSNE, entropy: true},
	job.SymmetricSNE: {objective: newUniSNE},
	job.UniSNE:       {objective: newUniSNE},
	job.MixtureSNE:   {objective: newMixtureSNE, entropy: true, conditional: true},
}

// attracting returns the P that a phase names.
func (s *descend) attracting(phase descent.Phase) *affinities {
	for _, a := range s.affinities {
		if a.Key() == phase.Affinities {
			return a
		}
	}
	panic("a phase names no P of its descent")
}

// forces returns a round over all of a phase's P.
func (s *descend) forces(phase descent.Phase, round string) task.Forces {
	p := s.attracting(phase).p()
	return task.Forces{
		Kernels: s.runner.Kernels.Name(), P: p, End: p.Blocks(), Dims: s.layout.axes(), Round: round,
		Tail: s.options.TailWeight, Exact: s.options.Repulsion == "exact", Thinning: phase.Thinning,
	}
}

// sum runs a round, and meanwhile some work of the coordinator's own.
func (s *descend) sum(ctx context.Context, f task.Forces, y []float32, sums *task.Sums, meanwhile func()) error {
	return s.env.Forces(ctx, f, y, sums, meanwhile)
}
