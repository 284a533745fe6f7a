// Package lookup is the stage that finds, for each row of one table, its nearest rows in another.
package lookup

import (
	"context"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/task"
)

// A Reference is a stage with rows to search. Once it is ready, Index returns them and the budget to search them with.
type Reference interface {
	graph.Ref
	Index() (index task.Index, budget int)
}

// Queries are a stage with rows to look up.
type Queries interface {
	graph.Ref
	Rows() task.Table
}

// A Stage has the nearest rows of a reference to each query.
type Stage struct {
	graph.Node
	queries   Queries
	reference Reference
	k         int
}

// New returns the stage for k neighbours a query.
func New(queries Queries, reference Reference, k int) *Stage {
	return &Stage{queries: queries, reference: reference, k: k}
}

// Spec implements graph.Stage.
func (s *Stage) Spec() graph.Spec {
	return graph.Spec{
		Name: "lookup", Version: 1, Options: map[string]int{"neighbors": s.k}, Needs: []graph.Ref{s.queries, s.reference},
		Disk: int64(s.queries.Rows().Rows) * 8 * int64(s.k),
	}
}

// Build implements graph.Stage.
func (s *Stage) Build(ctx context.Context, env *graph.Env) error {
	t := task.Search{Queries: s.queries.Rows(), K: s.k, Out: s.Lists()}
	t.Index, t.Budget = s.reference.Index()
	return env.Fill(ctx, "searching", t.Out, &t)
}

// Lists returns the table of lists, in the order of the queries.
func (s *Stage) Lists() task.Table { return s.Table("lists", s.queries.Rows().Rows) }
