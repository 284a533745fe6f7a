// Package sample is the stage that copies an even sample of the projected rows, whose map can start that of them all.
package sample

import (
	"context"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/coordinator/internal/stages/project"
	"github.com/sneq/sneq/internal/numeric/random"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// MaxRows is the size of a sample.
const MaxRows = 25_000

// Chosen returns the rows of a table that are in its sample, in order.
func Chosen(rows int) []int { return random.Sample(3, rows, MaxRows) }

// A Stage has the sampled rows.
type Stage struct {
	project.Source
	from *project.Source
}

// New returns the stage for a source of more than MaxRows.
func New(from *project.Source) *Stage {
	return &Stage{Source: project.Source{Count: MaxRows, MaxWidth: from.MaxWidth, FirstSpread: from.FirstSpread}, from: from}
}

// Spec implements graph.Stage.
func (s *Stage) Spec() graph.Spec {
	return graph.Spec{Name: "sample", Version: 1, Options: map[string]int{"rows": s.Count}, Needs: []graph.Ref{s.from}, Disk: s.Disk()}
}

// Build implements graph.Stage.
func (s *Stage) Build(ctx context.Context, env *graph.Env) error {
	if err := copyRows(ctx, env, s.Rows(), s.from.Rows()); err != nil {
		return err
	}
	return copyRows(ctx, env, s.Leading(), s.from.Leading())
}

// copyRows writes the sampled rows of a table.
func copyRows(ctx context.Context, env *graph.Env, to, from task.Table) error {
	all, err := from.Pick(ctx, env.Store, env.Pool, Chosen(from.Rows))
	if err != nil {
		return err
	}
	return graph.Concurrently(to.Blocks(), func(block int) error {
		part := shard.Points{Width: all.Width, Values: all.Values[to.First(block)*all.Width : to.First(block+1)*all.Width]}
		return shard.Put(ctx, env.Store, to.Object(block), &part)
	})
}
