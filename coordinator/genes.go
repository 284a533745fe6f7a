package coordinator

import (
	"context"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/model"
	"github.com/sneq/sneq/internal/pca"
	"github.com/sneq/sneq/internal/recipe"
	"github.com/sneq/sneq/internal/shard"
	"github.com/sneq/sneq/internal/task"
)

// chooseGenes fits the counts recipe, and makes the scaled genes the input of the passes that follow.
func (s *project) chooseGenes(ctx context.Context) (err error) {
	var sums []float64
	s.ZeroRows, err = s.sum(ctx, "ranking genes", "tally", func(out task.Table) task.Task {
		return task.Task{Tally: &task.Tally{Counts: s.input.Values, Out: out}}
	}, addTo(&sums))
	if err != nil {
		return err
	}
	genes := shard.Selection(recipe.Variable(sums, s.count, s.options.Genes))
	if s.Width = len(genes.Sources); s.Width == 0 {
		return invalid.Errorf("all %d rows are the same once their totals are normalised, so there is nothing to map; try --recipe none", s.count)
	}
	t := task.Prepare{Input: s.input, Out: s.rows().At(s.scratch("genes"))}
	t.Input.Selection, t.Input.Sparse, t.Out.BlockRows = s.object(model.Selection), s.Width > pca.GramWidth, task.BlockRows(0)
	if err := shard.Put(ctx, s.store, t.Input.Selection, &genes); err != nil {
		return err
	}
	s.input = task.Input{Values: task.Stored{Table: t.Out}, Recipe: recipe.Recipe{Kind: recipe.None}, Sparse: t.Input.Sparse}
	if s.input.Sparse {
		s.input.Values.SparseWidth = s.Width
	}
	_, err = s.each(ctx, "scaling genes", t.Out.Blocks(), same(task.Task{Prepare: &t}))
	return err
}
