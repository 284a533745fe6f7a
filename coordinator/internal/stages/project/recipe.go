package project

import (
	"context"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/pca"
	"github.com/sneq/sneq/internal/numeric/recipe"
	"github.com/sneq/sneq/internal/storage/model"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// fitRecipe fits the part of a recipe that depends on the whole table.
func (s *fitting) fitRecipe(ctx context.Context) error {
	switch s.Recipe.Kind {
	case recipe.Counts:
		return s.chooseGenes(ctx)
	case recipe.Scale:
		return s.standardise(ctx)
	}
	return nil
}

// standardise fits the scale recipe, which the passes that follow apply as they read.
func (s *fitting) standardise(ctx context.Context) error {
	var spread recipe.Spread
	_, err := s.sum(ctx, "scaling", "tally", func(out task.Table) task.Work {
		return &task.Tally{Counts: s.input.Values, Spread: true, Out: out}
	}, func(part []float64) { spread = spread.Merge(part) })
	if err != nil {
		return err
	}
	columns := shard.Selection(spread.Standardising())
	s.Width = len(columns.Sources)
	if s.Width == 0 {
		return invalid.Errorf("all %d rows are the same, so there is nothing to map; check that the right columns were read", s.table.Rows)
	}
	s.input.Selection, s.input.Sparse = s.Object(model.Selection), s.input.Sparse && s.Width > pca.GramWidth
	return shard.Put(ctx, s.env.Store, s.input.Selection, &columns)
}

// chooseGenes fits the counts recipe, and makes the scaled genes the input of the passes that follow.
func (s *fitting) chooseGenes(ctx context.Context) (err error) {
	var sums []float64
	s.ZeroRows, err = s.sum(ctx, "ranking genes", "tally", func(out task.Table) task.Work {
		return &task.Tally{Counts: s.input.Values, Out: out}
	}, addTo(&sums))
	if err != nil {
		return err
	}
	genes := shard.Selection(recipe.Variable(sums, s.table.Rows, s.Options.Genes))
	s.Width = len(genes.Sources)
	if s.Width == 0 {
		return invalid.Errorf("all %d rows are the same once their totals are normalised, so there is nothing to map; try --recipe none",
			s.table.Rows)
	}
	t := task.Prepare{Input: s.input, Out: s.table.Blocks(s.env.Scratch("genes"))}
	t.Input.Selection, t.Input.Sparse, t.Out.BlockRows = s.Object(model.Selection), s.Width > pca.GramWidth, s.env.Blocking.BlockRows(0)
	if err := shard.Put(ctx, s.env.Store, t.Input.Selection, &genes); err != nil {
		return err
	}
	s.input = task.Input{Values: task.Stored{Table: t.Out}, Recipe: recipe.Recipe{Kind: recipe.None}, Sparse: t.Input.Sparse}
	if s.input.Sparse {
		s.input.Values.SparseWidth = s.Width
	}
	_, err = s.env.Each(ctx, "scaling genes", t.Out.Blocks(), &t)
	return err
}
