package coordinator

import (
	"context"

	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/force"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
	"github.com/sneq/sneq/internal/task"
)

// tsne is the objective KL(P‖Q) with a Student-t Q.
// Workers sum the attraction while the coordinator finds the repulsion; exact repulsion is theirs too.
type tsne struct {
	*descend
	repulsion force.Repulsion // nil when exact
	repelled  []float32
	sums      task.Sums
}

func newTSNE(s *descend) descent.Objective {
	t, kernels := &tsne{descend: s}, force.WithTail(s.runner.Kernels, s.options.TailWeight)
	switch s.options.Repulsion {
	case "mesh":
		t.repulsion = force.NewMesh(kernels, s.Pool, s.layout.axes())
	case "tree":
		t.repulsion = force.NewTree(kernels, s.Pool, s.layout.axes())
	}
	return t
}

// round runs one round of force tasks, and returns the repulsion and Z.
func (t *tsne) round(ctx context.Context, y []float32, phase descent.Phase, cost bool) (repulsion []float32, z float64, err error) {
	f := t.forces(phase, force.StudentRound)
	f.Cost, f.Rounded = cost, phase.Rounded && !cost
	err = t.sum(ctx, f, y, &t.sums, func() {
		if !f.Exact {
			t.repelled = par.Resize(t.repelled, len(y))
			z = t.repulsion.Repel(t.repelled, y)
		}
	})
	if f.Exact {
		return t.sums.Repulsion, force.Total(t.sums.Z), err
	}
	return t.repelled, z, err
}

func (t *tsne) Gradient(ctx context.Context, dst, y []float32, phase descent.Phase) error {
	repulsion, z, err := t.round(ctx, y, phase, false)
	if err != nil {
		return err
	}
	rows := float64(t.layout.rows)
	t.Pool.Ranges(len(dst), 1024*simd.Period, func(_, lo, hi int) {
		attraction, gradient := t.sums.Attraction[lo:hi], dst[lo:hi]
		if phase.Rounded { // as it already is, if it came in a message
			simd.Round(gradient, attraction, nil)
		} else {
			copy(gradient, attraction)
		}
		t.runner.Kernels.Blend(gradient, float32(phase.Exaggeration/rows), repulsion[lo:hi], float32(-1/z))
	})
	return nil
}

func (t *tsne) Cost(ctx context.Context, y []float32, phase descent.Phase) (float64, error) {
	_, z, err := t.round(ctx, y, phase, true)
	if mesh, ok := t.repulsion.(*force.Mesh); ok {
		t.Thin = mesh.Thin()
	}
	// Rounding can take a perfect fit, as with two rows, just below zero.
	return max(force.Total(t.sums.Cost)+elementary.Log(z), 0), err
}
