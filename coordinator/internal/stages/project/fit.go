package project

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/pca"
	"github.com/sneq/sneq/internal/numeric/recipe"
	"github.com/sneq/sneq/internal/storage/model"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// A fitting is a series of passes over a table's rows.
type fitting struct {
	*Stage
	env *graph.Env
	// input is the rows as the next pass reads them.
	input task.Input
}

// sum runs a round of tasks over a few large blocks, and reduces what they write in block order.
// It returns their count of odd rows.
func (s *fitting) sum(ctx context.Context, step, name string, t func(out task.Table) task.Work,
	reduce func([]float64),
) (odd int, err error) {
	out := graph.FewBlocks(s.table.Blocks(s.env.Scratch(name)))
	results, err := s.env.Each(ctx, step, out.Blocks(), t(out))
	if err != nil {
		return 0, err
	}
	for block := range results {
		var part shard.Numbers
		if err := shard.Get(ctx, s.env.Store, out.Object(block), &part); err != nil {
			return 0, err
		}
		reduce(part.Values)
	}
	s.env.Discard(ctx, out.Prefix)
	return graph.OddRows(results), nil
}

// addTo returns a reduction that adds its parts into total.
func addTo(total *[]float64) func([]float64) {
	return func(part []float64) {
		if *total == nil {
			*total = part
		} else {
			floats.Add(*total, part)
		}
	}
}

func (s *fitting) fitFrame(ctx context.Context) error {
	width := s.Width
	moments := pca.NewMoments(width)
	zeros, err := s.sum(ctx, "centring", "moments",
		func(out task.Table) task.Work { return &task.Moments{Input: s.input, Out: out} },
		func(part []float64) {
			moments.Merge(pca.Moments{Mean: part[:width], Min: part[width : 2*width], Max: part[2*width:]})
		})
	switch {
	case err != nil:
		return err
	case moments.Reach() == 0 && !s.Normalise:
		return invalid.Errorf("all %d rows are the same, so there is nothing to map; check that the right columns were read", s.table.Rows)
	case moments.Reach() < 1e-7 && s.Normalise: // what float32 input leaves of parallel rows
		return invalid.Errorf("all %d rows are the same under the cosine metric, as they point the same way; try --metric euclidean",
			s.table.Rows)
	}
	frame := moments.Frame()
	s.Scale, s.ZeroRows = frame.Scale, max(s.ZeroRows, zeros)
	return shard.Put(ctx, s.env.Store, s.Frame().Mean, &shard.Numbers{Width: width, Values: frame.Mean})
}

func (s *fitting) fitAxes(ctx context.Context, components int) (pca.Axes, error) {
	pass := 0
	return pca.Fit(func(directions []float64) ([]float64, error) {
		pass++
		return s.scatter(ctx, pass, directions)
	}, s.Width, components)
}

func (s *fitting) scatter(ctx context.Context, pass int, directions []float64) (total []float64, err error) {
	t := task.Scatter{Input: s.input, Frame: s.Frame()}
	if directions != nil {
		t.Directions = s.env.Scratch(fmt.Sprintf("directions-%d.arrow", pass))
		if err := shard.Put(ctx, s.env.Store, t.Directions, &shard.Numbers{Width: s.Width, Values: directions}); err != nil {
			return nil, err
		}
	}
	_, err = s.sum(ctx, fmt.Sprintf("PCA pass %d of %d", pass, pca.Passes(s.Width)), fmt.Sprint("scatter-", pass),
		func(out task.Table) task.Work {
			t.Out = out
			return &t
		}, addTo(&total))
	return total, err
}

// FittedInput is the table as it went into PCA.
func (s *Stage) FittedInput() task.Input {
	in := task.Input{Values: s.table.Values(), Recipe: s.Recipe, Sparse: s.Sparse, Normalise: s.Normalise}
	if s.Recipe.Kind == recipe.Counts || s.Recipe.Kind == recipe.Scale {
		in.Selection = s.Object(model.Selection)
	}
	return in
}

// AxesWithout fits the axes again, as part of another stage, without the rows of a fold.
func (s *Stage) AxesWithout(ctx context.Context, env *graph.Env, fold int) (pca.Axes, error) {
	f := &fitting{Stage: s, env: env, input: s.FittedInput()}
	f.input.HeldOut = fold
	return f.fitAxes(ctx, s.Components)
}
